"""Inferred edges as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np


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
