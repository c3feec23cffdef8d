import time
from dataclasses import replace

import pytest

import trustgraph as tg
from tests.database import frame
from trustgraph.schema.methods import METHODS
from trustgraph.store import lease
from trustgraph.store.gateway import Gateway
from trustgraph.store.state import Store

DEFAULTS = tg.InferenceSettings()
CHAIN = [(f"u{n:02}", f"u{n + 1:02}", 1) for n in range(20)]


def test_the_first_refresh_infers_and_the_second_writes_nothing(graph, database):
    database.write(CHAIN)
    assert graph.refresh(scan=False).sources_redone == 20
    before = database.everything()
    assert graph.refresh().sources_redone == 0
    assert database.everything() == before
    assert graph.status().fresh and graph.status().refreshed_at


@pytest.mark.parametrize("scan", [True, False])
def test_only_sources_that_can_reach_a_change_are_redone(graph, database, scan):
    graph.load(frame(CHAIN))
    graph.infer()
    graph.trust("u10", "new")
    assert not graph.status().fresh
    report = graph.refresh(scan)
    assert (report.users_changed, report.sources_redone, report.added, report.removed) == (2, 6, 5, 0)
    database.assert_right(DEFAULTS)


def test_with_no_trigger_and_no_scan_a_hand_made_edit_waits_for_the_next_scan(without_trigger, example, database):
    database.write([("eve", "fay", 1)])
    assert example.refresh(scan=False).sources_redone == 0
    assert example.refresh().users_changed == 1
    database.assert_right(DEFAULTS)


def test_distrust_removes_the_inferred_edge_at_once_and_retract_brings_it_back(example, database):
    example.distrust("ann", "eve")
    assert ("ann", "eve") not in database.inferred()
    example.retract("ann", "eve")
    assert example.refresh(scan=False).added == 1
    database.assert_right(DEFAULTS)


def test_readers_skip_an_inferred_edge_under_a_hand_written_statement(example, database, tmp_path):
    database.write([("ann", "eve", -1)])
    data = example.matrices()
    example.export(inferred=tmp_path / "inferred.csv")
    assert "eve" not in set(example.trusted("ann")["user"])
    assert data.inferred[data.users.position("ann"), data.users.position("eve")] == 0
    assert "ann,eve" not in (tmp_path / "inferred.csv").read_text()


def test_small_moves_lag_but_never_drift(graph, database):
    graph.load(frame([("a", "b", 1), ("b", "c", 0.5)]))
    settings = graph.infer(method="walk").settings
    written = []
    for step in range(1, 7):
        graph.trust("b", "c", 0.5 + 0.0002 * step)
        written.append(graph.refresh(scan=False).changed)
        database.assert_right(settings)
    assert written == [0, 0, 1, 0, 0, 1]


def test_a_user_who_loses_the_label_and_gets_it_back_is_redone(graph, database):
    database.write([("a", "b", 1), ("d", "a", 1)])
    graph.infer()
    database.run("MATCH (a:User {id: 'a'}) REMOVE a:User")
    database.write([("b", "c", 1)])
    graph.refresh()
    database.run("MATCH (a {id: 'a'}) SET a:User")
    graph.refresh()
    assert ("a", "c") in database.inferred()
    database.assert_right(DEFAULTS)


def test_verify_finds_and_repairs_what_a_refresh_cannot_see(example, database):
    assert example.verify().ok
    database.run("MATCH (:User {id: 'ann'})-[r:TRUST_INF]->(:User {id: 'di'}) SET r.weight = 5")
    assert example.refresh().sources_redone == 0
    report = example.verify()
    assert (report.ok, report.wrong, report.examples) == (False, 1, ["wrong: ann → di"])
    assert example.verify(sample=3, seed=0).sources_checked == 3
    assert example.verify(repair=True).repair.sources_redone == 1
    database.assert_right(DEFAULTS)


def test_forget_removes_ours_and_keeps_theirs(example, database):
    database.run("MATCH (u:User {id: 'di'}) SET u.email = 'di@example.org' CREATE (u)-[:OWNS]->(:Car)")
    assert example.forget("bo").node_deleted and not example.forget("di").node_deleted
    example.refresh(scan=False)
    database.assert_right(DEFAULTS)
    left = database.run("MATCH (u:User)-[r]-() WHERE u.id IN ['bo', 'di'] RETURN labels(u), properties(u), type(r)")
    assert left == [(["User"], {"id": "di", "email": "di@example.org"}, "OWNS")]
    with pytest.raises(tg.UnknownIdError, match="'bo'"):
        example.forget("bo")


def test_a_second_writer_waits_or_says_who_holds_the_lease(example, database):
    with lease.hold_lease(Store.open(Gateway(database.driver, None))):
        with pytest.raises(tg.LeaseError, match=r"held by process \d+ on "):
            example.refresh(wait=0.3)
        assert example.status().lease_holder
    database.run("MATCH (s:TrustgraphState) SET s.lease_expires = timestamp() + 500")
    assert example.infer(wait=60).sources_redone == 14


def test_a_holder_keeps_the_lease_past_its_term(example, database, monkeypatch):
    monkeypatch.setattr(lease, "TERM_SECONDS", 2)
    with lease.hold_lease(Store.open(Gateway(database.driver, None))):
        time.sleep(2.5)
        assert example.status().lease_holder


@pytest.mark.parametrize("engine", ["cypher", "sparse"])
@pytest.mark.parametrize("lost_at", range(4))
def test_a_holder_that_lost_its_lease_writes_nothing_more(example, database, monkeypatch, engine, lost_at):
    write, seen = lease.Lease.write_unfenced, []

    def losing(self, *arguments):
        if len(seen) == lost_at:
            database.run("MATCH (s:TrustgraphState) SET s.lease_token = 'another'")
        seen.append(database.everything())
        return write(self, *arguments)

    monkeypatch.setattr(lease.Lease, "write_unfenced", losing)
    with pytest.raises(tg.LeaseError, match="took over"):
        example.infer(engine, top_k=1)
    assert database.everything() == seen[lost_at]


def test_a_new_version_of_the_formula_makes_the_next_refresh_redo_everything(example, database, monkeypatch):
    database.run("MATCH ()-[r:TRUST_INF]->() SET r.weight = r.weight * 1.0001")
    monkeypatch.setitem(
        METHODS, DEFAULTS.method, replace(METHODS[DEFAULTS.method], version=METHODS[DEFAULTS.method].version + 1)
    )
    assert not example.status().fresh
    report = example.refresh(scan=False)
    assert (report.sources_redone, report.changed) == (14, report.edges)
    assert example.status().fresh and example.refresh().sources_redone == 0


def test_a_method_with_no_cypher_runs_in_the_kernel(example, monkeypatch):
    monkeypatch.setitem(METHODS, DEFAULTS.method, replace(METHODS[DEFAULTS.method], cypher=()))
    assert example.infer("cypher").engine == "sparse"
