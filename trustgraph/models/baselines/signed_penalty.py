"""What MFDistrust, MFTD and RecSSN share: squared errors, a ridge and a social term on users' factors."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.checks import Positive
from trustgraph.models.base import State
from trustgraph.models.baselines.descent import Arrays, add_ridge, minimise, squared_errors
from trustgraph.models.baselines.factorization import (
    Factorization,
    Factors,
    Steps,
    factor_state,
    rescaled,
    standard_scale,
)
from trustgraph.schema.matrices import Matrices

# Takes users' factors, and gives the term and its gradient.
Penalty = Callable[[np.ndarray], tuple[float, np.ndarray]]

# The ridge pulls every row toward (CENTRE, 0, …, 0), where a product is the mean rating. Pulled toward 0, as in the
# papers, an item with few ratings would get the bottom of the scale.
CENTRE = 1.75
START_NOISE = 0.05


@dataclass(frozen=True)
class RatingTerm:
    """The ratings as `squared_errors` takes them, and the way back: rating = origin + unit × target."""

    targets: csr_array
    origin: float
    unit: float
    weights: float | np.ndarray | None = None
    logistic_offset: float | None = None


@dataclass(frozen=True)
class RegularizedObjective:
    """½ Σ weight × error² + ridge / 2 × Σ |row − centre|² + social(users)."""

    ratings: RatingTerm
    ridge: float
    social: Penalty

    def __call__(self, users: np.ndarray, items: np.ndarray) -> tuple[float, Arrays]:
        term = self.ratings
        loss, user_gradient, item_gradient = squared_errors(
            term.targets, users, items, term.weights, term.logistic_offset
        )
        centre = _centre(users.shape[1])
        loss += add_ridge(user_gradient, users - centre, self.ridge)
        loss += add_ridge(item_gradient, items - centre, self.ridge)
        social_loss, social_gradient = self.social(users)
        return loss + social_loss, (user_gradient + social_gradient, item_gradient)


class Regularized(Factorization):
    """A subclass gives the penalty on users' factors."""

    factors: Factors = 10
    ridge: Positive = 12.0
    steps: Steps = 60

    @abstractmethod
    def _penalty(self, data: Matrices) -> Penalty: ...

    def _rating_term(self, data: Matrices) -> RatingTerm:
        mean, unit = standard_scale(data.ratings)
        origin = mean - unit * CENTRE**2
        return RatingTerm(rescaled(data.ratings, origin, unit), origin, unit)

    def objective(self, data: Matrices) -> RegularizedObjective:
        """The function of users' and items' factors that `fit` minimises.

        :meta private:
        """
        return RegularizedObjective(self._rating_term(data), self.ridge, self._penalty(data))

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        objective, width = self.objective(data), self.factors
        users, items = (_centre(width) + START_NOISE * rng.normal(size=(count, width)) for count in data.ratings.shape)
        minimise(objective, (users, items), self.steps)
        term = objective.ratings
        state = factor_state(users, items, term.origin, term.unit, term.logistic_offset or 0.0)
        return state | {"with_circle": np.flatnonzero(objective.social(users)[1].any(axis=1))}


def _centre(width: int) -> np.ndarray:
    return CENTRE * np.eye(1, width)
