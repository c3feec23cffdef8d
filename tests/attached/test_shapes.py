"""The shapes that real graphs have, attached in place, beside a copy in memory under trustgraph's own names."""

import random

import pandas as pd
import pytest

import trustgraph as tg
from tests.database import frame

MEMBERS = {"user_label": "Club `Member`", "user_id": "$handle"}
MEMBER = "`Club ``Member```"
# Each shape's names, and the relationships that say one statement, with some that must not count.
SHAPES = {
    "signed": (
        {"signed": "RATED", "signed_weight": "the score", "signed_time": "at"},
        lambda weight: [("RATED", {"the score": weight}), ("RATED", {"the score": 0}), ("RATED", {})],
    ),
    "several types": (
        {"trust": {"ENDORSES $1": 4, "FOLLOWS": 0.5}, "distrust": ["MUTES", "BLOCKS `x`"]}
        | {"trust_time": "at", "distrust_time": "at"},
        lambda weight: (
            [("ENDORSES $1", {"weight": weight / 8}), ("FOLLOWS", {"weight": weight})]
            if weight > 0
            else [("MUTES", {"weight": -weight / 2}), ("BLOCKS `x`", {"weight": -weight / 2})]
        ),
    ),
    "one topic": (
        {"signed": "SAYS", "signed_time": "at", "where": {"topic": "lo'ans", "live": True}},
        lambda weight: [
            ("SAYS", {"weight": weight, "topic": "lo'ans", "live": True}),
            ("SAYS", {"weight": -weight, "topic": "cars", "live": True}),
            ("SAYS", {"weight": -weight}),
        ],
    ),
}
VERDICTS = f"""MATCH (user:{MEMBER}) WHERE user.trustgraph_verdict IS NOT NULL
    RETURN user.`$handle` AS user, user.trustgraph_standing AS standing, user.trustgraph_verdict AS verdict"""


def write(database, shape, statements):
    rows = pd.DataFrame(
        [
            (kind, [a, b, values | {"at": time}])
            for a, b, weight, time in statements
            for kind, values in SHAPES[shape][1](weight)
        ]
    )
    for kind, some in rows.groupby(0)[1]:
        database.run(
            f"UNWIND $rows AS row MERGE (a:{MEMBER} {{`$handle`: row[0]}}) MERGE (b:{MEMBER} {{`$handle`: row[1]}}) "
            f"CREATE (a)-[edge:`{kind.replace('`', '``')}`]->(b) SET edge = row[2]",
            rows=some.tolist(),
        )


def rewrite(database, shape, statements, rng, count):
    """Some pairs are taken back, and some of those said anew."""
    for place in sorted(rng.sample(range(len(statements)), count), reverse=True):
        a, b, _, time = statements.pop(place)
        database.run(
            f"MATCH (:{MEMBER} {{`$handle`: $a}})-[edge:!TRUST_INF]->(:{MEMBER} {{`$handle`: $b}}) DELETE edge",
            a=a,
            b=b,
        )
        if rng.random() < 0.7:
            statements.append((a, b, rng.choice([-4, -1, 1, 2, 8]), time + 1))
            write(database, shape, statements[-1:])


def assert_like_a_copy(graph, database, statements, settings):
    data = tg.with_inferred(tg.Matrices.from_frames(edges=frame(statements)), settings)
    copy, stored, inferred = tg.Snapshot(data), database.inferred("$handle"), data.inferred.tocoo()
    pairs = zip(data.users.ids[inferred.row], data.users.ids[inferred.col], strict=True)
    expected = dict(zip(pairs, inferred.data, strict=True))
    assert {pair: values[0] for pair, values in stored.items()} == pytest.approx(expected, rel=2e-3)
    theirs, ours = (table.set_index("user").sort_index() for table in (copy.standing(), graph.cypher(VERDICTS)))
    assert ours["verdict"].to_dict() == theirs["verdict"].to_dict()
    assert ours["standing"].tolist() == pytest.approx(theirs["standing"].tolist(), rel=2e-3)
    asked = [(a, b) for a, *_ in statements[:5] for _, b, *_ in statements[-20:]]
    pd.testing.assert_frame_equal(graph.assess(asked), copy.assess(asked))


def small_world():
    users, rng = [f"u{number}" for number in range(25)], random.Random(0)
    pairs = rng.sample([(a, b) for a in users for b in users if a != b], 130)
    return [(a, b, rng.choice([-2, 1, 1, 2, 4, 8]), 1.6e9 + 86400 * rng.randrange(400)) for a, b in pairs]


def schema(database):
    return [database.run(f"SHOW {kind} YIELD name RETURN name ORDER BY name") for kind in ("INDEXES", "CONSTRAINTS")]


@pytest.fixture
def untouched(graph, database):
    """A database that trustgraph has never seen."""
    graph.remove_trigger()
    database.empty()
    database.drop_schema()
    yield
    graph.install_trigger()


@pytest.mark.parametrize(
    ("shape", "engine"), [("signed", "sparse"), ("several types", "sparse"), ("one topic", "cypher")]
)
def test_every_shape_gives_what_a_copy_would_also_after_edits(graph, database, shape, engine):
    statements, rng = small_world(), random.Random(1)
    write(database, shape, statements)
    report = graph.attach(**MEMBERS, **SHAPES[shape][0])
    each = 2 if shape == "several types" else 1
    assert report.matched["distrust"] == each * sum(weight < 0 for _, _, weight, _ in statements)
    assert sum(count.left_out for count in report.types) == (0 if each == 2 else 2 * len(statements))
    settings = graph.infer(engine, top_k=4, half_life=200).settings
    for _ in range(3):
        assert_like_a_copy(graph, database, statements, settings)
        rewrite(database, shape, statements, rng, 6)
        assert graph.refresh(scan=False, engine=engine).engine == engine
    assert graph.status().fresh


@pytest.mark.skipif("not config.getoption('--thorough')", reason="it is slow, so it needs --thorough")
@pytest.mark.parametrize("shape", SHAPES)
def test_bitcoin_otc_in_every_shape(graph, database, data_folder, shape):
    rows = pd.read_csv(data_folder / "bitcoin-otc" / "soc-sign-bitcoinotc.csv.gz", header=None, dtype={0: str, 1: str})
    statements = [(a, b, weight, float(round(time))) for a, b, weight, time in rows.to_numpy()]
    database.run(f"CREATE INDEX members IF NOT EXISTS FOR (member:{MEMBER}) ON member.`$handle`")
    write(database, shape, statements)
    graph.attach(**MEMBERS, **SHAPES[shape][0])
    settings = graph.infer("sparse").settings
    assert_like_a_copy(graph, database, statements, settings)
    rewrite(database, shape, statements, random.Random(2), 10)
    database.run(f"MATCH (user:{MEMBER}) WHERE NOT (user)-[:!TRUST_INF]-() DETACH DELETE user")
    graph.refresh(engine="sparse")
    assert_like_a_copy(graph, database, statements, settings)
    database.run("DROP INDEX members IF EXISTS")


def test_what_is_left_out_is_said_before_anything_is_written(graph, database, cli):
    write(database, "signed", [("a", "b", 2, 1e9), ("b", "c", -3, 1e9)])
    database.run(
        f"MATCH (a:{MEMBER} {{`$handle`: 'a'}}), (c:{MEMBER} {{`$handle`: 'c'}}) "
        "CREATE (a)-[:LIKES]->(c), (a)-[:RATED {`the score`: '-1'}]->(c)"
    )
    before = database.everything()
    names = "--user-label", MEMBERS["user_label"], "--user-id", "$handle"
    assert cli("attach", *names, "--signed", "RATED=2", "--signed-weight", "the score", "--dry-run").out.splitlines()[
        4:
    ] == [
        "Matches 3 users, 0 items, 1 trust, 1 distrust, 0 ratings, 0 events.",
        "type   trust  distrust  left out",
        "RATED  1      1         5",
        "Left out: 2 RATED whose the score is 0.",
        "Left out: 1 RATED whose the score is no finite number.",
        "Left out: 2 RATED with no the score.",
        "Left out: 1 LIKES between users, a type that isn't named.",
        "This was a dry run: nothing was written.",
    ]
    for mistake, hint in [
        ({"trust": "RATED", "trust_weight": "the score"}, "negative on 1 'RATED' relationship.*signed"),
        ({"signed": "RATED"}, "their properties are 'at', 'the score'"),
        ({"signed": "RATED", "trust_weight": "the score"}, "give trust too"),
        ({"signed": "RATED", "signed_weight": "the score", "where": {"at": "1e9"}}, "at = 1000000000.0"),
        ({"signed": "RATED", "where": {"at": [1]}}, "one text, number or boolean"),
        ({"trust": {"LIKES": -1}}, "weight of 'LIKES'"),
        ({"trust": ["LIKES", "LIKES"]}, "each once"),
        ({"trust": ["LIKES", "LOVES"]}, "No 'LOVES' relationship"),
        ({"signed": "RATED", "distrust": "RATED"}, "two meanings"),
    ]:
        with pytest.raises(tg.InputError, match=hint):
            graph.attach(**MEMBERS, **mistake)
    assert database.everything() == before


@pytest.mark.parametrize("shape", SHAPES)
def test_edits_of_a_writable_graph_replace_only_the_pairs_statements(graph, database, shape):
    statements = [("a", "b", 8, 1e9), ("b", "c", -2, 1e9), ("c", "d", 4, 1e9), ("d", "a", 1, 1e9)]
    write(database, shape, statements)
    left_out = sum(count.left_out for count in graph.attach(**MEMBERS, **SHAPES[shape][0], writable=True).types)
    graph.infer("sparse")
    graph.distrust("a", "b", 3)
    graph.trust("c", "d", 2)
    graph.trust("d", "new", 6)
    graph.retract("b", "c")
    data = graph.matrices()
    signed = (data.trust - data.distrust).tocoo()
    found = sorted(zip(data.users.ids[signed.row], data.users.ids[signed.col], signed.data, strict=True))
    assert found == [("a", "b", -3), ("c", "d", 2), ("d", "a", 1), ("d", "new", 6)]
    graph.revert("a", since="2020-01-01")
    assert graph.query("trusted", {"user": "a"})[["user", "weight"]].to_numpy().tolist()[0] == ["b", 8]
    kept = database.run("MATCH ()-[edge:RATED|SAYS {at: 1e9}]->() RETURN count(edge)")[0][0]
    assert kept == (left_out + 1 if left_out else 0)
    with pytest.raises(tg.InputError, match="attached"):
        graph.load(frame([("a", "b", 1)]))


def test_a_writable_graph_keeps_its_integer_ids(graph, database):
    database.run("CREATE (:Account {uid: 1})-[:FOLLOWS]->(:Account {uid: 2})")
    graph.attach(user_label="Account", user_id="uid", trust="FOLLOWS", writable=True)
    graph.trust("2", 3)
    assert database.run("MATCH (a)-[:FOLLOWS]->(b) RETURN a.uid, b.uid ORDER BY a.uid") == [(1, 2), (2, 3)]
    with pytest.raises(tg.InputError, match="integers as ids"):
        graph.trust(1, "ann")


@pytest.mark.usefixtures("untouched")
@pytest.mark.parametrize("recommends", [False, True])
def test_a_purge_leaves_the_database_as_it_was(graph, database, recommends):
    write(database, "signed", small_world())
    database.run(
        f"""MATCH (user:{MEMBER}) SET user.trustgraph_note = 'the owner’s', user:TrustgraphFan
        MERGE (film:Item {{id: right(user.`$handle`, 1)}})
        CREATE (user)-[:RATED {{rating: 4}}]->(film), (user)-[:RECOMMENDED $shape]->(film)""",
        shape={"score": 1} if recommends else {"score": 1, "rank": 1},
    )
    database.run("CREATE INDEX trustgraph_of_the_owner FOR (film:Item) ON film.title")
    before = database.everything(), schema(database)
    graph.attach(**MEMBERS, **SHAPES["signed"][0])
    graph.install_trigger()
    graph.infer("sparse")
    graph.calibrate()
    for act in (graph.ban, graph.unban, graph.ban, graph.vet):
        act(["u3", "u4"])
    graph.withdraw("1")
    graph.factions(write=True)
    graph.refresh()
    if recommends:
        assert len(graph.recommend("u1", model=tg.make_model("popularity").fit(graph.matrices()), write=True))
    used = database.everything(), schema(database)
    planned = graph.detach(purge=True, dry_run=True).removed
    assert (database.everything(), schema(database)) == used
    assert planned["TRUST_INF relationships"] == len(database.inferred("$handle")) and planned["trigger"]
    assert graph.detach(purge=True).removed == planned
    assert (database.everything(), schema(database)) == before
    assert database.run("CALL apoc.trigger.list()") == [] and graph.detach(purge=True).removed == {}
    assert (database.everything(), schema(database)) == before
