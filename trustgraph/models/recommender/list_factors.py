"""Fitting what lists are made from: users' liking of items, and factors of that."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import dated_cells, row_of_cells, values_at
from trustgraph.models.base import seen, seen_at
from trustgraph.models.gains import least_liked
from trustgraph.models.recommender import als
from trustgraph.models.recommender.learned import Lists
from trustgraph.models.recommender.list_signals import BLENDED, Factors
from trustgraph.models.recommender.signals import usual_constants
from trustgraph.models.recommender.votes import counts, with_singles


def scale_of_liking(ratings: np.ndarray, liked: float | None) -> tuple[float, float]:
    """The lowest rating, and the least that is a like: `liked` if the user gave one."""
    return float(ratings.min()) if len(ratings) else 0.0, least_liked(ratings) if liked is None else liked


def liking_of(data: Matrices, lowest: float, liked: float) -> csr_array:
    """On the cells of `seen(data)`: 1 for an event or a rating from `liked` up, and under ½ below, down to 0."""
    pairs = seen(data)
    ratings = values_at(data.ratings, pairs)
    below = np.maximum(ratings - lowest, 0) / (2 * (liked - lowest)) if liked > lowest else 0.0
    return with_singles(pairs, np.where(ratings < liked, below, 1.0))


def times_of(data: Matrices, pairs: csr_array) -> csr_array:
    """The times of those cells of `pairs`, which are `seen(data)`, that have one."""
    return dated_cells(row_of_cells(pairs), pairs.indices, seen_at(data), pairs.shape)


def fit_lists(data: Matrices, settings: Mapping[str, Any], seed: int) -> Lists:
    """Only the head gets factors. Other items rely on votes."""
    lowest, liked = scale_of_liking(data.ratings.data, settings["liked"])
    liking, rule = liking_of(data, lowest, liked), Factors()
    seen_by = np.bincount(liking.indices, minlength=liking.shape[1])
    in_head = seen_by >= rule.head_least
    in_head[np.argsort(-seen_by, kind="stable")[: rule.head_always]] = True
    in_head &= seen_by > 0
    targets = rule.targets(liking, in_head)
    active = np.flatnonzero(counts(targets))
    # The emptier the matrix, the more a seen cell must weigh against the unseen ones.
    confidence = float(np.sqrt(len(active) * targets.shape[1] / targets.nnz))
    size, ridge = min(settings["factors"], len(active), targets.shape[1]), settings["list_ridge"] * confidence
    start = als.random_factors(len(active), size, np.random.default_rng(seed))
    users, items = als.fit_list_factors(targets[active], start, confidence, ridge, settings["sweeps"])
    doubt = rule.doubt * float(np.linalg.norm(users, axis=1).mean()) + 1e-12
    user_factors = np.zeros((liking.shape[0], size), dtype=np.float32)
    user_factors[active] = _directions(users, doubt)
    constants = usual_constants(BLENDED.values())
    return Lists(
        liking, times_of(data, liking), lowest, liked, in_head, items, user_factors, confidence, ridge, doubt, constants
    )


def folded_factors(lists: Lists, users: np.ndarray) -> np.ndarray:
    """These users' rows of `user_factors`, for their liking as it is now."""
    targets = Factors(**lists.constants[Factors.name]).targets(lists.liking[users], lists.in_head)
    return _directions(als.fold_list_factors(targets, lists.head_factors, lists.confidence, lists.ridge), lists.doubt)


def _directions(users: np.ndarray, doubt: float) -> np.ndarray:
    return users / (np.linalg.norm(users, axis=1, keepdims=True) + doubt)
