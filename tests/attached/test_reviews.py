"""Reviews as nodes, and several labels of user, beside a copy in memory under trustgraph's own names."""

import random
import time

import pandas as pd
import pytest

import trustgraph as tg
from tests.attached.test_shapes import schema, small_world, untouched  # noqa: F401
from tests.database import frame

VIA = {"via": ("WROTE", "Review", "ABOUT"), "signed_weight": "score", "signed_time": "at"}
MEMBERS, TRADERS = {"user_label": "Member", "user_id": "uid"}, {"user_label": ["Trader", "Shop"], "user_id": "uid"}
REVIEWED = "(a)-[:WROTE]->(it:Review)-[:ABOUT]->(b)"
# Each shape's names, and a pattern in which `it` has the score.
SHAPES = {
    "reviews": (MEMBERS | VIA, REVIEWED),
    "labels": (TRADERS | {"signed": "RATED", "signed_weight": "score", "signed_time": "at"}, "(a)-[it:RATED]->(b)"),
    "both, with stars and blocks": (
        TRADERS | VIA | {"neutral": 3, "distrust": "BLOCKS", "distrust_time": "at"},
        REVIEWED,
    ),
}


class Market:
    """Writes by hand, and knows what a copy would hold."""

    def __init__(self, database, shape, statements):
        self.database, (self.names, self.pattern), self.said, self.blocks = database, SHAPES[shape], {}, []
        self.neutral, self.users = self.names.get("neutral", 0), sorted({id for row in statements for id in row[:2]})
        labels = ["Member"] if self.names["user_label"] == "Member" else self.names["user_label"]
        self.label = "|".join(labels)
        unordered = random.Random(0).sample(self.users, len(self.users))  # As on a server that reuses node numbers.
        for place, label in enumerate(labels):
            database.run(f"UNWIND $ids AS id CREATE (:{label} {{uid: id}})", ids=unordered[place :: len(labels)])
        self.add(statements)
        if "distrust" in self.names:
            self.blocks = [(b, a, -1, at) for a, b, _, at in statements[:8]]
            self._between(self.blocks, "CREATE (a)-[:BLOCKS {at: row[3]}]->(b)")

    def _between(self, rows, clauses):
        self.database.run(
            "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = $nodes[row[0]] "
            f"MATCH (b) WHERE elementId(b) = $nodes[row[1]] {clauses}",
            rows=list(map(list, rows)),
            nodes=dict(self.database.run(f"MATCH (user:{self.label}) RETURN user.uid, elementId(user)")),
        )

    def add(self, statements):
        self.said |= {(a, b): (weight, at) for a, b, weight, at in statements}
        self._between(statements, f"CREATE {self.pattern} SET it.score = row[2] + {self.neutral}, it.at = row[3]")

    def edit(self, rng):
        pair, weight = rng.choice(sorted(self.said)), rng.choice([-4, -1, 1, 2, 8])
        (old, at), new = self.said.pop(pair), (pair[0], rng.choice(self.users))
        ways = ["score", "no score", "delete", "time", "add"]
        way = rng.choice(ways + ["label", "author", "subject", "move"] * (self.pattern == REVIEWED))
        is_free = new[0] != new[1] and new not in self.said and new != pair
        clause, left = {
            "score": (f"SET it.score = {weight + self.neutral}", {pair: (weight, at)}),
            "no score": ("REMOVE it.score", {}),
            "delete": ("DETACH DELETE it", {}),
            "time": ("SET it.at = it.at - 9e6", {pair: (old, at - 9e6)}),
            "label": ("REMOVE it:Review SET it:Draft", {}),
            "author": ("MATCH (it)<-[edge:WROTE]-() DELETE edge", {}),
            "subject": ("MATCH (it)-[edge:ABOUT]->() DELETE edge", {}),
            "move": (
                f"MATCH (it)-[edge:ABOUT]->(), (c:{self.label} {{uid: row[2]}}) DELETE edge CREATE (it)-[:ABOUT]->(c)",
                {new: (old, at)},
            ),
        }.get(way if is_free or way != "move" else "add", ("RETURN 1", {pair: (old, at)}))
        self._between([(*pair, new[1])], f"MATCH {self.pattern} WHERE it.score IS NOT NULL {clause}")
        self.said |= left
        if way == "add" and is_free:
            self.add([(*new, weight, at)])

    def assert_like_a_copy(self, graph, settings):
        """Each sign is read apart, as a pair may have both."""
        rows = frame([(*pair, *rest) for pair, rest in self.said.items()] + self.blocks)
        rows = rows.assign(ref=list(map(str, rows.index)))
        data = tg.with_inferred(tg.Matrices.from_frames(edges=rows), settings)
        copy, inferred = tg.Snapshot(data), data.inferred.tocoo()
        pairs = zip(data.users.ids[inferred.row], data.users.ids[inferred.col], strict=True)
        stored = {pair: values[0] for pair, values in self.database.inferred("uid").items()}
        assert stored == pytest.approx(dict(zip(pairs, inferred.data, strict=True)), rel=2e-3)
        ours = self.database.run("MATCH (u) WHERE u.trustgraph_verdict IS NOT NULL RETURN u.uid, u.trustgraph_verdict")
        assert dict(ours) == copy.standing().set_index("user")["verdict"].to_dict()
        asked = [(a, b) for a in rows["source"][:5] for b in rows["target"][-20:]]
        pd.testing.assert_frame_equal(graph.assess(asked), copy.assess(asked))
        with tg.connect(driver=self.database.driver) as cold:  # It reads only the surroundings, and asks for chains.
            for a, b in asked[::9]:
                assert a == b or cold.explain(a, b).status == copy.explain(a, b).status


@pytest.mark.parametrize(
    ("shape", "engine"), [("reviews", "sparse"), ("labels", "sparse"), ("both, with stars and blocks", "cypher")]
)
def test_each_shape_gives_what_a_copy_would_also_after_edits_by_hand(graph, database, shape, engine):
    market, rng = Market(database, shape, small_world()), random.Random(3)
    assert sum(count.left_out for count in graph.attach(**market.names).types) == 0
    settings = graph.infer(engine, top_k=4, half_life=200).settings
    for _ in range(4):
        market.assert_like_a_copy(graph, settings)
        for _ in range(9):
            market.edit(rng)
        assert not graph._runtime.follower.follow().doubt, "the trigger must name all, so that nothing is scanned"
        assert graph.refresh(scan=False, engine=engine).engine == engine
    market.assert_like_a_copy(graph, settings)
    assert graph.status().fresh


@pytest.mark.skipif("not config.getoption('--thorough')", reason="it is slow, so it needs --thorough")
@pytest.mark.parametrize("shape", SHAPES)
def test_bitcoin_otc_in_each_shape(graph, database, data_folder, shape):
    rows = pd.read_csv(data_folder / "bitcoin-otc" / "soc-sign-bitcoinotc.csv.gz", header=None, dtype={0: str, 1: str})
    market = Market(database, shape, [(a, b, weight, float(round(at))) for a, b, weight, at in rows.to_numpy()])
    graph.attach(**market.names)
    settings, rng = graph.infer("sparse").settings, random.Random(4)
    market.assert_like_a_copy(graph, settings)
    for _ in range(40):
        market.edit(rng)
    graph.refresh(engine="sparse")
    market.assert_like_a_copy(graph, settings)
    graph.detach(purge=True)
    graph.install_trigger()


SHOP = """CREATE (a:Member {uid: 'a'}), (b:Member {uid: 'b'}), (c:Member {uid: 'c'}),
    (film:Film {sku: 'f'}), (post:Post),
    (a)-[:WROTE]->(:Review {score: 4, text: 'fine'})-[:ABOUT]->(b),
    (b)-[:WROTE]->(:Review {score: -2})-[:ABOUT]->(c),
    (b)-[:WROTE]->(:Review {score: 5})-[:ABOUT]->(film), (a)-[:WROTE]->(:Review {score: 0})-[:ABOUT]->(c),
    (c)-[:WROTE]->(:Review {score: 1})-[:ABOUT]->(post), (c)-[:WROTE]->(post), (:Review {score: 1})-[:ABOUT]->(a),
    (c)-[:BOUGHT]->(film)"""
FILMS = MEMBERS | {"via": VIA["via"], "signed_weight": "score", "item_label": "Film", "item_id": "sku"}


def test_every_relationship_to_or_from_a_review_is_accounted_for(graph, database):
    database.run(SHOP)
    assert graph.attach(**FILMS).lines()[4:] == [
        "Matches 3 users, 1 items, 1 trust, 1 distrust, 1 ratings, 0 events.",
        "type    trust  distrust  left out",
        "Review  1      1         5",
        "Left out: 1 WROTE from Member to Post.",
        "Left out: 1 WROTE to a Review that is about no user or item.",
        "Left out: 1 ABOUT from Review to Post.",
        "Left out: 1 ABOUT from a Review that no user wrote.",
        "Left out: 1 Review whose score is 0.",
    ]
    for mistake, hint in [
        ({"via": ("WROTE", "Reveiw", "ABOUT")}, "'Review'"),
        ({"via": ("ABOUT", "Review", "WROTE")}, "lead through"),
        ({"via": ("WROTE", "ABOUT")}, "a type, a label and a type"),
        ({"via": ("WROTE", "Member", "ABOUT")}, "two meanings"),
        ({"signed_weight": "stars"}, "'score', 'text'"),
        ({"trust": "BOUGHT"}, "hold all the trust"),
        ({"user_name": "name"}, "No user has text in 'name'"),
    ]:
        with pytest.raises(tg.InputError, match=hint):
            graph.attach(**FILMS | mistake)


def test_reviews_of_items_reach_the_recommender_and_follow_edits(graph, database):
    database.run(SHOP)
    graph.attach(**FILMS, events="BOUGHT")
    model = tg.make_model("popularity").fit(graph.matrices())
    assert graph.recommend("a", model=model)["item"].tolist() == ["f"]
    database.run("MATCH (a {uid: 'a'}), (f:Film) CREATE (a)-[:WROTE]->(:Review {score: 2})-[:ABOUT]->(f)")
    assert graph.recommend("a", model=model).empty and graph.matrices().ratings.data.tolist() == [2, 5]


@pytest.mark.usefixtures("untouched")
def test_edits_write_reviews_and_a_purge_leaves_only_those(graph, database):
    database.run(SHOP)
    before = database.everything(), schema(database)
    graph.attach(**FILMS, writable=True)
    graph.infer()
    graph.ban("c")
    graph.factions(write=True)
    graph.detach(purge=True)
    assert (database.everything(), schema(database)) == before

    graph.attach(**FILMS, writable=True)
    since = time.time()
    graph.trust("a", "b", 7)
    graph.retract("b", "c")
    graph.distrust("c", "new", 3, ref="17", reason="late", verified=True)
    graph.rate("a", "f", 1)
    reviews = (
        f"MATCH {REVIEWED} WHERE it.score <> 0 AND NOT b:Post RETURN a.uid, coalesce(b.uid, b.sku), it.score, it.text"
    )
    expected = [("a", "b", 7, "fine"), ("a", "f", 1, None), ("b", "f", 5, None), ("c", "new", -3, None)]
    assert sorted(database.run(reviews)) == expected and database.run("MATCH (r:Review) RETURN count(r)") == [(7,)]
    assert graph.report("new").complaints[["ref", "reason", "verified"]].to_numpy().tolist() == [["17", "late", True]]
    graph.revert("b", arrived_since=since)
    assert ("b", "c", -2, None) in database.run(reviews) and graph.history("b")["what"].tolist()[-1] == "revert"

    database.run("MATCH (it {text: 'fine'}), (c {uid: 'c'}) CREATE (it)-[:ABOUT]->(c)")
    with pytest.raises(tg.InputError, match="several authors or subjects"):
        graph.retract("a", "b")
    graph.detach(purge=True)
    assert "trustgraph" not in repr(database.everything()).lower()


def test_users_of_several_labels_need_ids_of_their_own_and_only_their_owner_makes_them(graph, database):
    database.run("CREATE (:Trader {uid: 1})-[:RATED {score: 1}]->(:Shop {uid: 2}), (:Shop {uid: 1, twin: true})")
    names = SHAPES["labels"][0] | {"signed_time": None, "writable": True}
    with pytest.raises(tg.InputError, match="share 1 id, such as 1"):
        graph.attach(**names)
    database.run("MATCH (shop {twin: true}) SET shop.uid = 3")
    graph.attach(**names)
    assert graph.trust(3, 1).statements.added == 1
    for edit in (lambda: graph.trust(1, 4), lambda: graph.ban(4)):
        with pytest.raises(tg.UnknownIdError, match="several labels"):
            edit()
    database.run("MATCH (shop:Shop {uid: 3}) SET shop.uid = 30")
    assert graph.snapshot().trusted(30)["user"].tolist() == ["1", "2"]
    assert graph.forget(2).statements_kept


@pytest.mark.parametrize("shape", SHAPES)
def test_with_no_options_attach_proposes_a_command_that_works(graph, database, cli, shape):
    market = Market(database, shape, small_world())
    before, printed = database.everything(), cli("attach")
    assert printed.code == 0 and database.everything() == before
    proposal = graph.propose_mapping()
    assert proposal.command in printed.out and cli(*proposal.command.split()[1:]).code == 0
    mapping, wanted = graph.status().mapping, graph.attach(**market.names | {"neutral": None}, dry_run=True).mapping
    assert sorted(mapping.labels("user")) == sorted(wanted.labels("user"))
    assert all(mapping.carriers(sign) == wanted.carriers(sign) for sign in ("trust", "distrust")) or market.neutral
    assert (mapping.via, mapping.distrust) == (wanted.via, wanted.distrust)
    with pytest.raises(tg.InputError, match="trustgraph attach --user-label"):
        graph.attach()


def test_a_proposal_knows_stars_items_and_names_and_says_what_it_leaves_out(graph, database):
    database.run(
        """UNWIND range(1, 5) AS n
        MERGE (a:Customer {customer_id: n, name: 'x'}) MERGE (b:Customer {customer_id: n % 5 + 1, name: 'x'})
        CREATE (a)-[:RATES {stars: n, createdAt: date()}]->(b), (a)-[:MESSAGED]->(b), (b)-[:MUTES]->(a),
               (a)-[:SCORED {rating: n}]->(:Product {sku: 'p' + n})<-[:BOUGHT]-(b)"""
    )
    assert graph.propose_mapping().lines()[1:] == [
        "  trustgraph attach --user-label Customer --user-id customer_id --user-name name --distrust MUTES "
        "--signed RATES --signed-weight stars --signed-time createdAt --neutral 3 --item-label Product --item-id sku "
        "--rated SCORED --rating rating --events BOUGHT",
        "MESSAGED also leads from user to user, and is left out.",
        "stars runs from 1 to 5, so check where distrust begins: --neutral.",
    ]
    assert graph.attach(**graph.propose_mapping().names).matched["distrust"] == 7
    database.empty()
    with pytest.raises(tg.InputError, match="Nothing here looks like trust"):
        graph.propose_mapping()
