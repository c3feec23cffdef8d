"""Whose word counts: everyone's standing, credibility and say, and who is established."""

from copy import copy

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_of_rows, row_of_cells
from trustgraph.core.dates import DAY
from trustgraph.inference.graph import SignedGraph
from trustgraph.verdicts.testimony import Testimony, weighted_quantile

STOP, STEPS = 0.15, 30
# So many established accounts of this credibility establish another. Among fewer anchors than that, one anchor does.
VOUCHERS, CREDIBLE, FEW_ANCHORS = 2, 0.5, 10
# At this share of opposition, credibility is gone.
DISCREDITED = 0.3
BENEFIT_OF_DOUBT = 2
_HALF_LIFE, _ROUNDS = 90 * DAY, 2
# Those with a standing of 1 or more hold this share of all visits.
_FULL_SAY = 0.9


class Community:
    """`scale` turns visits into standing, and `cap` is the weight that counts in full.

    Left out, both come from accounts with standing alone, so that those whom nobody trusts can't move them. `dispute`
    is the share of opposition behind an account's credibility. An anchor has one too, though it costs no say.
    """

    def __init__(
        self, graph: SignedGraph, anchors: np.ndarray, scale: float | None = None, cap: float | None = None
    ) -> None:
        self.graph, everyone = graph.in_force, np.arange(graph.size)
        self.anchors = np.setdiff1d(anchors, graph.banned)
        self.is_anchor = np.isin(everyone, self.anchors)
        self.is_vetted = np.isin(everyone, self.graph.vetted)
        # By coordinates, a product is one long loop. With so few cells a row, that is much the faster.
        self._into = self.graph.shares().T.tocoo(copy=False)
        self.credibility = np.where(np.isin(everyone, graph.banned), 0.0, 1.0)
        visits = self._visits()
        self.scale = scale or 1 / weighted_quantile(visits, visits, 1 - _FULL_SAY)
        self._take_standing(visits)
        self.testimony = testimony = Testimony(self.graph, self.say, cap)
        forces = [testimony.force]
        if testimony.present > -np.inf:
            forces.append(testimony.force * testimony.recency(slice(None), _HALF_LIFE))
        sides, unbanned = [testimony.as_sides(force) for force in forces], self.credibility
        for _ in range(_ROUNDS):
            self.dispute = np.max([self._dispute(*pair) for pair in sides], axis=0)
            self.set_credibility(unbanned * np.maximum(1 - (self.dispute / DISCREDITED) ** 2, 0))

    def silencing(self, users: np.ndarray) -> "Community":
        """The community in which these users have no credibility, anchors aside."""
        other, credibility = copy(self), self.credibility.copy()
        credibility[users] = 0
        other.set_credibility(credibility)
        return other

    def set_credibility(self, credibility: np.ndarray) -> None:
        """Standing, say and who is established follow. Anchors stay credible."""
        credibility[self.anchors] = 1
        if not np.array_equal(credibility, self.credibility):
            self.credibility = credibility
            self._take_standing(self._visits())

    def _visits(self) -> np.ndarray:
        visits = arriving = self.is_anchor * (STOP / max(len(self.anchors), 1))
        passed_on = (1 - STOP) * self.credibility
        for _ in range(STEPS - 1):
            arriving = self._into @ (arriving * passed_on)
            visits = visits + arriving
        return visits

    def _take_standing(self, visits: np.ndarray) -> None:
        self.standing = self.scale * visits
        self.say = np.where(self.is_vetted, 1, np.minimum(self.standing, 1)) * self.credibility
        self.established = self._established()

    @property
    def votes(self) -> np.ndarray:
        """What each account's trust does towards establishing another, if it is established itself."""
        return np.where(self.is_anchor & (len(self.anchors) < FEW_ANCHORS), VOUCHERS, self.credibility >= CREDIBLE)

    def _established(self) -> np.ndarray:
        trust, votes, received = self.graph.trust, self.votes, np.zeros(self.graph.size, np.int64)
        established = self.is_anchor | self.is_vetted
        newcomers = np.flatnonzero(established)
        while len(newcomers):
            cells, owner = cells_of_rows(trust.indptr, newcomers)
            trusted = trust.indices[cells]
            np.add.at(received, trusted, votes[newcomers][owner])
            trusted = trusted[~established[trusted]]
            newcomers = np.unique(trusted[received[trusted] >= VOUCHERS])
            established[newcomers] = True
        return established

    def _dispute(self, praise: csr_array, objections: csr_array) -> np.ndarray:
        """The largest objector is left out, so that nobody can take another's say alone."""
        say, largest = self.say * self.established, np.zeros(self.graph.size)
        each = say[row_of_cells(objections)] * objections.data
        np.maximum.at(largest, objections.indices, each)
        against = np.bincount(objections.indices, each, self.graph.size)
        return (against - largest) / (say @ praise + against + BENEFIT_OF_DOUBT)
