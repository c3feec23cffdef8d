"""Ratings from a user's and an item's offset alone."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from trustgraph.core.checks import Count, Positive
from trustgraph.models.base import Model, State
from trustgraph.models.offsets import fit_biases
from trustgraph.models.ranking import POPULARITY
from trustgraph.schema.matrices import Matrices


class Offsets(Model):
    """r(u, i) = mean + b(u) + b(i). Every user gets the same order of items."""

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.state["mean"] + self.state["user_bias"][users] + self.state["item_bias"][items]

    def _offsets_for_all_items(self, users: np.ndarray) -> np.ndarray:
        return self.state["mean"] + self.state["user_bias"][users, None] + self.state["item_bias"]

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.full(len(users), POPULARITY)


class Biases(Offsets):
    """Offsets by ridge regression."""

    name = "biases"
    hides_objectors = True

    user_ridge: Positive = 5.0
    item_ridge: Positive = 5.0
    sweeps: Annotated[Count, Field(le=1_000_000)] = 15

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        return fitted_offsets(data.ratings, self.settings)

    def _score(self, users: np.ndarray) -> np.ndarray:
        return self._offsets_for_all_items(users)


def fitted_offsets(ratings: csr_array, settings: dict[str, Any]) -> State:
    """The state of `Offsets`, by the settings of `Biases`."""
    mean, centred = float(ratings.data.mean()), ratings.copy()
    centred.data -= mean
    user_bias, item_bias = fit_biases(centred, **settings)
    return {"mean": mean, "user_bias": user_bias, "item_bias": item_bias}
