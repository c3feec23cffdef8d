"""Holding user-item pairs out of the data, for a model's own validation and for evaluation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells, pair_keys, row_of_cells
from trustgraph.models.gains import least_liked
from trustgraph.models.history import pattern, seen, seen_at
from trustgraph.schema.matrices import Matrices


@dataclass(frozen=True, eq=False)
class Split:
    """Training data, and what was held out of it, on the same indexes.

    `test` has the held-out ratings. `pairs` has a 1 for each held-out pair, be it a rating or an event.
    """

    train: Matrices
    test: csr_array
    pairs: csr_array

    def relevant(self, liked: float | None = None) -> csr_array:
        """The held-out pairs that a list should find: all but those rated below `liked`, by default the median."""
        liked = least_liked(self.train.ratings.data) if liked is None else liked
        return pattern(self.pairs - pattern(keep_cells(self.test, self.test.data < liked)))


def hold_out(data: Matrices, held: np.ndarray) -> Split:
    """Hold out the stored cells of `seen(data)` where the mask is true, from the ratings and the events alike.

    Edges all stay.
    """
    pairs = seen(data)
    keys = pair_keys(row_of_cells(pairs), pairs.indices)
    rated, clicked = (
        held[np.searchsorted(keys, pair_keys(row_of_cells(matrix), matrix.indices))]
        for matrix in (data.ratings, data.events)
    )
    train = replace(data, ratings=keep_cells(data.ratings, ~rated), events=keep_cells(data.events, ~clicked))
    return Split(train, keep_cells(data.ratings, rated), pattern(keep_cells(pairs, held)))


def hold_out_between(data: Matrices, start: float, end: float = np.inf) -> Split:
    """Hold out the pairs from `start` until before `end`, and drop later ones. Those with no time stay in training."""
    times = seen_at(data)
    split = hold_out(data, times >= start)
    return split if end == np.inf else replace(hold_out(data, (times >= start) & (times < end)), train=split.train)


def time_at(times: np.ndarray, share: float) -> float:
    """The time that this share of the known times come before. It is never the first, unless all are alike."""
    known = np.sort(times[~np.isnan(times)])
    first_later = np.searchsorted(known, known[0], side="right")
    return float(known[min(max(round(share * len(known)), first_later), len(known) - 1)])
