"""`GraphState`: the statements and roles of one moment, and all that is worked out from them on first use."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import EarlyNotes
from trustgraph.compute.sparse import cells_at, empty_csr, with_cells
from trustgraph.core.ids import IdIndex, composed
from trustgraph.core.progress import task
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.graph import ROLES, SIGNS, Method
from trustgraph.inference.holdout import before
from trustgraph.inference.statuses import Reaches, reaches_in
from trustgraph.reports.answers import Answer
from trustgraph.reports.calibration import Calibration
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.explain.viewpoint import Viewpoint
from trustgraph.structure.balance import Structure
from trustgraph.verdicts.judge import Judge, PairJudge
from trustgraph.verdicts.reasons import answers
from trustgraph.verdicts.rings import Ring, find_rings

_NO_ITEMS = IdIndex([], "item")
_NO_PAST = pd.DataFrame(columns=["source", "target", "value", "time", "since", "until"])


@dataclass(frozen=True, eq=False)
class GraphState:
    """It never changes, and threads may share it. `anchors` are ascending positions among the `users`.

    By ids, `banned_at` has the times of bans, `early` the notes on statements that came early, and `past` what has been
    replaced, retracted or unbanned, as in `history.Spans`. With `as_of`, it is the graph of that time.
    """

    users: IdIndex
    graph: SignedGraph
    settings: InferenceSettings
    anchors: np.ndarray
    calibration: Calibration | None
    banned_at: Mapping[str, float] = field(default_factory=dict)
    early: EarlyNotes = field(default_factory=dict)
    past: pd.DataFrame = field(default_factory=lambda: _NO_PAST)
    as_of: float | None = None

    def __post_init__(self) -> None:
        self.users.prepare_for_threads()

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.graph, self.anchors, self.calibration)

    @cached_property
    def method(self) -> Method:
        if "judge" in vars(self) and (flow := self.judge.witnesses.flow).settings == self.settings:
            return flow
        return method_for(self.graph, self.settings)

    @cached_property
    def reaches(self) -> Reaches:
        return reaches_in(self.graph, self.method.max_hops)

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.graph)

    @cached_property
    def rings(self) -> list[Ring]:
        with task("Looking for rings"):
            return find_rings(self.judge.community, self.judge.everyone["verdict"].to_numpy())

    @cached_property
    def warned_anchors(self) -> list[str]:
        """Only named or stored ones can be: others are chosen afresh."""
        return self.users.ids[self.judge.warned_anchors()].tolist() if len(self.anchors) else []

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
        return Matrices(self.users, _NO_ITEMS, none, none, *sides, times=graph.times, **roles)  # type: ignore[arg-type]

    def at(self, time: float) -> "GraphState":
        """With the statements and bans that stood then."""
        graph, past = before(self.graph, np.nextafter(time, np.inf)), self.past
        by_then = [not self.banned_at.get(user, np.nan) > time for user in self.users.ids[graph.banned]]
        # Spans overlap where a time is missing or false. Then the one that ended first is the truest.
        stood = past[(past["since"] <= time) & (time < past["until"])].sort_values("until")
        is_ban = stood["source"] == stood["target"]
        banned = np.union1d(graph.banned[np.array(by_then, bool)], self.users.positions(stood["source"][is_ban]))
        then = replace(self, graph=replace(graph, banned=banned), as_of=time)
        stood = stood[~is_ban].drop_duplicates(["source", "target"])
        return then.with_statements(*(stood[name].to_numpy() for name in ("source", "target", "value", "time")))

    def with_users(self, ids: Any) -> "GraphState":
        """Positions move if any of these is new."""
        if not len(unseen := np.asarray(ids, object)[self.users.match(ids) < 0]):
            return self
        users = self.users.merged(IdIndex.sorted(map(composed, unseen)))
        graph = SignedGraph.of(self.matrices().on(users, _NO_ITEMS))
        return replace(self, users=users, graph=graph, anchors=users.find(self.users.ids[self.anchors]))

    def with_statements(self, sources: Any, targets: Any, weights: np.ndarray, times: np.ndarray) -> "GraphState":
        """Distinct pairs of its users get just these signed weights, where 0 or NaN is no statement."""
        if not len(weights):
            return self
        ends, sides, dated = (self.users.match(sources), self.users.match(targets)), {}, {}
        for sign, signed in zip(SIGNS, (weights, -weights), strict=True):
            values, old = np.where(signed > 0, signed, np.nan), getattr(self.graph, sign)
            sides[sign] = with_cells(old, *ends, values)
            old_times = self.graph.times.get(sign, empty_csr(old.shape))
            dated[sign] = with_cells(old_times, *ends, np.where(np.isnan(values), np.nan, times))
        return replace(self, graph=replace(self.graph, times=dated, **sides))

    def statements_of(self, sign: str, sources: Any, targets: Any) -> tuple[np.ndarray, np.ndarray]:
        """These pairs' weights of one sign and their times, each NaN where there is none."""
        ends, side = (self.users.match(sources), self.users.match(targets)), getattr(self.graph, sign)
        weights, times = cells_at(side, *ends), cells_at(self.graph.times.get(sign, empty_csr(side.shape)), *ends)
        return np.where(weights == 0, np.nan, weights), np.where(times == 0, np.nan, times)


def answers_for(judge: PairJudge, users: IdIndex, sources: Any, targets: Any, for_members: bool) -> list[Answer]:
    viewers, found = users.match([*(source or "" for source in sources), *targets]).reshape(2, -1)
    return answers(judge, users.ids, viewers, found, targets, for_members)
