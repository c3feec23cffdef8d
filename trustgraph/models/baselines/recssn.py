"""After Tang, Aggarwal and Liu (2016): nearer to the mean friend than to the mean foe, weighted by reputation."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.core.checks import NonNegative, Switch
from trustgraph.models.baselines.descent import row_dots
from trustgraph.models.baselines.factorization import row_shares, rows_scaled
from trustgraph.models.baselines.signed_penalty import Penalty, RatingTerm, Regularized
from trustgraph.schema.matrices import Matrices

DAMPING = 0.85
PAGERANK_STEPS = 50


class RecSSN(Regularized):
    """Adds alpha/2 Σ max(0, ‖p − mean friend‖² − ‖p − mean foe‖²), where a missing mean is the user's own p.

    With `reputation`, a user's errors count by 1 / (1 + ln rank) in a signed PageRank.
    """

    name = "recssn"

    alpha: NonNegative = 5.0
    reputation: Switch = True

    def _rating_term(self, data: Matrices) -> RatingTerm:
        term = super()._rating_term(data)
        if not self.reputation:
            return term
        weights = reputations(data.trust, data.distrust)[row_of_cells(data.ratings)]
        return replace(term, weights=weights / weights.mean())

    def _penalty(self, data: Matrices) -> Penalty:
        from_friends, from_foes, alpha = _from_mean(data.trust), _from_mean(data.distrust), self.alpha

        def term(users: np.ndarray) -> tuple[float, np.ndarray]:
            near, far = from_friends @ users, from_foes @ users
            excess = row_dots(near, near) - row_dots(far, far)
            on = alpha * (excess > 0)[:, None]
            return alpha * excess.clip(0).sum() / 2, from_friends.T @ (on * near) - from_foes.T @ (on * far)

        return term


def reputations(trust: csr_array, distrust: csr_array) -> np.ndarray:
    """1 / (1 + ln rank) by a PageRank in which distrust passes on negative mass. Tied users share their mean rank."""
    incoming = rows_scaled(trust - distrust, (trust + distrust).sum(axis=1)).T
    scores = np.ones(trust.shape[0])
    for _ in range(PAGERANK_STEPS):
        scores = 1 - DAMPING + DAMPING * (incoming @ scores)
    _, group, sizes = np.unique(-scores.round(9), return_inverse=True, return_counts=True)
    return 1 / (1 + np.log(sizes.cumsum() - (sizes - 1) / 2))[group]


def _from_mean(edges: csr_array) -> csr_array:
    """The matrix that takes each user's factors to their difference from their neighbours' mean, or else to 0."""
    return csr_array(diags_array((np.diff(edges.indptr) > 0).astype(float)) - row_shares(edges))
