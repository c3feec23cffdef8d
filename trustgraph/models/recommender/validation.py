"""The data on which the Recommender chooses its strengths, and the test that trust must pass there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from trustgraph.compute.sparse import keep_cells, pair_keys, row_of_cells
from trustgraph.core.ids import IdIndex
from trustgraph.models.history import seen, seen_at
from trustgraph.models.holdout import Split, hold_out, hold_out_between, time_at
from trustgraph.models.recommender.blends import FEW
from trustgraph.models.recommender.raters import Raters
from trustgraph.models.recommender.votes import counts
from trustgraph.schema.matrices import Matrices

Finding = dict[str, Any]

# With fewer users than this, a group's validation says nothing.
LEAST_USERS = 20
# A gain is clear when it is this many standard errors above 0.
CLEAR = 2.0
MOST_PAIRS = 1_000_000
_THINNING = 8.0
_LEAST_PAIRS, _PAIRS_WANTED, _MOST_ROUNDS = 300, 200_000, 3


def sampled(data: Matrices, seed: int) -> Matrices:
    """At most about `MOST_PAIRS` pairs to search on: all those of some items. Every user keeps their whole circle."""
    pairs = seen(data)
    if pairs.nnz <= MOST_PAIRS:
        return data
    order = np.random.default_rng([seed, 2]).permutation(len(data.items))
    sizes = np.bincount(pairs.indices, minlength=len(order))[order]
    kept = np.sort(order[: np.searchsorted(np.cumsum(sizes), MOST_PAIRS) + 1])
    times = {name: data.times[name][:, kept] for name in ("ratings", "events") if name in data.times}
    items = IdIndex(data.items.ids[kept], "item")
    return replace(data, items=items, ratings=data.ratings[:, kept], events=data.events[:, kept], times=times)


def validation_splits(data: Matrices, seed: int, by_time: bool = False) -> list[Split]:
    """Splits with users of every group: one for large data, up to three for small, and none for tiny.

    Each hides all pairs of a tenth of the users, and a share of everyone else's. With `by_time`, each hides one of
    the newest tenths, and all that came after. The edges play no part.
    """
    pairs = seen(data)
    if pairs.nnz < _LEAST_PAIRS:
        return []
    rounds = min(max(_PAIRS_WANTED // pairs.nnz, 1), _MOST_ROUNDS)
    if by_time:
        times = seen_at(data)
        cuts = np.unique([np.inf, *(time_at(times, 1 - tenths / 10) for tenths in range(1, rounds + 1))])
        return [hold_out_between(data, start, end) for start, end in pairwise(cuts)]
    # A stream of its own, so that this cut is unrelated to an outer split with the same seed.
    rng, owners = np.random.default_rng([seed, 1]), row_of_cells(pairs)
    share = np.where(counts(pairs)[owners] < FEW + 2, 0.3, 0.12)
    turn_of_user = rng.permutation(len(data.users)) % 10
    turn_of_pair = np.floor(rng.random(pairs.nnz) / share)
    splits = [hold_out(data, (turn_of_user[owners] == turn) | (turn_of_pair == turn)) for turn in range(rounds)]
    return [split for split in splits if split.pairs.nnz < pairs.nnz]


def standard_score(gains: np.ndarray, users: np.ndarray) -> float:
    """The mean of paired gains in standard errors, with each user's gains taken together."""
    if not len(gains):
        return 0.0
    spread = np.linalg.norm(np.bincount(users, gains - gains.mean()))
    return float(gains.sum() / (spread + 1e-12))


def climb(grid: Sequence[float], start: float, quality: Callable[[float], float]) -> float:
    """The value at which steps along the grid, from `start`, stop raising `quality`."""
    place, best = grid.index(start), quality(start)
    for step in (-1, 1):
        while 0 <= place + step < len(grid) and (reached := quality(grid[place + step])) > best:
            place, best = place + step, reached
        if grid[place] != start:
            break
    return grid[place]


def finding(
    part: str, group: str, edges: str, kept: bool, before: float | None = None, after: float | None = None
) -> Finding:
    """What validation said of one kind of edge. There are no figures where it had too little to go on."""
    return {"part": part, "group": group, "edges": edges, "kept": bool(kept), "before": before, "after": after}


def thinned(split: Split, raters: Raters, seed: int) -> Split:
    """With the held-out pairs of a crowd of strangers cut down, so that shills can't choose the settings."""
    pairs, held = split.pairs + seen(split.train), split.pairs
    keys = pair_keys(row_of_cells(pairs), pairs.indices)
    kept = np.random.default_rng([seed, 3]).random(pairs.nnz) < raters.within(_THINNING).heard(pairs)
    test, held = (
        keep_cells(cells, kept[np.searchsorted(keys, pair_keys(row_of_cells(cells), cells.indices))])
        for cells in (split.test, held)
    )
    return replace(split, test=test, pairs=held)
