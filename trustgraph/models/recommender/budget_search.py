"""Choosing the tightest budget for raters who aren't established that costs no real accuracy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells, pair_keys, row_of_cells, with_values
from trustgraph.models.history import seen
from trustgraph.models.holdout import Split
from trustgraph.models.offsets import fit_biases
from trustgraph.models.recommender.learned import Edges
from trustgraph.models.recommender.lists.factors import without_factors
from trustgraph.models.recommender.lists.search import log_chances
from trustgraph.models.recommender.lists.signals import Crowd
from trustgraph.models.recommender.raters import BUDGETS, Raters
from trustgraph.models.recommender.ratings.signals import ItemBias, UserBias

# A loss is real if it is this share of the log-likelihood of likes, or of the squared error of ratings.
_LOSSES = np.array([0.001, 0.002])
_THINNING = 8.0


def thinned(split: Split, raters: Raters, seed: int) -> Split:
    """With the held-out pairs of a crowd of strangers cut down, so that shills can't choose the settings."""
    pairs, held = split.pairs + seen(split.train), split.pairs
    keys = pair_keys(row_of_cells(pairs), pairs.indices)
    kept = np.random.default_rng([seed, 3]).random(pairs.nnz) < raters.within(_THINNING).heard(pairs)
    test, held = (
        keep_cells(cells, kept[np.searchsorted(keys, pair_keys(row_of_cells(cells), cells.indices))])
        for cells in (split.test, held)
    )
    return replace(split, test=test, pairs=held)


def choose_budget(splits: list[Split], raters: Raters, edges: Edges, settings: Mapping[str, Any]) -> float:
    """It goes by popularity and biases, on the held-out pairs of established raters alone.

    So the others get a larger budget only by telling of what established raters like, and never by their number.
    """
    fits = [without_factors(split.train, settings, raters) for split in splits]

    def of_established(cells: csr_array) -> csr_array:
        return keep_cells(cells, raters.established[row_of_cells(cells)])

    def errors(budget: float | None) -> np.ndarray:
        found = np.zeros(2)
        for lists, split in zip(fits, splits, strict=True):
            crowd = Crowd(replace(lists, budget=budget), edges, None)
            found[0] -= log_chances(crowd, of_established(split.relevant(lists.liked))).sum()
            found[1] += _squared_error(split.train.ratings, of_established(split.test), raters.within(budget))
        return found

    bearable = errors(None) * (1 + _LOSSES)
    return next((budget for budget in BUDGETS[:-1] if (errors(budget) <= bearable).all()), BUDGETS[-1])


def _squared_error(train: csr_array, test: csr_array, raters: Raters) -> float:
    voice = raters.heard(train)
    mean = np.average(train.data, weights=voice) if train.nnz else 0.0
    of_users, of_items = fit_biases(with_values(train, train.data - mean), UserBias().ridge, ItemBias().ridge, 3, voice)
    return float(np.square(test.data - mean - of_users[row_of_cells(test)] - of_items[test.indices]).sum())
