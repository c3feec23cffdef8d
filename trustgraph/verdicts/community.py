"""The full pass over whose word counts: everyone's standing, credibility and voice."""

from copy import copy

import numpy as np

from trustgraph.inference.graph import SignedGraph
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts import admission
from trustgraph.verdicts.admission import Admitted
from trustgraph.verdicts.record import said_in
from trustgraph.verdicts.rounds import STOP, Round, credibility_for, objecting
from trustgraph.verdicts.testimony import Testimony, weighted_quantile
from trustgraph.verdicts.voices import SHARED_OBJECTIONS, VERIFIED, SharedBudget, Voices

STEPS, DISPUTED_ROUNDS = 30, 2
# Those with a standing of 1 or more hold this share of all visits.
_FULL_STANDING = 0.9


class Community:
    """The `calibration` gives the scale of standing, the weight that counts in full and the quorum.

    Without one, they come from the graph, in ways that accounts whom nobody trusts can't move. `dispute` is the share
    of opposition behind an account's credibility. An anchor has one too, though it costs no say. Each of the `rounds`
    has its credibility from the one before, and the last one holds.
    """

    def __init__(self, graph: SignedGraph, anchors: np.ndarray, calibration: Calibration | None = None) -> None:
        self.graph, everyone = graph.in_force, np.arange(graph.size)
        self.anchors = np.setdiff1d(anchors, graph.banned)
        self.is_anchor = np.isin(everyone, self.anchors)
        self.is_vetted = np.isin(everyone, self.graph.vetted)
        # A quorum is as high as its own graph allows, so on another it might admit nobody.
        quorum = calibration.quorum if calibration and len(graph.introducers) else None
        is_kept = np.isin(everyone, self.graph.introducers)
        self.roles = admission.Roles(self.is_anchor, self.is_vetted, is_kept, len(self.anchors), quorum)
        self.tallies = tallies(graph, self.graph)
        # By coordinates, a product is one long loop. With so few cells a row, that is much the faster.
        self._into = (shares := self.graph.shares()).T.tocoo(copy=False)
        self.credibility = unbanned = np.where(np.isin(everyone, graph.banned), 0.0, 1.0)
        visits = self._visits()
        self.scale = (
            calibration.scale if calibration else 1 / weighted_quantile(visits[0], visits[0], 1 - _FULL_STANDING)
        )
        admitted = self._admit(*visits)
        self.testimony = Testimony(self.graph, self.is_introducer, calibration.cap if calibration else None)
        self.said = said_in(self.testimony, shares)
        self.rounds: tuple[Round, ...] = (self._round(admitted),)
        for _ in range(DISPUTED_ROUNDS):
            self.dispute = self.rounds[-1].disputes(self.testimony.by_target, self.testimony.present)
            self.add_round(unbanned * credibility_for(self.dispute))

    def silencing(self, users: np.ndarray) -> "Community":
        """The community in which these users have no credibility, anchors aside."""
        other, credibility = copy(self), self.credibility.copy()
        credibility[users] = 0
        other.add_round(credibility)
        return other

    def most_against(self) -> np.ndarray:
        """By user, a quick upper bound on what the objections count for."""
        said = self.said[1]
        say = np.maximum(self.say[said.speaker], VERIFIED * said.verified)
        return np.bincount(said.target, say * said.force, self.graph.size)

    @property
    def repute(self) -> np.ndarray:
        return repute_of(self.is_vetted, self.standing, self.credibility)

    def add_round(self, credibility: np.ndarray) -> None:
        """Anchors stay credible."""
        credibility[self.anchors] = 1
        if np.array_equal(credibility, self.credibility):
            self.rounds += self.rounds[-1:]
        else:
            self.credibility = credibility
            self.rounds += (self._round(self._admit(*self._visits())),)

    def _visits(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of the walks so far, and those with one more step."""
        visits, passed_on = np.zeros(self.graph.size), (1 - STOP) * self.credibility
        arriving = self.is_anchor * (STOP / max(len(self.anchors), 1))
        for _ in range(STEPS):
            visits += arriving
            arriving = self._into @ (arriving * passed_on)
        return visits, visits + arriving

    def _admit(self, visits: np.ndarray, arriving: np.ndarray) -> tuple[np.ndarray, Admitted, Admitted]:
        trust, self.standing = self.graph.trust, self.scale * visits
        established = Admitted.of(trust, admission.for_establishing(self.roles, self.credibility), admission.VOUCHERS)
        introducers = admission.introducers(trust, self.roles, self.credibility, self.standing, established.members)
        self.established, self.is_introducer, self.quorum = established.members, introducers.members, introducers.needed
        return self.scale * arriving, established, introducers

    def _round(self, admitted: tuple[np.ndarray, Admitted, Admitted]) -> Round:
        self.voices = Voices.of(
            self.graph.trust, self.credibility, self.is_introducer, self.is_vetted, self.established
        )
        self.say, budget = self.voices.say, SharedBudget.of(SHARED_OBJECTIONS, self.voices, objecting(self.said[1]))
        arriving, established, introducers = admitted
        # Those at the walks' very end have next to no standing, and must be free to gain some.
        in_time = np.divide(self.standing, arriving, out=np.ones(len(arriving)), where=self.standing > 0.99 * arriving)
        return Round(self.standing, arriving, in_time, established, introducers, self.voices, budget)


def repute_of(is_vetted: np.ndarray, standing: np.ndarray, credibility: np.ndarray) -> np.ndarray:
    """A weight by standing alone, which reaches further than voices do. It never starts a warning."""
    return np.where(is_vetted, 1, np.minimum(standing, 1)) * credibility


def tallies(graph: SignedGraph, in_force: SignedGraph) -> dict[str, np.ndarray]:
    """By user, how many statements of some kinds are about them."""
    targets = {
        "mentions": np.append(graph.trust.indices, graph.distrust.indices),
        "trusters": in_force.trust.indices,
        "banned_objectors": graph.distrust[graph.banned].indices,
        "struck_objectors": graph.banned[:0] if in_force.struck is None else in_force.struck.indices,
    }
    return {name: np.bincount(some, minlength=graph.size).astype(np.int32) for name, some in targets.items()}
