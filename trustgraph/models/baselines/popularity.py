"""The lists that need no model."""

import numpy as np

from trustgraph.core.dates import DAY
from trustgraph.models.base import Model, State
from trustgraph.models.history import seen, seen_at
from trustgraph.models.ranking import POPULARITY
from trustgraph.schema.matrices import Matrices


class Popularity(Model):
    """Lists the items that most users rated or interacted with, and predicts each item's mean rating."""

    name = "popularity"
    hides_objectors = True
    learns_from_events = True

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        return {"counts": np.bincount(seen(data).indices, minlength=len(data.items)).astype(np.float32)}

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.predict_positions(np.full(len(items), -1), items)

    def _score(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.state["counts"], (len(users), 1))

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.full(len(users), POPULARITY)


class MostRatedLately(Popularity):
    """Lists the items with most ratings and events in the data's last 90 days, with ties by all time."""

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        times, items, ever = seen_at(data), seen(data).indices, super()._fit(data, rng)["counts"].astype(float)
        lately = items[times > np.nanmax(times, initial=-np.inf) - 90 * DAY]
        return {"counts": np.bincount(lately, minlength=len(ever)) + ever / (ever.max() + 1)}
