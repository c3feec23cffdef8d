"""Who is heard on a verified dealing, what a strike does, and what a member may be given."""

import json
import random
import re

import numpy as np
import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle
from tests.database import frame
from tests.verdicts import worlds
from trustgraph.reports.plain import plain


@pytest.fixture
def market(example):
    example.calibrate(["ann", "nia"])
    return example


def verdict(graph, user, viewer=None):
    return graph.assess([(viewer, user)])["verdict"][0]


def buyers(count, weight, verified=True, seller="sam", first=0):
    names = [f"buyer {number}" for number in range(first, first + count)]
    return pd.DataFrame({"source": names, "target": seller, "weight": weight, "ref": "1", "verified": verified})


@pytest.mark.parametrize(
    ("count", "weight", "verified", "word"),
    [
        (2, -9, True, "unknown"),
        (3, -9, True, "avoid"),
        (4, 9, True, "unknown"),
        (5, 9, True, "trust"),
        (50, -9, False, "unknown"),
    ],
)
def test_a_verified_dealing_has_a_tenth_of_a_voice(market, count, weight, verified, word):
    market.load(buyers(count, weight, verified))
    report = market.report("sam")
    assert report.verdict == word and not report.established and not market.report("buyer 0").established
    assert len(report.complaints) == count * (weight < 0)
    assert (report.vouchers if weight > 0 else report.objectors)["say"].tolist() == pytest.approx(
        [verified / 10] * count
    )


def test_one_buyer_alone_is_heard_only_in_a_complaint_and_moves_no_chance():
    view = worlds.snapshot(worlds.market()).calibrated()
    before = view.standing().set_index("user")
    for weight in (-9, 9):
        rows = pd.DataFrame({"source": "buyer", "target": before.index[:10], "weight": weight, "verified": True})
        later = view.edited(statements=rows)
        assert later.standing().set_index("user").drop("buyer")["chance"].equals(before["chance"])
        report = later.report(before.index[0])
        says = pd.concat([report.vouchers, report.objectors]).set_index("user")["say"]
        assert says["buyer"] == pytest.approx(0.1 * (weight < 0))


def test_a_fit_learns_from_verified_buyers():
    rows = frame(worlds.market())
    once = rows.assign(source=[f"buyer {number}" for number in range(len(rows))])
    fits = [
        tg.Snapshot(tg.Matrices.from_frames(edges=pd.concat([rows[:40], once.assign(verified=verified)])))
        .calibrate([rows["source"][0]])
        .calibration
        for verified in (False, True)
    ]
    assert not fits[0].fitted and fits[1].community["share against"] < 0 < max(fits[1].avoid_at.values())


def test_later_praise_hides_no_complaint(market):
    for member in ("ann", "nia"):
        market.distrust(member, "sam", 10, ref="1")
        market.trust(member, "sam", 1, ref="2")
        market.trust(member, "sam", 1)
    assert verdict(market, "sam") in ("caution", "avoid")


def test_a_strike_holds_against_all_that_its_author_sends_and_stands_for_them_alone(market, database):
    market.load(buyers(5, 9))
    market.distrust("ann", "sam", 10, ref="1", reason="never arrived", time="2026-01-01")
    warned, foreseen = verdict(market, "sam"), market.strike("ann", "sam", dry_run=True)
    assert foreseen.verdicts.to_numpy().tolist() == [["sam", warned, "trust"]] and market.audit(action="strike").empty
    entry = market.strike("ann", "sam", reason="it was signed for", by="mod").entry
    market.distrust("ann", "sam", 10, ref="1", reason="never arrived", time="2026-01-01")
    market.retract("ann", "sam", ref="1")
    assert market.strike("ann", "sam").entry is None
    market.distrust("ann", "sam", 10, ref="2", verified=True)
    database.run("MATCH (u:User {id: 'ann'}) SET u.id = 'anna'")
    market.distrust("anna", "sam")
    report = market.report("sam")
    assert (report.verdict, verdict(market, "sam", "bo"), verdict(market, "sam", "anna")) == ("trust", "trust", "avoid")
    assert (
        report.complaints["struck"].tolist() == [True, True]
        and "1 complaint that a moderator has struck" in report.reason
    )
    assert "sam" not in set(market.query("most_distrusted", {"limit": 0})["user"])
    struck = market.history("sam").query("what == 'strike'")[["source", "state", "by", "reason"]]
    assert struck.to_numpy().tolist() == [["anna", "stands", "mod", "it was signed for"]]
    assert market.audit(action="strike")["users"].tolist() == [["anna", "sam"]]
    meanwhile = pd.Timestamp.now("UTC")
    market.undo(entry, reason="it wasn't")
    assert verdict(market, "sam") == warned and market.report("sam", as_of=meanwhile).verdict == "trust"
    with pytest.raises(tg.ConflictError):
        market.undo(entry)
    with pytest.raises(tg.InputError, match="name the author first"):
        market.strike("sam", "anna")


def test_a_clearing_strikes_those_who_object_now_and_no_others(market):
    market.load(pd.concat([buyers(5, 9), buyers(50, -9, first=5)]))
    single = market.strike("buyer 5", "sam").entry
    assert verdict(market, "sam") == "avoid" and len(market.clear("sam", reason="appeal").objectors) == 49
    market.undo(single)
    assert verdict(market, "sam") == "trust" and market.report("sam").complaints["struck"].all()
    assert market.clear("sam").entry is None and "sam" not in str(market.cases()["users"].tolist())
    for member in ("ann", "nia"):
        market.distrust(member, "sam", 9)
    assert verdict(market, "sam") == "avoid"
    market.forget("buyer 7")
    assert market.forget("sam").node_deleted


def test_striking_some_of_a_flood_does_not_strengthen_the_rest(market):
    market.load(frame([("ann", f"victim {number}", -9) for number in range(50)]))
    before = market.report("victim 0").objectors["say"][0]
    market.clear([f"victim {number}" for number in range(1, 50)])
    assert market.report("victim 0").objectors["say"][0] == before < 0.25


@pytest.mark.parametrize("half_life", [0, 30])
@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
def test_both_engines_leave_out_what_is_struck(graph, database, method, half_life):
    rows = oracle.dated(oracle.random_statements(5, [f"u{number}" for number in range(14)]), 5)
    database.write(rows)
    objections = sorted({row[:2] for row in rows if row[2] < 0 and row[0] != row[1]})
    settings, before = graph.infer("sparse", method=method, half_life=half_life).settings, database.inferred()
    for pair in random.Random(0).sample(objections, len(objections) * 2 // 3):
        graph.strike(*pair)
    graph.refresh(engine="cypher")
    assert graph.verify().ok and database.inferred() != before
    if not half_life and method != "influence":
        database.assert_right(settings)
    edges = database.inferred()
    with tg.connect(driver=database.driver) as other:
        for (source, target), (weight, _, opposition) in list(edges.items())[:10]:
            why = other.explain(source, target)
            assert np.allclose((why.weight, why.opposition), (weight, opposition), rtol=0.02)


def test_a_moderators_deletion_is_logged(market, cli):
    for ref in "123":
        market.distrust("ann", "sam", ref=ref)
    market.retract("ann", "sam", ref="1")
    market.retract("ann", "sam", ref="2", reason="a slur", by="mod")
    for _ in range(2):
        assert cli("retract", "ann", "sam", "--ref", "3").code == 0
    log = market.audit(action="retract")
    assert log["users"].tolist() == [["ann", "sam"]] * 2 and log.iloc[1][["by", "reason"]].tolist() == ["mod", "a slur"]


def test_a_members_own_data_gives_no_objector_away(market):
    market.distrust("ann", "mal", 9, ref="order-17", reason="never arrived")
    market.distrust("mal", "bo", 2, ref="order-3", reason="rude")
    market.retract("mal", "bo", ref="order-3")
    market.rate("mal", "Dune", 4)
    market.strike("gus", "mal", reason="gus lied")
    warned = market.data_of("mal")
    market.ban("mal", reason="robbed ann", until="2090-01-01", by="nia")
    own = market.data_of("mal")
    assert (own.verdict, own.banned, own.banned_until.year, warned.banned) == ("avoid", True, 2090, False)
    assert own.statements.query("ref == 'order-3'")[["what", "reason", "state"]].to_numpy().tolist() == [
        ["distrust", "rude", "ended"],
        ["retract", None, "stands"],
    ]
    assert own.ratings.query("item == 'Dune'")["rating"].tolist() == [4]
    text, named = json.dumps(plain([own, warned])), set(own.statements["target"])
    assert not [
        word for word in {"ann", "nia", "gus", "jo", "order-17", "arrived"} - named if re.search(rf"\b{word}\b", text)
    ]
