"""Fitting what lists are made from: users' liking of items, and factors of that."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import dated_cells, row_of_cells, values_at
from trustgraph.models.gains import least_liked
from trustgraph.models.history import pattern, seen, seen_at
from trustgraph.models.recommender import als
from trustgraph.models.recommender.learned import Lists
from trustgraph.models.recommender.lists.signals import BLENDED, Crowd, Factors
from trustgraph.models.recommender.raters import Raters
from trustgraph.models.recommender.signals import usual_constants
from trustgraph.models.recommender.starting import WARM_SWEEPS, Start
from trustgraph.models.recommender.votes import counts, with_singles
from trustgraph.schema.matrices import Matrices

# Only a like reaches other users. It is no setting, so no search can let a low rating promote an item.
LEAST_PRAISE = 1.0
_MUCH, _STEPS = 0.25, 8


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


def scale_heard(data: Matrices, liked: float | None, raters: Raters) -> tuple[float, float]:
    """By the established raters, as shills could move the median."""
    settled = data.ratings.data[raters.established[row_of_cells(data.ratings)]]
    return scale_of_liking(settled if len(settled) else data.ratings.data, liked)


def events_of(data: Matrices) -> csr_array:
    """The pairs that have no rating."""
    return (
        (seen(data) - pattern(data.ratings)).astype(np.float32) if data.events.nnz else data.events.astype(np.float32)
    )


def without_factors(data: Matrices, settings: Mapping[str, Any], raters: Raters) -> Lists:
    """Only the head gets factors. Other items rely on votes."""
    if raters.budget is None:
        lowest, liked = scale_of_liking(data.ratings.data, settings["liked"])
    else:
        lowest, liked = scale_heard(data, settings["liked"], raters)
    raters = raters.seasoned_by(data)
    liking, rule, (users, items) = liking_of(data, lowest, liked), Factors(), data.ratings.shape
    likes = np.bincount(liking.indices, raters.heard(liking, liking.data >= LEAST_PRAISE), items)
    in_head = likes >= rule.head_least
    in_head[np.argsort(-likes, kind="stable")[: rule.head_always]] = True
    in_head &= likes > 0
    factors = np.empty((in_head.sum(), 0), np.float32), np.empty((users, 0), np.float32)
    constants = usual_constants(BLENDED.values())
    return Lists(
        *(liking, times_of(data, liking), lowest, liked, in_head, *factors, 0.0, 0.0, 0.0, constants, LEAST_PRAISE),
        fitted_likes=likes,
        user_spread=np.empty(0),
        **vars(raters),
        events=events_of(data),
        axes_shown=np.empty(0),
    )


def fit_lists(
    data: Matrices, settings: Mapping[str, Any], raters: Raters, seed: int, start: Start | None = None
) -> Lists:
    lists, rule = without_factors(data, settings, raters), Factors()
    targets = rule.targets(lists.liking, lists.in_head)
    active = np.flatnonzero(counts(targets))
    if not len(active):
        return replace(lists, confidence=1.0, ridge=1.0, doubt=1.0)
    praise = with_singles(lists.liking, raters.heard(lists.liking, lists.praise))[:, np.flatnonzero(lists.in_head)]
    praise.eliminate_zeros()
    # The emptier the matrix, the more a seen cell must weigh against the unseen ones.
    confidence = float(np.sqrt(len(active) * targets.shape[1] / targets.nnz))
    size, ridge = min(settings["factors"], len(active), targets.shape[1]), settings["list_ridge"] * confidence
    if start and start.users.shape[1] == size:
        first, sweeps = (start.users[active], start.items[lists.in_head]), min(settings["sweeps"], WARM_SWEEPS)
    else:
        random = als.random_factors(len(active), size, np.random.default_rng(seed))
        first, sweeps = (random, np.zeros((targets.shape[1], size), np.float32)), settings["sweeps"]
    users, items = als.fit_list_factors(targets[active], praise[active], *first, confidence, ridge, sweeps)
    if start:
        lists = replace(lists, axes_shown=start.axes_for(items, lists.in_head))
    doubt = rule.doubt * float(np.linalg.norm(users, axis=1).mean()) + 1e-12
    user_factors = np.zeros((lists.liking.shape[0], size), dtype=np.float32)
    user_factors[active] = _directions(users, doubt)
    lists = replace(lists, user_spread=np.einsum("uk,uk->k", users, users))
    return replace(
        lists, head_factors=items, user_factors=user_factors, confidence=confidence, ridge=ridge, doubt=doubt
    )


def folded_factors(lists: Lists, users: np.ndarray) -> np.ndarray:
    """These users' rows of `user_factors`, for their liking as it is now."""
    targets = Factors(**lists.constants[Factors.name]).targets(lists.liking[users], lists.in_head)
    return _directions(als.fold_list_factors(targets, lists.head_factors, lists.confidence, lists.ridge), lists.doubt)


def current_head(crowd: Crowd) -> tuple[np.ndarray, np.ndarray]:
    """The items that have factors now, and those. An item whose praise has changed much since the fit is solved again.

    Users are folded in against the fitted factors alone, so the result doesn't depend on the order of the news.
    """
    lists, likes = crowd.lists, crowd.likes
    moved = np.abs(likes - lists.fitted_likes) >= np.maximum(_MUCH * lists.fitted_likes, 1) - 1e-3
    moved &= (lists.in_head | (likes >= crowd.signals[Factors.name].head_least)) & bool(len(lists.user_spread))
    if not moved.any():
        return np.flatnonzero(lists.in_head), lists.head_factors
    praise = crowd.praise[:, np.flatnonzero(moved)].T.tocsr()
    praise = praise[:, (raters := np.unique(praise.indices))]
    users, head = lists.solved_factors(raters), np.flatnonzero(lists.in_head | moved)
    factors, solved = (np.zeros((size, users.shape[1]), np.float32) for size in (len(head), praise.shape[0]))
    weights, ridge = praise.data * lists.confidence, lists.user_spread + lists.ridge
    als.solve(praise * (1 + lists.confidence), users, solved, ridge, weight=weights, steps=_STEPS)
    factors[lists.in_head[head]] = lists.head_factors
    factors[moved[head]] = solved
    return head, factors


def _directions(users: np.ndarray, doubt: float) -> np.ndarray:
    return users / (np.linalg.norm(users, axis=1, keepdims=True) + doubt)
