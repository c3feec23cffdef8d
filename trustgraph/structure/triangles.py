"""Triangles of ties, by how many of the three are hostile."""

from math import comb

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, row_of_cells
from trustgraph.compute.threads import spans, threaded

_ROWS_AT_ONCE = 2000


def count_triangles(ties: csr_array) -> np.ndarray:
    """Each tie points at its busier end, so a triangle is found once, and a hub costs little."""
    ends, size = np.array([row_of_cells(ties), ties.indices]), ties.shape[0]
    rank = np.argsort(np.argsort(np.bincount(ends.ravel(), minlength=size), kind="stable"))
    low, high = np.sort(rank[ends], axis=0)
    sides = [csr_from(low[own], high[own], np.ones(own.sum()), ties.shape) for own in (ties.data > 0, ties.data < 0)]

    def from_rows(span: tuple[int, int]) -> np.ndarray:
        counts, rows = np.zeros(4), [side[span[0] : span[1]] for side in sides]
        for first, second in np.ndindex(2, 2):
            paths = rows[first] @ sides[second]
            counts[first + second : first + second + 2] += [paths.multiply(third).sum() for third in rows]
        return counts

    return sum(threaded(from_rows, spans(size, _ROWS_AT_ONCE)), np.zeros(4)).astype(np.int64)


def expected_triangles(ties: csr_array, triangles: int) -> np.ndarray:
    """The mean of those counts over all shuffles of the signs."""
    if not triangles:
        return np.zeros(4)
    hostile = int((ties.data < 0).sum())
    return triangles * np.array(
        [comb(hostile, n) * comb(ties.nnz - hostile, 3 - n) / comb(ties.nnz, 3) for n in range(4)]
    )
