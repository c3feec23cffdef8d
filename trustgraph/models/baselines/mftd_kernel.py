"""Counting the triplets that violate MFTD's margin."""

import numpy as np

from trustgraph.compute.kernels import compiled


@compiled
def count_violations(
    friend_indptr: np.ndarray, near: np.ndarray, foe_indptr: np.ndarray, far: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each trust edge, how many of its user's foes have far < near; and for each distrust edge, the converse."""
    pulls, pushes = np.zeros(len(near)), np.zeros(len(far))
    for user in range(len(foe_indptr) - 1):
        first, count = foe_indptr[user], foe_indptr[user + 1] - foe_indptr[user]
        if count == 0:
            continue
        order = first + np.argsort(far[first : first + count])
        ascending = far[order]
        friends_beyond = np.zeros(count + 1)
        for edge in range(friend_indptr[user], friend_indptr[user + 1]):
            nearer_foes = np.searchsorted(ascending, near[edge])
            pulls[edge] = nearer_foes
            friends_beyond[nearer_foes] += 1
        for place in range(count - 1, -1, -1):
            pushes[order[place]] = friends_beyond[place + 1]
            friends_beyond[place] += friends_beyond[place + 1]
    return pulls, pushes
