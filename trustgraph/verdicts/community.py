"""The community's view: everyone's standing, by the trust that reaches them from the anchors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from trustgraph.core.dates import DAY, now
from trustgraph.core.sparse import cells_of_rows, row_of_cells, with_values
from trustgraph.inference.graph import SIGNS, SignedGraph

ANCHORS = 20
STOP, STEPS = 0.15, 30
RECENT_HALF_LIFE = 30 * DAY
_QUORUM = 5
# Those with a full say hold this share of all visits, and a weight counts in full from this quantile up.
_FULL_SAY, _FULL_WEIGHT = 0.9, 0.5


def most_trusted(graph: SignedGraph) -> np.ndarray:
    """Anchors for a graph that names none: those with the most trusters inside its largest strongly connected part."""
    trust = graph.in_force.trust
    if not trust.nnz:
        return np.empty(0, np.int64)
    parts = connected_components(trust, connection="strong")[1]
    sizes = np.bincount(parts)[parts]
    if sizes.max() < 2:
        return np.empty(0, np.int64)
    inside = parts == parts[sizes.argmax()]
    fans = np.bincount(trust.indices, inside[row_of_cells(trust)], graph.size) * inside
    return np.sort(np.argsort(-fans, kind="stable")[: min(ANCHORS, sizes.max())])


@dataclass(frozen=True, eq=False)
class Testimony:
    """All statements, ordered by target. A question is about few, so most columns are worked out only for those.

    `weight` and `time` are in the graph's order, trust first, and `places` leads there.
    """

    starts: np.ndarray
    witness: np.ndarray
    trusts: np.ndarray
    places: np.ndarray
    weight: np.ndarray
    time: np.ndarray
    cap: float
    present: float

    def strength(self, cells: np.ndarray) -> np.ndarray:
        """Up to 1."""
        return np.minimum(self.weight[self.places[cells]] / self.cap, 1)

    def recency(self, cells: np.ndarray) -> np.ndarray:
        """The share that fading leaves, which is nothing without a time."""
        age = np.maximum(self.present - self.time[self.places[cells]], 0)
        return np.where(np.isnan(age), 0, np.exp2(age / -RECENT_HALF_LIFE))

    def about(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The statements about these users, and for each its target's place among them. -1 is nobody."""
        return cells_of_rows(self.starts, targets)


class Community:
    """`scale` turns visits into standing, and `cap` is the weight that counts in full.

    Left out, both come from accounts with standing alone, so that those whom nobody trusts can't move them.
    """

    def __init__(
        self, graph: SignedGraph, anchors: np.ndarray, scale: float | None = None, cap: float | None = None
    ) -> None:
        self.graph = graph.in_force
        self.anchors = anchors[~np.isin(anchors, graph.banned)]
        trust = self.graph.trust
        self._shares = with_values(trust, trust.data / np.repeat(self.graph.totals, np.diff(trust.indptr)))
        # By coordinates, a product is one long loop. With so few cells a row, that is much the faster.
        self._degrees, self._into = np.diff(trust.indptr), self._shares.T.tocoo(copy=False)
        visits = arriving = np.bincount(self.anchors, minlength=graph.size) * STOP / max(len(self.anchors), 1)
        for _ in range(STEPS - 1):
            arriving = (1 - STOP) * (self._into @ arriving)
            visits = visits + arriving
        self.scale = scale or 1 / _quantile(visits, visits, 1 - _FULL_SAY)
        self.standing = self.scale * visits
        self.say = np.minimum(self.standing, 1)
        self.cap = cap or self._usual_cap()

    def step(self, mass: np.ndarray) -> np.ndarray:
        """Where each column of mass arrives. While few users hold any, only their statements are read."""
        holders = np.flatnonzero(mass.reshape(len(mass), mass[:1].size).any(axis=1))
        if self._degrees[holders].sum() < self._shares.nnz / 3:
            return self._shares[holders].T @ mass[holders]
        return (self._into @ mass[:, 0])[:, None] if mass.shape[1:] == (1,) else self._shares.T @ mass

    def _usual_cap(self) -> float:
        sides = [getattr(self.graph, sign) for sign in SIGNS]
        says = np.concatenate([self.say[row_of_cells(side)] for side in sides])
        return _quantile(np.concatenate([side.data for side in sides]), says, _FULL_WEIGHT)

    def _present(self, starts: np.ndarray, time: np.ndarray) -> float:
        """The latest time since which a quorum has spoken, so that one edit or a few fakes can't move it."""
        past, latest = np.flatnonzero(time <= now()), np.full(self.graph.size, -np.inf)
        np.maximum.at(latest, (np.searchsorted(starts, past, side="right") - 1) % max(len(latest), 1), time[past])
        says = self.say * np.isfinite(latest)
        if not says.any():
            return -np.inf
        return _quantile(latest, says, 1 - min(_QUORUM / says.sum(), 0.5))

    @cached_property
    def testimony(self) -> Testimony:
        trust, distrust, size = self.graph.trust, self.graph.distrust, self.graph.size
        weight, target = (np.concatenate([getattr(trust, a), getattr(distrust, a)]) for a in ("data", "indices"))
        # A transposition sorts by counting, which is several times as fast as argsort.
        starts = np.concatenate([trust.indptr, distrust.indptr[1:] + trust.nnz])
        places = np.arange(len(target), dtype=target.dtype)
        by_target = csr_array((places, target, starts), shape=(2 * size, size)).tocsc()
        trusts, time = by_target.indices < size, np.concatenate([self.graph.times_of(sign) for sign in SIGNS])
        witness = np.where(trusts, by_target.indices, by_target.indices - size)
        columns = witness, trusts, by_target.data, weight, time
        return Testimony(by_target.indptr.astype(np.int64), *columns, self.cap, self._present(starts, time))


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    counted = weights > 0
    return (
        float(np.quantile(values[counted], share, weights=weights[counted], method="inverted_cdf"))
        if counted.any()
        else 1.0
    )
