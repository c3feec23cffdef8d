from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trustgraph as tg
from benchmarks.console import attacks
from benchmarks.console.queue import found_among_the_first, otc
from tests import community as world
from tests.community import DAY, END
from trustgraph.cases.bursts import find_bursts
from trustgraph.cases.findings import digests, evidence_of
from trustgraph.cases.queue import Decisions, Queue
from trustgraph.cases.search import Findings


def findings_of(statements, ratings, banned=()):
    data = replace(tg.Matrices.from_frames(**world.frames(statements, ratings)), banned=tuple(banned))
    return Findings(tg.Snapshot(data, anchors=world.ANCHORS).state.judge, data)


def queue_of(statements, ratings, decided=(), banned=()):
    evidence = [digest for case in decided for finding in case.findings for digest in finding.evidence.digests]
    return Queue(findings_of(statements, ratings, banned), Decisions(np.array(evidence, np.int64), banned=banned))


def by_kind(queue):
    return {case.kind: case for case in queue.cases()}


def test_each_kind_is_found_and_says_why_and_a_quiet_community_has_none():
    assert queue_of(*world.quiet()).cases() == []
    queue = queue_of(*world.troubled())
    cases, harms = by_kind(queue), [case.harm for case in queue.cases()]
    assert queue.count() == 5 and harms == sorted(harms, reverse=True)
    suspects = {"avoid": [world.CHEAT], "ring": world.RING, "changed": [world.STOLEN], "pushed": world.SHILLS}
    assert {kind: set(case.suspects) for kind, case in cases.items()} == {"pile_on": set()} | {
        kind: set(ids) for kind, ids in suspects.items()
    }
    assert cases["ring"].roles[world.GATE] == ["let the ring in"] and cases["pushed"].items == [world.ITEM]
    assert (
        cases["pile_on"].why == f"7 accounts distrusted {world.VICTIM} within an hour, after 5 had vouched for them. "
        "It may be a mob, or a fresh cheat."
    )
    assert queue.cases_of(world.GATE)[0].id == queue.case(cases["ring"].id).id == queue.cases("ring")[0].id


def test_a_decided_case_comes_back_only_on_new_evidence():
    statements, ratings = world.troubled()
    decided = queue_of(statements, ratings).cases()
    said_again = [(*said[:3], END) for said in statements[-40:]]
    noise = [("nobody", world.CHEAT, -1, END), ("late", world.VICTIM, -1, END)]
    assert queue_of(statements + noise, [*ratings, ("late", world.ITEM, 5, END)], decided).cases() == []
    assert queue_of(statements[:-40] + said_again, ratings, decided).cases() == []
    news = [("member 30", world.CHEAT, -1, END), *((f"second wave {n}", world.VICTIM, -1, END) for n in range(3))]
    back = queue_of(statements + news, ratings, decided).cases()
    assert {(case.findings[0].subject, case.came_back) for case in back} == {(world.CHEAT, True), (world.VICTIM, True)}


def test_related_findings_make_one_case_and_a_ban_takes_its_own_out():
    statements, ratings = world.troubled()
    ratings += [(user, "film 1", 5, END) for user in [*world.RING, *"stuvwxyz"]]
    queue = queue_of(statements, ratings)
    [joined] = queue.cases("ring")
    assert queue.count() == 5 and {finding.kind for finding in joined.findings} == {"ring", "pushed"}
    assert queue_of(statements, ratings, banned=world.RING).cases("ring") == []


def test_a_graph_with_no_times_has_a_queue():
    statements = world.troubled()[0] + [(f"member {number}", world.CHEAT, -1) for number in (1, 2, 3)]
    data = tg.Matrices.from_frames(edges=world.frame([said[:3] for said in statements]))
    view = tg.Snapshot(data, anchors=world.ANCHORS)
    assert by_kind(Queue(Findings(view.state.judge, data), Decisions())).keys() == {"avoid", "ring"}


def test_evidence_is_a_stored_format():
    assert evidence_of("ring", *digests(np.array(["ann", "Zoë"]))[:, None]).tolist() == [3807459343167630245]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 40)), max_size=50))
def test_a_burst_is_the_best_stretch_by_a_plain_search(rows):
    owners, times = np.array(rows, np.int64).reshape(-1, 2).T * np.array([[1], [DAY]])
    found = {burst.owner: burst for burst in find_bursts(owners, times.astype(float), 3 * DAY, 40 * DAY)}
    for owner in (0, 1):
        own = times[owners == owner]
        stretches = [own[(start <= own) & (own <= start + 3 * DAY)] for start in own]
        worth = [len(some) * 0.5 ** ((40 - some.max() / DAY) / 14) for some in stretches if len(some) >= 5]
        assert (owner in found) == bool(worth)
        if worth:
            burst = found[owner]
            assert len(burst.rows) * 0.5 ** ((40 - burst.end / DAY) / 14) == pytest.approx(max(worth))
            assert set(owners[burst.rows]) == {owner} and times[burst.rows].min() == burst.start


def test_cases_that_are_planted_in_bitcoin_otc_come_first(data_folder):
    assert sum(found for _, found in found_among_the_first(otc(), seed=7)) >= 18


def test_attackers_that_are_planted_in_bitcoin_otc_are_ticked_and_their_victims_are_not(data_folder):
    [draw] = attacks.draws("2013-06-01", [7])
    assert [name for name, attack in attacks.ATTACKS.items() if not attack(draw)] == []
