"""What speaks for and against a target. Witnesses count by their say, never by their number."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trustgraph.compute.growing import Growing, RowStore
from trustgraph.compute.scratch import ScratchPool
from trustgraph.compute.threads import threaded
from trustgraph.core.dates import DAY
from trustgraph.inference.flow import Flow
from trustgraph.schema.settings import InferenceSettings
from trustgraph.verdicts import voices
from trustgraph.verdicts.community import BENEFIT_OF_DOUBT, Community

PAIRS_AT_ONCE = 2000
SILENCED_BY_A_BAN = ("say", "repute", "credibility", "standing", "is_vetted", "is_anchor", "is_introducer")
_OF_WITNESSES = ("say", "repute", "standing", "is_vetted", "trusters")
_OF_TARGETS = ("standing", "dispute", "is_anchor", "is_introducer", "say", "banned_objectors", "struck_objectors")
# On each side of a target, all who have no voice count for no more than this together, and only in the chance.
VOICELESS_AT_MOST = 0.5
PRAISE_HALF_LIFE = 180 * DAY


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


class Witnesses:
    """Hears the witnesses of any pairs. Threads may share one. A target of -1 is unknown, and has none."""

    def __init__(self, community: Community, only_warnings: bool = False) -> None:
        """For `only_warnings`, nothing earns `trust`, which spares working out the budgets of vouches."""
        graph, testimony, self.voices = community.graph, community.testimony, community.voices
        self.cap, self.present = testimony.cap, testimony.present
        praise = slice(0 if only_warnings else graph.trust.nnz)
        vouches = np.flatnonzero((community.say > 0)[testimony.speaker[praise]] | testimony.verified[praise])
        vouches = vouches[~community.is_introducer[graph.trust.indices[vouches]]]
        earning = testimony.earning(vouches)
        self.testimony = testimony.by_target.beside(earning[testimony.in_order_of_targets])
        vouched = testimony.speaker[vouches], earning[vouches], testimony.time[vouches]
        self.budgets = (
            community.objections_budget(),
            voices.SharedBudget.of(voices.SHARED_VOUCHES, self.voices, *vouched),
        )
        self.said = RowStore.pattern_of(graph.trust), RowStore.pattern_of(graph.foes)
        by_user = {name: getattr(community, name) for name in (*SILENCED_BY_A_BAN, *_OF_TARGETS)}
        by_user |= {name: getattr(self.voices.arrays, name) for name in voices.BY_USER}
        by_user["trusters"] = np.bincount(graph.trust.indices, minlength=graph.size)
        self.by_user = {name: Growing(values) for name, values in by_user.items()}
        # With the default settings, whatever the graph's own, so that a fit holds under any.
        self.flow = Flow(graph, InferenceSettings())
        self._notes: ScratchPool[Any] = ScratchPool()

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
        lent = self.voices.arrays._replace(**{name: self.by_user[name].values for name in voices.BY_USER})
        budgets, said = (tuple(part.arrays for part in both) for both in (self.budgets, self.said))
        graph = self.testimony.arrays, witnesses, lent, budgets, said
        pairs = viewers.astype(np.int64), targets.astype(np.int64)
        sums, named, counts = run(hear, graph, circles, notes, *pairs, for_members)
        self._notes.hand_on(notes)
        amounts = {
            name: sums[kind, side]
            for kind, circle in enumerate(KINDS)
            for side, name in enumerate((f"{circle} against", f"{circle} for"))
            if personal or name not in OF_VIEWER
        }
        for name in _OF_TARGETS:
            amounts[name] = np.zeros(len(targets))
            amounts[name][targets >= 0] = self.by_user[name].values[targets[targets >= 0]]
        against, latest = amounts["community against"], amounts["latest for"]
        amounts["share against"] = against / (against + amounts["community for"] + BENEFIT_OF_DOUBT)
        age = np.where(latest > -np.inf, np.maximum(self.present, latest), np.inf) - latest
        amounts["fresh praise"] = np.exp2(age / -PRAISE_HALF_LIFE)
        for side in ("for", "against"):
            amounts[f"community {side}"] += np.minimum(amounts.pop(f"voiceless {side}"), VOICELESS_AT_MOST)
        return Hearing(amounts, named, counts)
