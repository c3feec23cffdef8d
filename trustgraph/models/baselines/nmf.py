"""Non-negative factorization of the rated cells, by Lee and Seung's multiplicative updates."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import with_values
from trustgraph.core.checks import Positive
from trustgraph.core.progress import task
from trustgraph.models.base import State
from trustgraph.models.baselines.descent import sampled_products
from trustgraph.models.baselines.factorization import (
    Factorization,
    Factors,
    Steps,
    factor_state,
    rescaled,
    standard_scale,
)
from trustgraph.schema.matrices import Matrices

START_SPREAD = 0.5


@dataclass(frozen=True)
class Memberships:
    """A second matrix that shares users' factors: `weight` × |rows of `clusters` − P Hᵀ|², over users who have one."""

    clusters: csr_array
    weight: float


class NMF(Factorization):
    """Minimises Σ error² + ridge × Σ ‖row − centre‖² with no negative factor. It ignores all edges.

    At the centre every product is the mean rating, so a user or an item with few ratings stays near that mean.
    """

    name = "nmf"
    hides_objectors = True

    factors: Factors = 10
    ridge: Positive = 12.0
    steps: Steps = 60

    def _memberships(self, data: Matrices, rng: np.random.Generator) -> Memberships | None:
        return None

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        # The lowest rating becomes 0, and the unit is the standard deviation.
        origin, unit = float(data.ratings.data.min()), standard_scale(data.ratings)[1]
        ratings, width, ridge = rescaled(data.ratings, origin, unit), self.factors, self.ridge
        centre = np.sqrt(ratings.data.mean() / width)
        users, items = (centre * _around_one(rng, count, width) for count in ratings.shape)
        joint = self._memberships(data, rng)
        if joint is not None:
            members = joint.clusters.sum(axis=1)[:, None]
            profiles = _around_one(rng, joint.clusters.shape[1], width) / joint.clusters.shape[1]

        def fitted() -> csr_array:
            return with_values(ratings, sampled_products(ratings, users, items))

        with task("Fitting factors", self.steps) as advance:
            for _ in range(self.steps):
                wanted, reached = ratings @ items + ridge * centre, fitted() @ items + ridge * users
                if joint is not None:
                    _multiply(profiles, joint.clusters.T @ users, profiles @ (users.T @ (members * users)))
                    wanted += joint.weight * (joint.clusters @ profiles)
                    reached += joint.weight * members * (users @ (profiles.T @ profiles))
                _multiply(users, wanted, reached)
                _multiply(items, ratings.T @ users + ridge * centre, fitted().T @ users + ridge * items)
                advance(1)
        circle = {} if joint is None else {"with_circle": np.flatnonzero(members)}
        return factor_state(users, items, origin, unit) | circle


def _around_one(rng: np.random.Generator, count: int, width: int) -> np.ndarray:
    return rng.uniform(1 - START_SPREAD, 1 + START_SPREAD, (count, width))


def _multiply(factors: np.ndarray, wanted: np.ndarray, reached: np.ndarray) -> None:
    factors *= wanted / np.maximum(reached, 1e-100)
