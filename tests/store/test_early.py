"""A clock that runs ahead doesn't lock a pair."""

import time

import pytest

from tests.database import frame
from trustgraph.changes import early
from trustgraph.core.dates import now
from trustgraph.editing import comparing
from trustgraph.store.editing import links

HOUR = 3600
NOTES = """MATCH ()-[r:!TRUSTGRAPH_PAST]->()
RETURN [key IN keys(r) WHERE key IN ['trustgraph_early_times', 'trustgraph_counts_from']], r.trustgraph_early_times"""


def outcome(report):
    changes = report.statements or report.ratings or report.events
    [name] = [name for name, count in vars(changes).items() if count]
    return name


@pytest.fixture(params=["edges", "ratings", "events"])
def load(request, graph):
    """Loads one row for one pair, and says what became of it. The dry run must have said the same."""

    def load(value, *when, **options):
        rows = frame([("a", "b", value, *when)])
        if request.param != "edges":
            rows = rows.rename(columns={"source": "user", "target": "item", "weight": "rating"})
        if request.param == "events":
            rows = rows.loc[[0] * (value + 2)].drop(columns="rating").reset_index(drop=True)
        foreseen, done = (outcome(graph.load(**{request.param: rows}, dry_run=dry, **options)) for dry in (True, False))
        assert foreseen == done
        return done

    return load


def pass_hours(monkeypatch, hours):
    for module in (links, comparing):
        monkeypatch.setattr(module, "now", lambda: now() + hours * HOUR)


@pytest.mark.parametrize("dated", [True, False])
def test_a_later_edit_stands_and_the_early_row_never_comes_back(load, monkeypatch, dated):
    start = int(time.time())
    ahead = start + 9 * HOUR
    assert [load(1, ahead), load(1, ahead), load(-1, start - HOUR)] == ["added", "unchanged", "older"]
    assert [load(-1, *[start] * dated), load(1, ahead)] == ["replaced", "older"]
    assert [load(2, start + 1), load(1, ahead)] == ["replaced", "older"]
    pass_hours(monkeypatch, 10)
    assert [load(1, ahead), load(1, ahead, sync=True)] == ["older", "replaced"]


def test_an_early_row_counts_from_its_arrival_after_its_time_has_come_too(load, database, monkeypatch):
    start = int(time.time())
    load(1, start + 9 * HOUR)
    pass_hours(monkeypatch, 10)
    assert [load(1, start + 9 * HOUR), load(-1, start + HOUR)] == ["unchanged", "replaced"]
    assert load(2, start + 10 * HOUR) == "replaced"
    assert database.run(NOTES) == [([], None)]


def test_a_clock_that_is_steadily_ahead_changes_its_own_row_and_a_replay_changes_nothing(load):
    start = int(time.time())
    history = [(2, start - 5), *((value, start + 9 * HOUR + at) for at, value in enumerate([1, -1, 3]))]
    assert [load(*row) for row in history] == ["added", "replaced", "replaced", "replaced"]
    assert [load(*row) for row in history] == ["older", "older", "older", "unchanged"]
    assert load(-1, start + 2 * HOUR) == "replaced"


def test_an_edit_keeps_its_time_and_the_note_is_bounded(graph, database, monkeypatch):
    monkeypatch.setattr(early, "MOST_EARLY_TIMES", 3)
    ahead = int(time.time()) + 9 * HOUR
    for step in range(5):
        graph.trust("a", "b", time=ahead + step)
    graph.trust("a", "c")
    assert database.dated_statements()[0] == ("a", "b", 1, ahead + 4)
    assert {tuple(times or ()) for _, times in database.run(NOTES)} == {(), (ahead + 2, ahead + 3, ahead + 4)}
    graph.distrust("a", "b")
    assert outcome(graph.trust("a", "b", time=ahead + 4)) == "older"


def test_a_little_skew_lets_no_old_row_in(graph):
    graph.distrust("a", "b", time=time.time() + 20)
    assert outcome(graph.trust("a", "b", time=time.time() - 120)) == "older"


def test_a_time_that_was_stored_ahead_with_no_note_locks_nothing(graph, database):
    start = int(time.time())
    database.write([("a", "b", 1, start + 9 * HOUR)])
    before = database.everything()[1]
    assert outcome(graph.trust("a", "b", time=start + 9 * HOUR)) == "unchanged"
    assert outcome(graph.distrust("a", "b", time=start - HOUR)) == "older"
    assert database.everything()[1] == before
    assert outcome(graph.distrust("a", "b", time=start)) == "replaced"
    assert outcome(graph.trust("a", "b", time=start + 9 * HOUR)) == "older"


def test_a_snapshot_takes_edits_as_the_database_does(graph, database):
    start = int(time.time())
    ahead = start + 9 * HOUR
    graph.trust("a", "b", time=start - HOUR)
    chained = graph.snapshot()
    for row in [(2, ahead), (-1, start - 60 * HOUR), (-3, start), (2, ahead), (4, ahead + 1), (-5,), (4, ahead + 1)]:
        rows = frame([("a", "b", *row)])
        chained, fresh = (view.edited(statements=rows) for view in (chained, graph.snapshot()))
        graph.load(rows)
        [(_, _, weight)] = database.statements()
        assert [(view.state.graph.trust - view.state.graph.distrust).sum() for view in (chained, fresh)] == [weight] * 2
    assert weight == -5
