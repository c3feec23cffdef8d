"""The statements of a graph, and what each would count for from a witness with a full say."""

from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from trustgraph.compute.growing import RowStore
from trustgraph.compute.sparse import cells_of_rows, row_of_cells, with_values
from trustgraph.core.dates import DAY, now
from trustgraph.inference.graph import SIGNS, SignedGraph

# So many objections within the span, before or after, count in full. More share that budget.
BUDGET, BUDGET_SPAN = 10, 90 * DAY
LATELY = 30 * DAY
_QUORUM = 5
# Stands for no time, so far from any real one that undated objections share a budget of their own.
_UNDATED = 1e18


class Testimony:
    """`speaker`, `force` and `time` are in the graph's order, trust first. A statement's *cell* is its place there.

    `cap` is the weight that counts in full. Left out, it is the median by `say`, so that fakes can't move it.
    """

    def __init__(self, graph: SignedGraph, say: np.ndarray, cap: float | None) -> None:
        self.graph, self._praise = graph, graph.trust.nnz
        self.speaker = np.concatenate([row_of_cells(getattr(graph, sign)) for sign in SIGNS])
        self.time = np.concatenate([graph.times_of(sign) for sign in SIGNS])
        weight = np.concatenate([graph.trust.data, graph.distrust.data])
        self.cap = cap or weighted_quantile(weight, say[self.speaker], 0.5)
        self.force = np.minimum(weight, self.cap) / self.cap
        self.force[self._praise :] *= _budget_shares(self.speaker[self._praise :], self.time[self._praise :])
        self.present = self._present(say)

    def trusts(self, cells: np.ndarray) -> np.ndarray:
        return cells < self._praise

    def recency(self, cells: np.ndarray | slice, half_life: float) -> np.ndarray:
        """The share that fading leaves, which is nothing without a time."""
        return np.fmax(np.exp2(np.maximum(self.present - self.time[cells], 0) / -half_life), 0)

    def as_sides(self, values: np.ndarray) -> tuple[csr_array, csr_array]:
        """A value for each cell, as matrices of trust and of distrust."""
        trust, distrust = np.split(values, [self._praise])
        return with_values(self.graph.trust, trust), with_values(self.graph.distrust, distrust)

    def about(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells of the statements about these users, and for each its target's place among them. -1 is nobody."""
        places, owner = cells_of_rows(self._turned.indptr, targets)
        return self._turned.data[places], owner

    @cached_property
    def by_target(self) -> RowStore:
        """The speakers, signs, force, recency and time, or -inf, of the statements about each user."""
        cells = self._turned.data
        columns = self.force[cells], self.recency(cells, LATELY), np.fmax(self.time[cells], -np.inf)
        return RowStore.of(self._turned.indptr, self.speaker[cells], self.trusts(cells), *columns)

    @cached_property
    def _turned(self) -> csc_array:
        """A transposition sorts by counting, which is several times as fast as argsort."""
        trust, distrust, size = self.graph.trust, self.graph.distrust, self.graph.size
        targets = np.concatenate([trust.indices, distrust.indices])
        starts = np.concatenate([trust.indptr, distrust.indptr[1:] + trust.nnz])
        return csr_array((np.arange(len(targets), dtype=np.int32), targets, starts), shape=(2 * size, size)).tocsc()

    def _present(self, say: np.ndarray) -> float:
        """The latest time since which a quorum has spoken, so that one edit or a few fakes can't move it."""
        past, latest = np.flatnonzero(self.time <= now()), np.full(self.graph.size, -np.inf)
        np.maximum.at(latest, self.speaker[past], self.time[past])
        says = say * np.isfinite(latest)
        return weighted_quantile(latest, says, 1 - min(_QUORUM / says.sum(), 0.5)) if says.any() else -np.inf


def _budget_shares(speakers: np.ndarray, times: np.ndarray) -> np.ndarray:
    """It goes by each objection's own time, so a flood doesn't gain force as it ages."""
    shares, busy = np.ones(len(speakers)), np.flatnonzero(np.bincount(speakers)[speakers] > BUDGET)
    # Complex numbers sort by speaker, and then by time.
    keys = speakers[busy] + 1j * np.nan_to_num(times[busy], nan=_UNDATED)
    ordered, span = np.sort(keys, kind="stable"), 1j * BUDGET_SPAN
    near = np.searchsorted(ordered, keys + span, side="right") - np.searchsorted(ordered, keys - span)
    shares[busy] = np.minimum(BUDGET / near, 1)
    return shares


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """1 if nothing has any weight."""
    if not (counted := weights > 0).any():
        return 1.0
    return float(np.quantile(values[counted], share, weights=weights[counted], method="inverted_cdf"))
