"""A flow that takes changed statements at the cost of their number, and not of the graph's size."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import longer
from trustgraph.inference.flow import Flow, Side, divisors
from trustgraph.inference.graph import Amendment, SignedGraph
from trustgraph.schema.edges import InferredEdges


class AmendedFlow:
    """It gives the `edges` of a flow on the amended graph. A ban amends all who trust the banned.

    New users come after the others here. The kernel breaks ties by position, so it gets their ranks by id.
    """

    def __init__(self, flow: Flow) -> None:
        self.flow, self.max_hops = flow, flow.max_hops
        self.slots, _ = flow.names[1], flow.sides
        self.by_rank = self.ranks = np.arange(flow.graph.size)

    def amended(self, change: Amendment, by_rank: np.ndarray | None) -> Self:
        """`by_rank` has the positions in the order of their ids. It is needed only if some users are new."""
        other, flow, size = copy(self), copy(self.flow), change.size
        other.flow, graph = flow, self._in_force(change)
        if by_rank is not None:
            other.slots = np.append(self.slots, np.arange(len(self.slots), size, dtype=np.uint32))
            other.by_rank, other.ranks, users = by_rank, np.empty_like(by_rank), np.empty_like(other.slots)
            other.ranks[by_rank] = np.arange(size)
            users[other.slots] = other.ranks
            flow.names = users, other.slots[by_rank]
        slots = other.slots[change.places]

        def side(old: Side, new: csr_array, totals: np.ndarray) -> Side:
            rows, all_totals = slots[change.speakers], longer(old.totals, size)
            all_totals[rows] = totals[change.speakers]
            counts = np.diff(new.indptr)[change.speakers]
            return Side(old.rows.replaced(rows, counts, slots[new.indices], new.data, size=size), all_totals)

        trust, distrust = map(side, flow.sides, (graph.trust, graph.foes), divisors(graph))
        flow.sides = trust, distrust
        return other

    def edges(self, sources: np.ndarray) -> InferredEdges:
        edges = self.flow.edges(self.ranks[sources])
        return replace(edges, source=self.by_rank[edges.source], target=self.by_rank[edges.target])

    def _in_force(self, change: Amendment) -> SignedGraph:
        return change.graph.faded(self.flow.settings.half_life).in_force


class ReachingFlow(AmendedFlow):
    """It also gives the `reach`, which a refresh needs and a verdict doesn't."""

    def __init__(self, flow: Flow) -> None:
        super().__init__(flow)
        # The shares of the rows that were replaced, which the flow's own matrix for `reach` lacks.
        self.replaced_rows = np.empty(0, np.int64)
        self.replaced_shares = csr_array((0, flow.graph.size))

    @property
    def is_worn(self) -> bool:
        """Whether the replaced rows cost so much that a new flow would pay."""
        return self.replaced_shares.nnz > self.flow.graph.trust.nnz // 4

    def amended(self, change: Amendment, by_rank: np.ndarray | None) -> Self:
        other = super().amended(change, by_rank)
        speakers, shares = change.places[change.speakers], self._in_force(change).shares()[change.speakers]
        staying = np.flatnonzero(~np.isin(self.replaced_rows, speakers))
        old = self.replaced_shares[staying]
        cells = np.append(old.data, shares.data), np.append(old.indices, change.places[shares.indices])
        other.replaced_rows = np.append(self.replaced_rows[staying], speakers)
        starts = np.append(old.indptr, old.nnz + shares.indptr[1:])
        other.replaced_shares = csr_array((*cells, starts), shape=(len(other.replaced_rows), change.size))
        return other

    def reach(self, users: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return self.flow.reach_by(self._step_back, len(self.slots), users, shares)

    def _step_back(self, users: np.ndarray, masses: np.ndarray) -> np.ndarray:
        old, at_users = users < self.flow.graph.size, np.zeros(len(self.slots))
        arriving, at_users[users] = self.flow.step_back(users[old], masses[old]), masses
        arriving = arriving if len(arriving) == len(at_users) else longer(arriving, len(at_users))
        arriving[self.replaced_rows] = self.replaced_shares @ at_users
        return arriving
