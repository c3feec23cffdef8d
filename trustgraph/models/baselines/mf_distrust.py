"""After Ma, Lyu and King (2009): factors that keep away from those of foes."""

import numpy as np

from trustgraph.compute.sparse import row_of_cells, with_values
from trustgraph.core.checks import Share
from trustgraph.models.baselines.descent import logistic, weighted_distances
from trustgraph.models.baselines.factorization import range_scale, rescaled
from trustgraph.models.baselines.signed_penalty import CENTRE, Penalty, RatingTerm, Regularized
from trustgraph.schema.matrices import Matrices


class MFDistrust(Regularized):
    """A logistic factorization, less β/2 Σ s ‖p(user) − p(foe)‖². It ignores trust.

    The loss has no lower bound once the push outweighs the ridge. So each edge is divided by the larger total
    distrust at its two ends, and β is `alpha` × ridge / 2, which keeps the loss bounded for any `alpha` up to 1.
    """

    name = "mfdistrust"

    alpha: Share = 0.8

    def _link(self, products: np.ndarray) -> np.ndarray:
        return logistic(products)

    def _rating_term(self, data: Matrices) -> RatingTerm:
        origin, unit = range_scale(data.ratings, 0, 1)
        targets = rescaled(data.ratings, origin, unit)
        mean, variance = float(targets.data.mean()), float(targets.data.var())
        offset = float(np.log(mean / (1 - mean))) - CENTRE**2
        # Errors count in standard deviations, so that the ridge means what it does in the other models.
        return RatingTerm(targets, origin, unit, 1 / (variance or 1), offset)

    def _penalty(self, data: Matrices) -> Penalty:
        foes = data.distrust
        totals = foes.sum(axis=0) + foes.sum(axis=1)
        shares = foes.data / np.maximum(totals[row_of_cells(foes)], totals[foes.indices])
        pushes = with_values(foes, -self.alpha * self.ridge / 2 * shares)
        return lambda users: weighted_distances(pushes, users)
