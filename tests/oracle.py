"""Inference by walks, written the slow and plain way, and graphs to try it on.

Statements are (source, target, weight) with a negative weight for distrust.
"""

import random
from collections import Counter
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np
import pytest

from trustgraph.core.ids import IdIndex
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.sparse import csr_from
from trustgraph.inference import SignedGraph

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
    ({}, {"di": (1.063620605, 2, 0), "eve": (0.0796875, 3, 0.212724121)}),
    ({"precision": 0}, {"eve": (0.079771545, 3)}),
    ({"through_distrusted": True}, {"sock": (0.1434375, 3)}),
    ({"paper": True}, {"sock": (0.2390625, 3)}),
]


def by_sign(statements):
    trust, distrust = Counter(), Counter()
    for source, target, weight in statements:
        if source != target:
            (trust if weight > 0 else distrust)[source, target] += abs(weight)
    return dict(trust), dict(distrust)


def users_of(statements):
    return sorted({user for statement in statements for user in statement[:2]})


def walk_values(statements, settings):
    """(weight, hops, opposition) of every pair, before any filter or cut."""
    users = users_of(statements)
    trust, distrust = (
        np.array([[side.get((a, b), 0.0) for b in users] for a in users], dtype=float) for side in by_sign(statements)
    )
    transitions = np.array([row / row.sum() if row.any() else row for row in trust])
    stop, values = settings.stop_probability, {}
    for s, source in enumerate(users):
        cap = trust[s].max() if settings.capped else np.inf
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


def oracle(statements, settings):
    """The TRUST_INF edges, as {(source, target): (weight, hops, opposition)}."""
    if settings.method == "influence":
        from tests.inference.influence_oracle import influence_oracle

        return influence_oracle(*by_sign(statements), settings)
    stated = {statement[:2] for statement in statements}
    values, nine_digits, edges = walk_values(statements, settings), Context(9, ROUND_HALF_UP), {}
    for source in users_of(statements):
        pairs = [
            pair
            for pair, (weight, _, _) in values.items()
            if pair[0] == source != pair[1] and pair not in stated and weight > settings.min_weight * (1 + 1e-9)
        ]
        pairs.sort(key=lambda pair: (-nine_digits.plus(Decimal(values[pair][0] * (1 + 3e-12))), pair))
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


def random_settings(seed, **fixed):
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
    return InferenceSettings(**{name: rng.choice(values) for name, values in choices.items()} | fixed)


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
