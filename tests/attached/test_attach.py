import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import frame

PLAIN = {"user_label": "Account", "user_id": "uid", "trust": "FOLLOWS", "trust_weight": "w", "distrust": "BLOCKS"}
HOSTILE = {
    "user_label": "A`) DETACH DELETE n //",
    "user_id": "\\u0060 it's",
    "trust": '</script>"',
    "trust_weight": "[bold] $x \\",
    "distrust": "TRUST",
}


def write_theirs(database, names, statements):
    label, key, trust, weight, distrust = (
        "`" + n.replace("`", "``").replace("\\", "\\u005C") + "`" for n in names.values()
    )
    database.run(
        f"""UNWIND $rows AS row MERGE (a:{label} {{{key}: row[0]}}) MERGE (b:{label} {{{key}: row[1]}})
        FOREACH (_ IN CASE WHEN row[2] > 0 THEN [1] ELSE [] END | CREATE (a)-[:{trust} {{{weight}: row[2]}}]->(b))
        FOREACH (_ IN CASE WHEN row[2] < 0 THEN [1] ELSE [] END | CREATE (a)-[:{distrust} {{weight: -row[2]}}]->(b))""",
        rows=[[int(a), int(b), weight] for a, b, weight in statements],
    )


def theirs(database):
    """Everything but our own edges and bookkeeping."""
    nodes, edges = database.everything()
    return [
        (id, labels, {key: value for key, value in properties.items() if not key.startswith("trustgraph_")})
        for id, labels, properties in nodes
        if labels not in ([f"Trustgraph{name}"] for name in ("State", "Change", "Action", "Forgotten", "Turn"))
    ], [edge for edge in edges if edge[2] != "TRUST_INF"]


@pytest.mark.parametrize(("names", "engines"), [(PLAIN, ["cypher", "sparse"]), (HOSTILE, ["sparse"])])
def test_an_attached_graph_gives_what_a_loaded_copy_would(graph, database, names, engines):
    statements = plain.random_statements(5, [str(n) for n in (1, 2, 3, 9, 10, 11, 100, -4, 20)])
    write_theirs(database, names, statements)
    assert graph.attach(**names).mapping.integer_user_ids
    assert database.run(
        "MATCH (n) WHERE $label IN labels(n) RETURN count(n[$key])", label=names["user_label"], key=names["user_id"]
    ) == [(len(plain.users_of(statements)),)]
    other_client = tg.connect(driver=database.driver)
    for number, engine in enumerate(engines):
        before, settings = theirs(database), other_client.infer(engine, top_k=2 + number, precision=0).settings
        plain.assert_same_edges(database.inferred(names["user_id"]), plain.oracle(statements, settings))
        assert theirs(database) == before
        statements.append(("1", str(50 + number), 4))
        write_theirs(database, names, statements[-1:])
        assert graph.refresh(engine=engine).added
        plain.assert_same_edges(database.inferred(names["user_id"]), plain.oracle(statements, settings), 1e-3)
    (source, target), (weight, *_) = next(iter(plain.oracle(statements, settings).items()))
    assert graph.explain(int(source), target).weight == pytest.approx(weight)
    assert target in set(graph.trusted(source)["user"]) and target in graph.matrices(source).users
    for unknown in ("01", "x", "9" * 19):
        with pytest.raises(tg.UnknownIdError):
            graph.trusted(unknown)


def test_the_owners_edges_stay_the_owners(graph, database):
    write_theirs(database, PLAIN, [(1, 2, 1), (2, 3, 1), (3, 4, 1), (4, 1, -1)])
    before = theirs(database)
    graph.attach(**PLAIN)
    graph.infer("sparse")
    for edit in (lambda: graph.load(frame([(1, 2, 1)])), lambda: graph.retract(1, 2), lambda: graph.rate(1, "x", 1)):
        with pytest.raises(tg.InputError, match="attached"):
            edit()
    assert graph.forget(3).removed == {"TRUST_INF": 1}
    assert theirs(database) == before
    graph.detach()
    graph.refresh()
    assert (database.inferred(), theirs(database)) == ({}, before)


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        ({"user_label": "Acount"}, "'Account'"),
        ({"user_id": "id"}, "'uid'"),
        ({"trust": "FOLLOW"}, "'FOLLOWS'"),
        ({"distrust": "BLOCK"}, "'BLOCKS'"),
        ({"trust_weight": "weight"}, "'w'"),
        ({"rated": "SCORED"}, "'Account'"),
        ({"distrust": "FOLLOWS"}, "two meanings"),
        ({"label": "Account"}, "user_label"),
    ],
)
def test_a_mapping_that_matches_nothing_is_refused_with_the_names_that_exist(graph, database, mistake, hint):
    write_theirs(database, PLAIN, [(1, 2, 1), (2, 3, -1)])
    before = database.everything()
    with pytest.raises(tg.InputError, match=hint):
        graph.attach(**PLAIN | mistake)
    assert database.everything() == before


def test_every_relationship_of_a_named_type_is_accounted_for(graph, database):
    database.run(
        """CREATE (a:Member {id: 'a'}), (b:Member {id: 'b'}), (nameless:Member), (numbered:Member {id: 7}),
               (shop:Shop), (film:Item {id: 'film'}), (bare)
        FOREACH (other IN [b, a, nameless, numbered, shop, bare] | CREATE (a)-[:RATED {score: 1}]->(other))
        CREATE (shop)-[:RATED {score: -1}]->(a), (shop)-[:BLOCKS]->(a), (b)-[:BLOCKS]->(b),
               (a)-[:RATED {rating: 5}]->(film), (b)-[:RATED]->(film), (a)-[:INTERACTED]->(shop)"""
    )
    report = graph.attach(user_label="Member", signed="RATED", signed_weight="score", distrust="BLOCKS")
    assert report.lines()[5:] == [
        "Matches 4 users, 1 items, 1 trust, 0 distrust, 1 ratings, 0 events.",
        "type    trust  distrust  left out",
        "RATED   1      0         6",
        "BLOCKS  0      0         2",
        "Left out: 1 RATED from Member to Shop.",
        "Left out: 1 RATED from Member to a node with no label.",
        "Left out: 1 RATED from Shop to Member.",
        "Left out: 2 RATED at a node with no usable id.",
        "Left out: 1 RATED from a user to themselves.",
        "Left out: 1 BLOCKS from Shop to Member.",
        "Left out: 1 BLOCKS from a user to themselves.",
        "Left out: 1 RATED to items, with no rating.",
        "Left out: 1 INTERACTED from Member to Shop.",
    ]
    data = graph.matrices()
    assert (data.trust.nnz, data.distrust.nnz, data.ratings.nnz) == (1, 0, 1)
