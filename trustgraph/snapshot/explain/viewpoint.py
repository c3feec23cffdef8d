"""Today's statements as one user's inference sees them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, row_cells
from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import Method, SignedGraph
from trustgraph.inference.paths import Chains
from trustgraph.inference.statuses import dead_ends, pair_statuses
from trustgraph.schema.settings import InferenceSettings


class Viewpoint:
    """One source in a whole graph."""

    def __init__(
        self, index: IdIndex, graph: SignedGraph, settings: InferenceSettings, method: Method, source: str
    ) -> None:
        self.index, self.graph, self.settings, self.method = index, graph, settings, method
        self.source_id = index.ids[index.position(source)]

    @property
    def source(self) -> int:
        return self.index.position(self.source_id)

    def include(self, ids: Iterable[str]) -> None:
        """Make sure that the graph has these users and their statements. Raises `UnknownIdError`."""
        self.index.positions(ids)

    def chain(self, target: str, avoided: np.ndarray, despite_bans: bool = False) -> list[str]:
        """A shortest chain of trust to the target that passes none of these positions, or none."""
        shunned = csr_from(np.full(len(avoided), self.source), avoided, np.ones(len(avoided)), self.graph.trust.shape)
        chains = Chains((self.graph if despite_bans else self.graph.in_force).trust, self.method.max_hops)
        [chain] = chains.find(np.array([self.source]), self.index.positions(target), shunned)
        return self.index.ids[chain[chain >= 0]].tolist()

    def dead_ends(self) -> np.ndarray:
        return row_cells(dead_ends(self.graph, self.method, np.array([self.source])), self.source)[0]

    def halted(self) -> np.ndarray:
        return self.method.halted(np.array([self.source]))[1]

    def statuses(self, targets: np.ndarray) -> pd.DataFrame:
        def reaches(_: np.ndarray, ends: np.ndarray, avoided: csr_array) -> np.ndarray:
            shunned = row_cells(avoided, self.source)[0]
            return np.array([bool(self.chain(end, shunned)) for end in self.index.ids[ends]])

        sources = np.full(len(targets), self.source)
        return pair_statuses(self.graph, self.settings, self.method, sources, targets, reaches)
