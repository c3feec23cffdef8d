"""The statements of a graph, and what each would count for from a witness with a full say."""

from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from trustgraph.compute.growing import RowStore
from trustgraph.compute.sparse import cells_of_rows, row_of_cells, values_at
from trustgraph.core.dates import DAY, now
from trustgraph.inference.graph import SIGNS, SignedGraph

# So many statements within the span, before or after, count in full. More share that budget.
OBJECTIONS, VOUCHES, BUDGET_SPAN = 10, 20, 90 * DAY
LATELY = 30 * DAY
_TIMEKEEPERS = 5
# Stands for no time, so far from any real one that undated statements share a budget of their own.
_UNDATED = 1e18


class Testimony:
    """`speaker`, `force`, `time` and `verified` are in the graph's order, trust first. A *cell* is a place there.

    `cap` is the weight that counts in full. Left out, it is the introducers' median, which fakes can't move.
    `latest` is when each user last spoke.
    """

    def __init__(self, graph: SignedGraph, is_introducer: np.ndarray, cap: float | None) -> None:
        self.graph, self._praise = graph, graph.trust.nnz
        self.speaker = np.concatenate([row_of_cells(getattr(graph, sign)) for sign in SIGNS])
        self.time = np.concatenate([graph.times_of(sign) for sign in SIGNS])
        weight = np.concatenate([graph.trust.data, graph.distrust.data])
        self.cap = cap or weighted_quantile(weight, is_introducer[self.speaker], 0.5)
        self.force = np.minimum(weight, self.cap) / self.cap
        self.force[self._praise :] *= self._objections_shares()
        self.verified = np.concatenate([graph.marked("verified", sign) for sign in SIGNS])
        past, self.latest = np.flatnonzero(self.time <= now()), np.full(graph.size, -np.inf)
        np.maximum.at(self.latest, self.speaker[past], self.time[past])
        self.present = present_of(self.latest[is_introducer])

    def trusts(self, cells: np.ndarray) -> np.ndarray:
        return cells < self._praise

    def recency(self, cells: np.ndarray, half_life: float) -> np.ndarray:
        return recency(self.time[cells], self.present, half_life)

    def about(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells of the statements about these users, and for each its target's place among them. -1 is nobody."""
        places, owner = cells_of_rows(self._turned.indptr, targets)
        return self.in_order_of_targets[places], owner

    @cached_property
    def by_target(self) -> RowStore:
        """The speakers, signs, force, recency, time or -inf, and `verified` of the statements about each user."""
        cells = self.in_order_of_targets
        columns = self.force[cells], self.recency(cells, LATELY), np.fmax(self.time[cells], -np.inf)
        return RowStore.of(self._turned.indptr, self.speaker[cells], self.trusts(cells), *columns, self.verified[cells])

    @property
    def in_order_of_targets(self) -> np.ndarray:
        return self._turned.data

    @cached_property
    def _turned(self) -> csc_array:
        """A transposition sorts by counting, which is several times as fast as argsort."""
        trust, distrust, size = self.graph.trust, self.graph.distrust, self.graph.size
        targets = np.concatenate([trust.indices, distrust.indices])
        starts = np.concatenate([trust.indptr, distrust.indptr[1:] + trust.nnz])
        return csr_array((np.arange(len(targets), dtype=np.int32), targets, starts), shape=(2 * size, size)).tocsc()

    def _objections_shares(self) -> np.ndarray:
        """What is struck stays spent, or striking some of a flood would strengthen the rest."""
        speakers, times, struck = self.speaker[self._praise :], self.time[self._praise :], self.graph.struck
        if struck is not None:
            speakers = np.append(speakers, row_of_cells(struck))
            times = np.append(times, values_at(self.graph.times.get("distrust"), struck))
        return _budget_shares(speakers, times, OBJECTIONS)[: self.graph.distrust.nnz]


def present_of(latest: np.ndarray) -> float:
    """The latest time since which several introducers have spoken, so that one edit or fakes can't move it."""
    latest = np.sort(latest[np.isfinite(latest)])[::-1]
    return float(latest[min(_TIMEKEEPERS, len(latest) // 2)]) if len(latest) else -np.inf


def recency(time: np.ndarray, present: float, half_life: float) -> np.ndarray:
    """The share that fading leaves, which is nothing without a time."""
    dated, left = time > -np.inf, np.zeros(len(time))
    left[dated] = np.exp2(np.maximum(present - time[dated], 0) / -half_life)
    return left


def earning(speakers: np.ndarray, force: np.ndarray, time: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The force that is left to the `counted` vouches within their speakers' budgets, and 0 for all others."""
    left, cells = np.zeros(len(force)), np.flatnonzero(counted)
    left[cells] = force[cells] * _budget_shares(speakers[cells], time[cells], VOUCHES)
    return left


def _budget_shares(speakers: np.ndarray, times: np.ndarray, budget: int) -> np.ndarray:
    """It goes by each statement's own time, so a flood doesn't gain force as it ages."""
    shares, busy = np.ones(len(speakers)), np.flatnonzero(np.bincount(speakers)[speakers] > budget)
    # Complex numbers sort by speaker, and then by time.
    keys = speakers[busy] + 1j * np.nan_to_num(times[busy], nan=_UNDATED)
    ordered, span = np.sort(keys, kind="stable"), 1j * BUDGET_SPAN
    near = np.searchsorted(ordered, keys + span, side="right") - np.searchsorted(ordered, keys - span)
    shares[busy] = np.minimum(budget / near, 1)
    return shares


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """1 if nothing has any weight."""
    if not (counted := weights > 0).any():
        return 1.0
    return float(np.quantile(values[counted], share, weights=weights[counted].astype(float), method="inverted_cdf"))
