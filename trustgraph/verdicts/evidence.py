"""What speaks for and against a target. Witnesses count by their say, never by their number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trustgraph.core.settings import InferenceSettings
from trustgraph.core.threads import threaded
from trustgraph.inference.flow import Flow
from trustgraph.verdicts.community import Community

PAIRS_AT_ONCE = 2000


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
        self.community, graph = community, community.graph
        self._statements = np.diff(graph.trust.indptr + graph.distrust.indptr).astype(np.int64)
        self._said = tuple(
            (side.indptr.astype(np.int64), side.indices.astype(np.int32)) for side in (graph.trust, graph.distrust)
        )
        self._witnesses = (
            *(community.say, community.credibility, community.standing, community.established, community.is_vetted),
            *(self._statements, np.bincount(graph.trust.indices, minlength=graph.size)),
        )
        own = {"standing": community.standing, "dispute": community.dispute, "anchor": community.is_anchor}
        self._own = {name: np.append(values, 0) for name, values in (own | {"say": community.say}).items()}

    def of_community(self, targets: np.ndarray, discreet: bool = False) -> Hearing:
        return self._hear(np.full(len(targets), -1), targets, discreet, personal=False)

    def of_pairs(self, viewers: np.ndarray, targets: np.ndarray, discreet: bool = False) -> Hearing:
        """A viewer's friends are established for that viewer, and foes have no say. Viewers should stand in runs.

        Where the viewer trusts the target, only later objections are heard. A `discreet` hearing has only the evidence
        of the community's fit, and no objection in it depends on what the viewer has said of a witness.
        """
        hearing = self._hear(viewers, targets, discreet, personal=not discreet)
        if not discreet:
            # The target controls this, so it counts by the target's say.
            hearing.amounts["distrusts the viewer"] = hearing.amounts["returned against"] * hearing.amounts["say"]
        return hearing

    def amounts(self, viewers: np.ndarray, targets: np.ndarray) -> Amounts:
        """For any number of pairs, ordered by viewer. "speaks" says whether the viewer has made any statement."""
        runs = np.split(np.arange(len(viewers)), np.searchsorted(viewers, viewers[PAIRS_AT_ONCE::PAIRS_AT_ONCE]))
        parts = list(threaded(lambda run: self.of_pairs(viewers[run], targets[run]).amounts, runs))
        amounts = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return amounts | {"speaks": self._statements[viewers] > 0}

    def _hear(self, viewers: np.ndarray, targets: np.ndarray, discreet: bool, personal: bool) -> Hearing:
        from trustgraph.core.kernels import run
        from trustgraph.verdicts.evidence_kernel import KINDS, hear

        circles = np.empty(0, np.int32), np.empty(0, np.int32)
        if personal:
            edges = self._flow.edges(np.unique(viewers))
            circles = edges.source, edges.target
        graph = self.community.testimony.by_target, self._witnesses, self._said, circles
        sums, named, counts = run(hear, *graph, viewers.astype(np.int64), targets.astype(np.int64), discreet)
        amounts = {
            name: sums[:, kind, side]
            for kind, circle in enumerate(KINDS)
            for side, name in enumerate((f"{circle} against", f"{circle} for"))
            if personal or name not in OF_VIEWER
        }
        return Hearing(amounts | {name: values[targets] for name, values in self._own.items()}, named, counts)

    @cached_property
    def _flow(self) -> Flow:
        """With the default settings, whatever the graph's own, so that a fit holds under any."""
        return Flow(self.community.graph, InferenceSettings())
