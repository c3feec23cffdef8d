"""Graphs with every oddity that hand-written Cypher allows, and their writing under any names."""

import random
from dataclasses import dataclass, field

from tests.oracle import oracle, random_statements
from trustgraph.schema.mapping import Mapping
from trustgraph.schema.settings import InferenceSettings

# Ratings and events share a property's name on purpose.
ODD_NAMES = {
    "user_label": "Bank `Account`",
    "user_id": "it's $user",
    "item_label": 'The "Film"',
    "item_id": "film // no",
    "trust": "VOUCHES FOR",
    "trust_weight": "how `much`",
    "distrust": "BLOCKS'; \x1b[1m",
    "distrust_weight": "anger\\u0060",
    "rated": "GAVE `STARS",
    "rating": "a value",
    "events": "SAW IT",
    "event_count": "a value",
}
# Scores share their type with ratings, and a weight of 4 is a score of 2.
SIGNED_NAMES = {"signed": {"RATED": 2}, "signed_weight": "$score", "where": {"the topic": "it's $user"}}
REVIEW_NAMES = {"user_label": ["User", "A shop"], "via": ("WROTE", "A `review`", "IS ABOUT"), "signed_weight": "$score"}
REVIEW_NAMES |= {"rated_via": REVIEW_NAMES["via"], "where": SIGNED_NAMES["where"]}
ODD_ID = 'it\'s "x"; `y` \\u0022 $limit :User // Zoë 😀\x1b\u2028\n'
TEXT_IDS = ["7", "007", "10", "Zoë", "zoe", ODD_ID, "=1", "</script>", *"abcdef"]
# As text, 10 comes before 9.
INTEGER_IDS = [9, 10, 100, -3, 0, 2, 21, 2**53 + 1, 30, 4, 5, 55, 6, 8]


@dataclass
class World:
    """Each edge is (source, target, value). Distrust is negative, and `inferred` has (weight, hops, opposition)."""

    users: list
    items: list = field(default_factory=list)
    statements: list = field(default_factory=list)
    inferred: list = field(default_factory=list)
    ratings: list = field(default_factory=list)
    events: list = field(default_factory=list)
    recommended: list = field(default_factory=list)


def random_world(seed, users, scale, unit=1):
    rng, items, talkers = random.Random(seed), users[:9], users[:-1]
    earlier = random_statements(seed, talkers) + random_statements(seed + 100, talkers)[:15]
    edges = oracle(earlier, InferenceSettings("walk", top_k=5))
    inferred = [(a, b, (float(w) * unit, hops, float(o) * unit)) for (a, b), (w, hops, o) in edges.items()]
    # Statements made since the inference: some override an inferred edge, and some repeat or contradict another.
    later = [(a, b, rng.choice([1, -1, -2])) for a, b, _ in rng.sample(inferred, 6) + rng.sample(earlier, 8)]
    later += [(a, b, weight) for a, b, weight in earlier + later if weight < 0][::3]
    later += [(b, a, rng.choice([0.1, 0.2, 0.3, -1])) for a, b, _ in rng.sample(earlier, 8)]
    later += [(user, user, weight) for user in talkers[::2] for weight in (4, -4)]
    return World(
        users,
        items,
        [(a, b, weight * unit) for a, b, weight in earlier + later],
        inferred,
        [(rng.choice(talkers), rng.choice(items), rng.choice(scale)) for _ in range(45)],
        [(rng.choice(talkers), rng.choice(items), 3) for _ in range(12)],
        [
            (user, item, (rank, 1 / rank))
            for user in users[1:]
            for rank, item in enumerate(rng.sample(items, 4), start=1)
        ],
    )


def write(database, world, names):
    """Write the world, and tie every user and item to a node of another application by every type of edge."""
    own, users = Mapping(**{"trust": None} | names if "via" in names else names), {}
    for place, label in enumerate(labels := own.labels("user")):
        users |= _create_nodes(database, label, own.user_id, world.users[place :: len(labels)])
    items = _create_nodes(database, own.item_label, own.item_id, world.items)
    outsider = _create_nodes(database, "Outsider", own.user_id, ["outsider"])["outsider"]

    def link(kind, keys, edges, targets, foreign):
        rows = [(users[a], targets[b], values) for a, b, values in edges]
        rows += [(user, outsider, foreign) for user in users.values()]
        rows += [(outsider, target, foreign) for target in targets.values()]
        step = f"-[edge:{_quoted(kind)}]->"
        if own.via and kind == "RATED":
            step = "-[:{}]->(edge:{})-[:{}]->".format(*map(_quoted, own.via))
        database.run(
            "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1] "
            f"CREATE (a){step}(b) SET edge = row[2]",
            rows=[[a, b, dict(zip(keys, values, strict=True))] for a, b, values in rows],
        )

    if own.types("signed"):
        [(key, topic)] = own.where.items()
        edges = [(a, b, [weight / (1 if own.via else 2), topic]) for a, b, weight in world.statements]
        edges += [
            (b, a, values) for a, b, (weight, _) in edges for values in ([weight, "cars"], [0, topic], [None, topic])
        ]
        link("RATED", [own.signed_weight, key], edges, users, [99, topic])
    sides = () if own.types("signed") else ((own.trust, own.trust_weight, 1), (own.distrust, own.distrust_weight, -1))
    for kind, key, sign in sides:
        # A weight of 1 is left out.
        edges = [(a, b, [None if w == sign else abs(w)]) for a, b, w in world.statements if w * sign > 0]
        link(kind, [key], edges, users, [99])
    link(own.rated, [own.rating], [(a, b, [rating]) for a, b, rating in world.ratings], items, [999])
    link(own.events, [own.event_count], [(a, b, [count]) for a, b, count in world.events], items, [1])
    link("TRUST_INF", ["weight", "hops", "opposition"], world.inferred, users, [99.0, 2, 99.0])
    link("RECOMMENDED", ["rank", "score"], world.recommended, items, [1, 99.0])


def _create_nodes(database, label, key, ids):
    query = f"UNWIND $ids AS id CREATE (n:{_quoted(label)} {{{_quoted(key)}: id}}) RETURN id, elementId(n)"
    return dict(database.run(query, ids=ids))


def _quoted(name):
    return "`" + name.replace("`", "``").replace("\\", "\\u005C") + "`"
