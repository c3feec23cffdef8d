"""A watcher leaves alone the sources whose edges come out as it wrote them."""

from dataclasses import replace
from itertools import pairwise

import pytest

from trustgraph.operations.refresh import engines
from trustgraph.operations.refresh.pipeline import Request
from trustgraph.operations.refresh.written import Written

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
        request = Request(engine="sparse", written=Written(room))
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
    graph.trust("c", "e")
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
    graph.trust("c", "e")
    assert next_round() == {"b", "c", "fan 1"}


def test_small_changes_never_add_up_past_the_tolerance(graph, watched):
    next_round, rewritten = watched(tolerance=0.01), []
    for step in range(1, 7):
        graph.trust("a", "z", 1 + step * 0.012)
        rewritten.append("fan 0" in next_round())
    assert rewritten == [False, False, True] * 2
