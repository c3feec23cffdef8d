"""Users' and items' offsets from the mean rating."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.sparse import with_values


def fit_biases(centred: csr_array, user_ridge: float, item_ridge: float, sweeps: int) -> tuple[np.ndarray, np.ndarray]:
    """The users' and the items' offsets, solved in turn."""
    rated, (of_users, of_items) = with_values(centred, 1), map(np.ones, centred.shape)
    user_sums, item_sums = centred @ of_items, of_users @ centred
    user_weight, item_weight = rated @ of_items + user_ridge, of_users @ rated + item_ridge
    user_bias = np.zeros(centred.shape[0])
    for _ in range(sweeps):
        item_bias = (item_sums - user_bias @ rated) / item_weight
        user_bias = (user_sums - rated @ item_bias) / user_weight
    return user_bias, item_bias
