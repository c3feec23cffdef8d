"""TrustSVD (Guo, Zhang and Yorke-Smith 2015): SVD++ in which those whom a user trusts add to their factors."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import with_values
from trustgraph.core.checks import NonNegative, Positive
from trustgraph.models.base import State
from trustgraph.models.baselines.descent import Arrays, add_ridge, minimise, squared_errors
from trustgraph.models.baselines.factorization import (
    Factorization,
    Factors,
    Steps,
    factor_state,
    rescaled,
    rows_scaled,
    standard_scale,
)
from trustgraph.schema.matrices import Matrices

START_NOISE = 0.05


class TrustSVD(Factorization):
    """rating = mean + b(u) + b(i) + q(i) · (p(u) + Σ y(rated) / √count + Σ w(friend) / √count).

    `ridge` and `alpha` are the paper's λ and λₜ. Each penalty has the weight that it has in the authors' code, which
    applies it once for each rating visited; the published figures come from that code.
    """

    name = "trustsvd"
    hides_objectors = True

    factors: Factors = 10
    alpha: NonNegative = 1.0
    ridge: Positive = 1.5
    steps: Steps = 60

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        origin, unit = standard_scale(data.ratings)
        ratings = rescaled(data.ratings, origin, unit)
        objective = TrustSVDObjective(ratings, data.trust, self.ridge, self.alpha)
        (users, items), width = ratings.shape, self.factors
        arrays = [START_NOISE * rng.normal(size=(count, width)) for count in (users, items)]
        arrays += [np.zeros(shape) for shape in ((items, width), (users, width), (users, 1), (items, 1))]
        minimise(objective, arrays, self.steps)
        with_circle = np.flatnonzero(np.diff(data.trust.indptr))
        return factor_state(*objective.factors(*arrays), origin, unit) | {"with_circle": with_circle}


class TrustSVDObjective:
    """The loss and gradients for p, q, y, w, users' biases and items' biases, in that order."""

    def __init__(self, ratings: csr_array, trust: csr_array, ridge: float, alpha: float) -> None:
        rated, trusted = (with_values(matrix, np.ones(matrix.nnz)) for matrix in (ratings, trust))
        per_user, per_item, friends, fans = (
            np.maximum(cells.sum(axis=axis), 1) for cells in (rated, trusted) for axis in (1, 0)
        )
        self.ratings, self.alpha = ratings, alpha
        self.trust = rows_scaled(trust, trust.max(axis=1).toarray().ravel())
        self.rated, self.trusted = rows_scaled(rated, np.sqrt(per_user)), rows_scaled(trusted, np.sqrt(friends))
        of_user, of_item = ridge * np.sqrt(per_user), ridge * np.sqrt(per_item)
        penalties = (
            of_user + alpha * np.sqrt(np.diff(trust.indptr)),
            of_item,
            ridge * np.maximum(rated.T @ per_user, 1) / np.sqrt(per_item),
            ridge * np.maximum(trusted.T @ per_user, 1) / np.sqrt(fans),
            of_user,
            of_item,
        )
        self.penalties = [weights[:, None] for weights in penalties]

    def factors(self, *arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users' and items' rows, with two more columns, so that their product holds both biases."""
        p, q, y, w, user_bias, item_bias = arrays
        users = np.hstack([p + self.rated @ y + self.trusted @ w, user_bias, np.ones_like(user_bias)])
        return users, np.hstack([q, np.ones_like(item_bias), item_bias])

    def __call__(self, *arrays: np.ndarray) -> tuple[float, Arrays]:
        loss, by_user, by_item = squared_errors(self.ratings, *self.factors(*arrays))
        trust_loss, by_truster, by_trustee = squared_errors(self.trust, arrays[0], arrays[3], self.alpha)
        by_taste = by_user[:, :-2].copy()
        gradients = (
            by_taste + by_truster,
            by_item[:, :-2].copy(),
            self.rated.T @ by_taste,
            self.trusted.T @ by_taste + by_trustee,
            by_user[:, -2:-1].copy(),
            by_item[:, -1:].copy(),
        )
        return loss + trust_loss + sum(map(add_ridge, gradients, arrays, self.penalties)), gradients
