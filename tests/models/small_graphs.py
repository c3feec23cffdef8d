"""Small random data with every awkward case, for comparing models with dense oracles."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import empty_csr
from trustgraph.core.ids import IdIndex
from trustgraph.schema.matrices import Matrices


def small_data(seed, users=12, items=9):
    """User 0 has no ratings, user 1 no friends, user 2 no foes, and item 0 no raters. Edges have weights."""
    rng = np.random.default_rng(seed)
    ratings = rng.integers(1, 6, (users, items)) * (rng.random((users, items)) < 0.45)
    ratings[0], ratings[:, 0], ratings[3, 1:3] = 0, 0, (1, 5)
    kinds = rng.choice(4, (users, users), p=[0.5, 0.2, 0.15, 0.15]) * (1 - np.eye(users, dtype=int))
    trust, distrust, inferred = (rng.uniform(0.5, 3, kinds.shape) * (kinds == kind) for kind in (1, 2, 3))
    trust[1], inferred[1], distrust[2] = 0, 0, 0
    return Matrices(
        users=IdIndex([f"u{n:03}" for n in range(users)]),
        items=IdIndex([f"i{n:03}" for n in range(items)], "item"),
        ratings=csr_array(ratings.astype(float)),
        events=empty_csr((users, items)),
        trust=csr_array(trust),
        inferred=csr_array(inferred / 5),
        distrust=csr_array(distrust),
    )


def all_pairs(data):
    """The positions of every user and item pair, by user and then by item."""
    return tuple(np.indices(data.ratings.shape).reshape(2, -1))


def numeric_gradients(loss, arrays, step=1e-6):
    """Central differences of `loss(*arrays)` in each entry."""
    gradients = [np.zeros(array.shape) for array in arrays]
    for array, gradient in zip(arrays, gradients, strict=True):
        for at in np.ndindex(array.shape):
            value = array[at]
            array[at] = value + step
            above = loss(*arrays)
            array[at] = value - step
            gradient[at] = (above - loss(*arrays)) / (2 * step)
            array[at] = value
    return gradients
