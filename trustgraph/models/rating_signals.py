"""How the Recommender predicts ratings: biases, socially regularized factors, and small corrections.

Everything here is in standard deviations from the mean rating, so no setting depends on the scale.
docs/recommender.md has the formulas.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.sparse import row_of_cells
from trustgraph.models import als
from trustgraph.models.base import State
from trustgraph.models.baselines.biases import fit_biases
from trustgraph.models.votes import by_column, counts, shares, votes_at, with_values

_USER_TERMS = ("user_bias", "user_bias_doubt", "user_known", "user_count")
_ITEM_TERMS = ("item_bias", "item_bias_doubt", "item_known", "item_count", "steady_raters", "rater_bias", "rater_diet")

# Each signal, and the kind of edge that it reads.
SIGNALS = {
    **dict.fromkeys(("offset", *_USER_TERMS, *_ITEM_TERMS, "spread", "slope", "factors", "taste", "audience")),
    "friends": "trust",
    "friend_bias": "trust",
    "inferred": "inferred",
    "inferred_bias": "inferred",
    "foes": "distrust",
    "foe_bias": "distrust",
}
# The setting that gives each kind of edge its strength in the social term.
STRENGTHS = {"trust": "pull", "inferred": "inferred_pull", "distrust": "push"}

_BIAS_RIDGE, _TASTE_AXES, _TASTE_RIDGE, _TASTE_STEPS = 4.0, 32, 15.0, 5


def fit_terms(ratings: csr_array, lists: State) -> State:
    """All but the factors. `lists` holds the list factors, whose main axes describe users and items."""
    mean, unit = float(ratings.data.mean()), float(ratings.data.std()) or 1.0
    standard = with_values(ratings, (ratings.data - mean) / unit)
    _, item_bias = fit_biases(standard, _BIAS_RIDGE, _BIAS_RIDGE, sweeps=10)
    state: State = {"mean": mean, "unit": unit, "item_terms": als.single(item_bias[:, None])}
    state |= user_terms(ratings, lists | state)

    by_item = state["residuals"].T.tocsr()
    raters, known = with_values(by_item, 1), counts(by_item)
    doubt, usual_rater = _BIAS_RIDGE / (known + _BIAS_RIDGE), shares(raters, 1)
    steadiness = 1 / state["user_spread"] ** 2
    terms = (
        item_bias,
        item_bias * doubt,
        1 - doubt,
        np.log1p(known),
        by_item @ steadiness / (raters @ steadiness + 5),
        usual_rater @ state["user_terms"][:, 0] * doubt,
        usual_rater @ (shares(with_values(ratings, 1), 5) @ item_bias) * doubt,
    )
    state["item_terms"] = als.single(np.stack(terms, axis=1))
    state["head_audience"] = _ridge_fit(by_item[np.flatnonzero(lists["item_in_head"])], _axes(lists["user_factors"]))
    return state


def user_terms(ratings: csr_array, state: State) -> State:
    """What follows, for users with these rows of ratings, from the items' side of `state`."""
    item_bias, rated, known = state["item_terms"][:, 0], with_values(ratings, 1), counts(ratings)
    misses = with_values(ratings, (ratings.data - state["mean"]) / state["unit"] - item_bias[ratings.indices])
    bias, doubt = misses.sum(axis=1) / (known + _BIAS_RIDGE), _BIAS_RIDGE / (known + _BIAS_RIDGE)
    residuals = with_values(ratings, misses.data - bias[row_of_cells(ratings)])
    return {
        "residuals": residuals,
        "user_terms": als.single(np.stack([bias, bias * doubt, 1 - doubt, np.log1p(known)], axis=1)),
        "user_spread": als.single(np.sqrt((with_values(ratings, residuals.data**2).sum(axis=1) + 3.5) / (known + 5))),
        "user_slope": als.single(residuals @ item_bias / (rated @ item_bias**2 + 3)),
        "user_taste": _ridge_fit(residuals[:, np.flatnonzero(state["item_in_head"])], _axes(state["head_factors"])),
    }


def fit_factors(state: State, settings: Mapping, seed: int) -> State:
    """Factors of the residuals, under the pull of friends and the push of foes."""
    residuals, size, ridge = state["residuals"], settings["rating_factors"], settings["ridge"]
    by_item, everyone = residuals.T.tocsr(), slice(None)
    users = 3 * als.random_factors(residuals.shape[0], size, np.random.default_rng(seed))
    users[counts(residuals) == 0] = 0
    items = np.zeros((residuals.shape[1], size), dtype=np.float32)
    social = SocialTerm(state, settings, everyone)
    for _ in range(settings["sweeps"]):
        als.solve(by_item, users, items, np.full(size, ridge))
        als.solve(residuals, items, users, np.full(size, ridge), anchor=social.anchor, prior=social.prior(users))
    return {"user_rating_factors": users, "item_rating_factors": items}


def fold_factors(state: State, settings: Mapping, rows: np.ndarray) -> None:
    """Solve these users' factors again, in place, with the items' and everyone else's fixed."""
    users, items = state["user_rating_factors"], state["item_rating_factors"]
    social, ridge = SocialTerm(state, settings, rows), np.full(users.shape[1], settings["ridge"])
    residuals, own = state["residuals"][rows], np.zeros((len(rows), users.shape[1]), dtype=np.float32)
    for _ in range(settings["sweeps"]):
        users[rows] = own
        als.solve(residuals, items, own, ridge, anchor=social.anchor, prior=social.prior(users))
    users[rows] = own


class SocialTerm:
    """Σ friends' weight × |x − x_friend|² − H Σ foes' weight × |x − x_foe|², for some users' factors x.

    The switch H is on while that difference is positive. The push is taken at the last sweep's factors and goes on
    the right-hand side, so every solve stays positive definite.
    """

    def __init__(self, state: State, settings: Mapping, rows: np.ndarray | slice) -> None:
        rated = counts(state["residuals"]) > 0

        def weights(kind: str) -> csr_array:
            edges, strength = state[kind][rows], settings[STRENGTHS[kind]] * settings["ridge"]
            return shares(by_column(edges, rated), 1) * strength if strength else csr_array(edges.shape, dtype="f4")

        self.rows, self.friends, self.foes = rows, weights("trust") + weights("inferred"), weights("distrust")
        self.anchor = self.friends.sum(axis=1)

    def prior(self, factors: np.ndarray) -> np.ndarray | None:
        """The right-hand side's share, given all users' factors."""
        if not self.friends.nnz:
            return None
        toward = self.friends @ factors
        if not self.foes.nnz:
            return toward
        own, lengths = factors[self.rows], np.square(factors).sum(axis=1)
        away, weight = self.foes @ factors, self.foes.sum(axis=1)
        balance = (self.anchor - weight) * lengths[self.rows] + self.friends @ lengths - self.foes @ lengths
        switch = balance > 2 * (own * (toward - away)).sum(axis=1)
        return toward + switch[:, None] * (weight[:, None] * own - away)


def signal(state: State, name: str, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """One signal at pairs of positions. It is quickest where a user's pairs lie together."""
    kind = SIGNALS[name]
    if kind:
        return _social(state, kind, name, users, items) * (-1 if kind == "distrust" else 1)
    if name in _USER_TERMS:
        return state["user_terms"][users, _USER_TERMS.index(name)]
    if name in _ITEM_TERMS:
        return state["item_terms"][items, _ITEM_TERMS.index(name)]
    if name in ("spread", "slope"):
        # People differ in how far they follow an item's reputation.
        reach = state["user_spread"][users] - 0.8 if name == "spread" else state["user_slope"][users]
        return reach * state["item_terms"][items, 0]
    if name == "factors":
        return als.products(state["user_rating_factors"], users, state["item_rating_factors"], items)
    if name == "offset":
        return np.ones(len(users), dtype=np.float32)

    slots = np.maximum(np.cumsum(state["item_in_head"])[items] - 1, 0)
    (asked, rows), (slots, columns) = np.unique(users, return_inverse=True), np.unique(slots, return_inverse=True)
    if name == "taste":
        left, right = state["user_taste"][asked], _axes(state["head_factors"][slots])
    else:
        left, right = _axes(state["user_factors"][asked]), state["head_audience"][slots]
    return als.products(left, rows, right, columns) * state["item_in_head"][items]


def _social(state: State, kind: str, name: str, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    edges, residuals = state[kind], state["residuals"]
    if not name.endswith("bias"):
        return votes_at(edges, residuals, users, items) / (votes_at(edges, with_values(residuals, 1), users, items) + 2)
    asked, rows = np.unique(users, return_inverse=True)
    bias, _, known, _ = state["user_terms"].T
    return (shares(by_column(edges[asked], known), 1) @ bias)[rows] * (1 - known[users])


def _axes(factors: np.ndarray) -> np.ndarray:
    """List factors on their main axes, which come last, at unit length."""
    main = factors[:, -_TASTE_AXES:]
    return main / (np.linalg.norm(main, axis=1, keepdims=True) + np.float32(1e-12))


def _ridge_fit(residuals: csr_array, features: np.ndarray) -> np.ndarray:
    fitted = np.zeros((residuals.shape[0], features.shape[1]), dtype=np.float32)
    als.solve(residuals, features, fitted, np.full(features.shape[1], _TASTE_RIDGE), steps=_TASTE_STEPS)
    return fitted
