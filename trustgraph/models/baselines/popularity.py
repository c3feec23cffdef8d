"""The list that needs no model."""

import numpy as np

from trustgraph.core.matrices import Matrices
from trustgraph.models.base import POPULARITY, Model, State, seen


class Popularity(Model):
    """Lists the items that most users rated or interacted with, and predicts each item's mean rating."""

    name = "popularity"
    learns_from_events = True

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        return {"counts": np.bincount(seen(data).indices, minlength=len(data.items)).astype(np.float32)}

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.predict_positions(np.full(len(items), -1), items)

    def _score(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.state["counts"], (len(users), 1))

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.full(len(users), POPULARITY)
