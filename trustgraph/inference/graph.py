"""What every method of inference reads and gives."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.edges import InferredEdges
from trustgraph.core.sparse import with_values


@dataclass(frozen=True, eq=False)
class SignedGraph:
    """Statements as n × n CSR arrays of positive weights, with no diagonal. Positions follow the order of ids."""

    trust: csr_array
    distrust: csr_array

    @property
    def size(self) -> int:
        return int(self.trust.shape[0])

    def sources(self) -> np.ndarray:
        """The users who trust somebody: nobody else can get an inferred edge."""
        return np.flatnonzero(np.diff(self.trust.indptr))


@dataclass(frozen=True, eq=False)
class Evidence:
    """What lies behind one pair's weight and opposition. Each list is strongest first, with ties by position."""

    vouchers: list[tuple[int, float]]
    objectors: list[tuple[int, float]]
    paths: list[tuple[list[int], float]]


class Method(Protocol):
    """A way to infer trust, made from a `SignedGraph` and `InferenceSettings`. Threads may share one."""

    max_hops: int

    def edges(self, sources: np.ndarray) -> InferredEdges:
        """The edges that these sources keep, in the order of `sources`, and best first within each."""

    def pairs(self, sources: np.ndarray, targets: np.ndarray) -> InferredEdges:
        """Weight, hops and opposition of each pair, before any filter or cut; 0 where there is none.

        Pairs with the same source should stand together, as each run of them costs one search.
        """

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        """Who vouches for the target and who objects, and at most `paths` of the strongest paths."""

    def affected(self, changed: np.ndarray) -> np.ndarray:
        """A mask over users that covers every source whose edges can depend on the masked users' statements."""

    def cypher_parameters(self) -> dict[str, Any]:
        """What this method's Cypher needs to know besides the settings."""

    def expanded(self, source: int) -> np.ndarray:
        """The users whose statements the source's edges rest on, besides its own."""


def visit_bounds(graph: SignedGraph, max_hops: int) -> np.ndarray:
    """For each source, the most edges that a search can visit: at each hop, every path, or else every edge."""
    pattern = with_values(graph.trust, 1)
    paths = np.diff(pattern.indptr).astype(np.float64)
    visits = paths.copy()
    for _ in range(max_hops - 1):
        paths = np.minimum(pattern @ paths, pattern.nnz)
        visits += paths
    return visits.astype(np.int64)
