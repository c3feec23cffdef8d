"""Inference by flow: the walk with trust conserved, halted at the opposed, and with a quota of places.

    p_1        = the source's row of T, whose weights sum to W
    p_{t+1}    = (p_t of the expanded users) T                                t = 1 … max_hops − 1
    weight     = W Σ_t ξ (1−ξ)^(t−1) p_{t+1}
    opposition = W Σ_t ξ (1−ξ)^(t−1) Σ_i p_t(i) D(i, ·) / (all of i's weights, both signs)

docs/inference.md has the rules on who is expanded and admitted, and what they guarantee.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import RowStore
from trustgraph.compute.scratch import ScratchPool
from trustgraph.inference.graph import Evidence, SignedGraph
from trustgraph.inference.walk import Walk
from trustgraph.schema.settings import InferenceSettings


class Side(NamedTuple):
    """Trust or distrust, by slot: each user's targets' slots and weights, and what those are divided by."""

    rows: RowStore
    totals: np.ndarray


class Flow(Walk):
    """The default `Method`."""

    def __init__(self, graph: SignedGraph, settings: InferenceSettings) -> None:
        super().__init__(graph, settings)
        self._pool: ScratchPool[tuple[Any, Any]] = ScratchPool()

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        from trustgraph.inference.flow_places import full_sponsor

        sponsor, room = self._call(full_sponsor, int(source), int(target), with_quota=True)
        return replace(super().evidence(source, target, paths), quota=(sponsor, room) if sponsor >= 0 else None)

    def halted(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._run("halted_users", sources.astype(np.int32))

    def _top_edges(self, sources: np.ndarray) -> tuple[np.ndarray, ...]:
        from trustgraph.inference.flow_places import top_edges

        return self._call(top_edges, sources, with_quota=True)

    def _run(self, name: str, *arguments: Any) -> Any:
        from trustgraph.inference import flow_kernel

        return self._call(getattr(flow_kernel, name), *arguments, with_quota=False)

    def _call(self, kernel: Any, *arguments: Any, with_quota: bool) -> Any:
        """A kernel that gives out places also takes the vouchers' memory, and the settings of the cut."""
        from trustgraph.compute.kernels import run

        trust, distrust = ((*side.rows.arrays, side.totals) for side in self.sides)
        rules = (self._gains, self._floors, 1 - self.settings.stop_probability, self.names)
        scratch, vouchers = memory = self._memory(len(trust[0]), len(trust[1]))
        if with_quota:
            arguments = (vouchers, *arguments, self.settings.top_k, self.settings.min_weight)
        result = run(kernel, trust, distrust, rules, scratch, *arguments)
        self._pool.hand_on(memory)
        return result

    def _memory(self, size: int, edges: int) -> tuple[Any, Any]:
        """The kernels' scratch and vouchers. New ones have room to spare, as an amended flow inherits them."""
        if spare := self._pool.take():
            scratch, vouchers = spare
            if len(scratch.role) >= size and len(vouchers.giver) > edges:
                return spare
        from trustgraph.inference.flow_kernel import new_scratch
        from trustgraph.inference.flow_places import new_vouchers

        room = size + size // 16
        return new_scratch(room, len(self._gains)), new_vouchers(room, edges + edges // 2)

    def _last_edges(self, source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
        trust, distrust = (side[:, [target]].toarray().ravel() for side in (self.graph.trust, self.graph.distrust))
        totals = (np.where(total > 0, total, 1) for total in divisors(self.graph))
        return trust / next(totals) * self._totals[source], distrust / next(totals) * self._totals[source]

    @cached_property
    def names(self) -> tuple[np.ndarray, np.ndarray]:
        """The user in each slot, and the slot of each user."""
        # NumPy sorts 16 bits by radix, several times as fast.
        fans = np.bincount(self.graph.trust.indices, minlength=self.graph.size).clip(max=2**15).astype(np.uint16)
        users = np.argsort(~fans, kind="stable").astype(np.uint32)
        slots = np.empty_like(users)
        slots[users] = np.arange(len(users))
        return users, slots

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        users, slots = self.names

        def by_slot(side: csr_array, totals: np.ndarray) -> Side:
            spans, weights = RowStore.of(side.indptr).arrays[0], np.ascontiguousarray(side.data, np.float64)
            return Side(RowStore(spans[users], slots[side.indices], weights), totals[users])

        trust, distrust = map(by_slot, (self.graph.trust, self.graph.foes), divisors(self.graph))
        return trust, distrust


def divisors(graph: SignedGraph) -> tuple[np.ndarray, np.ndarray]:
    """What each user's weights of trust are divided by, and those of distrust."""
    both = graph.totals + graph.distrust.sum(axis=1)
    return graph.totals, np.where(both > 0, both, 1)  # All that a user says may be struck.
