from itertools import pairwise

import networkx as nx
import pandas as pd
import pytest

import trustgraph as tg
from tests.conftest import EXAMPLES
from tests.database import frame
from trustgraph.store import columns

NAMES = ("ratings", "events", "trust", "inferred", "distrust")
HOSTILE = ["=1+1", "a'b\"c", "`x`", "</script>", "[bold]", "\x1b[31m", "007", "7", "NA", " pad ", "#tag", "a,b\nc"]


def cells(data, name):
    matrix = getattr(data, name).tocoo()
    columns = data.items if name in ("ratings", "events") else data.users
    return dict(zip(zip(data.users.ids[matrix.row], columns.ids[matrix.col], strict=True), matrix.data, strict=True))


@pytest.mark.parametrize("page", [5, 10**6])
def test_matrices_equal_those_made_with_no_database(example, monkeypatch, page):
    for name in ("PAGE", "NODE_PAGE"):
        monkeypatch.setattr(columns, name, page)
    frames = {name: pd.read_csv(EXAMPLES / f"{name}.csv") for name in ("edges", "ratings")}
    data, expected = example.matrices(), tg.with_inferred(tg.Matrices.from_frames(**frames))
    assert (data.users, data.items, data.settings) == (expected.users, expected.items, expected.settings)
    assert "nia" in data.users
    for name in NAMES:
        assert cells(data, name) == pytest.approx(cells(expected, name))


def test_a_neighbourhood_has_its_users_edges_and_the_ratings_that_they_reach(example):
    whole, near = example.matrices(), example.matrices(users=["ann"])
    assert (list(near.users), near.focus) == (["ann", "bo", "cy", "di", "eve", "mal"], ("ann",))
    for name in NAMES:
        owners = set(near.users) if name == "ratings" else {"ann"}
        assert cells(near, name) == {pair: value for pair, value in cells(whole, name).items() if pair[0] in owners}


def test_parallel_ratings_are_averaged_and_an_unreadable_one_is_named(graph, database, caplog):
    database.run("CREATE (u:User {id: 'a'})-[:RATED {rating: 2}]->(i:Item {id: 'x'}), (u)-[:RATED {rating: 5}]->(i)")
    assert cells(graph.matrices(), "ratings") == {("a", "x"): 3.5}
    database.run("MATCH ()-[r:RATED {rating: 2}]->() REMOVE r.rating")
    assert cells(graph.matrices(), "ratings") == {("a", "x"): 5}
    assert "Unreadable: 1 edge" in caplog.text and "rating of 'a' → 'x'" in graph.status().unreadable_examples[0]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_loads_back_unchanged(graph, database, tmp_path, ending):
    for number, (a, b) in enumerate(pairwise(HOSTILE)):
        (graph.distrust if number % 4 == 3 else graph.trust)(a, b, (number + 1) / 3)
        graph.rate(a, b, number / 7 - 1)
    graph.load(events=pd.DataFrame({"user": ["7", "7"], "item": ["x", "x"]}))
    graph.infer("sparse")
    before, files = graph.matrices(), {name: tmp_path / f"{name}.{ending}" for name in ("edges", "ratings", "events")}
    graph.export(**files)
    database.empty()
    graph.load(**files)
    graph.infer("cypher")
    for name in NAMES:
        assert cells(graph.matrices(), name) == pytest.approx(
            cells(before, name), rel=1e-12 * (name == "inferred"), abs=0
        )


def test_inferred_edges_and_graphml_are_exported_and_no_file_is_overwritten(example, database, tmp_path):
    files = {"inferred": tmp_path / "inferred.parquet", "graphml": tmp_path / "all.graphml"}
    example.export(**files)
    table = pd.read_parquet(files["inferred"])
    assert {tuple(row[:2]): tuple(row[2:]) for row in table.to_numpy()} == database.inferred()
    assert nx.read_graphml(files["graphml"]).number_of_edges() == 34 + 62 + len(table)
    with pytest.raises(tg.InputError, match="exists"):
        example.export(edges=tmp_path / "new.csv", **files)
    assert not (tmp_path / "new.csv").exists()


def test_recommendations_replace_the_old_ones(graph, database):
    graph.load(frame([("a", "b", 1)]), pd.DataFrame({"user": "c", "item": ["x", "y"], "rating": 1}))
    lists = pd.DataFrame({"user": ["a", "a", "b"], "item": ["y", "x", "x"], "score": [3.0, 2.0, 1.0]})
    stored = "MATCH (u)-[r:RECOMMENDED]->(i) RETURN u.id, i.id, r.score, r.rank ORDER BY u.id, r.rank"
    assert graph.write_recommendations(lists) == 3
    assert database.run(stored) == [("a", "y", 3, 1), ("a", "x", 2, 2), ("b", "x", 1, 1)]
    graph.write_recommendations(lists[1:2], users=["a", "b"])
    assert database.run(stored) == [("a", "x", 2, 1)]
