"""The log of changes, the trigger that writes to it, and the follower that reads it."""

from concurrent.futures import ThreadPoolExecutor

import neo4j
import pytest

import trustgraph as tg
from tests.database import frame
from tests.refresh.replicas import assert_as_a_fresh_read
from trustgraph.replica import follower
from trustgraph.store import state

DEFAULTS = tg.InferenceSettings()


@pytest.fixture
def scans(example, monkeypatch):
    """Gets an element for each scan by the `example` client, which has read the graph."""
    example._runtime.follower.current(lists=True)
    example.refresh()
    seen, read_all = [], follower.Follower._read_all
    monkeypatch.setattr(
        example._runtime.follower,
        "_read_all",
        lambda lists: seen.append(1) or read_all(example._runtime.follower, lists),
    )
    return seen


def entries(database):
    return database.run("MATCH (entry:TrustgraphChange) RETURN count(entry)")[0][0]


ANN, BO = "(ann:User {id: 'ann'})", "(bo:User {id: 'bo'})"


@pytest.mark.parametrize(
    ("query", "scanned"),
    [
        (f"MATCH {ANN} CREATE (ann)-[:TRUST]->(:User {{id: 'a new one'}})-[:DISTRUST]->(ann)", False),
        (f"MATCH {ANN}-[r:TRUST]->() SET r.weight = 7", False),
        (f"MATCH {ANN}-[r:TRUST]->() REMOVE r.weight", False),
        (f"MATCH {ANN}-[r:TRUST]->() SET r.weight = 2 DELETE r", False),
        (f"MATCH {ANN}-[r:TRUST_INF]->() DELETE r", False),
        (f"MATCH {BO} CREATE (bo)-[:RATED {{rating: 2}}]->(:Item {{id: 'a new one'}})", False),
        (f"MATCH {BO} SET bo:TrustgraphBanned", False),
        ("CREATE (:User {id: 'alone'})", False),
        (f"MATCH {BO} SET bo.id = 'renamed'", False),
        (f"MATCH {BO} DETACH DELETE bo", False),
        (f"MATCH {BO} DETACH DELETE bo CREATE (:User {{id: 'bo'}})-[:TRUST]->(:User {{id: 'a'}})", False),
        (f"MATCH {ANN}, {BO} SET ann.id = 'x' SET bo.id = 'ann' SET ann.id = 'bo'", False),
        ("MATCH (item:Item {id: 'Dune'}) SET item.id = 'A dune'", False),
        ("MATCH (item:Item {id: 'Dune'}) DETACH DELETE item", False),
        (f"MATCH {BO} REMOVE bo.trustgraph_kept", True),
        (f"MATCH {ANN} UNWIND range(0, 10000) AS n CREATE (:User {{id: toString(n)}})", True),
    ],
)
def test_hand_written_changes_are_followed_and_few_need_a_scan(example, database, scans, query, scanned):
    database.run(query)
    example.refresh()
    database.assert_right(DEFAULTS)
    assert_as_a_fresh_read(example)
    assert len(scans) == scanned


def test_a_hub_in_whom_thousands_have_inferred_trust_is_deleted_with_no_scan(graph, database, monkeypatch):
    graph.load(frame([("friend", "hub", 1), *((f"fan {number}", "friend", 1) for number in range(10_001))]))
    assert graph.infer("sparse").edges == 10_001
    monkeypatch.setattr(follower.Follower, "_read_all", None)
    database.run("MATCH (hub:User {id: 'hub'}) DETACH DELETE hub")
    assert "hub" not in graph.snapshot().users and graph.refresh().edges == 0


def test_a_user_who_loses_their_label_or_id_takes_a_scan_and_one_who_is_forgotten_none(example, database, scans):
    example.retract("ann", "bo")
    example.forget("bo")
    assert_as_a_fresh_read(example)
    assert not scans and "bo" not in example.snapshot().users
    for user, change in (("cy", "user:User"), ("di", "user.id")):
        database.run(f"MATCH (user:User {{id: $id}}) REMOVE {change}", id=user)
        assert_as_a_fresh_read(example)
    assert len(scans) == 2


@pytest.mark.parametrize("id", ["bo", "newcomer"])
def test_a_node_number_that_another_user_has_by_now_brings_nothing_of_the_first(example, database, scans, id):
    """Neo4j reuses a number when it likes, so one node plays both parts. The log gets what the trigger would write."""
    example.retract("bo", "di")

    def swap(tx):
        [[bo, others]] = tx.table(f"MATCH {BO}<--(other) RETURN id(bo), collect(id(other))", {})[1]
        tx.table(f"MATCH {BO}-[edge]-() DELETE edge SET bo = {{id: $id}}", {"id": id})
        tx.note(nodes=[bo], statements=others, inferred=others)

    example._connection.gateway.transact(swap, tg.Mapping(), write=True)
    example.refresh()
    database.assert_right(DEFAULTS)
    assert_as_a_fresh_read(example)
    assert not scans


def test_an_attached_graph_is_followed_under_its_own_names(graph, database):
    database.run("CREATE (:Member {n: 1})-[:`IS FOND OF`]->(:Member {n: 2})")
    graph.attach(user_label="Member", user_id="n", trust="IS FOND OF")
    graph.refresh()
    first = graph._runtime.follower.current().replica
    database.run("MATCH (two:Member {n: 2}) CREATE (two)-[:`IS FOND OF`]->(:Member {n: 3})")
    assert graph.refresh().added == 1 and graph._runtime.follower.latest.replica.since(first) is not None


def test_other_applications_writes_leave_no_entry_and_cause_no_work(example, database, scans):
    before, snapshot = entries(database), example.snapshot()
    database.run("UNWIND range(1, 50) AS n CREATE (:Car {id: n, weight: 1})-[:TOWS {weight: 2}]->(:Car {id: -n})")
    database.run(f"MATCH {ANN}, (car:Car) SET ann.email = 'a', ann:Driver, car.id = 0 CREATE (ann)-[:OWNS]->(car)")
    database.run("MATCH (car:Car) CREATE (car)-[:RATED {rating: 1}]->(car)")
    database.run("MATCH (car:Car) DETACH DELETE car")
    assert example.snapshot() is snapshot and example.refresh().sources_redone == 0
    assert (entries(database), scans) == (before, [])


def test_the_trigger_takes_no_lock_so_writers_neither_wait_nor_fail(example, database, monkeypatch):
    monkeypatch.setattr(state, "MOST_ENTRIES", 10)
    monkeypatch.setattr(state, "KEPT_ENTRIES", 5)

    def write(number):
        with database.driver.session() as session:  # Such a transaction isn't retried.
            query = neo4j.Query("CREATE (:User {id: $id})-[:TRUST]->(:User {id: $id + '+'})", timeout=60)
            session.run(query, id=str(number)).consume()

    with database.driver.session() as session, session.begin_transaction() as holding:
        holding.run("MATCH (n) SET n.locked = true").consume()
        write(-1)
        holding.rollback()
    with ThreadPoolExecutor(8) as pool:
        written = pool.map(write, range(200))
        for _ in range(5):
            example.refresh(engine="sparse")
        assert len(list(written)) == 200
    assert_as_a_fresh_read(example)


def test_an_entry_that_commits_late_is_not_passed_over(example, database, scans):
    gateway = example._connection.gateway

    def slow(tx):
        node = tx.table(f"MATCH {ANN}-[r:TRUST]->() DELETE r RETURN id(ann)", {})[1][0][0]
        tx.rows("log/note", news={"statements": [node]})
        with tg.connect(driver=database.driver) as other:
            other.trust("mal", "sock", 9)
        assert example.snapshot().trusted("ann")["kind"].eq("direct").any()

    gateway.transact(slow, tg.Mapping(), write=True)
    assert example.snapshot().trusted("ann").empty and not scans


@pytest.mark.parametrize("keeps_up", [True, False])
def test_the_log_is_trimmed_and_only_a_reader_that_fell_behind_scans(example, database, scans, monkeypatch, keeps_up):
    monkeypatch.setattr(state, "MOST_ENTRIES", 6)
    monkeypatch.setattr(state, "KEPT_ENTRIES", 3)
    for number in range(12):
        example.trust(f"new {number}", "ann")
        if keeps_up:
            example.snapshot()
    assert_as_a_fresh_read(example)
    assert entries(database) <= 7 and len(scans) == (not keeps_up)


def test_a_full_log_takes_no_more_and_its_readers_scan(example, database, scans):
    database.run("MATCH (s:TrustgraphState) SET s.log_limit = $limit", limit=(limit := entries(database) + 2))
    for number in range(5):
        database.write([(f"new {number}", "ann", 1)])
    assert entries(database) == limit and "new 4" in example.snapshot().users and len(scans) == 1


def test_a_trim_tells_readers_that_the_log_was_full(example, database, scans, monkeypatch):
    database.run("MATCH (s:TrustgraphState) SET s.log_limit = $limit", limit=entries(database))
    database.write([("unlogged", "ann", 1)])
    monkeypatch.setattr(state, "MOST_ENTRIES", 1)
    monkeypatch.setattr(state, "KEPT_ENTRIES", 1)
    example._store().trim_log()
    database.run("MATCH (s:TrustgraphState) SET s.log_full_at = 0")
    assert "unlogged" in example.snapshot().users


def test_without_the_trigger_it_scans_and_status_says_so(cli, example, database):
    assert example.status().trigger and "gone" in cli("trigger", "--remove").out
    database.write([("unlogged", "ann", 1)])
    assert "no trigger" in cli("status").out
    assert cli("trigger").code == 0 and "unlogged" in example.snapshot().users and example.status().trigger


def test_nothing_else_of_apoc_can_be_called(database):
    shown = (
        f"SHOW {kind} YIELD name WHERE name STARTS WITH 'apoc' RETURN name" for kind in ("PROCEDURES", "FUNCTIONS")
    )
    assert {name.removeprefix("apoc.") for query in shown for (name,) in database.run(query)} == {
        *("trigger.install", "trigger.drop", "trigger.list", "rel.type", "rel.startNode")
    }


def test_an_export_says_that_its_inferred_edges_are_stale(cli, example, database):
    assert not example.export(inferred="fresh.csv").stale
    database.run(f"MATCH {BO}-[r:TRUST]->() DELETE r")
    assert example.export(inferred="stale.csv").stale and "stale" in cli("export", "--inferred", "other.csv").err
    assert "stale" in cli("trusted", "ann").err
