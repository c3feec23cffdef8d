"""Users' and items' offsets from the mean rating."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.sparse import row_of_cells


def fit_biases(centred: csr_array, user_ridge: float, item_ridge: float, sweeps: int) -> tuple[np.ndarray, np.ndarray]:
    """The users' and the items' offsets, solved in turn."""
    rows, columns = row_of_cells(centred), centred.indices
    users, items = centred.shape
    user_weight = np.bincount(rows, minlength=users) + user_ridge
    item_weight = np.bincount(columns, minlength=items) + item_ridge
    user_bias = np.zeros(users)
    for _ in range(sweeps):
        item_bias = np.bincount(columns, centred.data - user_bias[rows], items) / item_weight
        user_bias = np.bincount(rows, centred.data - item_bias[columns], users) / user_weight
    return user_bias, item_bias
