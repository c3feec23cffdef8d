import threading

import pandas as pd
import pytest

import trustgraph as tg
from benchmarks import datasets
from tests.conftest import EXAMPLES
from tests.database import frame
from trustgraph.editing import load
from trustgraph.reports.loading import PairChanges
from trustgraph.store import columns


def ratings(*rows):
    return pd.DataFrame(rows, columns=["user", "item", "rating"])


def stored_ratings(database):
    return sorted(database.run("MATCH (u:User)-[r:RATED]->(i:Item) RETURN u.id, i.id, r.rating"))


def test_a_second_load_changes_nothing(example, database):
    before = database.everything()
    report = example.load(edges=EXAMPLES / "edges.csv", ratings=EXAMPLES / "ratings.csv")
    assert (report.statements, report.ratings) == (PairChanges(unchanged=34), PairChanges(unchanged=62))
    assert database.everything() == before


@pytest.mark.parametrize("batch", [2, 1000])
def test_a_pair_holds_one_statement(graph, database, monkeypatch, batch):
    monkeypatch.setattr(load, "BATCH_ROWS", batch)
    monkeypatch.setattr(columns, "PAGE", batch)
    database.write([("a", "b", 1), ("a", "c", 1), ("a", "d", -1), ("a", "e", 1), ("a", "e", 1), ("a", "e", -1)])
    database.write([("a", "f", 2), ("b", "a", 7)])
    report = graph.load(
        frame(
            [("a", "b", 2), ("a", "c", -3), ("a", "d", 0), ("a", "e", 1), ("a", "f", 2), ("7", "007", 1), ("z", "z", 1)]
        )
    )
    assert report.statements == PairChanges(added=1, replaced=3, removed=1, unchanged=1)
    assert (report.new_users, report.rows.self_loops) == (3, 1)
    expected = [("7", "007", 1), ("a", "b", 2), ("a", "c", -3), ("a", "e", 1), ("a", "f", 2), ("b", "a", 7)]
    assert database.statements() == expected


def test_ratings_of_zero_and_below_are_kept_and_events_are_the_latest_count(graph, database):
    clicks = pd.DataFrame({"user": ["a", "a", "b"], "item": ["x", "x", "y"]})
    graph.load(ratings=ratings(("a", "x", 0), ("a", "y", -2.5)), events=clicks)
    graph.load(events=clicks[1:])
    assert stored_ratings(database) == [("a", "x", 0), ("a", "y", -2.5)]
    assert database.run("MATCH ()-[r:INTERACTED]->() RETURN collect(r.count)") == [([1, 1],)]
    assert graph.matrices().ratings.data.tolist() == [0, -2.5]


def test_bad_input_leaves_the_database_unchanged(graph, database, tmp_path):
    (tmp_path / "bad.csv").write_text("user,item,rating\na,x,4\na,y,lots\n")
    with pytest.raises(tg.InputError, match=r"line 3.*lots"):
        graph.load(edges=EXAMPLES / "edges.csv", ratings=tmp_path / "bad.csv")
    assert database.everything() == ([], [])


def test_sync_removes_only_of_the_kinds_given(graph, database):
    graph.load(frame([("a", "b", 1), ("a", "c", 1), ("c", "d", -1)]), ratings(("a", "x", 1), ("a", "y", 2)))
    database.write([("c", "d", 1)])
    report = graph.load(trust=frame([("a", "b", 1), ("b", "e", 1)]), sync=True, force=True)
    assert report.statements == PairChanges(added=1, removed=2, unchanged=1)
    assert database.statements() == [("a", "b", 1), ("b", "e", 1), ("c", "d", -1)]
    assert len(stored_ratings(database)) == 2

    graph.load(frame([("b", "e", -2)]), ratings(("a", "y", 2)), sync=True, force=True)
    assert (database.statements(), stored_ratings(database)) == ([("b", "e", -2)], [("a", "y", 2)])


@pytest.mark.parametrize("rows", [[], [("a", "a", 1)]])
def test_sync_refuses_an_input_with_no_statements(example, database, rows):
    before = database.everything()
    with pytest.raises(tg.InputError):
        example.load(frame(rows), sync=True)
    assert database.everything() == before


def test_edits(graph, database):
    assert graph.trust(7, "bo", 0.8).statements.added == 1
    assert graph.distrust("7", "bo").statements.replaced == 1
    graph.trust("bo", "cy")
    assert graph.retract("bo", "cy").statements.removed == 1
    assert graph.trust("bo", "bo").rows.self_loops == 1
    graph.rate("new", 9, 4)
    graph.rate("new", "9", 0)
    assert (database.statements(), stored_ratings(database)) == ([("7", "bo", -1)], [("new", "9", 0)])


@pytest.mark.parametrize(
    "arguments",
    [
        ("a", "b", -1),
        ("a", "b", float("nan")),
        ("a", "b", "1"),
        ("", "b"),
        (1.5, "b"),
        ("a\0", "b"),
        ("a", "b", 10**400),
        ("x" * 1001, "b"),
    ],
)
def test_a_bad_edit_is_refused(graph, database, arguments):
    with pytest.raises(tg.InputError):
        graph.trust(*arguments)
    assert database.everything() == ([], [])


@pytest.fixture(params=["our constraint", "another application's index"])
def either_schema(request, database):
    if request.param != "our constraint":
        database.drop_schema()
        database.run("CREATE INDEX theirs FOR (u:User) ON (u.id)")
    yield
    database.run("DROP INDEX theirs IF EXISTS")


def test_clients_that_edit_one_pair_at_once_leave_one_statement(graph, database, either_schema):
    graph.trust("x", "y")

    def edit(verb):
        for number in range(10):
            getattr(tg.connect(driver=database.driver), verb)(f"a{number}", "b")

    threads = [threading.Thread(target=edit, args=(verb,)) for verb in ("trust", "distrust", "trust")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [row[:2] for row in database.statements()] == [*((f"a{number}", "b") for number in range(10)), ("x", "y")]
    assert database.run("MATCH (u:User) RETURN count(u)") == [(13,)]


def test_filmtrust_arrives_whole(graph, data_folder):
    graph.load(**datasets.files("filmtrust"))
    stored, expected = graph.matrices(), datasets.matrices("filmtrust")
    assert (stored.users, stored.items, stored.ratings.nnz, stored.trust.nnz) == (
        expected.users,
        expected.items,
        35_494,
        1853,
    )
    assert (stored.ratings != expected.ratings).nnz == (stored.trust != expected.trust).nnz == 0
