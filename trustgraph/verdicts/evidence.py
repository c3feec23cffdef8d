"""What speaks for and against a target. Witnesses count by their say, never by their number."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trustgraph.compute.growing import Growing, RowStore
from trustgraph.compute.scratch import ScratchPool
from trustgraph.compute.threads import threaded
from trustgraph.inference.flow import Flow
from trustgraph.schema.settings import InferenceSettings
from trustgraph.verdicts.community import Community

PAIRS_AT_ONCE = 2000
SILENCED_BY_A_BAN = ("say", "credibility", "standing", "established", "is_vetted", "is_anchor")
_OF_WITNESSES = ("say", "credibility", "standing", "established", "is_vetted", "trusters")
_OF_TARGETS = {"standing": "standing", "dispute": "dispute", "anchor": "is_anchor", "say": "say"}


def _both_sides(*circles: str) -> dict[str, int]:
    return {f"{circle} {side}": sign for circle in circles for side, sign in (("for", 1), ("against", -1))}


# Each kind of evidence in a fit, and the only sign that its coefficient may have.
OF_COMMUNITY = {"standing": 1, **_both_sides("community", "community lately")}
OF_VIEWER = {**_both_sides("friends", "circle", "near lately", "alike"), "distrusts the viewer": -1}
Amounts = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Hearing:
    """What the witnesses of some pairs say.

    `named` has the weightiest, by pair and then against or for, filled up with -1. `counts` is what each statement
    counts for in words, in the order of `Testimony.about`. Besides the evidence of a fit, `amounts` has the target's
    own "dispute", whether they are an "anchor", and these, each with "for" and "against":

    - "words", the sum of `counts`; "backing", its part from the established; "assured", that from the vetted;
    - the "largest" part of the backing, how many witnesses are "heard" at all, and how many are "near";
    - whether the viewer has made an "own" statement, and whether the target has "returned" a distrust.

    For a viewer, friends count as established and as vetted, and they and the circle are near.
    """

    amounts: Amounts
    named: np.ndarray
    counts: np.ndarray


class Witnesses:
    """Hears the witnesses of any pairs. Threads may share one. A target of -1 is unknown, and has none."""

    def __init__(self, community: Community) -> None:
        graph = community.graph
        self.cap, self.present = community.testimony.cap, community.testimony.present
        self.testimony = community.testimony.by_target
        self.said = RowStore.pattern_of(graph.trust), RowStore.pattern_of(graph.distrust)
        by_user = {name: getattr(community, name) for name in (*SILENCED_BY_A_BAN, "dispute")}
        by_user["trusters"] = np.bincount(graph.trust.indices, minlength=graph.size)
        self.by_user = {name: Growing(values) for name, values in by_user.items()}
        # With the default settings, whatever the graph's own, so that a fit holds under any.
        self.flow = Flow(graph, InferenceSettings())
        self._notes: ScratchPool[Any] = ScratchPool()

    def of_community(self, targets: np.ndarray, for_members: bool = False) -> Hearing:
        return self._hear(np.full(len(targets), -1), targets, for_members, personal=False)

    def of_pairs(self, viewers: np.ndarray, targets: np.ndarray, for_members: bool = False) -> Hearing:
        """A viewer's friends are established for that viewer, and foes have no say. Viewers should stand in runs.

        Where the viewer trusts the target, only later objections are heard. `for_members`, it has only the evidence
        of the community's fit, and no objection in it depends on what the viewer has said of a witness.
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
        return amounts | {"speaks": np.any([np.diff(side.spans[viewers])[:, 0] for side in self.said], axis=0)}

    def _hear(self, viewers: np.ndarray, targets: np.ndarray, for_members: bool, personal: bool) -> Hearing:
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.evidence_kernel import KINDS, Notes, hear

        circles = np.empty(0, np.int32), np.empty(0, np.int32)
        if personal:
            edges = self.flow.edges(np.unique(viewers[viewers < self.flow.graph.size]))
            circles = edges.source, edges.target
        witnesses, size = tuple(self.by_user[name].values for name in _OF_WITNESSES), len(self.testimony.spans)
        notes = self._notes.take()
        if notes is None or len(notes.ties) < size:
            notes = Notes(np.zeros(size + size // 16, np.int8), np.zeros(size + size // 16, np.int32))
        graph = self.testimony.arrays, witnesses, tuple(side.arrays for side in self.said), circles
        sums, named, counts = run(hear, *graph, notes, viewers.astype(np.int64), targets.astype(np.int64), for_members)
        self._notes.hand_on(notes)
        amounts = {
            name: sums[:, kind, side]
            for kind, circle in enumerate(KINDS)
            for side, name in enumerate((f"{circle} against", f"{circle} for"))
            if personal or name not in OF_VIEWER
        }
        for name, field in _OF_TARGETS.items():
            amounts[name] = np.zeros(len(targets))
            amounts[name][targets >= 0] = self.by_user[field].values[targets[targets >= 0]]
        return Hearing(amounts, named, counts)
