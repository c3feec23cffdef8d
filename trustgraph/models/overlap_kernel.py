"""Products of single rows of two sparse matrices, so that the whole product is never built."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.kernels import compiled


def row_overlaps(
    left: csr_array, right: csr_array, rows: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, over the columns that left[row] and right[other] both store: Σ left × right, and Σ left.

    It costs the length of right[other] for each pair, and is quickest when equal `rows` come together.
    """
    sums = np.zeros((2, len(rows)))
    pairs = rows.astype(np.int64), others.astype(np.int64)
    parts = left.indptr, left.indices, left.data, right.indptr, right.indices, right.data
    _overlaps(*parts, *pairs, np.zeros(left.shape[1]), sums)
    return sums[0], sums[1]


@compiled
def _overlaps(
    left_indptr: np.ndarray,
    left_indices: np.ndarray,
    left_data: np.ndarray,
    right_indptr: np.ndarray,
    right_indices: np.ndarray,
    right_data: np.ndarray,
    rows: np.ndarray,
    others: np.ndarray,
    dense_row: np.ndarray,
    sums: np.ndarray,
) -> None:
    first = last = 0
    for pair in range(len(rows)):
        if pair == 0 or rows[pair] != rows[pair - 1]:
            for cell in range(first, last):
                dense_row[left_indices[cell]] = 0
            first, last = left_indptr[rows[pair]], left_indptr[rows[pair] + 1]
            for cell in range(first, last):
                dense_row[left_indices[cell]] = left_data[cell]
        product = weight = 0.0
        for cell in range(right_indptr[others[pair]], right_indptr[others[pair] + 1]):
            value = dense_row[right_indices[cell]]
            product += value * right_data[cell]
            weight += value
        sums[0, pair], sums[1, pair] = product, weight
