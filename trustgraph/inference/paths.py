"""Paths that explain a pair: the strongest ones of a walk, and the shortest chain of trust."""

import heapq
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_cells, row_of_cells


def strongest_paths(
    transitions: csr_array,
    source: int,
    steps: Sequence[np.ndarray],
    gains: np.ndarray,
    backing: np.ndarray,
    target: int,
    most: int,
) -> list[tuple[list[int], float]]:
    """The paths that add most to a walk's weight, leaving out those that visit a user twice.

    `steps[t]` are the users that step t + 1 expands, and `backing` is what a visit to each adds to the weight. The
    search runs back from the target, always extending the ending that can still become the strongest path.
    """
    layers = [np.array([source]), *steps]
    links = [transitions[layers[depth]][:, layers[depth + 1]].T.tocsr() for depth in range(len(steps))]
    best = [np.ones(1)]
    for link in links:
        chances = np.zeros(link.shape[0])
        np.maximum.at(chances, row_of_cells(link), link.data * best[-1][link.indices])
        best.append(chances)

    endings: list[tuple[float, int, list[int], int, float]] = []

    def extend(depth: int, at: int, ending: list[int], factor: float) -> None:
        user = int(layers[depth][at])
        if user not in ending and (depth == 0 or user != source):
            heapq.heappush(endings, (-factor * best[depth][at], depth, [user, *ending], at, factor))

    for depth, gain in enumerate(gains, start=1):
        for at in np.flatnonzero(backing[layers[depth]]).tolist():
            extend(depth, at, [target], gain * backing[layers[depth][at]])
    paths: list[tuple[list[int], float]] = []
    while endings and len(paths) < most:
        _, depth, ending, at, factor = heapq.heappop(endings)
        if depth == 0:
            paths.append((ending, float(factor)))
            continue
        for earlier, chance in zip(*row_cells(links[depth - 1], at), strict=True):
            extend(depth - 1, earlier, ending, factor * chance)
    return paths


class Chains:
    """Shortest chains of trust between pairs, found by searching from both ends."""

    def __init__(self, trust: csr_array, max_hops: int) -> None:
        trusted_by = trust.T.tocsr()
        self._sides = tuple(
            (side.indptr.astype(np.int64), side.indices.astype(np.int32)) for side in (trust, trusted_by)
        )
        self._max_hops = max_hops

    def find(self, sources: np.ndarray, targets: np.ndarray, avoided: csr_array) -> np.ndarray:
        """A row of users for each pair, padded with -1; all -1 where no chain avoids the source's row of `avoided`."""
        from trustgraph.compute.kernels import run
        from trustgraph.inference.paths_kernel import shortest_chains

        shunned = (avoided.indptr.astype(np.int64), avoided.indices.astype(np.int32))
        ends = sources.astype(np.int32), targets.astype(np.int32)
        return run(shortest_chains, self._sides, shunned, *ends, self._max_hops)
