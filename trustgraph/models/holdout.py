"""Holding user-item pairs out of the data, for a model's own validation and for evaluation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import keep_cells, pair_keys, row_of_cells
from trustgraph.models.base import pattern, seen
from trustgraph.models.gains import least_liked


@dataclass(frozen=True, eq=False)
class Split:
    """Training data, and what was held out of it, on the same indexes. Edges are never held out.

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
    """Hold out the stored cells of `seen(data)` where the mask is true, from the ratings and the events alike."""
    pairs = seen(data)
    keys = pair_keys(row_of_cells(pairs), pairs.indices)
    rated, clicked = (
        held[np.searchsorted(keys, pair_keys(row_of_cells(matrix), matrix.indices))]
        for matrix in (data.ratings, data.events)
    )
    train = replace(data, ratings=keep_cells(data.ratings, ~rated), events=keep_cells(data.events, ~clicked))
    return Split(train, keep_cells(data.ratings, rated), pattern(keep_cells(pairs, held)))
