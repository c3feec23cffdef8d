"""The compiled inner loops of inference by walks. walk.py prepares their arrays.

`trust` is (starts, targets, weights, totals, uniform), where `uniform` is the one weight of a row whose weights are
all equal, and 0 otherwise. `distrust` is (starts, targets, weights). `rules` is (gains, floors, capped,
through_distrusted), with one gain and one floor for each step. Indices are unsigned, which spares numba its test
for negative ones on every edge.
"""

from typing import Any

import numpy as np

from trustgraph.compute.kernels import compiled
from trustgraph.inference.ranking import best_targets
from trustgraph.inference.slack import LEAST_TOTAL, TIE_MARGIN

Arrays = tuple[Any, ...]
WEIGHT, MASS = 0, 1


@compiled
def _scratch(size: int, steps: int) -> Arrays:
    sums = np.zeros((size, 2))  # side by side, so that an edge touches one cache line
    last_step = np.zeros(size, np.uint8)
    reached = np.empty(size + 1, np.uint32)
    expanded = np.empty(size * steps + 1, np.uint32)
    masses = np.empty(size * steps + 1)
    reached_ends = np.zeros(steps + 1, np.int64)
    expanded_ends = np.zeros(steps + 2, np.int64)
    notes = np.zeros(size, np.int32)  # all 0 between uses
    return sums, last_step, reached, reached_ends, expanded, masses, expanded_ends, notes


@compiled
def _walk(trust: Arrays, distrust: Arrays, rules: Arrays, source: int, scratch: Arrays) -> float:
    """Walk from one source, and return its cap.

    Afterwards `reached[reached_ends[t - 1]:reached_ends[t]]` are the users first given weight by step t, and the like
    slice of `expanded` and `masses` holds p_t for the users that step t expanded. The caller clears `sums` and
    `last_step` of the reached users.
    """
    starts, targets, weights, totals, uniform = trust
    gains, floors, capped, through_distrusted = rules
    sums, last_step, reached, reached_ends, expanded, masses, expanded_ends, is_foe = scratch
    foes = distrust[1][distrust[0][source] : distrust[0][source + 1]]
    for foe in foes:
        is_foe[foe] = not through_distrusted

    cap, queued, count = 0.0, 0, np.uint64(0)
    for edge in range(starts[source], starts[source + 1]):
        cap = max(cap, weights[edge])
        if not is_foe[targets[edge]]:
            expanded[queued], masses[queued] = targets[edge], weights[edge] / totals[source]
            queued += 1
    cap = cap if capped else np.inf
    expanded_ends[1] = queued

    for step in range(1, len(gains) + 1):
        floor = floors[step] if step < len(gains) else np.inf
        for at in range(expanded_ends[step - 1], expanded_ends[step]):
            user = expanded[at]
            if totals[user] == 0:
                continue
            share, gain, same = masses[at] / max(totals[user], LEAST_TOTAL), masses[at] * gains[step - 1], uniform[user]
            for edge in range(starts[user], starts[user + 1]):
                target = targets[edge]
                weight = same if same else weights[edge]
                # Written without branches: whether a target is new is a coin toss to the processor.
                seen = last_step[target]
                reached[count] = target
                count += np.uint64(seen == 0)
                last_step[target] = step
                before = sums[target, MASS] * (seen == step)
                after = before + share * weight
                sums[target, MASS] = after
                sums[target, WEIGHT] += gain * min(weight, cap)
                if after >= floor and before < floor and not is_foe[target]:
                    expanded[queued] = target
                    queued += 1
        for at in range(expanded_ends[step], queued):
            masses[at] = sums[expanded[at], MASS]
        reached_ends[step], expanded_ends[step + 1] = count, queued

    for foe in foes:
        is_foe[foe] = 0
    return cap


@compiled
def _opposition(distrust: Arrays, gains: np.ndarray, cap: float, wanted: np.ndarray, scratch: Arrays) -> np.ndarray:
    """The last walk's opposition to each wanted user."""
    starts, targets, weights = distrust
    expanded, masses, expanded_ends, slots = scratch[4:]
    opposition = np.zeros(len(wanted) + 1)
    for at in range(len(wanted)):
        slots[wanted[at]] = at + 1
    for step in range(len(gains)):
        for at in range(expanded_ends[step], expanded_ends[step + 1]):
            for edge in range(starts[expanded[at]], starts[expanded[at] + 1]):
                if slots[targets[edge]]:
                    opposition[slots[targets[edge]]] += masses[at] * gains[step] * min(weights[edge], cap)
    result = np.empty(len(wanted))
    for at in range(len(wanted)):
        result[at] = opposition[slots[wanted[at]]]
    for user in wanted:
        slots[user] = 0
    return result


@compiled
def _contenders(scratch: Arrays, top_k: int, found: np.ndarray, weights: np.ndarray) -> int:
    """Clear the walk, and note where in `reached` the users stand who may be among the best k, and their weights."""
    sums, last_step, reached, reached_ends = scratch[:4]
    count, floor, review_at = 0, 0.0, 4 * top_k
    for at in range(reached_ends[-1]):
        user = reached[at]
        weight = sums[user, WEIGHT]
        sums[user, WEIGHT], last_step[user] = 0.0, 0
        if weight > floor:
            found[count], weights[count] = at, weight
            count += 1
            if count == review_at:
                floor = np.partition(weights[:count], count - top_k)[count - top_k] * TIE_MARGIN
                review_at *= 3
    return count


@compiled
def top_edges(
    trust: Arrays, distrust: Arrays, rules: Arrays, sources: np.ndarray, top_k: int, min_weight: float
) -> Arrays:
    """How many edges each source keeps, and their targets, weights, hops and opposition."""
    size = len(trust[3])
    scratch = _scratch(size, len(rules[0]))
    sums, _, reached, reached_ends = scratch[:4]
    found, found_weights, found_users = np.empty(size, np.int64), np.empty(size), np.empty(size, np.int32)
    room = len(sources) * (min(top_k, size) if top_k else size)
    counts, targets, hops = np.zeros(len(sources), np.int64), np.empty(room, np.int32), np.empty(room, np.int8)
    weights, opposition = np.empty(room), np.empty(room)
    filled = 0
    for number, source in enumerate(sources):
        cap = _walk(trust, distrust, rules, source, scratch)
        sums[source, WEIGHT] = 0.0
        for starts, stated in (trust[:2], distrust[:2]):
            for edge in range(starts[source], starts[source + 1]):
                sums[stated[edge], WEIGHT] = 0.0
        count = _contenders(scratch, top_k, found, found_weights)
        for at in range(count):
            found_users[at] = reached[found[at]]
        first = filled
        for best in best_targets(found_users[:count], found_weights[:count], top_k, min_weight):
            targets[filled], weights[filled] = found_users[best], found_weights[best]
            hops[filled] = 1 + np.searchsorted(reached_ends, found[best], side="right")
            filled += 1
        for at, against in enumerate(_opposition(distrust, rules[0], cap, targets[first:filled], scratch)):
            opposition[first + at] = against
        counts[number] = filled - first
    return counts, targets[:filled].copy(), weights[:filled].copy(), hops[:filled].copy(), opposition[:filled].copy()


@compiled
def pair_values(trust: Arrays, distrust: Arrays, rules: Arrays, sources: np.ndarray, targets: np.ndarray) -> Arrays:
    """The weight, hops and opposition of each pair. A run of pairs with one source costs one walk."""
    scratch = _scratch(len(trust[3]), len(rules[0]))
    sums, last_step, reached, reached_ends = scratch[:4]
    weights, hops, opposition = np.zeros(len(sources)), np.zeros(len(sources), np.int8), np.zeros(len(sources))
    first = 0
    while first < len(sources):
        last = first + 1
        while last < len(sources) and sources[last] == sources[first]:
            last += 1
        cap = _walk(trust, distrust, rules, sources[first], scratch)
        against = _opposition(distrust, rules[0], cap, targets[first:last], scratch)
        for step in range(1, len(reached_ends)):
            for user in reached[reached_ends[step - 1] : reached_ends[step]]:
                last_step[user] = step + 1
        for at in range(first, last):
            weights[at], hops[at] = sums[targets[at], WEIGHT], last_step[targets[at]]
            opposition[at] = against[at - first]
        for user in reached[: reached_ends[-1]]:
            sums[user, WEIGHT], last_step[user] = 0.0, 0
        first = last
    return weights, hops, opposition


@compiled
def expansions(trust: Arrays, distrust: Arrays, rules: Arrays, source: int) -> Arrays:
    """The users that one walk expands, their mass, and where each step's users end."""
    scratch = _scratch(len(trust[3]), len(rules[0]))
    _walk(trust, distrust, rules, source, scratch)
    expanded, masses, ends = scratch[4:7]
    return expanded[: ends[-1]].copy(), masses[: ends[-1]].copy(), ends[:-1]
