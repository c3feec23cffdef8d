"""Choosing the Recommender's ridge, social strengths and rating blend on validation splits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.models.recommender.blends import GROUPS, Blend, Weights, group_of, rounded
from trustgraph.models.recommender.learned import Edges, Lists, Ratings
from trustgraph.models.recommender.ratings.regularized_factorization import STRENGTHS, with_factors
from trustgraph.models.recommender.ratings.signals import SIGNALS, Asked
from trustgraph.models.recommender.validation import CLEAR, LEAST_USERS, Finding, climb, finding, standard_score
from trustgraph.models.recommender.votes import counts

STOCK_BLEND: Weights = {name: signal.stock for name, signal in SIGNALS.items() if signal.stock}
STOCK: dict[str, Any] = {
    "ridge": 12.0,
    **dict.fromkeys(STRENGTHS.values(), 0.0),
    "rating_blend": dict.fromkeys(GROUPS, STOCK_BLEND),
}
_RIDGES = (0.75, 1.5, 3.0, 6.0, 12.0, 24.0)
_STRENGTHS = {"trust": (0.0, 0.5, 2.0, 8.0), "inferred": (0.0, 0.5, 2.0), "distrust": (0.0, 0.15, 0.4)}
_OWN = [name for name, signal in SIGNALS.items() if not signal.edges]
_SOCIAL = [name for name in SIGNALS if name not in _OWN]
# A strong ridge shrinks factors toward 0, by an amount that changes with the data. A weight that made up for that on
# the validation split would be far off on the whole.
_BOUNDS = tuple(zip(*((0, 1.5) if name == "factors" else (-np.inf, np.inf) for name in _OWN), strict=True))
# A blend moves away from its prior as if the prior rested on this many ratings.
_PRIOR_RATINGS = 100
# What was fitted on a split, and the ratings that it held out.
Trial = tuple[Ratings, Lists, csr_array]


class HeldRatings:
    """The held-out ratings of all splits, in each split's standard units, with the models that never saw them."""

    def __init__(self, trials: list[Trial], edges: Edges, seed: int) -> None:
        self.trials, self.edges, self.seed = trials, edges, seed
        self.users = np.concatenate([row_of_cells(test) for _, _, test in trials])
        self.truth = np.concatenate([(test.data - fit.mean) / fit.unit for fit, _, test in trials])
        self.groups = np.concatenate([group_of(counts(fit.residuals))[row_of_cells(test)] for fit, _, test in trials])
        self._own = self.values([name for name in _OWN if name != "factors"])
        self._fits: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}

    def values(self, names: list[str], settings: Mapping | None = None) -> np.ndarray:
        """ratings × signals. With `settings`, factors are fitted first."""
        blocks = []
        for fit, lists, test in self.trials:
            fitted = with_factors(fit, self.edges, settings, self.seed) if settings else fit
            asked = Asked(fitted, lists, self.edges, row_of_cells(test), test.indices)
            blocks.append(np.stack([asked.values(name) for name in names], axis=1))
        return np.concatenate(blocks).astype(np.float64)

    def fit_own(self, settings: Mapping) -> tuple[np.ndarray, np.ndarray]:
        """Each group's weights for the signals that read no edges, and what they leave unexplained."""
        key = tuple(settings[name] for name in ("ridge", *STRENGTHS.values()))
        if key not in self._fits:
            values = np.insert(self._own, _OWN.index("factors"), self.values(["factors"], settings)[:, 0], axis=1)
            shared = _regress(
                values, self.truth, np.array([STOCK_BLEND.get(name, 0) for name in _OWN]), values, _BOUNDS
            )
            members = (self.groups == place for place in range(len(GROUPS)))
            weights = np.stack([_regress(values[rows], self.truth[rows], shared, values, _BOUNDS) for rows in members])
            self._fits[key] = weights, self.truth - (values * weights[self.groups]).sum(axis=1)
        return self._fits[key]

    def rmse(self, misses: np.ndarray) -> float:
        return float(np.sqrt(np.square(misses).mean()) * self.trials[0][0].unit)


def choose_rating_settings(
    trials: list[Trial], edges: Edges, given: Mapping[str, Any], present: list[str], seed: int
) -> tuple[dict[str, Any], list[Finding]]:
    """The settings of `STOCK`, each as given or else as chosen. `present` names the kinds of edge that the data has."""
    settings = {**given, **{name: value for name, value in STOCK.items() if given[name] is None}}
    findings = []
    if len({user for _, _, test in trials for user in np.flatnonzero(counts(test))}) < LEAST_USERS:
        if given["rating_blend"] is None:
            findings = [finding("ratings", group, "trust", True) for group in GROUPS if "trust" in present]
        return {name: settings[name] for name in STOCK}, findings
    held = HeldRatings(trials, edges, seed)

    def quality(tried: Mapping) -> float:
        return -held.rmse(held.fit_own(tried)[1])

    def with_best_ridge(tried: dict[str, Any]) -> dict[str, Any]:
        if given["ridge"] is not None:
            return tried
        return tried | {"ridge": climb(_RIDGES, tried["ridge"], lambda ridge: quality(tried | {"ridge": ridge}))}

    def with_best_strength(kind: str) -> dict[str, Any]:
        # A pull shrinks factors too, so each strength gets the ridge that suits it.
        def at(strength: float) -> dict[str, Any]:
            return with_best_ridge(settings | {STRENGTHS[kind]: strength})

        return at(climb(_STRENGTHS[kind], 0.0, lambda strength: quality(at(strength))))

    settings = with_best_ridge(settings)
    for kind in present:
        if given[STRENGTHS[kind]] is None:
            bolder = with_best_strength(kind)
            gains = held.fit_own(settings)[1] ** 2 - held.fit_own(bolder)[1] ** 2
            # The factors serve all groups, so none may pay for the others' gain.
            groups = (held.groups == place for place in range(len(GROUPS)))
            harmless = all(standard_score(gains[rows], held.users[rows]) > -1 for rows in groups)
            if harmless and standard_score(gains, held.users) > CLEAR:
                settings = bolder
    if given["rating_blend"] is None:
        settings["rating_blend"], findings = _choose_blend(held, settings, present)
    return {name: settings[name] for name in STOCK}, findings


def _choose_blend(held: HeldRatings, settings: Mapping, present: list[str]) -> tuple[Blend, list[Finding]]:
    own, misses = held.fit_own(settings)
    blend = {group: rounded(_OWN, weights) for group, weights in zip(GROUPS, own, strict=True)}
    if "trust" not in present:
        return blend, []
    findings, values = [], held.values(_SOCIAL)
    for place, group in enumerate(GROUPS):
        rows = held.groups == place
        if len(np.unique(held.users[rows & values.any(axis=1)])) < LEAST_USERS:
            findings.append(finding("ratings", group, "trust", False))
            continue
        # A friend is never taken for a foe.
        weights = _regress(values[rows], misses[rows], np.zeros(len(_SOCIAL)), values, (0, np.inf))
        before, after = misses[rows], misses[rows] - values[rows] @ weights
        kept = standard_score(before**2 - after**2, held.users[rows]) > CLEAR
        findings.append(finding("ratings", group, "trust", kept, held.rmse(before), held.rmse(after)))
        if kept:
            blend[group] |= rounded(_SOCIAL, weights)
    return blend, findings


def _regress(
    values: np.ndarray, targets: np.ndarray, prior: np.ndarray, usual: np.ndarray, bounds: tuple
) -> np.ndarray:
    """Least squares within `bounds`, drawn toward `prior`. The rows of `usual` give each signal's size."""
    from scipy.optimize import lsq_linear

    hold = _PRIOR_RATINGS * (np.square(usual).mean(axis=0) + 1e-4)
    root = np.linalg.cholesky(values.T @ values + np.diag(hold))
    return lsq_linear(root.T, np.linalg.solve(root, values.T @ targets + hold * prior), bounds, method="bvls").x
