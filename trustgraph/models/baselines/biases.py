"""Ratings from a user's and an item's offset alone."""

from typing import Annotated

import numpy as np
from pydantic import Field

from trustgraph.core.checks import Count, Positive
from trustgraph.models.base import POPULARITY, Model, State
from trustgraph.models.offsets import fit_biases
from trustgraph.schema.matrices import Matrices


class Offsets(Model):
    """r(u, i) = mean + b(u) + b(i). Every user gets the same order of items."""

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.state["mean"] + self.state["user_bias"][users] + self.state["item_bias"][items]

    def _score(self, users: np.ndarray) -> np.ndarray:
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
        mean, centred = float(data.ratings.data.mean()), data.ratings.copy()
        centred.data -= mean
        user_bias, item_bias = fit_biases(centred, **self.settings)
        return {"mean": mean, "user_bias": user_bias, "item_bias": item_bias}
