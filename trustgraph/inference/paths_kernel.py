"""The compiled search behind `paths.Chains`."""

from typing import Any

import numpy as np

from trustgraph.compute.kernels import compiled

UNSEEN, END, AVOIDED = -1, -2, -3


@compiled
def shortest_chains(sides: Any, avoided: Any, sources: np.ndarray, targets: np.ndarray, max_hops: int) -> np.ndarray:
    """Side 0 follows trust from the source, and side 1 follows it back from the target. The smaller one grows."""
    size = len(sides[0][0]) - 1
    chains = np.full((len(sources), max_hops + 1), -1, np.int32)
    came_from, queues = np.full((2, size), UNSEEN, np.int32), np.empty((2, size), np.int32)
    for pair in range(len(sources)):
        shunned = avoided[1][avoided[0][sources[pair]] : avoided[0][sources[pair] + 1]]
        for user in shunned:
            came_from[0, user] = came_from[1, user] = AVOIDED
        came_from[0, sources[pair]] = came_from[1, targets[pair]] = END
        queues[0, 0], queues[1, 0] = sources[pair], targets[pair]
        heads, tails, depths, meeting = [0, 0], [1, 1], [0, 0], -1
        while meeting < 0 and depths[0] + depths[1] < max_hops and heads[0] < tails[0] and heads[1] < tails[1]:
            side = 0 if tails[0] - heads[0] <= tails[1] - heads[1] else 1
            starts, neighbours = sides[side]
            level = queues[side, heads[side] : tails[side]]
            heads[side] = tails[side]
            depths[side] += 1
            for user in level:
                for neighbour in neighbours[starts[user] : starts[user + 1]]:
                    if meeting < 0 and came_from[side, neighbour] == UNSEEN:
                        came_from[side, neighbour], queues[side, tails[side]] = user, neighbour
                        tails[side] += 1
                        if came_from[1 - side, neighbour] != UNSEEN:
                            meeting = neighbour
        for side in range(2):
            user, at = meeting, depths[0]
            while user >= 0:
                chains[pair, at] = user
                user, at = came_from[side, user], at + 2 * side - 1
            for user in queues[side, : tails[side]]:
                came_from[side, user] = UNSEEN
            for user in shunned:
                came_from[side, user] = UNSEEN
    return chains
