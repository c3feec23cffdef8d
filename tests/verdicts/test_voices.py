"""Introducers, their borrowers, and what a few colluders can buy."""

from itertools import product

import numpy as np
import pytest

from tests.database import frame
from tests.verdicts.worlds import START, market, snapshot

DAY = 86400
LATER = START + 141 * DAY
FAKES = [f"fake{n:03}" for n in range(400)]
SMALL = [f"small{n:03}" for n in range(100)]


def community():
    """A market with a quorum of 4, and small accounts that two of its members trust."""
    rows = market(users=400, statements=9000)
    return rows + [(f"u{100 + 2 * n + k}", small, 2, START) for n, small in enumerate(SMALL) for k in (0, 1)]


@pytest.fixture(scope="module")
def report():
    return snapshot(community()).calibrate()


@pytest.fixture(scope="module")
def view(report):
    return snapshot(community()).calibrated(report)


@pytest.fixture(scope="module")
def members(report):
    return [user for user in report.introducers if user not in report.anchors]


def after(view, *groups, time=LATER):
    rows = [(a, b, weight, time) for some, others, weight in groups for a, b in product(some, others) if a != b]
    return view.edited(statements=frame(rows))


def words(view, users, viewer=None):
    return view.assess([(viewer, user) for user in users])["verdict"].tolist()


def test_the_manuals_example(view, members):
    (ann, bo, cy), others = members[:3], members[3:]
    honest = after(view, ([ann, bo], ["dee"], 3), ([cy, "dee"], ["sam"], 3), (others[:12], ["star"], 3))
    dee = honest.report("dee")
    assert (dee.introducer, set(dee.lenders), dee.say) == (False, {ann, bo}, pytest.approx(2 / 3, abs=0.02))
    assert dee.why_heard.startswith("dee borrows a third of a voice from each of ") and honest.report(ann).introducer
    assert words(honest, ["sam"]) == ["trust"]
    smeared = after(honest, ([ann, bo], FAKES, 3), ([ann, bo, *FAKES], ["sam", "star"], -3))
    assert smeared.report("sam").objectors["say"].sum() == pytest.approx(2, abs=0.02)
    assert words(smeared, ["sam", "star"]) == ["avoid", "caution"]
    assert words(smeared.edited(ban=[ann, bo]), ["sam", "star"]) == ["trust", "trust"]


@pytest.mark.parametrize(("colluders", "victims"), list(product([1, 2, 3], [5, 20, 100])))
def test_colluders_spend_no_more_than_their_voices_and_budgets(view, members, colluders, victims):
    gang, speakers = members[:colluders], FAKES[:30]
    later = after(view, ([*gang, SMALL[-1]], speakers, 3), ([*gang, *speakers], SMALL[:victims], -3))
    against = [answer.objectors.say for answer in later.state.answers([None] * victims, SMALL[:victims])]
    assert 0 < max(against) <= colluders + 1e-6 and sum(against) <= 15 * colluders + 1e-6


@pytest.mark.parametrize("fakes", [60, 160, 400])
def test_two_colluders_get_trust_for_few_fakes(view, members, fakes):
    ring = [(FAKES[n - step], FAKES[n], 3, LATER) for n in range(fakes) for step in (1, 2) if n >= step]
    later = after(view, (members[:2], FAKES[:fakes], 3)).edited(statements=frame(ring))
    assert words(later, FAKES[:fakes]).count("trust") <= 160
    assert not set(later.calibrate().introducers) & set(FAKES)


def test_a_hostile_lender_takes_nothing_from_a_borrower(view, members):
    hostile, lenders = members[:1], members[1:4]
    honest = after(view, (lenders, ["buyer"], 3), (["buyer"], ["crook"], -3))
    drained = after(honest, (hostile, ["buyer", *FAKES], 3), (["buyer"], FAKES, 3), (FAKES, SMALL[:20], -3))
    assert drained.report("crook").objectors["say"][0] >= honest.report("crook").objectors["say"][0] - 0.01


def test_a_borrower_and_a_vetted_account_lend_nothing(view, members):
    later = after(view, (members[:3], ["near", "nearby"], 3), (["near", "nearby", "buyer"], ["far"], 3))
    far = later.edited(vet="buyer").report("far")
    assert (far.established, far.say, far.verdict) == (True, 0, "trust")
    assert far.why_heard == "far has no voice, as no introducer trusts them."


def test_a_viewers_foe_lends_no_voice(view, members):
    gang, viewer = members[:2], "newcomer"
    later = after(view, (gang, FAKES[:9], 3), (FAKES[:9], SMALL[:1], -3), ([viewer], gang, -3))
    assert words(later, SMALL[:1]) != ["trust"] and words(later, SMALL[:1], viewer) == ["trust"]
    assert later.assess([(viewer, SMALL[0])])["reason"][0].endswith("9 complaints from accounts that have no voice.")
    # For members, warnings are the community's.
    assert later.state.answers([viewer], SMALL[:1], for_members=True)[0].verdict != "trust"


def test_calibrate_says_how_many_colluders_it_takes(report):
    assert report.calibration.quorum == 4 and "It would take 4 of them in collusion to" in "\n".join(report.lines())
    assert not any("Warning" in line for line in report.lines())
    small = "\n".join(snapshot(market(users=40, statements=200)).calibrate(["u010"]).lines())
    assert "It would take 2 of them in collusion, or one anchor," in small and "Warning: that is few" in small


def test_a_new_introducer_brings_in_no_other_until_the_next_calibration(view, report):
    quorum, anchors = report.calibration.quorum, report.anchors
    earned = [(anchors[: quorum - n], [FAKES[n]], 3) for n in range(quorum)]
    later = after(view, *earned, (FAKES[:quorum], FAKES[:quorum], 3))
    assert [later.report(fake).introducer for fake in FAKES[:quorum]] == [True] + [False] * (quorum - 1)


def test_introducers_outlast_the_loss_of_most_anchors(view, report):
    later = view.edited(ban=report.anchors[1:])
    assert later.state.judge.community.is_introducer.sum() > 0.5 * len(report.introducers)


def test_an_introducer_is_none_before_anybody_trusts_them(view, members):
    early = view.as_of(START + 1).standing().set_index("user")["verdict"]
    assert (early[members] == "trust").mean() < 0.05


def test_fakes_cannot_move_the_clock(view, members):
    ring = FAKES[:12]
    later = after(view, (members[:1], ring, 3), (ring, ring, 3), (ring, members[:1], 3), time=START + 2000 * DAY)
    assert later.state.judge.witnesses.record.present < LATER
    assert words(later, list(view.users)) == words(view, list(view.users))


@pytest.mark.parametrize("calibrated", [False, True])
def test_renaming_ids_changes_no_verdict(calibrated):
    rows = community()
    ids = sorted({end for row in rows for end in row[:2]})
    names = dict(zip(ids, map(str, np.random.default_rng(0).permutation(len(ids))), strict=True))
    views = snapshot(rows), snapshot([(names[a], names[b], *rest) for a, b, *rest in rows])
    one, other = (view.calibrated() if calibrated else view for view in views)
    found, renamed = one.assess([(None, user) for user in ids]), other.assess([(None, names[user]) for user in ids])
    assert found["verdict"].equals(renamed["verdict"])
    np.testing.assert_allclose(found["chance"], renamed["chance"], rtol=1e-4)


def test_the_chance_agrees_with_the_word(view):
    chances = view.standing().groupby("verdict")["chance"]
    assert chances.max()["avoid"] < 0.7 and chances.median()["avoid"] < 0.4 < chances.min()["trust"]


def test_distrust_that_is_a_matter_of_taste_earns_no_avoid():
    rng = np.random.default_rng(0)
    rows = [(a, b, -2 if rng.random() < 0.1 else 2, time) for a, b, _, time in market(users=400, statements=6000)]
    view = snapshot(rows)
    report = view.calibrate()
    muted = after(view.calibrated(report), (report.anchors[:1], ["quiet"], -2))
    assert set(report.calibration.avoid_at.values()) == {0} and "avoid" not in set(muted.standing()["verdict"])
    assert words(muted, ["quiet"]) == ["caution"] and sum("only `caution`" in line for line in report.lines()) == 3


def test_no_anchor_is_picked_who_is_warned_of(view, report, members):
    star = report.anchors[0]
    rows = [(user, star, 3, START) for user in members[30:]] + [(user, star, -3, LATER) for user in members[:30]]
    fresh = snapshot(community()).edited(statements=frame(rows))
    again = fresh.calibrate()
    assert star not in again.anchors and set(words(fresh.calibrated(again), again.anchors)) == {"trust"}
    assert not fresh.report(star).anchor
    kept = view.edited(statements=frame(rows)).calibrate()
    assert kept.warned_anchors == (star,) and f"warns of 1 anchor: {star}." in "\n".join(kept.lines())


def test_reasons_say_how_recent_the_evidence_is(view, members):
    a, b, c = members[:3]
    later = after(after(view, ([a], ["sam"], 3), time=START), ([b, c], ["sam"], -3))
    moderators, public = (later.state.answers([None], ["sam"], for_members)[0] for for_members in (False, True))
    assert moderators.reason.endswith(f" (last in December 2017), and vouched for by {a} (in July 2017).")
    assert (
        "distrusted by members who have a say (the latest complaint is from 2017), and" in public.reason
        and public.objectors is None
    )
    assert (moderators.objectors.latest.timestamp(), public.vouchers.latest.timestamp()) == (LATER, START)


def test_a_member_cannot_find_an_objector_by_lending_them_a_voice(view, report):
    spy, *others = report.anchors[:4]
    warned = after(view, (others, ["sam"], -3), (SMALL[:2], ["suspect"], 3))
    warned = after(warned, (["suspect"], ["sam"], -0.1), time=LATER + 40 * DAY)
    probed = after(warned, ([spy], ["suspect"], 0.01))
    assert warned.report("suspect").say == 0 < probed.report("suspect").say
    before, since = (some.state.answers([spy], ["sam"], for_members=True)[0].reason for some in (warned, probed))
    assert before == since


def test_a_moderator_is_told_which_complaints_were_not_heard(view, members):
    later = after(view, (members[:1], ["sam"], 3), (["nobody", "nobody else", "u001", members[1]], ["sam"], -3))
    moderators, public = (
        later.edited(ban=members[1]).state.answers([None], ["sam"], mode)[0] for mode in (False, True)
    )
    assert moderators.reason == (
        f"{public.reason} Not heard: 2 complaints from accounts that have no voice; "
        "2 complaints from banned or discredited accounts."
    )


def test_an_anchors_light_vouch_is_not_belittled(view, report):
    reason = after(view, (report.anchors[:1], ["sam"], 0.1)).assess([(None, "sam")])["reason"][0]
    assert reason.endswith(f"by {report.anchors[0]} (in December 2017), and it takes more than that to earn trust.")


def test_a_turn_to_avoid_names_the_objections_though_none_is_new():
    fans, critics = [f"fan{n}" for n in range(9)], [f"critic{n}" for n in range(4)]
    rows = [("mod", user, 1, START) for user in fans + critics] + [(fan, "sam", 1, START) for fan in fans]
    rows += [(critic, "sam", -1, START + DAY) for critic in critics]
    gone = frame([(fan, "sam", 0, START + 400 * DAY) for fan in fans[:6]])
    turn = snapshot(rows, anchors=["mod"]).what_if(statements=gone).moves.iloc[0]
    assert turn[["user", "verdict_before", "verdict"]].tolist() == ["sam", "caution", "avoid"]
    assert sorted(cause.split(",")[0] for cause in turn["through"]) == [f"{critic} distrusts sam" for critic in critics]
