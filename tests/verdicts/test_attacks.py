"""What a cheat would try."""

import re
from itertools import permutations, product

import numpy as np
import pytest

import trustgraph as tg
from tests.database import frame
from tests.verdicts.worlds import START, market, snapshot

MEMBERS = [f"u{n:03}" for n in range(150)]
LATER = START + 141 * 86400


@pytest.fixture(scope="module")
def view():
    return snapshot(market(statements=3000)).calibrated()


def ordinary(view):
    return [user for user in MEMBERS[15:] if user not in view.anchors]


def after(view, rows):
    return view.edited(statements=frame([(*row, LATER) for row in rows]))


def words(view, users, viewer=None):
    return view.assess([(viewer, user) for user in users])["verdict"].tolist()


@pytest.mark.parametrize("dated", [True, False])
def test_evaluate_trust_runs_every_attack_and_each_fails(dated):
    rows = market(users=400, statements=9000, dated=dated)
    rows += [(f"u{50 + n + k:03}", f"small{n}", 30, *[START] * dated) for n in range(30) for k in (0, 1)]
    report = tg.evaluate_inference(tg.Matrices.from_frames(edges=frame(rows)), sample=20, attacked=2)
    assert len(report.verdict_attacks) == 21 and any(line.startswith("attack on verdicts") for line in report.lines())
    alone = [
        row for row in report.verdict_attacks if not re.search("collude|their fakes|earn|everybody|lend", row.case)
    ]
    for row in alone:
        # In this market's past, no crowd has objected against more praise, so that ground gives only `caution`.
        if (dated or "report a" not in row.case) and "avoided" not in row.measured:
            assert row.worst >= 95 if "%" in row.measured else row.worst <= ("fakes" in row.case), row
    pair = {row.measured: row.worst for row in report.verdict_attacks if row.case.startswith("2 colluders")}
    assert len(alone) == 9 and 0 < pair["warned of"] <= 80 and pair["avoided"] <= 10 and 0 < pair["have trust"] <= 160


@pytest.mark.parametrize("colluders", [1, 2, 3])
def test_a_few_members_who_distrust_everyone_warn_of_nobody(view, colluders):
    gang, others = ordinary(view)[:colluders], ordinary(view)[colluders:]
    kept = [user for user, word in zip(others, words(view, others), strict=True) if word == "trust"]
    assert words(after(view, [(a, b, -3) for a, b in product(gang, MEMBERS) if a != b]), kept).count(
        "trust"
    ) > 0.95 * len(kept)


def test_a_quiet_community_gets_no_warning():
    quiet = snapshot([row for row in market() if row[2] > 0])
    for view in (quiet, quiet.calibrated()):
        assert set(view.standing()["verdict"]) <= {"trust", "unknown"}
        assert words(view, MEMBERS[15:]).count("trust") > 120


def test_a_patient_cheat_takes_his_fakes_down_with_him(view):
    cheat, *victims = ordinary(view)[:13]
    earned = after(view, [(cheat, "alt", 3), (cheat, "alt2", 3), ("alt", "alt2", 3), ("alt2", "alt", 3)])
    assert words(earned, [cheat, "alt"]) == ["trust", "trust"] and not earned.report("alt").established
    caught = after(earned, [row for victim in victims for row in ((victim, cheat, -3), (cheat, victim, -3))])
    assert words(caught, [cheat, "alt", "alt2"]) == ["avoid", "unknown", "unknown"]
    assert (caught.report(cheat).credibility, words(caught, victims)) == (0, words(earned, victims))


def test_one_anchors_word_establishes_while_anchors_are_few():
    rows = [("mod", "a", 1), ("mod", "b", 1), ("a", "c", 1), ("b", "c", 1), ("a", "d", 1), ("d", "e", 1)]
    view = snapshot(rows, anchors=["mod"])
    assert words(view, ["mod", "a", "c", "d", "e"]) == ["trust"] * 4 + ["unknown"]
    assert [view.report(user).why_established for user in ("mod", "c", "d")] == [
        "mod is established, as an anchor.",
        "c is established by the trust of a and b.",
        "d is not established: that takes the trust of two established, credible accounts, and d has only that of a.",
    ]


def test_a_vetted_account_is_heard_without_standing(view):
    later = after(view, [("buyer", "seller", 3), ("buyer", "crook", -3)])
    assert words(later, ["seller", "crook"]) == ["unknown", "unknown"]
    vetted = later.edited(vet="buyer")
    assert words(vetted, ["seller", "crook"]) == ["trust", "avoid"] and vetted.report("buyer").say == 1
    for ended in (vetted.edited(unvet="buyer"), vetted.edited(ban="buyer")):
        assert words(ended, ["seller", "crook"]) == ["unknown", "unknown"]


def ring(size, doors):
    fakes = [f"a fake {n}" for n in range(size)]
    inside = [(a, b, 3) for a, b in permutations(fakes, 2)]
    return inside + [row for door in doors for row in ((door, fakes[0], 3), (fakes[0], door, 3))]


@pytest.mark.parametrize("seed", range(3))
def test_a_ring_that_is_there_first_gets_no_anchor(seed):
    rows = market(seed, users=1500, statements=12000, dated=False) + ring(200, ["u200", "u300", "u400"])
    anchors = snapshot(rows).calibrate().anchors
    assert len(anchors) == 20 and not any("fake" in user for user in anchors)


@pytest.mark.parametrize("doors", [[], ["u020"]])
def test_a_ring_as_large_as_the_community_raises_a_question(doors, caplog):
    view = snapshot(market(dated=False) + ring(200, doors))
    with pytest.raises(tg.InputError, match="--anchor"):
        view.calibrate()
    assert set(view.standing()["verdict"]) == {"unknown"} and "--anchor" in caplog.text
    assert words(view.calibrated(view.calibrate(MEMBERS[30:33])), ["u040", "a fake 7"]) == ["trust", "unknown"]


def test_a_viewer_cannot_find_an_objector_by_speaking_of_suspects(view):
    later = after(view, [("spy", "u100", 3), ("u030", "quiet", -3), ("u031", "quiet", 3)])
    targets = ["quiet", "u001", "u002"]
    suspects = {row[0] for row in market(statements=3000) if row[1] in targets and row[2] < 0} | {"u030"}

    def seen(snapshot):
        return snapshot.state.answers(["spy"] * 3, targets, for_members=True)

    before = seen(later)
    assert {answer.verdict for answer in before} <= {"caution", "avoid"} and not any(a.objectors for a in before)
    assert not any(suspect in before[0].reason for suspect in suspects - {"u031"})
    for suspect in sorted(suspects - {"u100", "u031"})[::3]:
        assert seen(after(later, [("spy", suspect, -3)])) == before
        probed = seen(after(later, [("spy", suspect, 3)]))
        assert [(a.verdict, a.chance, a.view) for a in probed] == [(a.verdict, a.chance, a.view) for a in before]


def test_a_cheats_ring_ranks_above_a_like_one_of_friends(view):
    rows = [(f"{name}{a}", f"{name}{b}", 1) for name in ("friend", "gang") for a, b in permutations(range(5), 2)]
    rows += [(member, f"gang{n}", -3) for member, n in product(MEMBERS[20:23], range(5))]
    first = after(view, rows).rings().groupby("ring").first()
    assert first["user"].tolist() == ["gang0", "friend0"] and np.allclose(first["suspicion"], [4 * 20 / 3, 20 / 3])
