"""Ratings from a user's and an item's offset alone."""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import row_of_cells
from trustgraph.models.base import POPULARITY, Model, State
from trustgraph.models.options import Option, number, whole


class Biases(Model):
    """r(u, i) = mean + b(u) + b(i), by ridge regression. Every user gets the same order of items."""

    name = "biases"
    options: ClassVar[dict[str, Option]] = {
        "user_ridge": number(5.0, above=True),
        "item_ridge": number(5.0, above=True),
        "sweeps": whole(15),
    }

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        mean, centred = float(data.ratings.data.mean()), data.ratings.copy()
        centred.data -= mean
        user_bias, item_bias = fit_biases(centred, **self.settings)
        return {"mean": mean, "user_bias": user_bias, "item_bias": item_bias}

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.state["mean"] + self.state["user_bias"][users] + self.state["item_bias"][items]

    def _score(self, users: np.ndarray) -> np.ndarray:
        return self.state["mean"] + self.state["user_bias"][users, None] + self.state["item_bias"]

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.full(len(users), POPULARITY)


def fit_biases(centred: csr_array, user_ridge: float, item_ridge: float, sweeps: int) -> tuple[np.ndarray, np.ndarray]:
    """The users' and the items' offsets, solved in turn."""
    rows, columns = row_of_cells(centred), centred.indices
    users, items = centred.shape
    user_weight = np.bincount(rows, minlength=users) + user_ridge
    item_weight = np.bincount(columns, minlength=items) + item_ridge
    user_bias = np.zeros(users)
    for _ in range(sweeps):
        item_bias = np.bincount(columns, centred.data - user_bias[rows], items) / item_weight
        user_bias = np.bincount(rows, centred.data - item_bias[columns], users) / user_weight
    return user_bias, item_bias
