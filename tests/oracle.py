"""Inference, written the slow and plain way, and graphs to try it on.

Statements are (source, target, weight) with a negative weight for distrust, and may have a time as a fourth.
"""

import random
from collections import Counter
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import product

import numpy as np
import pytest

from tests.inference.flow_oracle import PlainFlow
from trustgraph.compute.sparse import csr_from
from trustgraph.core.ids import IdIndex
from trustgraph.inference import SignedGraph
from trustgraph.schema.settings import InferenceSettings

WORKED_EXAMPLE = [
    ("ann", "bo", 3),
    ("ann", "cy", 1),
    ("bo", "di", 1),
    ("bo", "mal", 1),
    ("cy", "di", 2),
    ("di", "ann", 1),
    ("di", "eve", 1),
    ("mal", "sock", 5),
    ("ann", "mal", -1),
    ("cy", "eve", -1),
]
# Settings, and ann's edges as (weight, hops, opposition), where the example states them.
WORKED_ANSWERS = [
    ({"method": "walk"}, {"di": (1.063620605, 2, 0), "eve": (0.0796875, 3, 0.212724121)}),
    ({"method": "walk", "precision": 0}, {"eve": (0.079771545, 3)}),
    ({"method": "walk", "through_distrusted": True}, {"sock": (0.1434375, 3)}),
    ({"paper": True}, {"sock": (0.2390625, 3)}),
]


def by_sign(statements):
    trust, distrust = Counter(), Counter()
    for source, target, weight, *_ in statements:
        if source != target:
            (trust if weight > 0 else distrust)[source, target] += abs(weight)
    return dict(trust), dict(distrust)


def faded(statements, half_life):
    """Parallel statements have the newest of their times, and an undated one that of its speaker's oldest."""
    times = {}
    for source, target, weight, *time in statements:
        if half_life and source != target and time and time[0] is not None:
            key = source, target, weight > 0
            times[key] = max(times.get(key, time[0]), time[0])
    result = []
    for source, target, weight, *_ in statements:
        own = [time for key, time in times.items() if key[0] == source]
        age = max(own) - times.get((source, target, weight > 0), min(own)) if own else 0
        result.append((source, target, weight * 0.5 ** min(age and age / 86400 / half_life, 100)))
    return result


def rank(weight):
    return Context(9, ROUND_HALF_UP).plus(Decimal(weight * (1 + 3e-12)))


def flows(statements, settings, banned=()):
    trust, distrust = by_sign(faded(statements, settings.half_life))
    return {source: PlainFlow(trust, distrust, source, settings, banned) for source in users_of(statements)}


def users_of(statements):
    return sorted({user for statement in statements for user in statement[:2]})


def walk_values(statements, settings, banned=()):
    """(weight, hops, opposition) of every pair, before any filter or cut."""
    users = users_of(statements)
    trust, distrust = (
        np.array([[side.get((a, b), 0.0) for b in users] for a in users], dtype=float) for side in by_sign(statements)
    )
    transitions = np.array([row / row.sum() if row.any() else row for row in trust])
    stop, values = settings.stop_probability, {}
    for s, source in enumerate(users):
        cap = trust[s][[user not in banned for user in users]].max(initial=0) if settings.capped else np.inf
        mass, (weight, hops, opposition) = np.eye(len(users))[s], np.zeros((3, len(users)))
        for t in range(1, settings.max_hops):
            mass = mass @ transitions
            if not settings.through_distrusted:
                mass[distrust[s] > 0] = 0
            if t >= 2:
                mass[(1 - stop) ** (t - 1) * mass < settings.precision * (1 - 1e-9)] = 0
            weight += stop * (1 - stop) ** (t - 1) * mass @ np.minimum(trust, cap)
            opposition += stop * (1 - stop) ** (t - 1) * mass @ np.minimum(distrust, cap)
            hops[(hops == 0) & (weight > 0)] = t + 1
        values |= {(source, target): (weight[v], int(hops[v]), opposition[v]) for v, target in enumerate(users)}
    return values


def oracle(statements, settings, banned=()):
    """The TRUST_INF edges, as {(source, target): (weight, hops, opposition)}."""
    statements = [statement for statement in statements if statement[0] not in banned]
    if settings.method == "flow":
        everyone = flows(statements, settings, banned).items()
        return {(source, user): flow.values(user) for source, flow in everyone for user in flow.admitted(rank)}
    statements = faded(statements, settings.half_life)
    if settings.method == "influence":
        from tests.inference.influence_oracle import influence_oracle

        return influence_oracle(*by_sign([row for row in statements if row[1] not in banned]), settings)
    stated = {statement[:2] for statement in statements} | set(product(users_of(statements), banned))
    values, edges = walk_values(statements, settings, banned), {}
    for source in users_of(statements):
        pairs = [
            pair
            for pair, (weight, _, _) in values.items()
            if pair[0] == source != pair[1] and pair not in stated and weight > settings.min_weight * (1 + 1e-9)
        ]
        pairs.sort(key=lambda pair: (-rank(values[pair][0]), pair))
        edges |= {pair: values[pair] for pair in pairs[: settings.top_k or None]}
    return edges


def assert_same_edges(found, expected, tolerance=1e-9):
    assert found.keys() == expected.keys()
    for pair, (weight, hops, opposition) in found.items():
        assert hops == expected[pair][1], pair
        assert expected[pair][::2] == pytest.approx((weight, opposition), rel=tolerance, abs=0), pair


def random_statements(seed, users=None):
    """A shuffled graph with cycles, ties, dead ends, parallel edges, self-loops and pairs of both signs."""
    rng = random.Random(seed)
    users = users or ["7", "007", "10", "Zoë", "zoe", "\uff5e", "😀", *"abcdefghi"][: rng.randint(4, 16)]
    weights = rng.choice([[1], [1, 2], [1, 1, 3, 10], [0.1, 0.2, 0.3, 2.5]])
    return [
        (rng.choice(users[:-1]), rng.choice(users), rng.choice(weights) * rng.choice([1, 1, 1, 1, -1]))
        for _ in range(rng.randint(len(users), 3 * len(users)))
    ]


def dated(statements, seed):
    """Most get a time, and many the same one."""
    rng = random.Random(seed)
    return [(*row, rng.choice([None, 5e8, 1e9, 1e9, 1e9 + 86400 * rng.randint(1, 90)])) for row in statements]


def random_settings(seed, method="walk", **fixed):
    rng = random.Random(seed)
    choices = {
        "stop_probability": [0.85, 0.5, 0.1],
        "max_hops": [2, 3, 4, 6, 6],
        "top_k": [0, 1, 3, 20],
        "min_weight": [0, 0, 0.25],
        "precision": [0, 1e-4, 0.01, 0.125],
        "through_distrusted": [False, True],
        "capped": [True, False],
    }
    chosen = {name: rng.choice(values) for name, values in choices.items()}
    if method == "flow":
        chosen |= {"through_distrusted": False, "capped": True, "min_weight": chosen["min_weight"] / 5}
        chosen |= {"top_k": rng.choice([0, 3, 4, 6, 20]), "precision": chosen["precision"] / 3}
    return InferenceSettings(method, **chosen | fixed)


def signed_graph(statements):
    users = IdIndex(users_of(statements))
    sides = (
        csr_from(*(users.find([pair[end] for pair in side]) for end in (0, 1)), list(side.values()), (len(users),) * 2)
        for side in by_sign(statements)
    )
    return users, SignedGraph(*sides)


def as_dict(users, edges):
    pairs = zip(users.ids[edges.source], users.ids[edges.target], strict=True)
    return dict(zip(pairs, zip(edges.weight, edges.hops, edges.opposition, strict=True), strict=True))
