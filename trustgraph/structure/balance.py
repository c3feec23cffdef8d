"""Whether a graph's camps are real: the same search also finds camps in shuffled signs."""

from functools import cached_property

import numpy as np

from trustgraph.compute.threads import threaded
from trustgraph.inference.graph import SignedGraph
from trustgraph.reports.balance import BalanceReport
from trustgraph.structure.factions import Factions, find_factions
from trustgraph.structure.ties import shuffled, ties_of
from trustgraph.structure.triangles import count_triangles, expected_triangles

# A large graph's shuffles hardly differ, so it gets fewer.
_SHUFFLES, _SHUFFLED_TIES = (4, 30), 1_000_000
# Real camps leave less unexplained than shuffles do, by this share and so many of their standard deviations more.
_MARGIN, _DEVIATIONS = 0.1, 3


class Structure:
    """One graph's factions and balance, each worked out when it is first asked for."""

    def __init__(self, graph: SignedGraph) -> None:
        self.ties = ties_of(graph)

    @cached_property
    def factions(self) -> Factions:
        return find_factions(self.ties)

    @cached_property
    def balance(self) -> BalanceReport:
        ties, own, triangles = self.ties, self.factions, count_triangles(self.ties)
        expected = expected_triangles(ties, int(triangles.sum()))
        seeds = range(np.clip(_SHUFFLED_TIES // max(ties.nnz, 1), *_SHUFFLES))
        by_chance = list(threaded(lambda seed: find_factions(shuffled(ties, seed)), seeds))
        unexplained = np.array([other.unexplained for other in by_chance])
        explains_more = own.unexplained < (1 - _MARGIN) * unexplained.mean() - _DEVIATIONS * unexplained.std()
        # Unpopular loners explain much too, and are no camps.
        more_hostile = own.hostility > np.mean([other.hostility for other in by_chance])
        return BalanceReport(
            ties=ties.nnz,
            hostile_ties=int((ties.data < 0).sum()),
            balanced=int(triangles[::2].sum()),
            unbalanced=int(triangles[1::2].sum()),
            shuffled_balanced=float(expected[::2].sum()),
            shuffled_unbalanced=float(expected[1::2].sum()),
            triangles=tuple(triangles.tolist()),
            shuffled_triangles=tuple(expected.tolist()),
            factions=tuple(np.bincount(own.numbers)[1:].tolist()),
            unexplained=own.unexplained,
            shuffled_unexplained=float(unexplained.mean()),
            real_camps=bool(explains_more and more_hostile),
        )
