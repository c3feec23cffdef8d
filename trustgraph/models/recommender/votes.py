"""Who votes for a user, and with what weight. Voters are float32 CSR arrays with a row for each user served."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells, with_values
from trustgraph.models.products import parts
from trustgraph.models.recommender.learned import Edges
from trustgraph.schema.matrices import Matrices

# The kinds of edge, in the order in which they must each earn their place.
EDGE_KINDS = ("trust", "inferred", "distrust")

with_singles = partial(with_values, dtype=np.float32)


def edge_weights(data: Matrices) -> Edges:
    return Edges(**{kind: over_largest(getattr(data, kind)) for kind in EDGE_KINDS})


def over_largest(matrix: csr_array) -> csr_array:
    """Each row over its largest cell."""
    rows, largest = row_of_cells(matrix), np.zeros(matrix.shape[0])
    np.maximum.at(largest, rows, matrix.data)
    return with_singles(matrix, matrix.data / largest[rows])


def counts(matrix: csr_array) -> np.ndarray:
    """How many cells each row stores."""
    return np.diff(matrix.indptr)


def by_column(matrix: csr_array, factors: np.ndarray) -> csr_array:
    return with_singles(matrix, matrix.data * factors[matrix.indices])


def shares(matrix: csr_array, shrinkage: float, power: float = 1.0) -> csr_array:
    """Each row over (its sum + shrinkage) ** power. A row with little weight says little."""
    rows = row_of_cells(matrix)
    return with_singles(matrix, matrix.data / ((np.bincount(rows, matrix.data) + shrinkage) ** power)[rows])


def nearest_users(own: csr_array, others: csr_array, users: np.ndarray, foes: csr_array, most: int) -> csr_array:
    """The `most` largest positive cells in each row of `own @ others`, where a tie goes to the lower column.

    A row's own user is left out, and their foes: copying someone's ratings or friends must not give a foe a vote.
    """
    from trustgraph.compute.kernels import run
    from trustgraph.models.top_kernel import best_of_product

    starts, columns, values = run(
        best_of_product, parts(own), parts(others), others.shape[1], users.astype(np.int32), parts(foes), most
    )
    return csr_array((values, columns, starts), shape=(len(users), others.shape[1]))
