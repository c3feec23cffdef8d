"""TrustWalker (Jamali and Ester 2009), as the exact expectation of its random walks."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.compute.threads import spans, threaded
from trustgraph.core.checks import NonNegative, Switch, Whole
from trustgraph.core.progress import task
from trustgraph.models.base import State
from trustgraph.models.baselines.factorization import range_scale, rescaled, row_shares
from trustgraph.models.baselines.neighbourhood import Neighbourhood
from trustgraph.models.history import pattern
from trustgraph.models.ranking import CIRCLE, OWN
from trustgraph.schema.matrices import Matrices

_ITEMS_PER_JOB = 512


class TrustWalker(Neighbourhood):
    """The mean rating that walks along trust bring back: of the item, or of a like item where the walk stops early.

    No walk is sampled, so there is no noise and no seed. The cost is a few passes over the edges for each distinct
    item asked about, so on a large graph give `recommend` its `candidates`.

    `shrink=0` is the paper's plain mean. With `follow_back`, which is ours, a walk at a user who trusts nobody goes
    on to those who trust that user.
    """

    name = "trustwalker"
    user_axes: ClassVar = {"means": (0,), "by_user": (0,), "by_item": (1,), "moves": (0, 1)}

    max_hops: Annotated[Whole, Field(ge=0, le=6)] = 6
    shrink: NonNegative = 0.5
    follow_back: Switch = False

    @property
    def hides_objectors(self) -> bool:
        """A way back is closed by distrust."""
        return not self.follow_back

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        origin, unit = range_scale(data.ratings, 0, 1)
        by_user = rescaled(data.ratings, origin, unit)
        means = np.bincount(row_of_cells(by_user), by_user.data, len(data.users)) / np.diff(by_user.indptr).clip(1)
        moves = data.trust + _ways_back(data) if self.follow_back else data.trust
        walks = {"by_user": by_user, "by_item": csr_array(by_user.T), "means": means, "moves": row_shares(moves)}
        return super()._fit(data, rng) | walks | {"origin": origin, "unit": unit}

    def _evidence(self, users: np.ndarray, items: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from trustgraph.models.baselines.trustwalker_kernel import expected_returns

        state = self.state
        by_user, by_item, moves = (
            (state[key].indptr.astype(np.uint64), state[key].indices.astype(np.uint32), state[key].data)
            for key in ("by_user", "by_item", "moves")
        )
        # No walk can bring back a rating for an item that nobody has rated.
        pairs = np.flatnonzero(np.diff(state["by_item"].indptr)[items])
        pairs = pairs[np.argsort(items[pairs], kind="stable")]
        distinct, starts = np.unique(items[pairs].astype(np.int64), return_index=True)
        starts, sources = np.append(starts, len(pairs)), users[pairs].astype(np.int64)
        sums = np.zeros((2, len(pairs)))

        def walk(span: tuple[int, int]) -> int:
            first, last = span
            asked = distinct[first:last], starts[first : last + 1], sources
            expected_returns(by_user, by_item, state["means"], moves, self.max_hops, *asked, sums)
            return last - first

        with task("Walking to items", len(distinct)) as advance:
            for done in threaded(walk, spans(len(distinct), _ITEMS_PER_JOB)):
                advance(done)
        returned, chance = np.zeros((2, len(users)))
        returned[pairs], chance[pairs] = sums
        return state["unit"] * returned + (state["origin"] - biases) * chance, chance

    def _best_positions(self, users: np.ndarray, n: int, barred: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """In blocks of items, so that each item is walked to once and a barred one never."""
        from trustgraph.models.top_kernel import best_columns

        best, scores = np.full((len(users), n), -1, dtype=np.int32), np.full((len(users), n), -np.inf)
        allowed = np.setdiff1d(np.arange(len(self.items)), [] if barred is None else barred).astype(np.int32)
        own = self.state["seen"][users].tocsc()
        with task("Ranking items", len(allowed)) as advance:
            for start, stop in spans(len(allowed), max(1, self.scores_per_chunk // max(1, len(users)))):
                items = allowed[start:stop]
                block = self._predict(np.tile(users, len(items)), np.repeat(items, len(users)))
                self._require_finite(block)
                block = block.reshape(len(items), len(users)).T
                block[own[:, items].nonzero()] = -np.inf
                best, scores = np.hstack([best, np.broadcast_to(items, block.shape)]), np.hstack([scores, block])
                kept = best_columns(np.ascontiguousarray(scores), n)
                best = np.where(kept >= 0, np.take_along_axis(best, kept, axis=1), np.int32(-1))
                scores = np.where(kept >= 0, np.take_along_axis(scores, kept, axis=1), -np.inf)
                advance(len(items))
        return best, scores

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        basis = super()._basis(users, items)
        return np.where((basis == CIRCLE) & (np.diff(self.state["moves"].indptr)[users] == 0), OWN, basis)


def _ways_back(data: Matrices) -> csr_array:
    """An edge from each user who trusts nobody to each of their trusters whom they don't distrust."""
    back = pattern(csr_array(data.trust.T))
    back = keep_cells(back, np.diff(data.trust.indptr)[row_of_cells(back)] == 0)
    return back - back * pattern(data.distrust)
