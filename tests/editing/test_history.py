"""History, reverts, the true past, and replays."""

import json
import random
import time

import pandas as pd
import pytest

import trustgraph as tg
from tests.database import frame
from tests.oracle import assert_same_edges
from trustgraph.store.editing import history

JAN, JUN, DEC = (pd.Timestamp(f"2025-{month}-01", tz="UTC").timestamp() for month in ("01", "06", "12"))


def said(snapshot):
    data = snapshot.state.matrices()
    cells = (data.trust - data.distrust).tocoo()
    return {(data.users.ids[a], data.users.ids[b]): w for a, b, w in zip(cells.row, cells.col, cells.data, strict=True)}


def test_history_has_what_was_replaced_with_its_time_and_author(graph):
    graph.load(frame([("ann", "bo", 2, JAN), ("cy", "ann", 1, JAN + 1), ("cy", "bo", 1, JAN)]), by="importer")
    graph.distrust("ann", "bo", time=JUN, by="app")
    graph.retract("ann", "bo", time=DEC, by="app")
    graph.ban("ann", reason="spam", by="moderator")
    graph.unban("ann", reason="appeal", by="admin")
    table = graph.history("ann")
    assert table.drop(columns=["time", "arrived", "ref", "verified", "until"]).astype(object).fillna(
        ""
    ).to_numpy().tolist() == [
        ["trust", "ann", "bo", 2, "ended", "importer", ""],
        ["trust", "cy", "ann", 1, "stands", "importer", ""],
        ["distrust", "ann", "bo", 1, "ended", "app", ""],
        ["retract", "ann", "bo", "", "stands", "app", ""],
        ["ban", "ann", "", "", "ended", "moderator", "spam"],
        ["unban", "ann", "", "", "", "admin", "appeal"],
    ]
    assert [moment.timestamp() for moment in table["time"][:4]] == [JAN, JAN + 1, JUN, DEC]
    assert (table["arrived"] > pd.Timestamp.now("UTC") - pd.Timedelta(minutes=10)).all()
    assert len(graph.history("bo")) == 4
    banned_at = table["time"][4].timestamp()
    assert [graph.snapshot(moment).banned for moment in (DEC, banned_at, time.time())] == [(), ("ann",), ()]


@pytest.mark.parametrize("seed", range(2))
def test_as_of_shows_what_stood_and_a_replay_in_any_order_changes_nothing(graph, database, seed):
    rng, standing, pasts, rows = random.Random(seed), {}, {}, []
    for day in range(40):
        (source, target), weight, moment = rng.sample("abcd", 2), rng.choice([0, 0, 1, 2, -1]), JAN + day * 86_400
        (graph.distrust if weight < 0 else graph.trust)(source, target, abs(weight), time=moment)
        standing[source, target] = weight
        pasts[moment + 1] = {pair: weight for pair, weight in standing.items() if weight}
        rows.append((source, target, weight, moment))
    assert {moment: said(graph.snapshot(moment)) for moment in pasts} == pasts
    before = database.statements()
    for _ in range(4):
        replay = frame(rng.sample(rows, 10))
        assert graph.load(replay, dry_run=True).statements == graph.load(replay).statements
        assert database.statements() == before


def test_a_retraction_holds_against_what_comes_late_but_not_against_a_sync(graph):
    old = frame([("ann", "bo", 1, JAN)])
    graph.load(frame([("ann", "cy", 1, JAN), ("bo", "cy", 1, JAN)]))
    assert graph.retract("ann", "bo", time=JUN).statements == tg.PairChanges(unchanged=1)
    assert graph.load(old).statements == tg.PairChanges(older=1)
    assert graph.load(old, sync=True, force=True).statements == tg.PairChanges(added=1, removed=2)
    graph.rate("ann", "Dune", 5, time=JAN)
    graph.unrate("ann", "Dune")
    assert graph.rate("ann", "Dune", 5, time=JAN).ratings.older == graph.rate("ann", "Dune", 4).ratings.added == 1


def test_one_revert_undoes_a_backdated_takeover(graph, database):
    rng, users = random.Random(0), [f"u{number}" for number in range(25)]
    rows = {(a, b): (a, b, 1, JAN) for a, b in (rng.sample(users, 2) for _ in range(150)) if a != "u0"}
    graph.load(frame([*rows.values(), *(("u0", friend, 2, JAN) for friend in users[1:15])]))
    graph.infer(tolerance=0)
    pairs = [(viewer, target) for viewer in (None, "u0", "u20") for target in users]
    before, inferred, verdicts, taken_at = (
        database.dated_statements(),
        database.inferred(),
        graph.assess(pairs),
        time.time(),
    )

    attack = [
        *(("u0", friend, -1, JAN + 60) for friend in users[1:13]),
        ("u0", "u13", 0, JAN + 60),
        ("u0", "fake", 9, JAN),
    ]
    graph.load(frame(attack))
    graph.distrust("u0", "u1", 3, time=JAN + 120)
    graph.refresh()
    assert not graph.assess(pairs).equals(verdicts) and graph.revert("u0", since=taken_at).statements.empty
    during, attacked, everything = time.time(), said(graph.snapshot()), database.everything()
    preview = graph.revert("u0", arrived_since=taken_at, dry_run=True)
    assert database.everything() == everything and preview.lines()[0] == "Would revert 14 statements by u0:"

    pd.testing.assert_frame_equal(
        graph.revert("u0", arrived_since=taken_at, reason="taken over").statements, preview.statements
    )
    graph.refresh()
    assert database.dated_statements() == before
    assert_same_edges(database.inferred(), inferred, 1e-9)
    pd.testing.assert_frame_equal(graph.assess(pairs), verdicts)
    assert said(graph.snapshot(during)) == attacked and said(graph.snapshot(JUN)) == said(graph.snapshot())

    assert graph.load(frame(attack)).statements == tg.PairChanges(reverted=14)
    assert graph.revert("u0", arrived_since=taken_at).statements.empty and database.dated_statements() == before
    table = graph.history("u0")
    assert (table["state"] == "reverted").sum() == 15 and table["reason"].dropna().tolist() == ["taken over"]
    assert graph.distrust("u0", "u1").statements.replaced == 1


def test_a_revert_by_time_brings_back_a_statement_that_had_none(graph, database):
    graph.load(frame([("ann", "bo", 1), ("ann", "cy", 1)]))
    graph.trust("ann", "bo", time=JUN)
    graph.retract("ann", "cy", time=JUN)
    graph.trust("ann", "cy", 3, time=DEC)
    assert graph.revert("ann", since=DEC).statements[["before", "after"]].to_numpy().tolist() == [[3, 0]]
    graph.revert("ann", since=JUN)
    assert database.dated_statements() == [("ann", "bo", 1, None), ("ann", "cy", 1, None)]


def test_a_flood_of_edits_is_bounded_and_cannot_push_out_what_stood(graph, database, monkeypatch):
    monkeypatch.setattr(history, "MOST_VERSIONS", 5)
    for weight in (7, 8):
        graph.trust("ann", "bo", weight)
    database.run(
        "MATCH ()-[r]->() SET r.arrived = r.arrived - 9000, r.trustgraph_arrived = r.trustgraph_arrived - 8000"
    )
    taken_at = time.time()
    for weight in range(12):
        graph.distrust("ann", "bo", weight % 3)
    assert len(graph.history("ann")) <= 6
    graph.revert("ann", arrived_since=taken_at)
    assert database.statements() == [("ann", "bo", 8)]


def test_forget_purges_the_history_and_a_replay_does_not_bring_the_user_back(graph, database):
    edges = frame([("mallory", "bo", 1, JAN), ("bo", "mallory", 1, JAN), ("bo", "cy", 1, JAN)])
    ratings = pd.DataFrame({"user": ["mallory"], "item": ["Dune"], "rating": [5]})
    graph.load(edges, ratings)
    graph.distrust("bo", "mallory")
    graph.ban("mallory", reason="a secret")
    assert graph.forget("mallory").node_deleted and len(graph.history("bo")) == 1
    for given, options in ((edges, {}), (edges, {"sync": True}), (edges.drop(columns="time"), {})):
        preview, report = (graph.load(given, ratings, dry_run=dry, **options) for dry in (True, False))
        assert (report.statements.forgotten, report.ratings.forgotten, report.new_users) == (2, 1, 0)
        assert (preview.statements, preview.new_users) == (report.statements, 0)
    assert not any(word in str(database.everything()) for word in ("mallory", "a secret"))

    assert graph.trust("mallory", "cy").new_users == 1 and graph.snapshot().banned == ("mallory",)
    assert graph.load(edges).statements.forgotten == 2


def test_the_commands(cli, example):
    cli("distrust", "ann", "bo", "--by", "-the app-")
    assert "bo  distrust 1  →  trust" in cli("revert", "ann", "--since", "2020-01-01", "--dry-run").out
    assert "Give one time" in cli("revert", "ann").err and cli("history", "nobody").code == 2
    assert json.loads(cli("revert", "ann", "--since", "2020-01-01", "--json").out)["statements"][0]["target"] == "bo"
    cli("ban", "ann", "--reason", "taken over")
    assert "-the app-" in cli("history", "ann").out and "taken over" in cli("history", "ann", "--limit", 1).out
    assert "at most 1,000 characters" in cli("ban", "bo", "--reason", "x" * 1001).err
