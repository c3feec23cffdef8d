"""Inference by influence, after Pal and Jenamani: the one path that gains most trust.

    delta(k) = c · indegree(k) / (largest indegree + 1)             c = hub_gain / d_max
    score    = 1 − Σ (1 / d_max − delta(k))                         over the users k between source and target

So each user on the way takes a toll, and the best path is the cheapest of at most d_max edges. Tolls are whole
numbers, so every engine sees the same ties. Each is a multiple of `PASSED` plus 1: a path's cost then also counts its
users, and of two paths that score the same the shorter is the cheaper.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_cells, row_of_cells
from trustgraph.inference.graph import Evidence, InferredEdges, SignedGraph
from trustgraph.inference.influence_costs import NO_PATH, PASSED
from trustgraph.schema.settings import InferenceSettings

# hub_gain counts to six decimals.
GAIN_STEPS = 1_000_000


def length_limit(users: int) -> int:
    """ln n / ln ln n, the typical distance in a scale-free network of n users, rounded up and kept from 2 to 6."""
    return 2 if users < 3 else min(math.ceil(math.log(users) / math.log(math.log(users))), 6)


class Influence:
    """The `Method` that takes the best path. Its `max_hops` is d_max."""

    def __init__(self, graph: SignedGraph, settings: InferenceSettings) -> None:
        self.graph = graph
        self.settings = settings
        in_degrees = np.bincount(graph.trust.indices, minlength=graph.size)
        connected = np.count_nonzero(in_degrees + np.diff(graph.trust.indptr))
        self.max_hops = min(settings.max_hops, length_limit(int(connected)))
        self._largest_in_degree = int(in_degrees.max(initial=0))
        full_toll = (self._largest_in_degree + 1) * GAIN_STEPS
        self._tolls = (full_toll - math.floor(settings.hub_gain * GAIN_STEPS + 0.5) * in_degrees) * PASSED + 1
        self._budget = self.max_hops * full_toll
        self._units = np.zeros(graph.size)
        np.maximum.at(self._units, row_of_cells(graph.trust), graph.trust.data)

    def edges(self, sources: np.ndarray) -> InferredEdges:
        from trustgraph.compute.kernels import run
        from trustgraph.inference.influence_kernel import top_costs

        cut: Any = (self._units, self._budget, self.settings.top_k, self.settings.min_weight)
        return self._scored(*run(top_costs, *self._arrays, sources.astype(np.int32), *cut))

    def pairs(self, sources: np.ndarray, targets: np.ndarray) -> InferredEdges:
        """For a stated pair, this is the best path other than the statement itself."""
        sources, targets = sources.astype(np.int32), targets.astype(np.int32)
        return self._scored(sources, targets, self._costs(sources, targets, self._arrays[0][1]))

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        """One path makes the whole weight, so there is at most one path, one voucher and one objector."""
        pair = self.pairs(np.array([source]), np.array([target]))
        weight, opposition = float(pair.weight[0]), float(pair.opposition[0])
        backing = self._best_path(source, target, self._trusted_by) if weight else []
        blame = self._best_path(source, target, self._distrusted_by) if opposition else []
        return Evidence(
            vouchers=[(backing[-2], weight)] if backing else [],
            objectors=[(blame[-2], opposition)] if blame else [],
            paths=[(backing, weight)] if backing and paths else [],
        )

    def reach(self, users: np.ndarray, shares: np.ndarray) -> np.ndarray:
        # A removed edge lowers the in-degree of a user whom the new graph can't name, and may move the largest
        # in-degree or d_max, which every score reads.
        return np.full(self.graph.size, 1.0 if len(users) else 0.0)

    def expanded(self, source: int) -> np.ndarray:
        return np.arange(self.graph.size)

    def halted(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return sources[:0], sources[:0]

    def cypher_parameters(self) -> dict[str, Any]:
        return {"d_max": self.max_hops, "largest_in_degree": self._largest_in_degree}

    def _scored(self, sources: np.ndarray, targets: np.ndarray, costs: np.ndarray) -> InferredEdges:
        objections = self._costs(sources, targets, _links(self._distrusted_by))
        weight, opposition = (
            np.where(cost < NO_PATH, (self._budget - cost // PASSED) / self._budget, 0) * self._units[sources]
            for cost in (costs, objections)
        )
        hops = np.where(costs < NO_PATH, costs % PASSED + 1, 0).astype(np.int8)
        return InferredEdges(sources, targets, weight, hops, opposition)

    def _costs(self, sources: np.ndarray, targets: np.ndarray, last_edges: Any) -> np.ndarray:
        from trustgraph.compute.kernels import run
        from trustgraph.inference.influence_kernel import pair_costs

        return run(pair_costs, *self._arrays, last_edges, sources, targets)

    def _best_path(self, source: int, target: int, last_edges: csr_array) -> list[int]:
        """The cheapest path, which must exist. Of equal ones, that whose ids come first, read back from the target."""
        trust, tolls = self.graph.trust, self._tolls.copy()
        tolls[[source, target]] = NO_PATH
        if not self.settings.through_distrusted:
            tolls[row_cells(self.graph.foes, source)[0]] = NO_PATH
        # layers[i] holds the cost of passing each user as the i-th on the way.
        layers = [np.where(np.arange(self.graph.size) == source, 0, NO_PATH)]
        for _ in range(self.max_hops - 1):
            passed = np.flatnonzero(layers[-1] < NO_PATH)
            onward, arrivals = trust[passed], np.full(self.graph.size, NO_PATH)
            np.minimum.at(arrivals, onward.indices, layers[-1][passed][row_of_cells(onward)])
            layers.append(arrivals + tolls)
        before = row_cells(last_edges, target)[0]
        length = min(range(1, len(layers)), key=lambda at: layers[at][before].min())
        path = [int(target)]
        for layer in layers[length::-1]:
            path.append(int(before[layer[before].argmin()]))
            before = row_cells(self._trusted_by, path[-1])[0]
        return path[::-1]

    @cached_property
    def _trusted_by(self) -> csr_array:
        return self.graph.trust.T.tocsr()

    @cached_property
    def _distrusted_by(self) -> csr_array:
        return self.graph.distrust.T.tocsr()

    @cached_property
    def _arrays(self) -> tuple[Any, Any]:
        links = (_links(self.graph.trust), _links(self._trusted_by), _links(self.graph.foes))
        most = self.max_hops - 1
        return links, (self._tolls, most, self.settings.through_distrusted, most * int(self._tolls.max(initial=0)) + 1)


def _links(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False)
