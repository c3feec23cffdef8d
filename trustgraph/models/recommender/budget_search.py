"""Choosing the tightest budget for raters who aren't established that costs no real accuracy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from trustgraph.core.sparse import keep_cells, pair_keys, row_of_cells, with_values
from trustgraph.models.base import seen
from trustgraph.models.holdout import Split
from trustgraph.models.offsets import fit_biases
from trustgraph.models.recommender.learned import Edges
from trustgraph.models.recommender.list_factors import without_factors
from trustgraph.models.recommender.list_search import STOCK_HALF_LIFE, ValidationUsers, log_chances
from trustgraph.models.recommender.list_signals import Crowd
from trustgraph.models.recommender.raters import BUDGETS, Raters
from trustgraph.models.recommender.rating_signals import ItemBias, UserBias

# A loss is real if it is this share of NDCG@10, of the log-likelihood or of the squared error, and is spread over items.
_LOSSES, _LEAST_SPREAD = (0.02, 0.0025, 0.006), 1.5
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


def choose_budget(
    splits: list[Split], raters: Raters, edges: Edges, settings: Mapping[str, Any], dated: bool, seed: int
) -> float:
    """It goes by votes, popularity and biases, which need no fit of factors."""
    if not splits:
        return BUDGETS[0]
    half_life = (settings["half_life"] or STOCK_HALF_LIFE) if dated else None
    fits = [without_factors(split.train, settings, raters) for split in splits]
    samples = [
        ValidationUsers(Crowd(lists, edges, half_life), split.relevant(lists.liked), len(splits), seed)
        for lists, split in zip(fits, splits, strict=True)
    ]

    def merits(budget: float | None) -> np.ndarray:
        """Measures × items, where more is better."""
        found = []
        for lists, sample, split in zip(fits, samples, splits, strict=True):
            crowd, liked = Crowd(replace(lists, budget=budget), edges, half_life), split.relevant(lists.liked)
            popularity = np.bincount(liked.indices, log_chances(crowd, liked), liked.shape[1])
            found.append([sample.vote_quality(crowd), popularity, _bias_quality(split, raters.within(budget))])
        return np.sum(found, axis=0)

    unlimited = merits(None)
    for budget in BUDGETS[:-1]:
        losses = unlimited - merits(budget)
        # Shills who are held out make a loose budget look good, but only for the item that they push.
        least = np.maximum(_LOSSES * np.abs(unlimited.sum(axis=1)), _LEAST_SPREAD * np.linalg.norm(losses, axis=1))
        if (losses.sum(axis=1) <= least).all():
            return budget
    return BUDGETS[-1]


def _bias_quality(split: Split, raters: Raters) -> np.ndarray:
    train, test, users = split.train.ratings, split.test, row_of_cells(split.test)
    mean = train.data.mean() if train.nnz else 0.0
    of_users, of_items = fit_biases(
        with_values(train, train.data - mean), UserBias().ridge, ItemBias().ridge, 3, raters.heard(train)
    )
    misses = test.data - mean - of_users[users] - of_items[test.indices]
    return -np.bincount(test.indices, np.square(misses), test.shape[1])
