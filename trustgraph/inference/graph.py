"""What every method of inference reads and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array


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
class InferredEdges:
    """Parallel arrays with one entry for each TRUST_INF edge. Users are positions."""

    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    hops: np.ndarray
    opposition: np.ndarray

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: np.ndarray | slice) -> "InferredEdges":
        return InferredEdges(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["InferredEdges"]) -> "InferredEdges":
        if not parts:
            return cls(*(np.empty(0, kind) for kind in (np.int32, np.int32, np.float64, np.int8, np.float64)))
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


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
        """What this method's file in cypher/engine needs to know."""
