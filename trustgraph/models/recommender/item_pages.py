"""An item's stars, and whose review of it to read first. Neither reads any distrust but the viewer's own."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_at, cells_of_rows, row_cells, row_of_cells, with_values
from trustgraph.models.recommender.lists.signals import Crowd
from trustgraph.models.recommender.raters import within_budget
from trustgraph.models.recommender.votes import by_column, shares

# An item starts with so many ratings at the mean of all.
PRIOR = 4
# All that raters lack of a voice counts for this share of the prior and the voices, so it has a ninth of the weight.
_BUDGET = 1 / 8
# What a viewer's best friend counts for on top of their voice, and all whom the friends trust together.
_FRIEND, _INFERRED = 2, 2
WHY = np.array(["own", "friend", "inferred", "voice", "unknown", "foe"], object)


class ItemPages:
    """It is made once for a model's state. After that a page costs its raters, and the viewer's friends' trust."""

    def __init__(self, crowd: Crowd, ratings: csr_array) -> None:
        raters, self._crowd = crowd.raters, crowd
        shown = ~raters.banned[row_of_cells(ratings)]
        weights = shown.astype(float)
        if raters.budget is not None:
            voiced = raters.voiced(ratings, weights)
            allowed = _BUDGET * (PRIOR + np.bincount(ratings.indices, voiced, ratings.shape[1]))
            weights = voiced + within_budget(ratings.indices, weights - voiced, allowed)
        # By voices alone, as shills could rate every item.
        basis = voiced if raters.budget is not None and voiced.any() else weights
        self._mean = float(np.average(ratings.data, weights=basis)) if basis.any() else 0.0
        by_item = with_values(ratings, np.arange(ratings.nnz), np.int64).tocsc()
        kept = shown[by_item.data]
        self._starts, cells = np.append(0, np.cumsum(kept))[by_item.indptr], by_item.data[kept]
        self._raters, self._ratings, self._weights = by_item.indices[kept], ratings.data[cells], weights[cells]

    def stars(self, items: np.ndarray, viewer: int) -> tuple[np.ndarray, np.ndarray]:
        """Also how many have rated each. Item -1 is unknown, and viewer -1 a visitor."""
        cells, owner = cells_of_rows(self._starts, items)
        friendship, inferred, is_foe = self._circle(viewer, self._raters[cells])
        weights = (self._weights[cells] + _FRIEND * friendship + _INFERRED * inferred) * ~is_foe
        sums, totals, raters = (
            np.bincount(owner, part, len(items)) for part in (weights * self._ratings[cells], weights, None)
        )
        return np.where(raters > 0, (sums + PRIOR * self._mean) / (totals + PRIOR), np.nan), raters

    def reviewers(self, item: int, viewer: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The raters in their order, their ratings, and one of `WHY` for each."""
        cells = cells_of_rows(self._starts, np.array([item]))[0]
        raters, (voices, backing) = self._raters[cells], self._voices_and_backing
        friendship, inferred, is_foe = self._circle(viewer, raters)
        rank = np.select(
            [raters == viewer, is_foe, friendship > 0, inferred > 0, voices[raters] > 0], [0, 5, 1, 2, 3], 4
        )
        order = np.lexsort((-backing[raters], -inferred, -friendship, rank))
        return raters[order], self._ratings[cells][order], WHY[rank[order]]

    @cached_property
    def _voices_and_backing(self) -> tuple[np.ndarray, np.ndarray]:
        """Backing is the voices of a user's trusters."""
        voices = self._crowd.raters.voices
        return voices, with_values(self._crowd.edges.trust, 1).T @ voices

    @cached_property
    def _passed_on(self) -> csr_array:
        return shares(self._crowd.edges.trust, 0)

    def _circle(self, viewer: int, raters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each rater: the viewer's trust; their share of it when each friend shares theirs out; and being a foe."""
        if viewer < 0:
            return np.zeros(len(raters)), np.zeros(len(raters)), np.zeros(len(raters), bool)
        edges = self._crowd.edges
        friends = by_column(edges.friends_of(np.array([viewer])), ~self._crowd.lists.banned)
        inferred = shares(friends, 1) @ self._passed_on
        trust, second = (
            cells_at(row, np.zeros_like(raters), raters) * (raters != viewer) for row in (friends, inferred)
        )
        return trust, second, np.isin(raters, row_cells(edges.distrust, viewer)[0])
