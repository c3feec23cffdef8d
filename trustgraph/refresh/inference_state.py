"""A replica, made ready for inference under some settings."""

from dataclasses import dataclass, replace

import numpy as np

from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.amended_flow import ReachingFlow
from trustgraph.inference.flow import Flow
from trustgraph.inference.graph import Inferring
from trustgraph.inference.methods import most_edges
from trustgraph.replica.growing_users import GrowingUsers
from trustgraph.replica.replica import Replica
from trustgraph.schema.settings import InferenceSettings


@dataclass(frozen=True, eq=False)
class InferenceState:
    """Positions are those of `users`. Once amended, it has no `graph`, so only the sparse engine can run."""

    replica: Replica
    settings: InferenceSettings
    users: GrowingUsers
    method: Inferring
    graph: SignedGraph | None

    @classmethod
    def of(cls, replica: Replica, settings: InferenceSettings) -> "InferenceState":
        graph = replica.graph
        return cls(replica, settings, GrowingUsers.starting_with(replica.users), method_for(graph, settings), graph)

    def after(self, replica: Replica, may_amend: bool) -> "InferenceState":
        """For a later replica. Under flow, a change of statements costs its own size."""
        if replica.judged == self.replica.judged and (may_amend or self.graph):
            return replace(self, replica=replica)
        touched = replica.since(self.replica)
        flow = ReachingFlow(self.method) if isinstance(self.method, Flow) else self.method
        if (
            not (may_amend and isinstance(flow, ReachingFlow))
            or flow.is_worn
            or touched is None
            or len(self.bans_changed(replica))
        ):
            return InferenceState.of(replica, self.settings)
        users, change = self.users.amendment(replica, np.union1d(touched.statements, touched.nodes))
        return InferenceState(
            replica, self.settings, users, flow.amended(change, None if users is self.users else users.by_rank()), None
        )

    @property
    def most_edges(self) -> int:
        return most_edges(len(self.users), self.settings)

    def bans_changed(self, replica: Replica) -> np.ndarray:
        return np.setxor1d(self.replica.roles.holders["banned"], replica.roles.holders["banned"])
