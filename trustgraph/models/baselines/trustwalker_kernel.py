"""TrustWalker's walks, summed exactly by going backward from the last step.

For one item, with N the expected rating brought back and Z the chance of bringing any, a user v on step k has
(N, Z) = (r, 1) if v rated the item, and otherwise φ (a, 1) + (1 − φ) × the mean of friends' (N, Z) on step k + 1.
There a is v's mean rating of like items, weighted by likeness, and φ is logistic(k / 2) × the greatest likeness.
Several items share each pass over the edges.
"""

import numpy as np

from trustgraph.compute.kernels import compiled

# indptr, indices and data
Csr = tuple[np.ndarray, np.ndarray, np.ndarray]

LANES = 16
# Below this, a departure from a user's mean or a correlation is rounding noise.
NOISE = 1e-9
# As a greatest likeness, this makes φ reach 1 on every step.
RATED = 2.0


@compiled(error_model="numpy")
def expected_returns(
    by_user: Csr,
    by_item: Csr,
    means: np.ndarray,
    moves: Csr,
    max_hops: int,
    items: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Write N and Z to `sums[:, pair]` for each pair in `starts[n]:starts[n + 1]`, whose item is `items[n]`."""
    users, item_count = len(means), len(by_item[0]) - 1
    moments, touched = np.zeros((item_count, 4)), np.empty(item_count, np.uint32)
    tallies = np.zeros((users, 3))
    stops = np.zeros((users, 2 * LANES), np.float32)
    now, later = np.zeros((users, 2 * LANES), np.float32), np.zeros((users, 2 * LANES), np.float32)
    for first in range(0, len(items), LANES):
        last = min(first + LANES, len(items))
        stops[:] = 0
        for at in range(first, last):
            count = _correlate(by_user, by_item, means, items[at], moments, touched)
            _set_stops(by_item, items[at], moments, touched[:count], tallies, stops, at - first)
        hops = _hops_from(moves, sources[starts[first] : starts[last]], max_hops)
        for hop in range(max_hops, -1, -1):
            _step_back(moves, stops, hops, hop, hop < max_hops, later, now)
            now, later = later, now
        for at in range(first, last):
            for pair in range(starts[at], starts[at + 1]):
                sums[0, pair] = later[sources[pair], at - first]
                sums[1, pair] = later[sources[pair], LANES + at - first]


@compiled
def _correlate(
    by_user: Csr, by_item: Csr, means: np.ndarray, item: int, moments: np.ndarray, touched: np.ndarray
) -> int:
    """Sum 1, xy, x² and y² over the common raters of `item` and each other item, and list those items."""
    (indptr, indices, ratings), count = by_user, 0
    for cell in range(by_item[0][item], by_item[0][item + 1]):
        user = by_item[1][cell]
        mean = means[user]
        x = by_item[2][cell] - mean
        for other_cell in range(indptr[user], indptr[user + 1]):
            other, y = indices[other_cell], ratings[other_cell] - mean
            if moments[other, 0] == 0:
                touched[count] = other
                count += 1
            moments[other, 0] += 1
            moments[other, 1] += x * y
            moments[other, 2] += x * x
            moments[other, 3] += y * y
    return count


@compiled(error_model="numpy")
def _set_stops(
    by_item: Csr, item: int, moments: np.ndarray, others: np.ndarray, tallies: np.ndarray, stops: np.ndarray, lane: int
) -> None:
    """Fill one lane of `stops` with each user's a and greatest likeness. Leaves `moments` and `tallies` at 0."""
    indptr, indices, ratings = by_item
    for other in others:
        common, xy, xx, yy = moments[other, 0], moments[other, 1], moments[other, 2], moments[other, 3]
        for moment in range(4):
            moments[other, moment] = 0
        if xy <= 0 or min(xx, yy) < NOISE**2 or xy * xy < NOISE**2 * xx * yy:
            continue
        likeness = xy / np.sqrt(xx * yy) / (1 + np.exp(-common / 2))
        for cell in range(indptr[other], indptr[other + 1]):
            user = indices[cell]
            tallies[user, 0] += likeness * ratings[cell]
            tallies[user, 1] += likeness
            tallies[user, 2] = max(tallies[user, 2], likeness)
    for user in range(len(tallies)):
        if tallies[user, 1] > 0:
            stops[user, lane], stops[user, LANES + lane] = tallies[user, 0] / tallies[user, 1], tallies[user, 2]
            tallies[user, 0] = tallies[user, 1] = tallies[user, 2] = 0
    for cell in range(indptr[item], indptr[item + 1]):
        stops[indices[cell], lane], stops[indices[cell], LANES + lane] = ratings[cell], RATED


@compiled
def _hops_from(moves: Csr, sources: np.ndarray, max_hops: int) -> np.ndarray:
    """Each user's distance from the nearest source, or max_hops + 1. A walk can't be at a user any sooner."""
    indptr, indices, _ = moves
    hops = np.full(len(indptr) - 1, max_hops + 1, np.int8)
    for source in sources:
        hops[source] = 0
    for hop in range(max_hops):
        for user in range(len(hops)):
            if hops[user] == hop:
                for edge in range(indptr[user], indptr[user + 1]):
                    hops[indices[edge]] = min(hops[indices[edge]], hop + 1)
    return hops


@compiled
def _step_back(
    moves: Csr, stops: np.ndarray, hops: np.ndarray, hop: int, may_move: bool, later: np.ndarray, now: np.ndarray
) -> None:
    indptr, indices, chances = moves
    eagerness, one = np.float32(1 / (1 + np.exp(-(hop + 1) / 2))), np.float32(1)
    onward = np.empty(2 * LANES, np.float32)
    for user in range(len(hops)):
        if hops[user] > hop:
            continue
        for lane in range(2 * LANES):
            onward[lane] = 0
        if may_move:
            for edge in range(indptr[user], indptr[user + 1]):
                friend, chance = indices[edge], np.float32(chances[edge])
                for lane in range(later.shape[1]):
                    onward[lane] += chance * later[friend, lane]
        for lane in range(LANES):
            stop = min(one, eagerness * stops[user, LANES + lane])
            now[user, lane] = stop * stops[user, lane] + (one - stop) * onward[lane]
            now[user, LANES + lane] = stop + (one - stop) * onward[LANES + lane]
