"""The inner loops of `products`."""

import numpy as np

from trustgraph.compute.kernels import compiled

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]


@compiled
def _add_row(left: Csr, row: int, right: Csr, totals: np.ndarray) -> None:
    (left_starts, inner_of, weights), (starts, columns, values) = left, right
    for place in range(left_starts[row], left_starts[row + 1]):
        inner, weight = inner_of[place], weights[place]
        for cell in range(starts[inner], starts[inner + 1]):
            totals[columns[cell]] += weight * values[cell]


@compiled
def add_product(left: Csr, right: Csr, totals: np.ndarray) -> None:
    """totals += left @ right."""
    for row in range(len(totals)):
        _add_row(left, row, right, totals[row])


@compiled
def sparse_at(left: Csr, right: Csr, width: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(left @ right)[rows, columns]. Each run of equal rows is summed once."""
    products, totals = np.empty(len(rows), left[2].dtype), np.zeros(width, left[2].dtype)
    first = 0
    for last in range(1, len(rows) + 1):
        if last == len(rows) or rows[last] != rows[first]:
            for pair in range(first, last):
                totals[columns[pair]] = 0
            _add_row(left, rows[first], right, totals)
            for pair in range(first, last):
                products[pair] = totals[columns[pair]]
            first = last
    return products


@compiled(fastmath={"reassoc", "contract"})
def dense_at(left: np.ndarray, right: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """left[row] · right[column] for each pair, without gathering the rows."""
    products = np.empty(len(rows), left.dtype)
    for pair in range(len(rows)):
        row, column, total = np.uint32(rows[pair]), np.uint32(columns[pair]), left.dtype.type(0)
        for k in range(left.shape[1]):
            total += left[row, k] * right[column, k]
        products[pair] = total
    return products
