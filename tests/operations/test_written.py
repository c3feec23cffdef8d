"""A watcher leaves alone the sources whose edges come out as it wrote them."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest

import trustgraph as tg
from trustgraph.inference import methods
from trustgraph.operations.refresh import engines, pipeline, written
from trustgraph.operations.refresh.pipeline import Request

# Every fan's walk expands c, and with a top_k of 1 each keeps only b.
FANS = [f"fan {n}" for n in range(5)]
STATEMENTS = [*((fan, "a", 1) for fan in FANS), ("a", "b", 2), ("a", "z", 1), *((*p, 1) for p in pairwise("bcde"))]


@pytest.fixture
def watched(graph, database, monkeypatch):
    """Makes a function that runs a watcher's round, and gives the users whose edges it read from Neo4j."""
    database.write(STATEMENTS)
    read, read_inferred = set(), engines.read_inferred

    def noted(tx, users, sources):
        read.update(users.index.ids[sources])
        return read_inferred(tx, users, sources)

    monkeypatch.setattr(engines, "read_inferred", noted)

    def start(room=2**20, tolerance=0):
        request = Request(engine="sparse", written=written.Written(room))
        graph._pipeline.run(replace(request, changes={"top_k": 1, "tolerance": tolerance}))

        def next_round():
            read.clear()
            report = graph._pipeline.run(request)
            assert graph.status().fresh and graph.verify().ok
            if not tolerance:
                database.assert_right(report.settings)
            return set(read)

        return next_round

    return start


def test_only_sources_that_differ_are_read(graph, watched):
    next_round = watched()
    graph.trust("c", "e", 0.01)
    assert next_round() == {"b", "c"}
    graph.trust("a", "z", 5)
    assert next_round() == {"a", *FANS}
    graph.trust("0 comes first", "c")
    graph.trust("c", "e", 0)
    assert next_round() == {"0 comes first", "b", "c"}


def test_with_no_room_all_are_read(graph, watched):
    next_round = watched(room=0)
    graph.trust("c", "e")
    assert next_round() == {"a", "b", "c", *FANS}


def test_another_writers_round_ends_the_memory(graph, watched):
    next_round = watched()
    graph.trust("a", "z", 5)
    graph.refresh()
    graph.trust("a", "z", 1)
    assert next_round() == {"a", *FANS}


def test_an_edge_that_was_deleted_by_hand_comes_back(graph, database, watched):
    next_round = watched()
    database.run("MATCH (:User {id: 'fan 1'})-[edge:TRUST_INF]->() DELETE edge")
    graph.trust("c", "e", 0.01)
    assert next_round() == {"b", "c", "fan 1"}


def test_small_changes_never_add_up_past_the_tolerance(graph, watched):
    next_round, rewritten = watched(tolerance=0.01), []
    for step in range(1, 7):
        graph.trust("a", "z", 1 + step * 0.012)
        rewritten.append("fan 0" in next_round())
    assert rewritten == [False, False, True] * 2


def backup(database):
    """Gives what puts every node's properties and all TRUST_INF back as they are now."""
    nodes = database.run("MATCH (n) RETURN collect([elementId(n), properties(n)])")[0][0]
    edges = database.run("MATCH (a)-[e:TRUST_INF]->(b) RETURN collect([a.id, b.id, properties(e)])")[0][0]

    def restore():
        database.run("UNWIND $nodes AS row MATCH (n) WHERE elementId(n) = row[0] SET n = row[1]", nodes=nodes)
        database.run("MATCH (s:TrustgraphState) SET s.lease_expires = 0")
        database.run("MATCH ()-[e:TRUST_INF]->() DELETE e")
        database.run(
            "UNWIND $edges AS row MATCH (a:User {id: row[0]}), (b:User {id: row[1]}) "
            "CREATE (a)-[e:TRUST_INF]->(b) SET e = row[2]",
            edges=edges,
        )

    return restore


@pytest.mark.parametrize("taken", ["before a round that it cuts short", "early in a round that ends well"])
def test_a_restored_backup_ends_the_memory(graph, database, watched, monkeypatch, taken):
    next_round, carry_out = watched(), pipeline._carry_out
    graph.trust("a", "z", 5)
    restores = [backup(database)]

    def interfering(*arguments):
        restores.append(backup(database))
        done = carry_out(*arguments)
        if "short" in taken:
            restores[0]()
            raise tg.LeaseError("Restored.")
        return done

    with monkeypatch.context() as patch, suppress(tg.LeaseError):
        patch.setattr(pipeline, "_carry_out", interfering)
        next_round()
        restores[1]()
    assert next_round() == {"a", *FANS}


def test_edges_wait_in_memory_only_while_there_is_room(graph, watched, monkeypatch):
    next_round, rewrite, waiting = watched(room=100), pipeline.rewrite_sparse, []
    monkeypatch.setattr(written, "batches", lambda sources, _: methods.batches(sources, 1, 1))
    monkeypatch.setattr(pipeline, "rewrite_sparse", lambda *given: waiting.append(len(given[-1])) or rewrite(*given))
    graph.trust("a", "z", 5)
    assert (next_round(), waiting) == ({"a", *FANS}, [2])
