"""Whether a graph's camps are real: the same search also finds camps in noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from trustgraph.compute.threads import threaded
from trustgraph.inference.graph import SignedGraph
from trustgraph.reports.balance import BalanceReport
from trustgraph.structure.factions import Factions, find_factions, following
from trustgraph.structure.ties import rewired, shuffled, ties_of
from trustgraph.structure.triangles import count_triangles, expected_triangles

# A large graph's shuffles hardly differ, so it gets fewer.
_SHUFFLES, _SHUFFLED_TIES = (4, 30), 1_000_000
# Real camps cost less than those of shuffles do, by this share and so many of their standard deviations more.
_MARGIN, _DEVIATIONS = 0.1, 3


@dataclass(frozen=True, eq=False)
class _Search:
    """The factions that were `found`, and those of some shuffles."""

    found: Factions
    by_chance: list[Factions]
    is_real: bool


class Structure:
    """One graph's factions and balance, each worked out when it is first asked for."""

    def __init__(self, graph: SignedGraph, ids: np.ndarray) -> None:
        self.ties, self._keys = ties_of(graph), pd.util.hash_array(ids, categorize=False)
        self._searches: dict[float, _Search] = {}

    def factions(self, resolution: float, earlier: np.ndarray | None) -> Factions:
        """None, unless they are real. They keep the `earlier` numbers, by position, as far as they can."""
        if not self._search(resolution).is_real:
            return Factions(np.zeros(len(self._keys), np.int64))
        return self._found(resolution, earlier)

    def balance(self, resolution: float, earlier: np.ndarray | None) -> BalanceReport:
        ties, triangles, search = self.ties, self._triangles, self._search(resolution)
        own, expected = self._found(resolution, earlier), expected_triangles(ties, int(triangles.sum()))
        return BalanceReport(
            ties=ties.nnz,
            hostile_ties=int((ties.data < 0).sum()),
            balanced=int(triangles[::2].sum()),
            unbalanced=int(triangles[1::2].sum()),
            shuffled_balanced=float(expected[::2].sum()),
            shuffled_unbalanced=float(expected[1::2].sum()),
            triangles=tuple(triangles.tolist()),
            shuffled_triangles=tuple(expected.tolist()),
            factions=own.sizes,
            unexplained=own.unexplained,
            shuffled_unexplained=float(np.mean([other.unexplained for other in search.by_chance])),
            real_camps=search.is_real,
            resolution=resolution,
            modularity=own.modularity,
            shuffled_modularity=float(np.mean([other.modularity for other in search.by_chance])),
        )

    @cached_property
    def _triangles(self) -> np.ndarray:
        return count_triangles(self.ties)

    def _found(self, resolution: float, earlier: np.ndarray | None) -> Factions:
        fresh = self._search(resolution).found
        if earlier is None or not earlier.any():
            return fresh
        return following(self.ties, self._keys, resolution, fresh, earlier)

    def _search(self, resolution: float) -> _Search:
        """Camps must beat shuffled signs. Communities need no foes, so they must beat shuffled friendships."""
        if search := self._searches.get(resolution):
            return search
        shuffle, count = (
            rewired if resolution else shuffled,
            np.clip(_SHUFFLED_TIES // max(self.ties.nnz, 1), *_SHUFFLES),
        )

        def find(seed: int | None) -> Factions:
            return find_factions(self.ties if seed is None else shuffle(self.ties, seed), self._keys, resolution)

        own, *by_chance = threaded(find, [None, *range(count)])
        own_cost, *others = (1 - one.modularity if resolution else one.unexplained for one in (own, *by_chance))
        costs = np.array(others)
        costs_less = own_cost < (1 - _MARGIN) * costs.mean() - _DEVIATIONS * costs.std()
        # Unpopular users explain much too, and are no camps.
        are_opposed = resolution > 0 or own.hostility > np.mean([other.hostility for other in by_chance])
        search = _Search(own, by_chance, bool(costs_less and are_opposed and len(own.sizes) > 1))
        return self._searches.setdefault(resolution, search)
