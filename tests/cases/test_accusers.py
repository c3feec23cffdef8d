"""Whom the queue suspects, when the accusers may be the attackers."""

import random

import numpy as np
import pytest

import trustgraph as tg
from tests import community as world
from tests.cases.test_queue import by_kind, queue_of
from tests.community import DAY, END
from trustgraph.verdicts.gates import MOST_GATES, Gates

TWO, SOLID, FAKES = ["member 3", "member 12"], [f"member {n}" for n in range(26, 32)], [f"fake {n}" for n in range(30)]


def queue_with(news):
    statements, ratings = world.quiet()
    return queue_of(list({said[:2]: said for said in [*statements, *news]}.values()), ratings)


def said(sources, targets, weight, days_ago=1):
    return [(source, target, weight, END - days_ago * DAY) for source in sources for target in targets]


@pytest.mark.parametrize("days_apart", [0, 19, 60])
def test_a_campaign_is_one_case_against_its_authors_however_slowly_it_goes(days_apart):
    smears = [row for at, victim in enumerate(SOLID) for row in said(TWO, [victim], -1, at * days_apart)]
    [case] = queue_with(smears).cases()
    assert (case.kind, set(case.suspects)) == ("campaign", set(TWO))
    assert all("was accused" in case.roles[victim] for victim in SOLID)


def test_fakes_who_each_accuse_one_victim_are_joined_by_who_let_them_in():
    smears = [row for at, fake in enumerate(FAKES) for row in said([fake], [SOLID[at % 6]], -1)]
    [case] = queue_with(said(TWO, FAKES, 1, 200) + smears).cases()
    assert (case.kind, set(case.suspects)) == ("campaign", set(FAKES))
    assert all("let the accusers in" in case.roles[member] for member in TWO)


def test_those_who_warn_of_the_same_cheats_are_no_campaign():
    cheats = ["a", "b", "c", "d", "e", "f"]
    queue = queue_with(said(["member 1"], cheats, 1, 200) + said(world.ANCHORS[:3], cheats, -1, 100))
    assert queue.count("campaign") == 0 and queue.count("avoid") > 0


@pytest.mark.parametrize(
    ("silent_days", "news", "is_found"),
    [(400, [-1], True), (400, [1] * 3, True), (400, [1], False), (300, [-1], False)],
)
def test_an_account_that_wakes_is_a_finding(silent_days, news, is_found):
    past = said(TWO, ["sleeper"], 1, 500) + said(["sleeper"], TWO, 1, silent_days)
    cases = queue_with(past + [("sleeper", SOLID[at], weight, END) for at, weight in enumerate(news)]).cases()
    assert [(case.suspects, "13 months of silence" in case.why) for case in cases] == [(["sleeper"], True)] * is_found


@pytest.mark.parametrize(
    ("crowd", "before", "suspects", "fact"),
    [
        (FAKES, [], [], "30 of the 30 had no trust from anyone whom the community knows."),
        (FAKES, said(SOLID[:1], FAKES, 1, 3), [], "30 of the 30 had been here for under a month."),
        (FAKES[:6], said(TWO, FAKES[:6], 1, 100), FAKES[:6], "6 of the 6 came in only through member 12 and member 3."),
        (world.MEMBERS[4:10], [], SOLID[:1], "6 of the 6 had been here for over a month."),
    ],
)
def test_a_pile_on_has_both_readings_and_ticks_only_one_side(crowd, before, suspects, fact):
    [case] = queue_with(before + said(crowd, SOLID[:1], -1)).cases("pile_on")
    [readings] = [finding.readings for finding in case.findings if finding.kind == "pile_on"]
    assert sorted(case.suspects) == suspects and readings.keys() == {"mob", "cheat"}
    assert fact in ["".join(sentence) for facts in readings.values() for sentence in facts]


SHAPES = {
    "a star from its hub": said(TWO, FAKES[:1], 1) + said(FAKES[:1], FAKES[1:], 1),
    "a star to its hub": said(TWO[:1], FAKES[:15], 1) + said(TWO[1:], FAKES[15:], 1) + said(FAKES[1:], FAKES[:1], 1),
    "a chain": said(TWO, FAKES[:1], 1) + [row for at in range(29) for row in said([FAKES[at]], [FAKES[at + 1]], 1)],
    "no ties at all": said(TWO, FAKES, 1),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_ring_is_found_by_who_let_it_in_whatever_else_its_fakes_do(shape):
    others = [f"small {number}" for number in range(20)]
    honest = [row for at, other in enumerate(others) for row in said([world.MEMBERS[16 + at]], [other], 1, 200)]
    disguise = said(FAKES, others + SOLID, 1) + said([f"nobody {number}" for number in range(20)], FAKES, 1)
    case = by_kind(queue_with(SHAPES[shape] + honest + disguise))
    [ring] = [finding for one in case.values() for finding in one.findings if finding.kind == "ring"]
    ids = next(iter(case.values())).users.ids
    # In so small a community, two members' trust makes an introducer of the first fake.
    found = set(ids[ring.suspects]), set(ids[ring.roles["let the ring in"]])
    assert found in [(set(FAKES), set(TWO)), (set(FAKES[1:]), set(FAKES[:1]))]


@pytest.mark.parametrize("seed", range(20))
def test_without_its_gates_nothing_leads_to_an_account(seed):
    rng, users = random.Random(seed), [f"u{number:02}" for number in range(60)]
    edges = {(users[max(0, at - rng.randrange(1, 9))], users[at]) for at in range(1, 60)}
    edges |= {tuple(rng.sample(users, 2)) for _ in range(25)}
    view = tg.Snapshot(
        tg.Matrices.from_frames(edges=world.frame([(*pair, 1) for pair in sorted(edges)])), anchors=users[:1]
    )
    community = view.state.judge.community
    gates = Gates(community)
    assert gates.of.any()
    for user in np.flatnonzero(gates.of):
        own = {users[at] for at in gates.sets[gates.of[user]]}
        reached = {users[at] for at in np.flatnonzero(community.is_introducer)} - own
        while more := {target for source, target in edges if source in reached} - own - reached:
            reached |= more
        assert users[user] not in reached and 0 < len(own) <= MOST_GATES


@pytest.mark.parametrize(("cheats", "campaigns"), [(0, 1), (7, 0)])
def test_one_accuser_is_a_campaign_unless_most_of_their_complaints_are_about_others(cheats, campaigns):
    smears = [row for at, victim in enumerate(SOLID) for row in said(TWO[:1], [victim], -1, 19 * at)]
    warnings = said(TWO[:1], [f"cheat {number}" for number in range(cheats)], -1, 200)
    assert queue_with(smears + warnings).count("campaign") == campaigns
