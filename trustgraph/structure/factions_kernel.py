"""The compiled loop of the Louvain method, for signed ties."""

import numpy as np

from trustgraph.compute.kernels import compiled


@compiled
def move_nodes(
    starts: np.ndarray,
    others: np.ndarray,
    ties: np.ndarray,
    sizes: np.ndarray,
    cost: np.ndarray,
    groups: np.ndarray,
    order: np.ndarray,
) -> None:
    """Move each node to the group that it gains most from, or to one of its own, until none gains.

    The gain is the sum of its ties there, less what chance would give: the products of its two `sizes` with the
    group's, each times its `cost`. The matrix is symmetric, and has no diagonal.
    """
    count = len(groups)
    totals, members = np.zeros((count, 2)), np.zeros(count, np.int64)
    for node in range(count):
        members[groups[node]] += 1
        for side in range(2):
            totals[groups[node], side] += sizes[node, side]
    empty, spare = np.zeros(count, np.int64), 0
    for group in range(count):
        if not members[group]:
            empty[spare], spare = group, spare + 1
    pull, queue, queued = np.zeros(count), order.copy(), np.ones(count, np.bool_)
    head, waiting = 0, count
    while waiting:
        node, head, waiting = queue[head], (head + 1) % count, waiting - 1
        own, queued[node] = groups[node], False
        members[own] -= 1
        for side in range(2):
            totals[own, side] -= sizes[node, side]
        for at in range(starts[node], starts[node + 1]):
            pull[groups[others[at]]] += ties[at]
        friendly, hostile = cost[0] * sizes[node, 0], cost[1] * sizes[node, 1]
        best, most = own, pull[own] - friendly * totals[own, 0] - hostile * totals[own, 1] + 1e-9
        if most < 0 and members[own]:
            best, most = -1, 0.0
        for at in range(starts[node], starts[node + 1]):
            group = groups[others[at]]
            gain = pull[group] - friendly * totals[group, 0] - hostile * totals[group, 1]
            if gain > most:
                best, most = group, gain
        for at in range(starts[node], starts[node + 1]):
            pull[groups[others[at]]] = 0.0
        if best < 0:
            best, spare = empty[spare - 1], spare - 1
        elif best != own and not members[own]:
            empty[spare], spare = own, spare + 1
        groups[node] = best
        members[best] += 1
        for side in range(2):
            totals[best, side] += sizes[node, side]
        for at in range(starts[node], starts[node + 1] if best != own else starts[node]):
            if not queued[others[at]]:
                queue[(head + waiting) % count], queued[others[at]], waiting = others[at], True, waiting + 1
