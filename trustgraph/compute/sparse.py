"""Small tools for CSR arrays."""

from copy import copy

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse import csr_array


def csr_from(
    rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int], dtype: DTypeLike = np.float64
) -> csr_array:
    """A CSR array with sorted int32 indices. Repeated cells add up, and stored zeros stay."""
    cells = (np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32))
    matrix = csr_array((np.asarray(values, dtype=dtype), cells), shape=shape)
    matrix.sum_duplicates()
    return matrix


def empty_csr(shape: tuple[int, int]) -> csr_array:
    return csr_from([], [], [], shape)


def row_of_cells(matrix: csr_array) -> np.ndarray:
    """The row of each stored cell, to go with `matrix.indices` and `matrix.data`."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def keep_cells(matrix: csr_array, keep: np.ndarray) -> csr_array:
    """The matrix with only the stored cells for which the mask is true."""
    starts = np.concatenate([[0], np.cumsum(keep)])[matrix.indptr].astype(np.int32)
    cells = matrix.data[keep].astype(np.float64, copy=False), matrix.indices[keep].astype(np.int32, copy=False), starts
    kept = csr_array(cells, shape=matrix.shape)
    kept.sum_duplicates()
    return kept


def with_values(matrix: csr_array, values: ArrayLike, dtype: DTypeLike = np.float64) -> csr_array:
    """The same stored cells, holding other values, or all the same one."""
    data = np.full(matrix.nnz, values, dtype) if np.isscalar(values) else np.ascontiguousarray(values, dtype)
    assert data.shape == matrix.indices.shape
    # The constructor would check the indices again, which takes longer than a single row's arithmetic.
    other = copy(matrix)
    other.data = data
    return other


def pair_keys(rows: ArrayLike, columns: ArrayLike) -> np.ndarray:
    """One int64 for each pair of positions, ordered by row and then by column."""
    return (np.asarray(rows, dtype=np.int64) << 32) + np.asarray(columns, dtype=np.int64)


def dealing_keys(pairs: np.ndarray, refs: np.ndarray | None) -> np.ndarray:
    """Keys that are equal where both the key of the pair and the ref are. They hold only among these rows."""
    return pairs if refs is None else pair_keys(pd.factorize(pairs)[0], pd.factorize(refs)[0])


def row_cells(matrix: csr_array, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and the values stored in one row."""
    cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[cells], matrix.data[cells]


def values_at(values: csr_array | None, cells: csr_array) -> np.ndarray:
    """What `values` stores at each stored cell of `cells`, and NaN where it stores nothing. Its rows must be sorted."""
    if values is None or not values.nnz:
        return np.full(cells.nnz, np.nan)
    if np.array_equal(values.indptr, cells.indptr) and np.array_equal(values.indices, cells.indices):
        return values.data.astype(np.float64)
    found = np.full(cells.nnz, np.nan)
    # A few stamped edits in an undated graph shouldn't cost a search for every cell.
    places, owner = cells_of_rows(cells.indptr, rows := np.flatnonzero(np.diff(values.indptr)))
    keys, wanted = pair_keys(row_of_cells(values), values.indices), pair_keys(rows[owner], cells.indices[places])
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    found[places] = np.where(keys[at] == wanted, values.data[at], np.nan)
    return found


def dated_cells(rows: np.ndarray, columns: np.ndarray, times: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """The times of distinct cells, leaving out NaN."""
    known = ~np.isnan(times)
    return csr_from(rows[known], columns[known], times[known], shape)


def summed_cells(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, times: np.ndarray, shape: tuple[int, int]
) -> tuple[csr_array, csr_array]:
    """A matrix and its times. Values of one cell add up, and have their newest time."""
    matrix = csr_from(rows, columns, values, shape)
    if matrix.nnz == len(values):
        return matrix, dated_cells(rows, columns, times, shape)
    # In a fixed order, so that a sum, and with it a fingerprint, is the same to the last bit on every read.
    order = np.lexsort((values, keys := pair_keys(rows, columns)))
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sums, newest = np.add.reduceat(values[order], starts), np.fmax.reduceat(times[order], starts)
    return with_values(matrix, sums), dated_cells(row_of_cells(matrix), matrix.indices, newest, shape)


def cells_at(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values at these cells. A position of -1 is outside, where all is 0."""
    values, inside = np.zeros(len(rows)), (rows >= 0) & (columns >= 0)
    if inside.any():
        values[inside] = matrix[rows[inside], columns[inside]]
    return values


def moved(matrix: csr_array, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """The same cells, of the same type, in another shape. `rows` and `columns` are the old ones' places, or -1."""
    rows, columns = rows[row_of_cells(matrix)], columns[matrix.indices]
    kept = (rows >= 0) & (columns >= 0)
    return csr_from(rows[kept], columns[kept], matrix.data[kept], shape, matrix.dtype)


def rows_of(matrix: csr_array, rows: np.ndarray) -> csr_array:
    """`matrix[rows]`. SciPy's checks cost more than a page view's single row does."""
    if len(rows) != 1:
        return matrix[rows]
    columns, values = row_cells(matrix, rows[0])
    return csr_array((values, columns, np.array([0, len(values)], columns.dtype)), shape=(1, matrix.shape[1]))


def cells_of_rows(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the cells of these rows are stored, and for each its row's place among them. Row -1 has none."""
    return cells_of_spans(starts[rows], (starts[rows + 1] - starts[rows]) * (rows >= 0))


def cells_of_spans(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places from each start on, so many each, and for each place the number of its span."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner], owner


def unstated(inferred: csr_array, trust: csr_array, distrust: csr_array) -> csr_array:
    """A statement overrides an inferred edge at once, before any refresh."""
    return inferred - inferred.multiply((trust + distrust).astype(bool))


def with_rows(matrix: csr_array, rows: np.ndarray, new: csr_array) -> csr_array:
    """The matrix with these ascending rows taken from `new`, whose other rows are empty."""
    counts = np.diff(matrix.indptr)
    counts[rows] = np.diff(new.indptr)[rows]
    staying = zip(matrix.indptr[np.append(0, rows + 1)], matrix.indptr[np.append(rows, -1)], strict=True)
    coming = zip(np.append(new.indptr[rows], 0), np.append(new.indptr[rows + 1], 0), strict=True)
    turns = [(slice(*old), slice(*other)) for old, other in zip(staying, coming, strict=True)]
    data, indices = (
        np.concatenate([part for old, other in turns for part in (before[old], after[other])])
        for before, after in ((matrix.data, new.data), (matrix.indices, new.indices))
    )
    return csr_array((data, indices, np.append(0, np.cumsum(counts)).astype(np.int32)), shape=matrix.shape)


def widened(matrix: csr_array, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """As `moved`, for places that ascend, so that nothing need be sorted."""
    if shape == matrix.shape:
        return matrix
    counts = np.zeros(shape[0] + 1, np.int32)
    counts[rows + 1] = np.diff(matrix.indptr)
    return csr_array(
        (matrix.data, columns.astype(np.int32)[matrix.indices], np.cumsum(counts, dtype=np.int32)), shape=shape
    )


def with_cells(matrix: csr_array, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> csr_array:
    """The matrix with these distinct cells set, or removed where the value is NaN. It copies, and sorts nothing big."""
    order = np.argsort(pair_keys(rows, columns))
    rows, columns, values, touched = rows[order], columns[order], values[order], np.unique(rows)
    cells, owner = cells_of_rows(matrix.indptr, touched)
    keys, wanted = pair_keys(touched[owner], matrix.indices[cells]), pair_keys(rows, columns)
    among = np.searchsorted(keys, wanted)
    places = matrix.indptr[rows] + among - np.searchsorted(keys, pair_keys(rows, 0))
    had, has = np.append(keys, -1)[among] == wanted, ~np.isnan(values)
    if not (had | has).any():
        return matrix
    at = (places - np.searchsorted(places[had], places))[has]
    data, indices = (
        np.insert(np.delete(old, places[had]), at, new[has])
        for old, new in ((matrix.data, values), (matrix.indices, columns))
    )
    growth = np.bincount(rows + 1, has * 1.0 - had, matrix.shape[0] + 1).astype(matrix.indptr.dtype)
    return csr_array((data, indices, matrix.indptr + np.cumsum(growth, dtype=growth.dtype)), shape=matrix.shape)
