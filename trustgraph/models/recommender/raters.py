"""Established raters are heard in full, the others share a budget for each item, and the banned aren't heard."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.inference.graph import SignedGraph
from trustgraph.models.history import seen
from trustgraph.schema.matrices import Matrices
from trustgraph.verdicts.anchors import anchors_or_none
from trustgraph.verdicts.community import CREDIBLE, Community

# With fewer established raters, a budget would leave nobody to learn from.
LEAST_ESTABLISHED = 20
BUDGETS = (0.5, 2.0, 16.0, 64.0)


@dataclass(frozen=True, eq=False)
class Raters:
    """Masks over users. A `budget` of None hears everyone alike who isn't banned."""

    established: np.ndarray
    banned: np.ndarray
    budget: float | None

    @classmethod
    def of(cls, data: Matrices) -> "Raters":
        """With no budget yet. As in verdicts, anchors are chosen from the graph unless it has some."""
        graph = SignedGraph.of(data)
        anchors = np.sort(data.users.positions(data.anchors)) if data.anchors else anchors_or_none(graph)
        community = Community(graph, anchors)
        established = community.established & (community.credibility >= CREDIBLE)
        return cls(established, np.isin(np.arange(graph.size), graph.banned), None)

    def are_enough(self, data: Matrices) -> bool:
        return int((self.established & (np.diff(seen(data).indptr) > 0)).sum()) >= LEAST_ESTABLISHED

    def within(self, budget: float | None) -> "Raters":
        return replace(self, budget=budget)

    def heard(self, pairs: csr_array, amounts: np.ndarray | float = 1.0) -> np.ndarray:
        """What is heard of an amount for each cell of users × items.

        For each item, all who aren't established count for at most budget × (the established's amount) + an allowance
        of the budget, or 1 if that is more. The allowance lets a new item be heard of at all.
        """
        raters, items, size = row_of_cells(pairs), pairs.indices, pairs.shape[1]
        amounts = amounts * ~self.banned[raters]
        if self.budget is None:
            return amounts
        established = self.established[raters]
        own, others = np.bincount(2 * items.astype(np.int64) + ~established, amounts, 2 * size).reshape(-1, 2).T
        allowed = max(self.budget, 1) + self.budget * own
        return amounts * np.where(established, 1, (allowed / np.maximum(others, allowed))[items])
