"""`GraphState`: the statements and roles of one moment, and all that is worked out from them on first use."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from trustgraph.changes.pairs import EarlyNotes
from trustgraph.compute.sparse import empty_csr
from trustgraph.core.ids import IdIndex, composed
from trustgraph.core.names import Names, no_names
from trustgraph.core.progress import task
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.flow import Flow
from trustgraph.inference.graph import ROLES, Method
from trustgraph.inference.statuses import Reaches, reaches_in
from trustgraph.reports.answers import Answer
from trustgraph.reports.calibration import Calibration
from trustgraph.schema.links import NO_SPANS, Spans, Terms
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot import terms
from trustgraph.snapshot.explain.viewpoint import Viewpoint
from trustgraph.structure.balance import Structure
from trustgraph.verdicts.gates import Gates
from trustgraph.verdicts.judge import Judge, PairJudge
from trustgraph.verdicts.reasons import answers
from trustgraph.verdicts.rings import Ring, find_rings

_NO_ITEMS = IdIndex([], "item")


@dataclass(frozen=True, eq=False)
class GraphState:
    """It never changes, and threads may share it. `anchors` are ascending positions among the `users`.

    `early` has the notes on statements that came early. `spans` has bans, strikes, what has been replaced or retracted,
    and the terms of the pairs whose sums don't tell them. With `as_of`, it is the graph of that time. Only
    pictures ask for `names`.
    """

    users: IdIndex
    graph: SignedGraph
    settings: InferenceSettings
    anchors: np.ndarray
    calibration: Calibration | None
    early: EarlyNotes = field(default_factory=dict)
    spans: Spans = field(default_factory=lambda: NO_SPANS)
    as_of: float | None = None
    names: Names = no_names

    def __post_init__(self) -> None:
        self.users.prepare_for_threads()

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.graph, self.anchors, self.calibration)

    @property
    def is_judged(self) -> bool:
        return "judge" in vars(self)

    @cached_property
    def method(self) -> Method:
        if self.is_judged and isinstance(flow := self.judge.witnesses.flow, Flow) and flow.settings == self.settings:
            return flow
        return method_for(self.graph, self.settings)

    @cached_property
    def reaches(self) -> Reaches:
        return reaches_in(self.graph, self.method.max_hops)

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.graph, self.users.ids)

    @cached_property
    def rings(self) -> list[Ring]:
        with task("Looking for rings"):
            return find_rings(
                self.judge.community, self.judge.everyone["verdict"].to_numpy(), Gates(self.judge.community)
            )

    @cached_property
    def without_distrust(self) -> "GraphState":
        return replace(self, graph=replace(self.graph, distrust=empty_csr(self.graph.distrust.shape)))

    def answers(self, sources: Any, targets: Any, for_members: bool = False) -> list[Answer]:
        return answers_for(self.judge, self.users, sources, targets, for_members)

    def viewpoint(self, source: str) -> Viewpoint:
        return Viewpoint(self.users, self.graph, self.settings, self.method, source)

    def matrices(self) -> Matrices:
        """With no items."""
        graph, ids = self.graph, self.users.ids
        none, sides = empty_csr((len(ids), 0)), (graph.trust, empty_csr(graph.trust.shape), graph.distrust)
        roles = {role: tuple(ids[getattr(graph, role)]) for role in ROLES}
        return Matrices(self.users, _NO_ITEMS, none, none, *sides, times=graph.times, marks=graph.marks, **roles)  # type: ignore[arg-type]

    def with_settings(self, settings: InferenceSettings) -> "GraphState":
        """Verdicts, rings and factions don't depend on them, so those that are known are kept."""
        other = replace(self, settings=settings)
        vars(other).update({name: vars(self)[name] for name in ("judge", "rings", "structure") if name in vars(self)})
        return other

    def at(self, time: float) -> "GraphState":
        graph, spans = terms.as_at(self.graph, self.spans, time)
        return replace(self, graph=graph, spans=spans, as_of=time)

    def with_users(self, ids: Any) -> "GraphState":
        """Positions move if any of these is new."""
        if not len(unseen := np.asarray(ids, object)[self.users.match(ids) < 0]):
            return self
        users = self.users.merged(IdIndex.sorted(map(composed, unseen)))
        places, spans = users.find(self.users.ids), self.spans
        spans = replace(spans, source=places[spans.source], target=places[spans.target])
        graph = self.graph.renumbered(places, len(users))
        return replace(self, users=users, graph=graph, anchors=places[self.anchors], spans=spans)

    def with_terms(self, pairs: np.ndarray, new: Terms) -> "GraphState":
        """The pairs of positions with these distinct keys have just these terms."""
        if not len(pairs):
            return self
        graph, spans = terms.with_terms(self.graph, self.spans, pairs, new)
        return replace(self, graph=graph, spans=spans)


def answers_for(judge: PairJudge, users: IdIndex, sources: Any, targets: Any, for_members: bool) -> list[Answer]:
    viewers, found = users.match([*(source or "" for source in sources), *targets]).reshape(2, -1)
    return answers(judge, users.ids, viewers, found, targets, for_members)
