"""After Forsati and others (2014): each friend's factors lie nearer than each foe's, by a margin."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells, row_of_cells, with_values
from trustgraph.core.checks import NonNegative
from trustgraph.models.baselines.descent import row_dots, sampled_products, weighted_distances
from trustgraph.models.baselines.signed_penalty import Penalty, Regularized
from trustgraph.schema.matrices import Matrices

MARGIN = 1.0


class MFTD(Regularized):
    """Adds the mean, over all triplets, of max(0, 1 + ‖p(user) − p(friend)‖² − ‖p(user) − p(foe)‖²).

    That mean is weighted by `alpha` × the number of users who have both friends and foes. The sum is exact, and
    costs a sort of each user's foes rather than a visit to each triplet. Without distrust this is plain factorization.
    """

    name = "mftd"

    alpha: NonNegative = 2.0

    def _penalty(self, data: Matrices) -> Penalty:
        from trustgraph.models.baselines.mftd_kernel import count_violations

        triplets = np.diff(data.trust.indptr).astype(np.int64) * np.diff(data.distrust.indptr)
        friends, foes = (keep_cells(edges, triplets[row_of_cells(edges)] > 0) for edges in (data.trust, data.distrust))
        weight = self.alpha * np.count_nonzero(triplets) / max(int(triplets.sum()), 1)

        def term(users: np.ndarray) -> tuple[float, np.ndarray]:
            near, far = _distances(friends, users) + MARGIN, _distances(foes, users)
            pulls, pushes = count_violations(friends.indptr, near, foes.indptr, far)
            half, gradient = weighted_distances(with_values(friends, pulls) - with_values(foes, pushes), users)
            return weight * (MARGIN * pulls.sum() + 2 * half), 2 * weight * gradient

        return term


def _distances(edges: csr_array, users: np.ndarray) -> np.ndarray:
    lengths = row_dots(users, users)
    return lengths[row_of_cells(edges)] + lengths[edges.indices] - 2 * sampled_products(edges, users, users)
