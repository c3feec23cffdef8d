"""Who has rated or used what, when, and how well on average."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, dated_cells, row_of_cells, values_at, with_values
from trustgraph.schema.matrices import Matrices


def pattern(*matrices: csr_array) -> csr_array:
    """1 in each cell that any of the matrices stores, a stored 0 included."""
    if len(filled := [matrix for matrix in matrices if matrix.nnz]) == 1 and filled[0].has_canonical_format:
        return with_values(filled[0], 1)
    rows = np.concatenate([row_of_cells(matrix) for matrix in matrices])
    cells = csr_from(
        rows, np.concatenate([matrix.indices for matrix in matrices]), np.ones(len(rows)), matrices[0].shape
    )
    cells.data[:] = 1
    return cells


def seen(data: Matrices) -> csr_array:
    """1 for each item that a user has rated or interacted with."""
    return pattern(data.ratings, data.events)


def seen_at(data: Matrices) -> np.ndarray:
    """For each stored cell of `seen(data)`, the Unix seconds of its rating or event, whichever is earlier, or NaN."""
    if not data.events.nnz and data.ratings.has_canonical_format:
        return data.times_of("ratings")
    pairs = seen(data)
    times = (
        dated_cells(row_of_cells(matrix), matrix.indices, data.times_of(name), matrix.shape)
        for name, matrix in (("ratings", data.ratings), ("events", data.events))
    )
    return np.fmin(*(values_at(some, pairs) for some in times))


def average_ratings(
    ratings: csr_array, voice: np.ndarray, users: np.ndarray, items: np.ndarray, fallback: float
) -> np.ndarray:
    """For pairs with a position of -1: the mean rating of the known side, or else of all."""
    averages = np.full(len(users), np.average(ratings.data, weights=voice) if voice.any() else fallback)
    sides = (users, row_of_cells(ratings), np.ones(ratings.nnz)), (items, ratings.indices, voice)
    for (asked, owners, weights), size in zip(sides, ratings.shape, strict=True):
        counts, sums = np.bincount(owners, weights, size), np.bincount(owners, weights * ratings.data, size)
        rated = (asked >= 0) & (counts[asked] > 0)
        averages[rated] = sums[asked[rated]] / counts[asked[rated]]
    return averages
