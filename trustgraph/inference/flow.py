"""Inference by flow: the walk with trust conserved, halted at the opposed, and with a quota of places.

    p_1        = the source's row of T, whose weights sum to W
    p_{t+1}    = (p_t of the expanded users) T                                t = 1 … max_hops − 1
    weight     = W Σ_t ξ (1−ξ)^(t−1) p_{t+1}
    opposition = W Σ_t ξ (1−ξ)^(t−1) Σ_i p_t(i) D(i, ·) / (all of i's weights, both signs)

docs/inference.md has the rules on who is expanded and admitted, and what they guarantee.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.inference.graph import Evidence
from trustgraph.inference.walk import Walk


class Flow(Walk):
    """The default `Method`."""

    kernel, lists_kernel = "trustgraph.inference.flow_kernel", "trustgraph.inference.flow_places"

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        cut = (self.settings.top_k, self.settings.min_weight)
        sponsor, room = self._run("full_sponsor", int(source), int(target), *cut, kernel=self.lists_kernel)
        return replace(super().evidence(source, target, paths), quota=(sponsor, room) if sponsor >= 0 else None)

    def halted(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._run("halted_users", sources.astype(np.int32))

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
