"""What the two models that predict from other users' ratings share: a fallback, shrinkage and coverage."""

from abc import abstractmethod

import numpy as np

from trustgraph.core.checks import NonNegative
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Ids
from trustgraph.models.base import State
from trustgraph.models.baselines.biases import Biases, Offsets, fitted_offsets
from trustgraph.models.ranking import CIRCLE, POPULARITY
from trustgraph.schema.matrices import Matrices


class Neighbourhood(Offsets):
    """rating = biases + weight / (weight + shrink) × (what the neighbours say − biases).

    A pair is covered when its neighbours have any weight. Other pairs get the biases alone.
    """

    shrink: NonNegative

    @abstractmethod
    def _evidence(self, users: np.ndarray, items: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the weighted sum of the neighbours' departures from `biases`, and the sum of the weights."""

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        return fitted_offsets(data.ratings, Biases().settings)

    def coverage(self, users: Ids, items: Ids) -> float:
        """Measure how many predictions rest on neighbours' ratings, and not on biases alone.

        Args:
            users: One user's id, or many.
            items: One item's id, or many.

        Returns:
            That share of these pairs.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        rows, columns = self.users.positions(users), self.items.positions(items)
        if not len(rows) or not len(columns) or (len(rows) != len(columns) and 1 not in (len(rows), len(columns))):
            raise InputError(f"Give as many users as items, or one of either, not {len(rows):,} and {len(columns):,}.")
        return float(self.estimate(*(side.copy() for side in np.broadcast_arrays(rows, columns)))[1].mean())

    def estimate(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predict by position, with no clipping.

        Args:
            users: Positions in `users`.
            items: Positions in `items`.

        Returns:
            The rating of each pair, and whether it rests on neighbours.
        """
        biases, total, weight = self.evidence(users, items)
        return biases + self._shrunk(total, weight), weight > 0

    def evidence(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the parts of predictions, by position.

        Args:
            users: Positions in `users`.
            items: Positions in `items`.

        Returns:
            The biases' rating, the neighbours' weighted sum of residuals, and the sum of their weights.
        """
        biases = super()._predict(users, items)
        return biases, *self._evidence(users, items, biases)

    def _shrunk(self, total: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return np.divide(total, weight + self.shrink, out=np.zeros(total.shape), where=weight > 0)

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.estimate(users, items)[0]

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.where(self.estimate(users, items)[1], CIRCLE, POPULARITY)
