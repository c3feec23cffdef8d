"""Verdicts from a snapshot, with no database."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import frame
from tests.verdicts.worlds import START, market, snapshot
from trustgraph.inference import SignedGraph
from trustgraph.verdicts import backtest
from trustgraph.verdicts.evidence import OF_COMMUNITY, OF_VIEWER

MEMBERS = [f"u{n:03}" for n in range(150)]
PAIRS = list(product([None, *MEMBERS[::13]], MEMBERS[::3]))


@pytest.fixture(scope="module")
def view():
    return snapshot(market()).calibrated()


def test_cheats_are_avoided_and_reasons_name_those_who_spoke(view):
    table = view.assess([(None, user) for user in MEMBERS])
    assert (table["verdict"][:15] == "avoid").all() and (table["verdict"][15:] == "trust").mean() > 0.8
    first = table["reason"][0].partition("distrusted by ")[2][:4]
    assert any(row[:2] == (first, "u000") and row[2] < 0 for row in market())


def test_a_new_member_and_no_member_get_the_communitys_view_and_an_unknown_target_is_unknown(view):
    table = view.assess([(None, "u001"), ("stranger", "u001"), ("u002", "u001"), ("u020", "stranger"), (None, 7)])
    assert len(table[:3].drop_duplicates(["verdict", "chance", "reason"])) == 1
    assert table["verdict"].tolist() == ["avoid"] * 3 + ["unknown"] * 2
    assert list(table) == ["source", "target", "verdict", "chance", "view", "reason"] and view.assess([]).empty
    assert table["chance"][3:].isna().all()
    for names, columns in ((["source", "target"], None), (["buyer", "seller"], "source=buyer,target=seller")):
        asked = pd.DataFrame([(np.nan, "u001"), (7, "u001")], columns=names)
        assert view.assess(asked, columns=columns)["chance"].tolist() == table["chance"][:2].tolist()


def test_ones_own_statement_decides_and_a_ban_outranks_it(view):
    later = view.edited(statements=[("u020", "u001", 1), ("u020", "u030", -1)])
    pairs = [("u020", "u001"), ("u020", "u030")]
    assert later.assess(pairs)[["verdict", "chance"]].to_numpy().tolist() == [["trust", 1], ["avoid", 0]]
    assert later.edited(ban="u001").assess(pairs)["reason"][0] == "u001 is banned."
    assert view.banned == ()


def test_habit_alone_is_unknown_and_the_targets_trust_is_no_evidence(view):
    later = view.edited(statements=[("grump", user, -1) for user in MEMBERS[20:80]] + [("fan", "grump", 9)])
    [(verdict, chance)] = later.assess([("grump", "fan")])[["verdict", "chance"]].to_numpy()
    silent = later.edited(statements=[("fan", "grump", 0)])
    assert (verdict, chance) == ("unknown", silent.assess([("grump", "fan")])["chance"][0])


def test_a_viewers_foe_cannot_vouch():
    rows = [("a", "v", 1), ("v", "a", 1), ("v", "foe", -1), ("a", "foe", 1), ("foe", "m", 1)]
    assert snapshot(rows, anchors=["a"]).assess([(None, "m"), ("v", "m")])["verdict"].tolist() == ["trust", "unknown"]


def test_a_distrusted_account_cannot_get_its_fresh_one_trusted():
    friends = [row for n in range(10) for row in (("me", f"f{n}", 1), (f"f{n}", "spam", -1 if n else 1))]
    view = snapshot([*friends, ("spam", "alt", 1)], anchors=["me"])
    assert view.assess([("me", "alt")])["reason"][0].endswith("nobody with a say vouches for alt.")
    assert view.standing().set_index("user")["verdict"][["spam", "alt"]].tolist() == ["avoid", "unknown"]


def test_lost_anchors_are_never_chosen_again_unasked(view):
    with pytest.raises(tg.InputError, match="all banned or gone"):
        view.edited(ban=view.anchors).calibrate()
    assert view.calibrate().quality == snapshot(market()).calibrate().quality


def test_a_calibration_that_found_no_anchors_leaves_the_community_its_view():
    later = snapshot([("a", "b", 1)]).calibrated().edited(statements=[("b", "a", 1), ("a", "m", -1)])
    assert later.assess([(None, "m")])["verdict"][0] == "avoid"


def test_one_new_edit_or_a_faint_fake_moves_neither_the_clock_nor_the_split(view):
    assert view.what_if(statements=[(view.anchors[0], "newcomer", 3)]).moves["user"].tolist() == ["newcomer"]
    door = ("u100", "fake", 1e-6, START + 139 * 86400)
    rows = [*market(), door, *(("fake", f"fake{n}", 1, None) for n in range(3000))]
    assert snapshot(rows, anchors=view.anchors).calibrate().calibration.split == "time"


def test_a_snapshot_of_data_with_dated_ratings_takes_a_new_user():
    ratings = pd.DataFrame({"user": ["a"], "item": ["x"], "rating": [5], "time": [START]})
    data = tg.Matrices.from_frames(edges=frame([("a", "b", 1)]), ratings=ratings)
    assert list(tg.Snapshot(data).edited(statements=[("c", "a", 1)]).users) == ["a", "b", "c"]


def test_signs_are_fixed(view):
    fitted = view.calibration.personal
    assert all(fitted[name] * sign >= 0 for name, sign in (OF_COMMUNITY | OF_VIEWER).items())


def test_without_a_fit_a_rule_decides_and_there_is_no_chance():
    small = snapshot(plain.WORKED_EXAMPLE)
    for view in (small, small.calibrated()):
        table = view.assess([("ann", "di"), ("ann", "eve"), ("ann", "mal"), ("di", "nobody")])
        assert table["verdict"].tolist() == ["trust", "caution", "avoid", "unknown"] and table["chance"].isna().all()


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
def test_a_pair_has_one_word_under_any_method_and_through_any_call(view, method):
    other = snapshot(
        market(), settings=tg.InferenceSettings(method), anchors=view.anchors, calibration=view.calibration
    )
    table, shared = other.assess(PAIRS), view.standing().set_index("user")["verdict"]
    pd.testing.assert_frame_equal(table, view.assess(PAIRS))
    assert set(table["view"]) == {"own", "circle", "community"}
    for row in table[table["view"] == "community"].itertuples():
        assert row.verdict == shared[row.target] and row.reason.startswith("As the community sees it")
    for row in table.dropna().groupby(["view", "verdict"]).head(1).itertuples():
        why, report = other.explain(row.source, row.target), other.report(row.target)
        assert (why.verdict, why.view, why.reason, report.verdict) == (*row[3:7:2], row.reason, shared[row.target])


def test_ones_own_trust_yields_only_to_objections_that_came_after_it(view):
    def asked(trusted_at):
        rows = [("me", "u149", 3, trusted_at), *((user, "u149", -3, START + 141 * 86400) for user in MEMBERS[20:40])]
        return view.edited(statements=frame(rows)).assess([("me", "u149")]).iloc[0]

    before, since = asked(START), asked(START + 142 * 86400)
    assert [(row["verdict"], row["view"]) for row in (before, since)] == [("caution", "own"), ("trust", "own")]
    assert before["reason"].startswith("me has said that they trust u149, but since then u149 has been distrusted by")


def test_two_objectors_among_hundreds_of_vouchers_are_no_warning_unless_one_is_a_friend():
    crowd = [("mod", f"m{n}", 1) for n in range(100)] + [(f"m{n}", "star", 1 if n > 1 else -1) for n in range(100)]
    table = snapshot([*crowd, ("me", "m0", 1)], anchors=["mod"]).assess([(None, "star"), ("me", "star")])
    assert table[["verdict", "view"]].to_numpy().tolist() == [["trust", "community"], ["caution", "circle"]]


@pytest.mark.parametrize("dated", [True, False])
def test_a_thousand_accounts_that_nobody_trusts_move_no_chance(dated):
    rows, rng = market(dated=dated), np.random.default_rng(1)
    honest, fakes = snapshot(rows).calibrated(), []
    for n in range(1000):
        targets = {"u000": 1, "u039": -1, f"fake{(n + 1) % 1000}": 1, f"fake{(n + 7) % 1000}": 1}
        for target, sign in targets.items():
            fakes.append((f"fake{n}", target, sign * 10.0 ** rng.uniform(-9, 9), rng.uniform(4e8, 1.7e9)))
    attacked = snapshot(
        fakes + [(*row, None)[:4] for row in rows], anchors=honest.anchors, calibration=honest.calibration
    )
    expected = honest.assess(PAIRS)[["verdict", "chance"]]
    for view in (attacked, attacked.calibrated()):
        pd.testing.assert_frame_equal(view.assess(PAIRS)[["verdict", "chance"]], expected, rtol=1e-9)


@pytest.mark.parametrize("links", [1, 5])
def test_fakes_behind_a_fooled_member_have_no_more_say_than_reaches_them(view, links):
    ring = [(f"fake{n}", f"fake{(n * 7 + k) % 1000}", 1e6) for n in range(1000) for k in range(1, links + 1)]
    standing = view.edited(statements=[("u020", "fake0", 2), *ring]).standing().set_index("user")["standing"]
    given = sum(row[2] for row in market() if row[0] == "u020" and row[2] > 0) + 2
    # Of the visits at u020, 15% stop there, so those that pass through are that many times more.
    reaching = standing["u020"] * 0.85 / 0.15 * 2 / given
    assert 0 < standing[standing.index.str.startswith("fake")].sum() <= reaching


def test_threads_and_batches_change_no_answer(view):
    fresh = view.edited()
    with ThreadPoolExecutor(8) as pool:
        alone = pd.concat(pool.map(lambda pair: fresh.assess([pair]), PAIRS[::9]), ignore_index=True)
    pd.testing.assert_frame_equal(alone, view.assess(PAIRS[::9]))


@pytest.mark.parametrize("split", ["time", "random"])
def test_no_test_pair_reaches_the_fit_or_the_anchors(split, monkeypatch):
    graph = SignedGraph.of(tg.Matrices.from_frames(edges=frame(market())))
    seen = []
    for name in ("calibrate", "anchors_or_none"):
        real = getattr(backtest, name)
        monkeypatch.setattr(backtest, name, lambda known, *rest, real=real: seen.append(known) or real(known, *rest))
    quality = backtest.backtest(graph, None, 0.8, split).quality
    for trial in backtest.held_out(graph, split, 0)[1]:
        for known in (*seen, trial.graph):
            assert not (known.trust + known.distrust)[trial.held.sources, trial.held.targets].any()
    assert len(seen) == 2 and quality.rows[0].auc > 0.8 and quality.rows[0].error < quality.rows[1].error


def test_the_measures_match_their_definitions():
    rng = np.random.default_rng(0)
    scores, viewers = rng.integers(1, 20, 200) / 20, rng.integers(5, size=200)
    trusted = rng.random(200) < scores

    def auc(which):
        pairs = product(scores[which & trusted], scores[which & ~trusted])
        return np.mean([(a > b) + (a == b) / 2 for a, b in pairs])

    found = backtest.sign_quality("", scores, {"trusted": trusted, "weights": np.ones(200), "viewers": viewers}, 0.8)
    caught = max((~trusted[scores <= t]).sum() for t in scores if (~trusted[scores <= t]).mean() >= 0.8)
    expected = auc(viewers >= 0), np.mean([auc(viewers == n) for n in range(5)]), caught / (~trusted).sum()
    assert (found.auc, found.auc_within, found.caught) == pytest.approx(expected)


def test_a_higher_precision_warns_of_fewer(view):
    strict = view.calibrate(precision=0.95).calibration
    assert sum(strict.avoid_at.values()) < sum(view.calibration.avoid_at.values())
    assert strict.personal == view.calibration.personal
    for bad in ({"precision": 1}, {"anchors": []}, {"anchors": ["nobody"]}):
        with pytest.raises(tg.InputError):
            view.calibrate(**bad)


def test_the_past_is_the_graph_without_later_statements(view):
    time = START + 70 * 86400
    earlier = snapshot([row for row in market() if row[3] <= time]).calibrated(snapshot(market()).calibrate())
    pd.testing.assert_frame_equal(view.edited(ban="u030").as_of(time).assess(PAIRS), earlier.assess(PAIRS))
    with pytest.raises(tg.InputError, match="No statement has a time"):
        snapshot(plain.WORKED_EXAMPLE).as_of("2020-01-01")


def test_changes_and_a_report_show_a_fall_and_its_cause(view):
    time = START + 141 * 86400
    praise = [(anchor, "u149", 3, time) for anchor in view.anchors if anchor not in [*MEMBERS[20:50], "u149"]][:3]
    later = view.edited(statements=frame([*praise, *((user, "u149", -3, time) for user in MEMBERS[20:50])]))
    first = later.changes(time - 1).iloc[0]
    assert first[["user", "verdict_before", "verdict"]].tolist() == ["u149", "trust", "avoid"]
    assert all(cause.endswith(" distrusts u149") for cause in first["through"]) and later.changes(time).empty
    report = later.report("u149")
    assert report.history["verdict"].tolist()[-2:] == ["trust", "avoid"] and set(MEMBERS[20:50]) <= set(
        report.objectors["user"]
    )
    assert report.history["objectors"].iloc[-1] == len(report.objectors) and report.lines()[0].startswith(
        "Verdict: avoid"
    )


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
@pytest.mark.parametrize("seed", range(3))
def test_what_if_counts_the_oracles_differences(method, seed):
    rows = [
        row
        for row in {row[:2]: row for row in plain.random_statements(seed, list("abcdefghij"))}.values()
        if row[0] != row[1]
    ]
    settings = replace(plain.random_settings(seed, method), tolerance=0.0)
    edits, banned = [(*rows[0][:2], 0), (rows[1][0], "0 new", 2)], [rows[2][1]]
    found = snapshot(rows, settings=settings).what_if(ban=banned, statements=edits)
    old, new = plain.oracle(rows, settings), plain.oracle([*rows[1:], edits[1]], settings, banned)
    changed = sum(old[pair] != pytest.approx(new[pair], rel=1e-9, abs=0) for pair in old.keys() & new.keys())
    assert (found.added, found.changed, found.removed) == (len(new.keys() - old), changed, len(old.keys() - new))


@pytest.mark.parametrize("size", [5, 12, 50])
def test_a_planted_ring_comes_first_though_it_also_trusts_honest_users(view, size):
    members = [f"ring{n:02}" for n in range(size)]
    inside = [(a, members[(n + k) % size], 1) for n, a in enumerate(members) for k in (1, 2, 3)]
    camouflage = [(a, MEMBERS[20 + n], 1) for n, a in enumerate(members)]
    table = view.edited(statements=[*inside, *camouflage, ("u020", "ring00", 1), ("u021", "ring03", 1)]).rings()
    assert table["user"].tolist() == members and set(table["ring"]) == {1}
    assert (table["inside"][0], table["entering"][0], table["entries"].sum()) == (3 * size, 2, ["u020", "u021"])
