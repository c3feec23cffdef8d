"""What the models that predict from two matrices of factors share."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from trustgraph.compute.sparse import with_values
from trustgraph.core.checks import Count
from trustgraph.models.base import Model, State
from trustgraph.models.products import pair_products
from trustgraph.models.ranking import CIRCLE, POPULARITY

Factors = Annotated[Count, Field(le=1000)]
Steps = Annotated[Count, Field(le=1_000_000)]


class Factorization(Model):
    """rating = origin + unit × link(offset + p·q). A subclass's `_fit` returns `factor_state(…)`.

    It may add `with_circle`: the positions of the users whose edges set their factors even without any rating.
    """

    def _link(self, products: np.ndarray) -> np.ndarray:
        return products

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self._rating(pair_products(self.state["user_factors"], users, self.state["item_factors"], items))

    def _score(self, users: np.ndarray) -> np.ndarray:
        return self._rating(self.state["user_factors"][users] @ self.state["item_factors"].T)

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        basis = super()._basis(users, items)
        return np.where((basis == POPULARITY) & np.isin(users, self.state.get("with_circle", [])), CIRCLE, basis)

    def _state_of(self, users: np.ndarray) -> State:
        state = super()._state_of(users)
        if "with_circle" in state:
            state["with_circle"] = np.flatnonzero(np.isin(users, state["with_circle"]))
        return state

    def _rating(self, products: np.ndarray) -> np.ndarray:
        return self.state["origin"] + self.state["unit"] * self._link(self.state["offset"] + products)


def factor_state(users: np.ndarray, items: np.ndarray, origin: float, unit: float, offset: float = 0.0) -> State:
    return {"user_factors": users, "item_factors": items, "origin": origin, "unit": unit, "offset": offset}


def rescaled(ratings: csr_array, origin: float, unit: float) -> csr_array:
    return with_values(ratings, (ratings.data - origin) / unit)


def standard_scale(ratings: csr_array) -> tuple[float, float]:
    """The origin and unit on which the ratings have mean 0 and variance 1."""
    origin, unit = range_scale(ratings, 0, 1)
    # By way of the range, because the squares of very large or very small ratings don't fit a float.
    shares = (ratings.data - origin) / unit
    return origin + unit * float(shares.mean()), unit * (float(shares.std()) or 1.0)


def range_scale(ratings: csr_array, low: float, high: float) -> tuple[float, float]:
    """The origin and unit on which the ratings run from `low` to `high`. Equal ratings land in the middle."""
    least, most = float(ratings.data.min()), float(ratings.data.max())
    if least == most:
        return least - (low + high) / 2, 1.0
    unit = (most - least) / (high - low)
    return least - low * unit, unit


def rows_scaled(edges: csr_array, divisors: np.ndarray) -> csr_array:
    """Each row's stored cells over that row's divisor."""
    return with_values(edges, edges.data / np.repeat(divisors, np.diff(edges.indptr)))


def row_shares(edges: csr_array) -> csr_array:
    """Positive weights, scaled so that each row that has any sums to 1."""
    return rows_scaled(edges, edges.sum(axis=1))
