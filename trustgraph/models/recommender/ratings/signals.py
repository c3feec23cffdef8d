"""The signals by which the Recommender predicts ratings: biases, the regularized factors, and small corrections.

Everything here is in standard deviations from the mean rating, so no setting depends on the scale.
docs/recommender.md describes them.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.models.offsets import fit_biases
from trustgraph.models.products import pair_products, product_at
from trustgraph.models.recommender import als
from trustgraph.models.recommender.learned import Constants, Edges, Lists, Ratings
from trustgraph.models.recommender.signals import Signal, usual_constants
from trustgraph.models.recommender.votes import by_column, counts, shares, with_singles


class Asked:
    """Pairs of positions, put to a model. Signals are quickest where a user's pairs lie together."""

    def __init__(self, ratings: Ratings, lists: Lists, edges: Edges, users: np.ndarray, items: np.ndarray) -> None:
        self.ratings, self.lists, self.edges, self.users, self.items = ratings, lists, edges, users, items
        self.signals = _signals(ratings.constants)

    def values(self, name: str) -> np.ndarray:
        return self.signals[name].at(self)

    def in_head(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The distinct users, each pair's place among them, and the same for the items' slots in the head."""
        slots = np.maximum(np.cumsum(self.lists.in_head)[self.items] - 1, 0)
        return *np.unique(self.users, return_inverse=True), *np.unique(slots, return_inverse=True)


class Offset(Signal):
    name = "offset"

    def at(self, asked: Asked) -> np.ndarray:
        return np.ones(len(asked.users), dtype=np.float32)


class UserBias(Signal):
    """The user's mean miss of the items' biases, as if `ridge` more ratings had missed by nothing."""

    name, stock = "user_bias", 1.0
    ridge: float = 4

    def fit(self, standard: csr_array, item_bias: np.ndarray) -> np.ndarray:
        misses = with_singles(standard, standard.data - item_bias[standard.indices])
        return misses.sum(axis=1) / (counts(standard) + self.ridge)

    def shrinkage(self, residuals: csr_array) -> np.ndarray:
        return self.ridge / (counts(residuals) + self.ridge)

    def at(self, asked: Asked) -> np.ndarray:
        return asked.ratings.user_bias[asked.users]


class UserBiasDoubt(Signal):
    """That bias times how much it was shrunk, which lets the blend retune the shrinkage."""

    name = "user_bias_doubt"

    def at(self, asked: Asked) -> np.ndarray:
        return (
            asked.values(UserBias.name) * asked.signals[UserBias.name].shrinkage(asked.ratings.residuals)[asked.users]
        )


class ItemBias(Signal):
    name, stock = "item_bias", 1.0
    ridge: float = 4
    sweeps: int = 10

    def at(self, asked: Asked) -> np.ndarray:
        return asked.ratings.item_bias[asked.items]


class ItemBiasDoubt(Signal):
    name = "item_bias_doubt"

    def at(self, asked: Asked) -> np.ndarray:
        return asked.values(ItemBias.name) * asked.ratings.item_shrinkage[asked.items]


class SteadyRaters(Signal):
    """The item's residuals, each weighted by 1 over the square of its rater's spread."""

    name = "steady_raters"
    shrinkage: float = 5

    def fit(self, by_item: csr_array, voice: csr_array, spread: np.ndarray) -> np.ndarray:
        return with_singles(voice, voice.data * by_item.data) @ spread**-2 / (voice @ spread**-2 + self.shrinkage)

    def at(self, asked: Asked) -> np.ndarray:
        return asked.ratings.steady_raters[asked.items]


class RaterBias(Signal):
    """The mean bias of the item's raters, as far as its own bias is in doubt."""

    name = "rater_bias"
    shrinkage: float = 1

    def fit(self, voice: csr_array, of_raters: np.ndarray) -> np.ndarray:
        return shares(voice, self.shrinkage) @ of_raters

    def at(self, asked: Asked) -> np.ndarray:
        return asked.ratings.rater_bias[asked.items] * asked.ratings.item_shrinkage[asked.items]


class RaterDiet(RaterBias):
    """Likewise, the mean bias of what else its raters rate."""

    name = "rater_diet"
    diet_shrinkage: float = 5

    def diets(self, by_user: csr_array, item_bias: np.ndarray) -> np.ndarray:
        return shares(with_singles(by_user, 1), self.diet_shrinkage) @ item_bias

    def at(self, asked: Asked) -> np.ndarray:
        return asked.ratings.rater_diet[asked.items] * asked.ratings.item_shrinkage[asked.items]


class Spread(Signal):
    """The item's bias, times how much wider than `usual` the user's residuals spread."""

    name = "spread"
    usual: float = 0.8
    prior_variance: float = 0.7
    prior_ratings: float = 5

    def fit(self, residuals: csr_array) -> np.ndarray:
        squares = with_singles(residuals, residuals.data**2).sum(axis=1) + self.prior_variance * self.prior_ratings
        return np.sqrt(squares / (counts(residuals) + self.prior_ratings))

    def at(self, asked: Asked) -> np.ndarray:
        return (asked.ratings.user_spread[asked.users] - self.usual) * asked.values(ItemBias.name)


class Slope(Signal):
    """The item's bias, times the slope of the user's residuals on biases: some follow the crowd further."""

    name = "slope"
    ridge: float = 3

    def fit(self, residuals: csr_array, item_bias: np.ndarray) -> np.ndarray:
        return residuals @ item_bias / (with_singles(residuals, 1) @ item_bias**2 + self.ridge)

    def at(self, asked: Asked) -> np.ndarray:
        return asked.ratings.user_slope[asked.users] * asked.values(ItemBias.name)


class Factors(Signal):
    """x·y, from `regularized_factorization`."""

    name, stock = "factors", 0.7

    def at(self, asked: Asked) -> np.ndarray:
        return pair_products(asked.ratings.user_factors, asked.users, asked.ratings.item_factors, asked.items)


class _OnListFactors(Signal):
    axes: int = 32
    ridge: float = 15
    steps: int = 5

    def fit(self, residuals: csr_array, voice: np.ndarray, factors: np.ndarray) -> np.ndarray:
        # Only the rows that are used, as `add` asks about a few.
        used = np.bincount(residuals.indices, minlength=len(factors)) > 0
        features, columns = self.main_axes(factors[:, -self.axes :][used]), (np.cumsum(used) - 1)[residuals.indices]
        residuals = csr_array((residuals.data, columns, residuals.indptr), shape=(residuals.shape[0], len(features)))
        fitted = np.zeros((residuals.shape[0], features.shape[1]), dtype=np.float32)
        als.solve_heard(residuals, voice, features, fitted, self.ridge, self.steps)
        return fitted

    def main_axes(self, factors: np.ndarray) -> np.ndarray:
        """They come last. Rows get unit length."""
        main = factors[:, -self.axes :]
        return main / (np.linalg.norm(main, axis=1, keepdims=True) + np.float32(1e-12))


class Taste(_OnListFactors):
    """The user's residuals, regressed on the items' list factors."""

    name, stock = "taste", 0.5

    def at(self, asked: Asked) -> np.ndarray:
        users, rows, slots, columns = asked.in_head()
        left, right = asked.ratings.user_taste[users], self.main_axes(asked.lists.head_factors[slots])
        return pair_products(left, rows, right, columns) * asked.lists.in_head[asked.items]


class Audience(_OnListFactors):
    """The item's residuals, regressed on its raters' list factors."""

    name, stock = "audience", 0.5

    def at(self, asked: Asked) -> np.ndarray:
        users, rows, slots, columns = asked.in_head()
        left, right = self.main_axes(asked.lists.user_factors[users]), asked.ratings.head_audience[slots]
        return pair_products(left, rows, right, columns) * asked.lists.in_head[asked.items]


class Friends(Signal):
    """The weighted mean of friends' residuals on this item."""

    name, edges, stock = "friends", "trust", 0.4
    shrinkage: float = 2

    def at(self, asked: Asked) -> np.ndarray:
        users, rows = np.unique(asked.users, return_inverse=True)
        voice, friends = asked.ratings.voice, asked.edges.friends_of(users)
        sums, weights = (
            product_at(friends, cells, rows, asked.items)
            for cells in (with_singles(voice, voice.data * asked.ratings.residuals.data), voice)
        )
        return sums / (weights + self.shrinkage)


class FriendBias(Signal):
    """The weighted mean of friends' biases, as far as theirs are known and the user's own is not."""

    name, edges, stock = "friend_bias", "trust", 0.3
    shrinkage: float = 1

    def at(self, asked: Asked) -> np.ndarray:
        users, rows = np.unique(asked.users, return_inverse=True)
        doubt = asked.signals[UserBias.name].shrinkage(asked.ratings.residuals)
        friends = shares(by_column(asked.edges.friends_of(users), (1 - doubt) * ~asked.lists.banned), self.shrinkage)
        return (friends @ asked.ratings.user_bias)[rows] * doubt[asked.users]


SIGNALS: dict[str, type[Any]] = {
    kind.name: kind
    for kind in (
        *(Offset, UserBias, UserBiasDoubt, ItemBias, ItemBiasDoubt, SteadyRaters, RaterBias, RaterDiet),
        *(Spread, Slope, Factors, Taste, Audience, Friends, FriendBias),
    )
}


def fit_terms(ratings: csr_array, lists: Lists) -> Ratings:
    """All but the factors, which are left empty."""
    constants, voice = usual_constants(SIGNALS.values()), with_singles(ratings, lists.raters.heard(ratings))
    mean = float(np.average(ratings.data, weights=voice.data))
    unit = float(np.sqrt(np.average(np.square(ratings.data - mean), weights=voice.data))) or 1.0
    standard = with_singles(ratings, (ratings.data - mean) / unit)
    item_bias = als.single(fit_biases(standard, UserBias().ridge, ItemBias().ridge, ItemBias().sweeps, voice.data)[1])
    users = _user_terms(standard, item_bias, lists, constants)
    items = _item_terms(users | {"voice": voice, "item_bias": item_bias}, np.arange(len(item_bias)), lists, constants)
    factors = {
        "user_factors": np.empty((ratings.shape[0], 0), "f4"),
        "item_factors": np.empty((len(item_bias), 0), "f4"),
    }
    return Ratings(mean, unit, voice=voice, item_bias=item_bias, constants=constants, **users, **items, **factors)


def refit_terms(fit: Ratings, ratings: csr_array, lists: Lists, users: np.ndarray, items: np.ndarray) -> Ratings:
    """With these users and items solved again, ascending, and all others fixed. It writes into the dense arrays."""
    signals, standard = _signals(fit.constants), with_singles(ratings, (ratings.data - fit.mean) / fit.unit)
    own, by_item, voice = standard[users], standard[:, items].T.tocsr(), fit.voice[:, items].T.tocsr()
    heard = with_singles(voice, voice.data * by_item.data).sum(axis=1)
    for _ in range(signals[ItemBias.name].sweeps):
        fit.item_bias[items] = (heard - voice @ fit.user_bias) / (voice.sum(axis=1) + signals[ItemBias.name].ridge)
        fit.user_bias[users] = signals[UserBias.name].fit(own, fit.item_bias)
    for name, values in _user_terms(own, fit.item_bias, lists, fit.constants).items():
        if name != "residuals":
            getattr(fit, name)[users] = values
    misses = standard.data - fit.item_bias[standard.indices] - fit.user_bias[row_of_cells(standard)]
    fit = replace(fit, residuals=with_singles(standard, misses))
    slots = (np.cumsum(lists.in_head) - 1)[items[lists.in_head[items]]]
    for name, values in _item_terms(vars(fit), items, lists, fit.constants).items():
        getattr(fit, name)[slots if name == "head_audience" else items] = values
    return fit


def _user_terms(standard: csr_array, item_bias: np.ndarray, lists: Lists, constants: Constants) -> dict[str, Any]:
    """The fields of `Ratings` that follow, for users with these rows of ratings, from the items' side."""
    signals = _signals(constants)
    bias = signals[UserBias.name].fit(standard, item_bias)
    residuals = with_singles(standard, standard.data - item_bias[standard.indices] - bias[row_of_cells(standard)])
    in_head = residuals[:, np.flatnonzero(lists.in_head)]
    return {
        "residuals": residuals,
        "user_bias": als.single(bias),
        "user_spread": als.single(signals[Spread.name].fit(residuals)),
        "user_slope": als.single(signals[Slope.name].fit(residuals, item_bias)),
        "user_taste": signals[Taste.name].fit(in_head, np.ones(in_head.nnz, np.float32), lists.head_factors),
    }


def _item_terms(known: dict[str, Any], items: np.ndarray, lists: Lists, constants: Constants) -> dict[str, Any]:
    """The fields of `Ratings` that follow for these items, from the `known` biases and users' side."""
    signals, residuals, head = _signals(constants), known["residuals"], np.flatnonzero(lists.in_head[items])
    by_item, voice = (cells[:, items].T.tocsr() for cells in (residuals, known["voice"]))
    ridge, diet = signals[ItemBias.name].ridge, signals[RaterDiet.name]
    terms = {
        "item_shrinkage": ridge / (voice.sum(axis=1) + ridge),
        "steady_raters": signals[SteadyRaters.name].fit(by_item, voice, known["user_spread"]),
        "rater_bias": signals[RaterBias.name].fit(voice, known["user_bias"]),
        "rater_diet": diet.fit(voice, diet.diets(residuals, known["item_bias"])),
        "head_audience": signals[Audience.name].fit(by_item[head], voice[head].data, lists.user_factors),
    }
    return {name: als.single(values) for name, values in terms.items()}


def _signals(constants: Constants) -> dict[str, Any]:
    return {name: kind(**constants.get(name, {})) for name, kind in SIGNALS.items()}
