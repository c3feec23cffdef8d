"""Matrix products at given pairs only, so that the whole product is never built. Results have `left`'s type."""

import numpy as np
from scipy.sparse import csr_array


def pair_products(left: np.ndarray, rows: np.ndarray, right: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """left[row] · right[column] for each pair."""
    from trustgraph.compute.kernels import run
    from trustgraph.models.products_kernel import dense_at

    assert left.shape[1] == right.shape[1]
    sides = (np.ascontiguousarray(side, left.dtype) for side in (left, right))
    return run(dense_at, *sides, _indexes(rows), _indexes(columns))


def product_at(left: csr_array, right: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(left @ right)[rows, columns]. It is quickest where equal rows lie together."""
    from trustgraph.compute.kernels import run
    from trustgraph.models.products_kernel import sparse_at

    return run(sparse_at, parts(left), parts(right), right.shape[1], _indexes(rows), _indexes(columns))


def parts(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arrays, with the one type of index that kernels are compiled for."""
    return _indexes(matrix.indptr), _indexes(matrix.indices), matrix.data


def _indexes(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.int32)
