"""MRW-RF (Rafailidis and Crestani), Eq. 8–16 as printed. docs/models.md says what the paper leaves open."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells, row_of_cells, with_values
from trustgraph.core.checks import NonNegative, Positive, Switch, Whole
from trustgraph.core.errors import DivergedError
from trustgraph.models.base import FitReport, State
from trustgraph.models.baselines.descent import (
    Arrays,
    Objective,
    add_ridge,
    descend,
    plain_steps,
    row_dots,
    squared_errors,
)
from trustgraph.models.baselines.factorization import Factorization, Factors, factor_state, range_scale, rescaled
from trustgraph.models.products import pair_products, product_at
from trustgraph.schema.matrices import Matrices

logger = logging.getLogger(__name__)

START_NOISE = 0.1
MOST_STEPS = 5000
STEPS_PER_CHECK = 10
# Steps without a gain after which the search ends. One that strides is on small data, where waiting is cheap.
PATIENCE, STRIDING_PATIENCE = 50, 150
# Fewer ratings leave too few to validate on, and get a fixed number of steps.
FEWEST_TO_VALIDATE = 200
UNVALIDATED_STEPS = 1000


@dataclass(frozen=True)
class PaperRegularizer:
    """Eq. 11 as Ψ(Uᵢ) = Σⱼ weights[i, j] |Uᵢ − Uⱼ|², where a foe's weight is negative."""

    weights: csr_array
    totals: np.ndarray

    @classmethod
    def of(cls, ratings: csr_array, friends: csr_array, foes: csr_array, similarity: bool) -> "PaperRegularizer":
        if similarity:
            friends = with_values(friends, friends.data * cosines(ratings, friends))
            foes = with_values(foes, foes.data * (1 - cosines(ratings, foes)))
        weights = friends - foes
        return cls(weights, weights.sum(axis=1))

    def __call__(self, users: np.ndarray) -> tuple[float, np.ndarray]:
        """½ Σ Hᵢ Ψ(Uᵢ), and half of Eq. 15's last two sums.

        As printed, these leave out the terms in which user i is someone else's friend or foe.
        """
        # Distances are expanded into products, which lose least to rounding around the mean.
        centred = users - users.mean(axis=0)
        lengths, others = row_dots(centred, centred), self.weights @ centred
        psi = self.totals * lengths - 2 * row_dots(centred, others) + self.weights @ lengths
        on = psi > 0
        return float(psi[on].sum()) / 2, on[:, None] * (self.totals[:, None] * centred - others)


class RF(Factorization):
    """Factors without biases, pulled toward friends' and pushed from foes', by plain gradient descent.

    `alpha`, `ridge` and `learning_rate` are the paper's α, λ and η. `steps` is by default chosen on a tenth of the
    training ratings.
    """

    name = "rf"

    factors: Factors = 10
    alpha: NonNegative = 0.5
    ridge: NonNegative = 1e-3
    learning_rate: Positive = 1e-4
    steps: Annotated[Whole, Field(ge=0, le=1_000_000)] | None = None
    similarity: Switch = True

    @property
    def report(self) -> FitReport:
        """What the fit chose, and why."""
        report = super().report
        report.settings["steps"] = self.state["steps"]
        return report

    def _friends(self, data: Matrices) -> csr_array:
        return data.trust

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        friends = self._friends(data)
        origin, unit = paper_scale(data.ratings)
        ratings = rescaled(data.ratings, origin, unit)
        factors = start(ratings, self.factors, self.learning_rate, rng)
        steps = self.steps
        if steps is None:
            steps = self._best_steps(ratings, friends, data.distrust, rng)
        social = PaperRegularizer.of(ratings, friends, data.distrust, self.similarity)
        for _ in self._descend(ratings, social, factors, steps):
            pass
        return factor_state(*factors, origin, unit) | {"steps": steps}

    def _best_steps(self, ratings: csr_array, friends: csr_array, foes: csr_array, rng: np.random.Generator) -> int:
        """The number of steps after which a tenth of the ratings, held out, is predicted best."""
        if ratings.nnz < FEWEST_TO_VALIDATE:
            return UNVALIDATED_STEPS
        held = rng.permutation(ratings.nnz) < ratings.nnz // 10
        train, pairs = keep_cells(ratings, ~held), (row_of_cells(ratings)[held], ratings.indices[held])
        factors = start(train, self.factors, self.learning_rate, rng)
        social = PaperRegularizer.of(train, friends, foes, self.similarity)
        stride = self._stride(train, social)
        best, least_error = 0, np.inf
        for step in self._descend(train, social, factors, MOST_STEPS // stride, stride):
            if step % STEPS_PER_CHECK:
                continue
            predicted = np.clip(
                pair_products(factors[0], pairs[0], factors[1], pairs[1]), ratings.data.min(), ratings.data.max()
            )
            error = np.square(predicted - ratings.data[held]).mean()
            if error < least_error * (1 - 1e-4):
                best, least_error = step, error
            elif step - best >= (PATIENCE if stride == 1 else STRIDING_PATIENCE):
                break
        return best * stride

    def _stride(self, ratings: csr_array, social: PaperRegularizer) -> int:
        """How many steps the search may take as one, and stay well within what is stable.

        On small data η is tiny, and the error stalls for a thousand steps before the factors start to tell.
        """
        curvature = ratings.data.mean() * max(_busiest(ratings)) + self.ridge
        curvature += self.alpha * abs(social.weights).sum(axis=1).max()
        return int(np.clip(0.2 / (self.learning_rate * curvature), 1, 25))

    def _descend(
        self, ratings: csr_array, social: PaperRegularizer, factors: Arrays, steps: int, stride: int = 1
    ) -> Iterator[int]:
        """Eq. 14, yielding the number of steps taken so far."""
        rate = self.learning_rate
        half = half_objective(ratings, social, self.alpha, self.ridge)
        least = np.inf
        for step, loss in enumerate(descend(half, factors, plain_steps(factors, 2 * rate * stride), steps), 1):
            least = min(least, loss)
            # The loss may swing and recover on the way, but a fit that ends in a swing predicts badly.
            ceiling = 2 * least + ratings.nnz if step < steps else 1.25 * least + ratings.nnz / 100
            if not (np.isfinite(loss) and loss <= ceiling):
                raise DivergedError(
                    f"The model {self.name} diverges on this data at learning_rate {rate:g}; try {rate / 10:g}."
                )
            yield step


class MRWRF(RF):
    """`RF` on stated and inferred trust. `similarity=False` is the paper's run without S."""

    name = "mrwrf"

    inferred: Switch = True

    def _friends(self, data: Matrices) -> csr_array:
        if self.inferred and data.trust.nnz and not data.inferred.nnz and data.settings is None:
            logger.info("No trust has been inferred for this data, so mrwrf learns from stated edges alone.")
        return data.trust + data.inferred if self.inferred else data.trust


def half_objective(ratings: csr_array, social: PaperRegularizer, alpha: float, ridge: float) -> Objective:
    """Half of Eq. 13 over the rated cells, with half of Eq. 15 and 16."""

    def objective(users: np.ndarray, items: np.ndarray) -> tuple[float, Arrays]:
        loss, user_gradient, item_gradient = squared_errors(ratings, users, items)
        loss += add_ridge(user_gradient, users, ridge) + add_ridge(item_gradient, items, ridge)
        social_loss, social_gradient = social(users)
        return loss + alpha * social_loss, (user_gradient + alpha * social_gradient, item_gradient)

    return objective


def cosines(ratings: csr_array, edges: csr_array) -> np.ndarray:
    """Eq. 8 for the two ends of each stored edge."""
    sources, lengths = row_of_cells(edges), np.sqrt(ratings.power(2).sum(axis=1))
    products = product_at(ratings, ratings.T.tocsr(), sources, edges.indices)
    return np.divide(products, lengths[sources] * lengths[edges.indices], out=products, where=products > 0)


def paper_scale(ratings: csr_array) -> tuple[float, float]:
    """Stars stay as they are, and any other scale is mapped onto 1–5.

    The paper reads 0 as "not rated", and its η was chosen for ratings of that size.
    """
    stars = ratings.data.min() > 0 and 2 <= ratings.data.max() <= 10
    return (0.0, 1.0) if stars else range_scale(ratings, 1, 5)


def start(ratings: csr_array, factors: int, rate: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Factors whose products lie near the mean rating.

    A row's steps are stable while 2η × its number of ratings × the other side's squared length stays small. Where
    the busiest user or item would take that above 1, length moves to their side from the other, as far as it helps.
    """
    mean = ratings.data.mean()
    of_user, of_item = (2 * rate * mean * count for count in _busiest(ratings))
    tilt = np.sqrt(np.clip(1, of_user, 1 / of_item) if of_user * of_item < 1 else np.sqrt(of_user / of_item))
    users, items = (1 + START_NOISE * rng.normal(size=(count, factors)) for count in ratings.shape)
    return users * np.sqrt(mean / factors) * tilt, items * np.sqrt(mean / factors) / tilt


def _busiest(ratings: csr_array) -> tuple[float, float]:
    """The most ratings that a user has, and that an item has."""
    return float(np.diff(ratings.indptr).max()), float(np.bincount(ratings.indices).max())
