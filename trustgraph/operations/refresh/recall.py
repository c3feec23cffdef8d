"""The watcher's memory of what it has stored, with which a round passes over sources that would stay as they are.

An edit reaches most walks of a dense graph, and moves few of them by more than the tolerance. Computing a source takes
a fraction of the time that marking, reading and settling it does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from trustgraph.core.edges import InferredEdges
from trustgraph.inference.differences import differences
from trustgraph.inference.methods import batches, edges_by_batch, most_edges
from trustgraph.operations.refresh.plan import Plan

MOST_EDGES = 5_000_000


@dataclass(frozen=True, eq=False)
class Recall:
    """All the stored edges of some sources. Their ends are node numbers, as positions move between rounds."""

    edges: InferredEdges = field(default_factory=lambda: InferredEdges.joined([]))

    def narrowed(self, plan: Plan, tolerance: float, between_batches: Callable[[], None]) -> Plan:
        """Without the sources that a change merely reaches, and whose edges are right as they are stored."""
        users = plan.survey.users
        held = self.edges[np.isin(self.edges.source, users.numbers[plan.only_reached])]
        held = replace(held, source=users.find(held.source), target=users.find(held.target))
        held = held[np.argsort(held.source, kind="stable")]
        same = np.unique(held.source)
        jobs, differing = batches(same, most_edges(plan.survey.graph, plan.settings)), [same[:0]]
        for sources, computed in zip(jobs, edges_by_batch(plan.method, jobs), strict=True):
            stored = held[slice(*np.searchsorted(held.source, [sources[0], sources[-1] + 1]))]
            found = differences(stored, computed, tolerance)
            differing += [found.missing.source, found.corrected.source, stored.source[found.surplus]]
            between_batches()
        return replace(plan, sources=np.setdiff1d(plan.sources, np.setdiff1d(same, np.concatenate(differing))))

    def after(self, plan: Plan, written: Sequence[InferredEdges]) -> "Recall":
        """`written` has, by position, what some of the plan's sources now hold. The others' are no longer known."""
        numbers, new = plan.survey.users.numbers, InferredEdges.joined(written)
        kept = self.edges[~np.isin(self.edges.source, numbers[plan.sources])]
        edges = InferredEdges.joined([kept, replace(new, source=numbers[new.source], target=numbers[new.target])])
        return Recall(edges)
