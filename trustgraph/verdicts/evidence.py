"""What speaks for and against a target. Witnesses count by their say, never by their number."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trustgraph.compute.scratch import ScratchPool
from trustgraph.compute.threads import threaded
from trustgraph.core.dates import DAY
from trustgraph.inference.amended_flow import AmendedFlow
from trustgraph.inference.flow import Flow
from trustgraph.inference.graph import SignedGraph
from trustgraph.schema.settings import InferenceSettings
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.record import Record
from trustgraph.verdicts.rounds import BENEFIT_OF_DOUBT, Round, vouching
from trustgraph.verdicts.voices import SHARED_VOUCHES, SharedBudget

PAIRS_AT_ONCE = 2000
_OF_WITNESSES = ("say", "repute", "standing", "is_vetted", "trusters")
_OF_TARGETS = ("standing", "dispute", "is_anchor", "is_introducer", "say", "banned_objectors", "struck_objectors")
# On each side of a target, all who have no voice count for no more than this together, and only in the chance.
VOICELESS_AT_MOST = 0.5
PRAISE_HALF_LIFE = 180 * DAY


def flow_for_circles(in_force: SignedGraph) -> Flow:
    """With the default settings, whatever the graph's own, so that a fit holds under any."""
    return Flow(in_force, InferenceSettings())


def _both_sides(*circles: str) -> dict[str, int]:
    return {f"{circle} {side}": sign for circle in circles for side, sign in (("for", 1), ("against", -1))}


# Each kind of evidence in a fit, and the only sign that its coefficient may have.
OF_COMMUNITY = {
    "standing": 1,
    **_both_sides("community", "community lately"),
    "share against": -1,
    "fresh praise": 1,
}
OF_VIEWER = {**_both_sides("friends", "circle", "near lately", "alike"), "distrusts the viewer": -1}
Amounts = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Hearing:
    """What the witnesses of some pairs say.

    `named` has the weightiest, by pair and then against or for, filled up with -1. `counts` is what each statement
    counts for in words, in the order of `Testimony.about`. Besides the evidence of a fit, `amounts` has the target's
    values in `_OF_TARGETS`, and these, each with "for" and "against":

    - "words", the sum of `counts`; its "largest" part from one witness or group; and what has "earned" `trust`;
    - how many witnesses are "heard", the time of the "latest", and how many are "near";
    - how many aren't, as they are "without a voice", "discredited" or the viewer's "foes";
    - whether the viewer has made an "own" statement, and whether the target has "returned" a distrust.

    For a viewer, each friend has a voice of their own, and they and the circle are near.
    """

    amounts: Amounts
    named: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class Witnesses:
    """Hears the witnesses of any pairs, by their say in one round. Threads may share one.

    `facts` are the arrays by user that the round lacks. With no budget of `vouches`, only warnings are right.
    A target of -1 is unknown, and has no witnesses.
    """

    record: Record
    round: Round
    vouches: SharedBudget | None
    facts: dict[str, np.ndarray]
    flow: Flow | AmendedFlow
    notes: ScratchPool[Any] = field(default_factory=ScratchPool)

    @classmethod
    def of(cls, community: Community, only_warnings: bool = False) -> "Witnesses":
        """`only_warnings` spares working out what vouches earn."""
        (trust, distrust), vouches = community.said, None
        if not only_warnings:
            trust = trust.with_earning(community.say, community.is_introducer)
            vouches = SharedBudget.of(SHARED_VOUCHES, community.voices, vouching(trust))
        facts = {name: getattr(community, name) for name in ("repute", "dispute", "is_anchor", "is_vetted")}
        flow, record = flow_for_circles(community.graph), Record.of(community.testimony, trust, distrust)
        return cls(record, community.rounds[-1], vouches, facts | community.tallies, flow)

    @property
    def by_user(self) -> dict[str, np.ndarray]:
        now = self.round
        members = {"established": now.established.members, "is_introducer": now.introducers.members}
        return self.facts | members | {"standing": now.standing, "credibility": now.credibility, "say": now.voices.say}

    def of_community(self, targets: np.ndarray, for_members: bool = False) -> Hearing:
        return self._hear(np.full(len(targets), -1), targets, for_members, personal=False)

    def of_pairs(self, viewers: np.ndarray, targets: np.ndarray, for_members: bool = False) -> Hearing:
        """A viewer's friends have a voice for that viewer, and foes neither have one nor lend any.

        Viewers should stand in runs. Where the viewer trusts the target, only later objections are heard.
        `for_members`, it has only the evidence of the community's fit, and no objection in it depends on what the
        viewer has said of a witness.
        """
        hearing = self._hear(viewers, targets, for_members, personal=not for_members)
        if not for_members:
            # The target controls this, so it counts by the target's say.
            hearing.amounts["distrusts the viewer"] = hearing.amounts["returned against"] * hearing.amounts["say"]
        return hearing

    def amounts(self, viewers: np.ndarray, targets: np.ndarray) -> Amounts:
        """For any number of pairs, ordered by viewer. "speaks" says whether the viewer has made any statement."""
        runs = np.split(np.arange(len(viewers)), np.searchsorted(viewers, viewers[PAIRS_AT_ONCE::PAIRS_AT_ONCE]))
        parts = list(threaded(lambda run: self.of_pairs(viewers[run], targets[run]).amounts, runs))
        amounts = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return amounts | {"speaks": self.record.trust.counts(viewers) + self.record.foes.counts(viewers) > 0}

    def _hear(self, viewers: np.ndarray, targets: np.ndarray, for_members: bool, personal: bool) -> Hearing:
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.evidence_kernel import KINDS, Notes, hear

        circles = np.empty(0, np.int32), np.empty(0, np.int32)
        if personal:
            edges = self.flow.edges(np.unique(viewers))
            circles = edges.source.astype(np.int32, copy=False), edges.target.astype(np.int32, copy=False)
        by_user, record, size, notes = self.by_user, self.record, len(self.record.about), self.notes.take()
        if notes is None or len(notes.ties) < size:
            notes = Notes(np.zeros(size + size // 16, np.int8), np.zeros(size + size // 16, np.int32))
        budgets = self.round.objections.arrays, (self.vouches or self.round.objections).arrays
        witnesses, said = tuple(by_user[name] for name in _OF_WITNESSES), (record.trust.arrays[:2], record.foes.arrays)
        graph = record.about.arrays, witnesses, self.round.voices.arrays, budgets, said
        pairs = viewers.astype(np.int64), targets.astype(np.int64)
        sums, named, counts = run(hear, graph, circles, notes, *pairs, for_members)
        self.notes.hand_on(notes)
        amounts = {
            name: sums[kind, side]
            for kind, circle in enumerate(KINDS)
            for side, name in enumerate((f"{circle} against", f"{circle} for"))
            if personal or name not in OF_VIEWER
        }
        for name in _OF_TARGETS:
            amounts[name] = np.zeros(len(targets))
            amounts[name][targets >= 0] = by_user[name][targets[targets >= 0]]
        against, latest = amounts["community against"], amounts["latest for"]
        amounts["share against"] = against / (against + amounts["community for"] + BENEFIT_OF_DOUBT)
        age = np.where(latest > -np.inf, np.maximum(record.present, latest), np.inf) - latest
        amounts["fresh praise"] = np.exp2(age / -PRAISE_HALF_LIFE)
        for side in ("for", "against"):
            amounts[f"community {side}"] += np.minimum(amounts.pop(f"voiceless {side}"), VOICELESS_AT_MOST)
        return Hearing(amounts, named, counts)
