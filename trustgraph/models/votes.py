"""Who votes for a user, and with what weight. Voters are float32 CSR arrays with a row for each user served."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import row_of_cells
from trustgraph.models.als import single

# The kinds of edge, in the order in which they must each earn their place.
KINDS = ("trust", "inferred", "distrust")


def edge_weights(data: Matrices) -> dict[str, csr_array]:
    """Each kind of edge with every row divided by its largest weight, so that the unit doesn't matter."""
    weights = {}
    for kind in KINDS:
        edges = getattr(data, kind)
        if kind == "trust":  # A friend who is also distrusted is a foe, and a foe has no vote.
            edges = edges - edges.multiply(data.distrust.astype(bool))
        rows, largest = row_of_cells(edges), np.zeros(edges.shape[0])
        np.maximum.at(largest, rows, edges.data)
        weights[kind] = with_values(edges, edges.data / largest[rows])
    return weights


def counts(matrix: csr_array) -> np.ndarray:
    """How many cells each row stores."""
    return np.diff(matrix.indptr)


def with_values(matrix: csr_array, values: np.ndarray | float) -> csr_array:
    """The same stored cells with other values."""
    values = np.full(matrix.nnz, values, dtype=np.float32) if np.isscalar(values) else single(np.asarray(values))
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def by_column(matrix: csr_array, factors: np.ndarray) -> csr_array:
    return with_values(matrix, matrix.data * factors[matrix.indices])


def shares(matrix: csr_array, doubt: float, power: float = 1.0) -> csr_array:
    """Each row over (its sum + doubt) ** power. A row with little weight says little."""
    rows = row_of_cells(matrix)
    return with_values(matrix, matrix.data / ((np.bincount(rows, matrix.data) + doubt) ** power)[rows])


def strongest(matrix: csr_array, users: np.ndarray, most: int) -> csr_array:
    """The `most` largest positive cells of each row, leaving out that row's own user."""
    from trustgraph.models.top_kernel import best_cells

    starts, columns, values = parts(matrix)
    keep = best_cells(starts, columns, values * (columns != np.repeat(users, counts(matrix))), most)
    kept_before = np.concatenate([[0], np.cumsum(keep)])
    return csr_array((values[keep], columns[keep], kept_before[starts].astype(np.int32)), shape=matrix.shape)


def votes_at(voters: csr_array, ballots: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(voters @ ballots)[rows, columns]. It is quickest where equal rows lie together."""
    from trustgraph.models import votes_kernel

    pairs = (rows.astype(np.int32), columns.astype(np.int32))
    return votes_kernel.votes_at(parts(voters), parts(ballots), ballots.shape[1], *pairs)


def parts(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arrays in the one set of types that kernels are compiled for."""
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False), single(matrix.data)
