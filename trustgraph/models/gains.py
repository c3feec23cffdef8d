"""How good a list is. Models validate by it, and evaluation reports it."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import pair_keys, row_of_cells


def least_liked(ratings: np.ndarray) -> float:
    """The rating from which an item counts as liked: the median, or the next one up where that is the lowest."""
    if not len(ratings):
        return 0.0
    median = np.quantile(ratings, 0.5, method="higher")
    higher = ratings[ratings > median]
    return float(higher.min() if median == ratings.min() and len(higher) else median)


def hits(lists: np.ndarray, relevant: csr_array) -> np.ndarray:
    """Whether each listed item is stored in the same row of `relevant`. `lists` is users × n, padded with -1."""
    listed = pair_keys(np.arange(len(lists))[:, None], lists)
    return np.isin(listed, pair_keys(row_of_cells(relevant), relevant.indices)) & (lists >= 0)


def ndcg_of_hits(found: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Each row's Σ hit / log₂(rank + 1), over that of a perfect list for a user with `wanted` relevant items."""
    discounts = 1 / np.log2(np.arange(found.shape[1]) + 2)
    return found @ discounts / np.cumsum(discounts)[np.clip(wanted, 1, found.shape[1]) - 1]


def ndcg(lists: np.ndarray, relevant: csr_array) -> np.ndarray:
    """The NDCG of each row of `lists`, where every stored cell in that row of `relevant` gains 1."""
    return ndcg_of_hits(hits(lists, relevant), np.diff(relevant.indptr))
