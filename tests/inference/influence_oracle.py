"""Inference by influence the slow way, which scores every path in exact fractions, and graphs to try it on."""

import math
import random
from collections import Counter, defaultdict
from fractions import Fraction

from tests.oracle import random_settings, random_statements


def bystanders(count):
    """Pairs of users who only make the graph bigger, and so lengthen d_max."""
    return [(f"by {number}", f"stander {number}", 1) for number in range(count)]


# From s, t's only objector lies behind t. u's lies behind u, and at the end of another path too. d_max is 4.
DETOURS = [(*pair, 1) for pair in ("sa", "at", "tx", "au", "uy", "sb", "bw", "wy")]
DETOURS += [("x", "t", -1), ("y", "u", -1), *bystanders(50)]


def random_case(seed):
    """Statements and settings. Graphs of a dozen users have a d_max of 3, so most get bystanders."""
    rng = random.Random(seed)
    statements = random_statements(seed, rng.choice([None, [f"u{number}" for number in range(30)]]))
    chosen = random_settings(seed, method="influence", hub_gain=rng.choice([0, 0.1, 0.5, 1, 1, 1]))
    return statements + bystanders(rng.choice([0, 50, 50])), chosen


def d_max(trust, settings):
    users = len({user for pair in trust for user in pair})
    by_size = math.ceil(math.log(users) / math.log(math.log(users))) if users > 2 else 2
    return min(settings.max_hops, max(2, min(by_size, 6)))


def best_paths(trust, distrust, settings):
    """Two dicts of (source, target) to (weight, path): for paths that end in trust, and in distrust."""
    trust, distrust = ({(a, b): w for (a, b), w in edges.items() if a != b} for edges in (trust, distrust))
    limit = d_max(trust, settings)
    in_degree = Counter(b for _, b in trust)
    c = Fraction(str(settings.hub_gain)) / limit
    delta = {user: c * degree / (max(in_degree.values()) + 1) for user, degree in in_degree.items()}
    friends, foes = defaultdict(list), defaultdict(list)
    for edges, lists in ((trust, friends), (distrust, foes)):
        for a, b in edges:
            lists[a].append(b)
    backing, blame = {}, {}

    def extend(path):
        source, length = path[0], len(path)
        if length > 1:
            score = Fraction(limit - length + 1, limit) + sum(delta[user] for user in path[1:])
            for best, lists in ((backing, friends), (blame, foes)):
                for target in set(lists[path[-1]]) - set(path):
                    rank = (-score, length, [target, *reversed(path)])
                    best[source, target] = min(rank, best.get((source, target), rank))
        for user in friends[path[-1]] if length < limit else []:
            if user not in path and (settings.through_distrusted or (source, user) not in distrust):
                extend([*path, user])

    unit = {source: max(trust[source, friend] for friend in friends[source]) for source in list(friends)}
    for source in unit:
        extend([source])
    return tuple(
        {pair: (float(-score) * unit[pair[0]], back[::-1]) for pair, (score, _, back) in best.items()}
        for best in (backing, blame)
    )


def influence_oracle(trust, distrust, settings):
    """The kept edges as {(source, target): (weight, hops, opposition)}, best first within each source."""
    backing, blame = best_paths(trust, distrust, settings)
    kept, counts = {}, Counter()
    for pair in sorted(backing, key=lambda pair: (pair[0], -float(f"{backing[pair][0] * (1 + 3e-12):.8e}"), pair[1])):
        weight, path = backing[pair]
        wanted = pair not in trust and pair not in distrust and weight > settings.min_weight * (1 + 1e-9)
        if wanted and counts[pair[0]] < (settings.top_k or math.inf):
            kept[pair] = (weight, len(path) - 1, blame[pair][0] if pair in blame else 0.0)
            counts[pair[0]] += 1
    return kept
