"""The owner's names and properties, in pictures and in files for Gephi."""

import networkx as nx
import pytest

import trustgraph as tg

NAME = "<b>Ann & co</b>\u202e"


@pytest.fixture
def named(graph, database):
    database.run(
        """CREATE (a:Trader {uid: 1, name: $name, age: 30, size: 'XL', Standing: 1.5, email: 'a@b',
                since: date('2020-01-02')}),
            (b:Trader {uid: 2, name: 'Bo', age: 4.5, tags: ['x', 'y']}), (c:Shop {uid: 3, name: 7}),
            (a)-[:RATED {score: 2}]->(b), (b)-[:RATED {score: 3}]->(c), (b)-[:RATED {score: -4}]->(a),
            (b)-[:RATED {score: 1}]->(a)""",
        name=NAME,
    )
    graph.attach(user_label=["Trader", "Shop"], user_id="uid", user_name="name", signed="RATED", signed_weight="score")
    return graph


def test_pictures_show_the_name_of_the_moment_beside_the_id_as_text(named, database):
    shown = "1 (&lt;b&gt;Ann &amp; co&lt;/b&gt;\\u202e)"
    pages = [
        named.trusted_html(1),
        named.explain(1, 3).html(),
        named.report(2).html(),
        named.snapshot(top_k=1).trusted_html(1),
    ]
    assert all(shown in page and "2 (Bo)" in page and "<b>" not in page and "3 (" not in page for page in pages)
    database.run("MATCH (user {uid: 2}) SET user.name = 'Beau'")
    assert "2 (Beau)" in named.explain(1, 3).html()


def test_gephi_gets_the_whole_graph_and_only_the_properties_that_are_asked_for(named, tmp_path):
    named.export_gephi(tmp_path / "plain.graphml")
    named.export_gephi(tmp_path / "all.graphml", properties=True)
    plain, full = (nx.read_graphml(tmp_path / f"{name}.graphml") for name in ("plain", "all"))
    assert plain.nodes["user:2"]["label"] == "2 (Bo)" and plain.nodes["user:3"]["labels"] == "Shop"
    assert "email" not in (tmp_path / "plain.graphml").read_text() and len(plain.edges) == 4
    assert sorted((edge["sign"], edge["weight"]) for edge in plain["user:2"]["user:1"].values()) == [(-1, 4), (1, 1)]
    assert 'source="user:2" target="user:1" label="DISTRUST"' in (tmp_path / "plain.graphml").read_text()
    wanted = {"name": NAME, "age": 30, "own_size": "XL", "own_Standing": 1.5, "since": "2020-01-02"}
    assert wanted.items() <= full.nodes["user:1"].items() and full.nodes["user:2"]["tags"] == "x, y"
    with pytest.raises(tg.InputError, match=r"has 'agee'; they have .*'age'"):
        named.export_gephi(tmp_path / "one.graphml", properties="agee")
