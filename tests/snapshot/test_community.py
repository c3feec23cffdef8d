"""Snapshots, calibration, bans and standing on a real database."""

import json
import threading

import pandas as pd
import pytest

import trustgraph as tg
from benchmarks import datasets
from tests import oracle as plain
from tests.database import frame
from tests.verdicts.worlds import market, snapshot
from trustgraph.replica import follower
from trustgraph.runtime.derived import Pace, Rest


@pytest.fixture
def calibrated(graph):
    graph.load(edges=frame(market()))
    graph.calibrate()
    return graph


def test_a_client_keeps_its_snapshot_until_anybody_writes(example, database):
    assert example.snapshot() is example.snapshot()
    for weight in range(1, 20):
        database.run("MATCH (:User {id: 'ann'})-[r:TRUST]->(:User {id: 'bo'}) SET r.weight = $w", w=weight)
        assert example.score([("ann", "bo")])["weight"][0] == example.explain("ann", "bo").weight == weight


def test_a_one_off_explain_scans_only_when_its_verdict_is_used(example, neo4j_address, monkeypatch):
    with (
        tg.connect(neo4j_address.uri, (neo4j_address.username, neo4j_address.password)) as graph,
        monkeypatch.context() as patch,
    ):
        patch.delattr(follower, "read_whole")
        why = graph.explain("ann", "eve")
    assert (why.verdict, why.reason) == tuple(example.assess([("ann", "eve")]).iloc[0][["verdict", "reason"]])
    assert why.lines()[0].startswith("Verdict: caution.") and "Verdict: caution." in why.html()


def test_a_snapshot_explains_and_lists_as_the_database_does(example, database):
    example.ban("hal")
    example.refresh()
    view = example.snapshot()
    for source in ("ann", "nia", "lee", "hal"):
        pd.testing.assert_frame_equal(view.trusted(source), example.trusted(source), check_dtype=False)
        for target in ("eve", "sock", "jo", "hal", source):
            local = tg.connect(driver=database.driver).explain(source, target)
            assert local.sentence == view.explain(source, target).sentence == example.explain(source, target).sentence


def test_a_calibration_is_stored_and_its_anchors_stay(calibrated, database):
    other, pairs = tg.connect(driver=database.driver), [("u020", "u001"), (None, "u040")]
    pd.testing.assert_frame_equal(other.assess(pairs), snapshot(market()).calibrated().assess(pairs))
    assert "calibrated 0 days ago, with 12 anchors" in other.status().lines()[2]
    assert other.calibrate(["u020", "u021"], precision=0.9).anchors == ("u020", "u021")
    again = other.calibrate()
    assert (again.anchors, again.chosen, again.calibration.precision) == (("u020", "u021"), False, 0.9)


def test_each_change_of_anchors_is_logged_once(example):
    for anchors in (["ann", "nia"], ["ann", "nia"], None, ["ann", "fay"]):
        example.calibrate(anchors)
    log = sorted((action, list(users)) for action, users in example.audit()[["action", "users"]].to_numpy())
    assert log == [("anchor", ["ann", "nia"]), ("anchor", ["fay"]), ("unanchor", ["nia"])]


def test_stored_introducers_follow_a_rename_and_go_with_a_forgotten_user_or_another_calibration(graph, database):
    def stored():
        return {id for (id,) in database.run("MATCH (user:TrustgraphIntroducer) RETURN user.id")}

    graph.load(edges=frame(market()))
    report = graph.calibrate()
    renamed, forgotten = sorted(set(report.introducers) - set(report.anchors))[:2]
    assert stored() == set(report.introducers) == set(graph.matrices().introducers)
    database.run("MATCH (user:User {id: $id}) SET user.id = 'renamed'", id=renamed)
    graph.forget(forgotten)
    graph.trust("newcomer", forgotten)
    assert graph.report("renamed").introducer and not graph.report(forgotten).introducer
    assert stored() == set(report.introducers) - {renamed, forgotten} | {"renamed"}
    assert graph.calibrate(["newcomer"]).introducers == ("newcomer", forgotten) and len(stored()) == 2


def test_the_operator_is_told_when_an_anchor_is_warned_of(calibrated, caplog):
    calibrated._runtime.publisher._rest = Rest(Pace())  # Or a slow first round would put off the second's verdicts.
    anchor, rounds = (
        calibrated.snapshot().anchors[0],
        calibrated.watch(threading.Event(), interval=0.05, engine="sparse"),
    )
    assert next(rounds).alerts == [] and calibrated.status().warned_anchors == []
    members = [user for user in (f"u{n:03}" for n in range(20, 60)) if user != anchor]
    calibrated.load(edges=frame([(user, anchor, -3, 1_512_200_000) for user in members]))
    next(rounds)
    rounds.close()
    assert caplog.text.count("warns of an anchor") == 1 and anchor not in caplog.text
    assert f"the community warns of 1 anchor: {anchor}." in "\n".join(calibrated.status().lines())


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
@pytest.mark.parametrize("engine", ["sparse", "cypher"])
def test_bans_match_the_oracle_and_keep_every_statement(graph, database, method, engine, monkeypatch, thorough):
    if engine == "cypher":
        monkeypatch.delattr("trustgraph.refresh.engines._write_computed")
    for seed in (1, 2) if thorough or engine == "sparse" else (1,):
        database.empty()
        rows = plain.dated(plain.random_statements(seed), seed)
        database.write(rows)
        settings = graph.infer(engine, **vars(plain.random_settings(seed, method, half_life=30 * (seed % 2)))).settings
        statements, edges, banned = database.statements(), database.inferred(), {rows[0][1], rows[1][0]}
        report = graph.ban(banned)
        assert (
            report.removed == len(edges) - len(database.inferred()) == sum(bool(banned & set(pair)) for pair in edges)
        )
        graph.refresh(scan=False, engine=engine)
        database.assert_right(settings)
        assert tg.with_inferred(graph.matrices()).inferred.nnz == len(database.inferred())
        graph.unban(banned)
        graph.refresh(engine=engine)
        plain.assert_same_edges(database.inferred(), edges, settings.tolerance * 2 + 1e-9)
        assert database.statements() == statements


def test_a_banned_user_has_no_say_in_the_library(example):
    example.ban("bo")
    assert example.query("most_trusted", {"limit": 0, "min_standing": 0}).set_index("user")["trusted_by"]["mal"] == 1
    assert "bo" not in example.query("circle_likes", {"user": "ann"})["liked_by"].sum()
    assert example.explain("ann", "bo").status == "banned"


def test_written_standing_keeps_fakes_out_of_the_counts(calibrated):
    calibrated.load(edges=frame([(f"fake{n}", "u000", 1) for n in range(100)]))
    with pytest.raises(tg.InputError, match="standing --write"):
        calibrated.query("most_trusted")
    table = calibrated.write_standing()
    stuffed, counted = (calibrated.query("most_trusted", given)["user"] for given in ({"min_standing": 0}, {}))
    assert stuffed[0] == "u000" and "u000" not in set(counted)
    stored = calibrated.cypher(
        "MATCH (u:User {id: $id}) RETURN u.id, u.trustgraph_standing, u.trustgraph_verdict, u.trustgraph_chance",
        {"id": table["user"][0]},
    )
    assert stored.iloc[0].tolist() == table.iloc[0].tolist()


def test_forget_clears_an_anchor_vetting_and_standing_and_a_ban_comes_back_with_the_user(example, database):
    example.calibrate(["ann", "bo"])
    example.ban("mal")
    example.vet("ann")
    example.write_standing()
    example.forget("ann")
    example.forget("mal")
    assert database.run("MATCH (u:User) WHERE u.id IN ['ann', 'mal'] RETURN u") == []
    example.trust("ann", "mal")
    assert (example.snapshot().anchors, example.snapshot().banned) == (("bo",), ("mal",))
    assert example.snapshot().vetted == ()


def test_vetting_is_stored_and_counts_at_once(example, cli):
    pairs = [(None, "kit"), (None, "bo")]
    example.calibrate(["nia"])
    assert not example.report("lee").established and example.assess(pairs)["verdict"][1] == "unknown"
    assert cli("vet", "lee").out == "Vetted lee.\n" and example.vet(["lee"]).users == []
    assert example.matrices().vetted == ("lee",) and example.assess(pairs)["verdict"][1] == "trust"
    assert "lee is established, as a vetted account." in cli("report", "lee").out
    with pytest.raises(tg.UnknownIdError):
        example.unvet(["lee", "nobody"])
    assert example.unvet("lee").users == ["lee"] and example.snapshot().vetted == ()


def test_what_if_foresees_the_refresh_and_writes_nothing(example, database):
    before = database.everything()
    foreseen = example.what_if(ban=["di"], statements=[("ann", "new", 2), ("new", "kit", 1)])
    assert database.everything() == before and foreseen.moves["through"][0] == ["di is banned"]
    example.trust("ann", "new", 2)
    example.trust("new", "kit")
    at_once, done = example.ban("di").removed, example.refresh()
    assert (done.added, done.changed, done.removed + at_once) == (foreseen.added, foreseen.changed, foreseen.removed)


def test_the_watcher_names_whoever_turns_to_avoid(calibrated):
    rounds = calibrated.watch(threading.Event(), interval=0.05, engine="sparse")
    assert next(rounds).alerts == []
    calibrated.load(edges=frame([(f"u{n:03}", "u149", -3, 1_512_200_000) for n in range(20, 50)]))
    report = next(report for report in rounds if report.alerts)  # Stored verdicts rest between their passes.
    assert [alert.user for alert in report.alerts] == ["u149"] and report.lines()[-1].startswith("Alert: avoid u149.")


@pytest.mark.parametrize(
    "text",
    [
        "CREATE (:User {id: 'x'})",
        "MATCH (n) DETACH DELETE n",
        "CALL db.createLabel('X')",
        "CREATE INDEX mine FOR (n:X) ON (n.y)",
        "CREATE USER mine SET PASSWORD 'long enough'",
        "MATCH (n) CALL (n) { SET n.x = 1 } IN TRANSACTIONS",
    ],
)
def test_an_analysts_query_cannot_write(example, database, text):
    before = database.everything()
    with pytest.raises(tg.QueryError):
        example.cypher(text)
    assert database.everything() == before


def test_an_analysts_query_gives_plain_values(example, cli):
    example.trust("ann", "bo", time="2020-01-02", by="me")
    query = "MATCH (:User {id: $who})-[r:TRUST]->(:User {id: 'bo'}) RETURN r, duration('P1D') AS span"
    assert json.loads(cli("cypher", query, "who=ann", "--json").out)[0]["r"] == {
        "weight": 1,
        "time": "2020-01-02T00:00:00+00:00",
        "trustgraph_by": "me",
        "trustgraph_arrived": pytest.approx(pd.Timestamp.now("UTC").timestamp(), abs=600),
    }


def test_the_ring_behind_3744_on_bitcoin_otc(data_folder):
    table = tg.Snapshot(datasets.matrices("bitcoin-otc")).rings(20).set_index("user")
    assert table.loc[["3744", "3756", "3757", "3759", "3760"], "ring"].nunique() == 1
