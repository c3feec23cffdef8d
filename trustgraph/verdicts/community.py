"""Whose word counts: everyone's standing, credibility and voice."""

from copy import copy

import numpy as np

from trustgraph.core.dates import DAY
from trustgraph.inference.graph import SignedGraph
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts import admission
from trustgraph.verdicts.testimony import Testimony, weighted_quantile
from trustgraph.verdicts.voices import SHARED_OBJECTIONS, VERIFIED, SharedBudget, Voices

STOP, STEPS = 0.15, 30
CREDIBLE = 0.5
# At this share of opposition, credibility is gone.
DISCREDITED = 0.3
BENEFIT_OF_DOUBT = 2.0
_HALF_LIFE, _ROUNDS = 90 * DAY, 2
# Those with a standing of 1 or more hold this share of all visits.
_FULL_STANDING = 0.9


class Community:
    """The `calibration` gives the scale of standing, the weight that counts in full and the quorum.

    Without one, they come from the graph, in ways that accounts whom nobody trusts can't move. `dispute` is the share
    of opposition behind an account's credibility. An anchor has one too, though it costs no say.
    """

    def __init__(self, graph: SignedGraph, anchors: np.ndarray, calibration: Calibration | None = None) -> None:
        self.graph, everyone = graph.in_force, np.arange(graph.size)
        self.anchors = np.setdiff1d(anchors, graph.banned)
        self.is_anchor = np.isin(everyone, self.anchors)
        self.is_vetted = np.isin(everyone, self.graph.vetted)
        self.banned_objectors = np.bincount(graph.distrust[graph.banned].indices, minlength=graph.size)
        struck = self.graph.struck
        self.struck_objectors = np.bincount(everyone[:0] if struck is None else struck.indices, minlength=graph.size)
        # By coordinates, a product is one long loop. With so few cells a row, that is much the faster.
        self._into = self.graph.shares().T.tocoo(copy=False)
        # A quorum is as high as its own graph allows, so on another it might admit nobody.
        self._given_quorum = calibration.quorum if calibration and len(graph.introducers) else None
        self.credibility = unbanned = np.where(np.isin(everyone, graph.banned), 0.0, 1.0)
        visits = self._visits()
        self.scale = calibration.scale if calibration else 1 / weighted_quantile(visits, visits, 1 - _FULL_STANDING)
        self._take_standing(visits)
        self.testimony = testimony = Testimony(self.graph, self.is_introducer, calibration.cap if calibration else None)
        forces = [testimony.by_target.arrays[3]]
        if testimony.present > -np.inf:
            forces.append(forces[0] * testimony.recency(testimony.in_order_of_targets, _HALF_LIFE))
        for _ in range(_ROUNDS):
            budget = self.objections_budget()
            self.dispute = np.max([self._dispute(force, budget) for force in forces], axis=0)
            self.set_credibility(unbanned * np.maximum(1 - (self.dispute / DISCREDITED) ** 2, 0))

    def silencing(self, users: np.ndarray) -> "Community":
        """The community in which these users have no credibility, anchors aside."""
        other, credibility = copy(self), self.credibility.copy()
        credibility[users] = 0
        other.set_credibility(credibility)
        return other

    def set_credibility(self, credibility: np.ndarray) -> None:
        """Standing and voices follow. Anchors stay credible."""
        credibility[self.anchors] = 1
        if not np.array_equal(credibility, self.credibility):
            self.credibility = credibility
            self._take_standing(self._visits())

    def objections_budget(self) -> SharedBudget:
        testimony, cells = self.testimony, slice(self.graph.trust.nnz, None)
        said = testimony.speaker[cells], testimony.force[cells], testimony.time[cells]
        return SharedBudget.of(SHARED_OBJECTIONS, self.voices, *said)

    def most_against(self) -> np.ndarray:
        """By user, a quick upper bound on what the objections count for."""
        testimony, cells = self.testimony, slice(self.graph.trust.nnz, None)
        say = np.maximum(self.say[testimony.speaker[cells]], VERIFIED * testimony.verified[cells])
        return np.bincount(self.graph.distrust.indices, say * testimony.force[cells], self.graph.size)

    @property
    def repute(self) -> np.ndarray:
        """A weight by standing alone, which reaches further than voices do. It never starts a warning."""
        return np.where(self.is_vetted, 1, np.minimum(self.standing, 1)) * self.credibility

    def _visits(self) -> np.ndarray:
        visits = arriving = self.is_anchor * (STOP / max(len(self.anchors), 1))
        passed_on = (1 - STOP) * self.credibility
        for _ in range(STEPS - 1):
            arriving = self._into @ (arriving * passed_on)
            visits = visits + arriving
        return visits

    def _take_standing(self, visits: np.ndarray) -> None:
        trust, is_credible = self.graph.trust, self.credibility >= CREDIBLE
        self.standing = self.scale * visits
        self.established = admission.established(trust, self.is_anchor, self.is_vetted, is_credible)
        is_eligible = is_credible & (self.standing >= admission.LEAST_STANDING) & self.established
        self.is_introducer, self.quorum = admission.introducers(
            trust, self.is_anchor, is_eligible, self.graph.introducers, self._given_quorum
        )
        self.voices = Voices(trust, self.credibility, self.is_introducer, self.is_vetted, self.established)
        self.say = self.voices.say

    def _dispute(self, force: np.ndarray, budget: SharedBudget) -> np.ndarray:
        """The largest objector is left out, so that nobody can take another's say alone."""
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.voices_kernel import disputes

        spans, speakers, trusts, _, _, time, verified = self.testimony.by_target.arrays
        statements = speakers, force, time, verified
        return run(disputes, self.voices.arrays, budget.arrays, spans, trusts, statements, BENEFIT_OF_DOUBT)
