"""The projected user network, and trust reconstructed through it (after Pal and Jenamani).

The paper's formulas weren't available, so these are ours; docs/models.md states them.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.compute.threads import threaded
from trustgraph.core.progress import task
from trustgraph.models.history import pattern
from trustgraph.models.products import parts

# Takes the rows, the columns and the values of some cells of a product, and gives their final values.
Finish = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

_PRODUCTS_PER_BLOCK = 2_000_000


def project(ratings: csr_array, top_k: int) -> csr_array:
    """For each user, the `top_k` others with the largest Jaccard overlap of rated items."""
    rated, counts = pattern(ratings), np.diff(ratings.indptr)

    def jaccard(users: np.ndarray, others: np.ndarray, common: np.ndarray) -> np.ndarray:
        return common / (counts[users] + counts[others] - common)

    return _top_of_product("Projecting users", rated, csr_array(rated.T), jaccard, top_k)


def reconstruct(trust: csr_array, distrust: csr_array, projection: csr_array, view: str, top_k: int) -> csr_array:
    """Up to `top_k` new neighbours for each user, none of whom the user already trusts or distrusts.

    In the "truster" view a user borrows the trust of users like them, which also serves one who trusts nobody. In the
    "trustee" view a user extends their trust to users like those they trust. Either is a mean of `trust`, weighted by
    the overlap with those like users who have any trust to give, or have received any.
    """
    if view == "truster":
        left, right, totals = projection, trust, projection @ (np.diff(trust.indptr) > 0)
    else:
        left, right, totals = trust, csr_array(projection.T), projection @ (trust.sum(axis=0) > 0)

    def mean(users: np.ndarray, others: np.ndarray, sums: np.ndarray) -> np.ndarray:
        return sums / totals[users if view == "truster" else others]

    return _top_of_product("Reconstructing trust", left, right, mean, top_k, pattern(trust, distrust))


def _top_of_product(
    name: str, left: csr_array, right: csr_array, finish: Finish, top_k: int, barred: csr_array | None = None
) -> csr_array:
    """The best cells of each row of left @ right, off the diagonal and outside `barred`. Ties go to the lower id.

    The product is built in blocks of rows of about equal work, because whole it is nearly dense.
    """
    from trustgraph.models.top_kernel import best_cells

    work = np.cumsum(pattern(left) @ np.diff(right.indptr))
    cuts = [0, *(np.flatnonzero(np.diff(work // _PRODUCTS_PER_BLOCK)) + 1), left.shape[0]]

    def block(span: tuple[int, int]) -> csr_array:
        start, stop = span
        cells = left[start:stop] @ right
        if barred is not None:
            cells = cells - cells * barred[start:stop]
        users = row_of_cells(cells) + start
        cells.data = np.where(users == cells.indices, 0, finish(users, cells.indices, cells.data))
        return keep_cells(cells, best_cells(*parts(cells), min(top_k, cells.shape[1])))

    blocks = []
    with task(name, left.shape[0]) as advance:
        for done in threaded(block, pairwise(cuts)):
            blocks.append(done)
            advance(done.shape[0])
    return vstack(blocks, format="csr")
