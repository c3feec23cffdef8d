"""The default model."""

import numpy as np

from trustgraph.core.matrices import Matrices
from trustgraph.models.base import State, seen
from trustgraph.models.baselines.biases import Biases


class Recommender(Biases):
    """Biases for ratings, and a vote of the user's circle for lists."""

    name = "recommender"

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        return super()._fit(data, rng) | {"circle": data.trust + data.inferred, "counts": seen(data).sum(axis=0)}

    def _score(self, users: np.ndarray) -> np.ndarray:
        votes = (self.state["circle"][users] @ self.state["seen"]).toarray()
        return votes + self.state["counts"] / self.state["counts"].max()
