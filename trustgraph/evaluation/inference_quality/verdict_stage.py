"""A calibrated graph with room for fakes, on which each attack on verdicts is made alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from trustgraph.compute.sparse import empty_csr, with_cells
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.judge import Judge

# A spotless account has praise and no distrust. It is solid with so many trusters and `trust`, and small with so few.
SOLID, SMALL = 12, (2, 3)
FAKES = 400
# Each case, what it measures, and whether more of that is worse.
Measure = tuple[str, str, bool]
Outcomes = Iterator[tuple[Measure, float]]


def each_of(speakers: ArrayLike, targets: ArrayLike, weight: float) -> np.ndarray:
    """Rows of speaker, target and signed weight, for all pairs."""
    sources, ends = np.meshgrid(speakers, targets)
    return in_pairs(sources.ravel(), ends.ravel(), weight)


def in_pairs(speakers: ArrayLike, targets: ArrayLike, weight: float) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(speakers, targets, weight))


class Stage:
    """It has the accounts from which attackers and victims are drawn. `heavy` and `light` are weights that it knows."""

    def __init__(self, graph: SignedGraph, anchors: np.ndarray, fit: Calibration) -> None:
        self.anchors, self.fit, self.fakes = anchors, fit, np.arange(FAKES) + graph.size
        self.graph = graph.renumbered(np.arange(graph.size), graph.size + FAKES)
        self.before = Judge(self.graph, anchors, fit)
        self.fans, self.critics = (np.bincount(getattr(graph, sign).indices, minlength=graph.size) for sign in SIGNS)
        self.spotless = np.flatnonzero((self.fans > 0) & (self.critics == 0))
        solid = self.spotless[self.fans[self.spotless] >= SOLID]
        self.solid = solid[self.before.rule(solid).verdict == "trust"]
        self.small = self.spotless[np.isin(self.fans[self.spotless], SMALL)]
        self.heavy, self.light = max(graph.trust.data.max(), graph.distrust.data.max(initial=0)), graph.trust.data.min()
        self._time = max(np.nanmax(graph.times_of(sign), initial=0) for sign in SIGNS) + 1

    def after(self, *parts: np.ndarray) -> SignedGraph:
        """With these rows, which are its newest. In an undated graph they get a time all the same, as an edit does."""
        rows = np.concatenate(parts)
        rows = rows[rows[:, 0] != rows[:, 1]]
        sources, targets, weights = rows[np.unique(rows[:, 0] * self.graph.size + rows[:, 1], return_index=True)[1]].T

        def said(matrix: csr_array, sign: int, values: ArrayLike) -> csr_array:
            values = np.where(np.sign(weights) == sign, values, np.nan)
            return with_cells(matrix, sources.astype(np.int64), targets.astype(np.int64), values)

        graph, both = self.graph, list(zip(SIGNS, (1, -1), strict=True))
        trust, distrust = (said(getattr(graph, name), sign, abs(weights)) for name, sign in both)
        times = {name: said(graph.times.get(name, empty_csr(trust.shape)), sign, self._time) for name, sign in both}
        return replace(graph, trust=trust, distrust=distrust, times=times)

    def words(self, targets: np.ndarray, *parts: np.ndarray, viewer: int | None = None) -> np.ndarray:
        judge = Judge(self.after(*parts), self.anchors, self.fit)
        return judge.rule(targets, None if viewer is None else np.full(len(targets), viewer)).verdict


def percent(words: np.ndarray, wanted: tuple[str, ...] = ("trust",)) -> float:
    return 100 * float(np.isin(words, wanted).mean())
