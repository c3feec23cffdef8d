"""How the Recommender predicts ratings: biases, the factors of `regularized_factorization`, and small corrections.

Everything here is in standard deviations from the mean rating, so no setting depends on the scale.
docs/recommender.md has the formulas.
"""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.sparse import row_of_cells
from trustgraph.models.base import State
from trustgraph.models.offsets import fit_biases
from trustgraph.models.products import pair_products, product_at
from trustgraph.models.recommender import als
from trustgraph.models.recommender.votes import by_column, counts, shares, with_singles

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

_BIAS_RIDGE, _TASTE_AXES, _TASTE_RIDGE, _TASTE_STEPS = 4.0, 32, 15.0, 5


def fit_terms(ratings: csr_array, lists: State) -> State:
    """All but the factors. `lists` holds the list factors, whose main axes describe users and items."""
    mean, unit = float(ratings.data.mean()), float(ratings.data.std()) or 1.0
    standard = with_singles(ratings, (ratings.data - mean) / unit)
    _, item_bias = fit_biases(standard, _BIAS_RIDGE, _BIAS_RIDGE, sweeps=10)
    state: State = {"mean": mean, "unit": unit, "item_terms": als.single(item_bias[:, None])}
    state |= user_terms(ratings, lists | state)

    by_item = state["residuals"].T.tocsr()
    raters, known = with_singles(by_item, 1), counts(by_item)
    shrinkage, usual_rater = _BIAS_RIDGE / (known + _BIAS_RIDGE), shares(raters, 1)
    steadiness = 1 / state["user_spread"] ** 2
    terms = (
        item_bias,
        item_bias * shrinkage,
        1 - shrinkage,
        np.log1p(known),
        by_item @ steadiness / (raters @ steadiness + 5),
        usual_rater @ state["user_terms"][:, 0] * shrinkage,
        usual_rater @ (shares(with_singles(ratings, 1), 5) @ item_bias) * shrinkage,
    )
    state["item_terms"] = als.single(np.stack(terms, axis=1))
    state["head_audience"] = _ridge_fit(by_item[np.flatnonzero(lists["item_in_head"])], _axes(lists["user_factors"]))
    return state


def user_terms(ratings: csr_array, state: State) -> State:
    """What follows, for users with these rows of ratings, from the items' side of `state`."""
    item_bias, rated, known = state["item_terms"][:, 0], with_singles(ratings, 1), counts(ratings)
    misses = with_singles(ratings, (ratings.data - state["mean"]) / state["unit"] - item_bias[ratings.indices])
    bias, shrinkage = misses.sum(axis=1) / (known + _BIAS_RIDGE), _BIAS_RIDGE / (known + _BIAS_RIDGE)
    residuals = with_singles(ratings, misses.data - bias[row_of_cells(ratings)])
    return {
        "residuals": residuals,
        "user_terms": als.single(np.stack([bias, bias * shrinkage, 1 - shrinkage, np.log1p(known)], axis=1)),
        "user_spread": als.single(np.sqrt((with_singles(ratings, residuals.data**2).sum(axis=1) + 3.5) / (known + 5))),
        "user_slope": als.single(residuals @ item_bias / (rated @ item_bias**2 + 3)),
        "user_taste": _ridge_fit(residuals[:, np.flatnonzero(state["item_in_head"])], _axes(state["head_factors"])),
    }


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
        return pair_products(state["user_rating_factors"], users, state["item_rating_factors"], items)
    if name == "offset":
        return np.ones(len(users), dtype=np.float32)

    slots = np.maximum(np.cumsum(state["item_in_head"])[items] - 1, 0)
    (asked, rows), (slots, columns) = np.unique(users, return_inverse=True), np.unique(slots, return_inverse=True)
    if name == "taste":
        left, right = state["user_taste"][asked], _axes(state["head_factors"][slots])
    else:
        left, right = _axes(state["user_factors"][asked]), state["head_audience"][slots]
    return pair_products(left, rows, right, columns) * state["item_in_head"][items]


def _social(state: State, kind: str, name: str, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    edges, residuals = state[kind], state["residuals"]
    if not name.endswith("bias"):
        return product_at(edges, residuals, users, items) / (
            product_at(edges, with_singles(residuals, 1), users, items) + 2
        )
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
