"""Users' and items' offsets from the mean rating."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import with_values


def fit_biases(
    centred: csr_array, user_ridge: float, item_ridge: float, sweeps: int, voice: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The users' and the items' offsets, solved in turn. `voice` is what each rating counts for with its item."""
    rated, (of_users, of_items) = with_values(centred, 1), map(np.ones, centred.shape)
    heard = rated if voice is None else with_values(centred, voice)
    user_sums, item_sums = centred @ of_items, of_users @ with_values(centred, centred.data * heard.data)
    user_weight, item_weight = rated @ of_items + user_ridge, of_users @ heard + item_ridge
    user_bias = np.zeros(centred.shape[0])
    for _ in range(sweeps):
        item_bias = (item_sums - user_bias @ heard) / item_weight
        user_bias = (user_sums - rated @ item_bias) / user_weight
    return user_bias, item_bias
