"""A watcher serves the largest moves first, and lets nothing starve."""

import numpy as np
import pytest

import trustgraph as tg
from trustgraph.core.ids import IdIndex
from trustgraph.refresh import pipeline
from trustgraph.refresh.backlog import Backlog
from trustgraph.refresh.pipeline import Request
from trustgraph.store.nodes import Nodes

FAR = [f"far {number}" for number in range(6)]
# All of near's trust passes the hub, and a hundredth of each far user's.
STATEMENTS = [("near", "hub", 1), ("hub", "a", 1), ("hub", "b", 1), ("busy", "a", 1)]
STATEMENTS += [(far, *said) for far in FAR for said in (("hub", 1), ("elsewhere", 99))]


@pytest.fixture
def next_round(graph, database, monkeypatch):
    """A watcher's round, which meets news after two sources."""
    database.write(STATEMENTS)
    graph.infer("sparse", tolerance=0)
    monkeypatch.setattr(pipeline, "SOURCES_AT_ONCE", 2)
    rewrite, weights = pipeline.rewrite_sparse, iter(range(2, 100))

    def with_news(*arguments):
        graph.trust("a", "b", next(weights))
        graph.retract("a", "b")
        return rewrite(*arguments)

    def run():
        with monkeypatch.context() as patch:
            patch.setattr(pipeline, "rewrite_sparse", with_news)
            return graph._runtime.pipeline.run(Request(scan=False, engine="sparse", watching=True))

    return run


def test_the_largest_move_comes_first_and_the_graph_is_stale_until_the_last(graph, database, next_round):
    graph.trust("hub", "c")
    report = next_round()
    assert (report.sources_redone, report.sources_left) == (2, 6) and "Waiting: 6 users" in report.lines()[1]
    assert {source for source, target in database.inferred() if target == "c"} == {"near"}
    assert tg.connect(driver=database.driver).status().stale_sources > 0
    assert graph._runtime.pipeline.run(Request(engine="sparse", watching=True)).sources_left == 0
    database.assert_right(tg.InferenceSettings(tolerance=0))
    status = graph.status()
    assert (status.users_changed, status.stale_sources) == (0, 0)


def test_an_edit_that_is_undone_after_a_watcher_died_halfway_leaves_no_trace(graph, database, next_round):
    graph.trust("hub", "b", 5)
    next_round()
    graph.trust("hub", "b", 1)
    database.assert_right(tg.connect(driver=database.driver).refresh().settings)


def test_a_ban_that_another_watcher_half_took_in_and_that_has_ended_leaves_no_trace(graph, database, monkeypatch):
    database.write([*STATEMENTS, ("b", "c", 1), ("hub", "d", 1), ("d", "c", 1)])
    graph.infer("sparse")
    database.run("MATCH (b:User {id: 'b'}) SET b:TrustgraphBanned")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Backlog, "finished", lambda _: 1 / 0)
        tg.connect(driver=database.driver).refresh(engine="sparse")
    database.run("MATCH (b:User {id: 'b'}) REMOVE b:TrustgraphBanned")
    database.assert_right(graph.refresh(engine="sparse").settings)


def test_impact_adds_up_and_nothing_starves():
    backlog, nobody = Backlog(Nodes(IdIndex(map(str, range(100))), np.arange(100))), np.empty(0, int)
    backlog.add(np.arange(10), np.full(10, 1e-9), np.array([0]), np.array([7]), exact_to=5.0)
    served = []
    for _ in range(10):
        assert not len(backlog.finished()[0])
        backlog.add(np.arange(50, 100), np.linspace(1, 2, 50), nobody, nobody, exact_to=6.0)
        served += backlog.take(4).tolist()
    finished, exact_to = backlog.finished()
    assert set(range(10)) <= set(served) and served[1:4] == [97, 98, 99] and served[5:8] == [94, 95, 96]
    assert (finished.tolist(), exact_to) == ([0], 5.0)
