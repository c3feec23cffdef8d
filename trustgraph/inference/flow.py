"""Inference by flow: the walk with trust conserved, halted at the opposed, and with a quota of places.

    p_1        = the source's row of T, whose weights sum to W
    p_{t+1}    = (p_t of the expanded users) T                                t = 1 … max_hops − 1
    weight     = W Σ_t ξ (1−ξ)^(t−1) p_{t+1}
    opposition = W Σ_t ξ (1−ξ)^(t−1) Σ_i p_t(i) D(i, ·) / (all of i's weights, both signs)

docs/inference.md has the rules on who is expanded and admitted, and what they guarantee.
"""

from collections import deque
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.settings import InferenceSettings
from trustgraph.inference.graph import Evidence, SignedGraph
from trustgraph.inference.walk import Walk


class Flow(Walk):
    """The default `Method`."""

    def __init__(self, graph: SignedGraph, settings: InferenceSettings) -> None:
        super().__init__(graph, settings)
        # Fresh memory for a whole graph costs more than one flow does, so each call hands its own on.
        self._spare: deque[tuple[Any, Any]] = deque()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spare": deque()}

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        cut = (self.settings.top_k, self.settings.min_weight)
        sponsor, room = self._run("full_sponsor", int(source), int(target), *cut)
        return replace(super().evidence(source, target, paths), quota=(sponsor, room) if sponsor >= 0 else None)

    def halted(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._run("halted_users", sources.astype(np.int32))

    def _run(self, name: str, *arguments: Any) -> Any:
        from trustgraph.core.kernels import run
        from trustgraph.inference import flow_kernel, flow_places

        try:
            scratch, vouchers = self._spare.pop()
        except IndexError:
            scratch = flow_kernel.new_scratch(self.graph.size, len(self._gains))
            vouchers = flow_places.new_vouchers(self.graph.size, self.graph.trust.nnz)
        if hasattr(flow_places, name):
            result = run(getattr(flow_places, name), *self._arrays, scratch, vouchers, *arguments)
        else:
            result = run(getattr(flow_kernel, name), *self._arrays, scratch, *arguments)
        self._spare.append((scratch, vouchers))
        return result

    def _last_edges(self, source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
        trust, distrust = (side[:, [target]].toarray().ravel() for side in (self.graph.trust, self.graph.distrust))
        totals = (np.where(total > 0, total, 1) for total in (self._totals, self._arrays[1][3]))
        return trust / next(totals) * self._totals[source], distrust / next(totals) * self._totals[source]

    @cached_property
    def _arrays(self) -> tuple[Any, Any, Any]:
        trust, distrust = self.graph.trust, self.graph.distrust
        # NumPy sorts 16 bits by radix, several times as fast.
        fans = np.bincount(trust.indices, minlength=self.graph.size).clip(max=2**15).astype(np.uint16)
        users = np.argsort(~fans, kind="stable").astype(np.uint32)
        slots = np.empty_like(users)
        slots[users] = np.arange(len(users))

        def by_slot(side: csr_array, totals: np.ndarray) -> tuple[np.ndarray, ...]:
            return (
                side.indptr.astype(np.uint32),
                slots[side.indices],
                np.ascontiguousarray(side.data, np.float64),
                totals,
            )

        rules = (self._gains, self._floors, 1 - self.settings.stop_probability, (users, slots))
        return by_slot(trust, self._totals), by_slot(distrust, self._totals + distrust.sum(axis=1)), rules
