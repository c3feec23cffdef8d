"""Fitting the Recommender's parts, and choosing the settings that the user left open."""

from collections.abc import Mapping
from typing import Any

from trustgraph.core.matrices import Matrices
from trustgraph.models.base import State
from trustgraph.models.recommender import list_search, list_signals, rating_search, rating_signals
from trustgraph.models.recommender.validation import Finding, climb, validation_splits
from trustgraph.models.recommender.votes import EDGE_KINDS, edge_weights


def fit_lists(data: Matrices, settings: Mapping[str, Any], seed: int) -> State:
    """All that lists are made from, but for the edges."""
    lowest, liked = list_signals.scale_of_liking(data.ratings.data, settings["liked"])
    liking = list_signals.liking_of(data, lowest, liked)
    factors = list_signals.fit_ranking_factors(
        liking, settings["factors"], settings["sweeps"], settings["list_ridge"], seed
    )
    return {"liking": liking, "lowest": lowest, "liked": liked, **factors}


def choose_settings(data: Matrices, given: Mapping[str, Any], seed: int) -> tuple[dict[str, Any], list[Finding]]:
    """`given` with every open strength filled in, and what validation said of each kind of edge."""
    settings = dict(given)
    findings: list[Finding] = []
    rating_open = data.ratings.nnz and any(given[name] is None for name in rating_search.STOCK)
    if not rating_open and given["list_ridge"] is not None and given["list_blend"] is not None:
        return settings, []
    splits = validation_splits(data, seed)
    edges, present = edge_weights(data), [kind for kind in EDGE_KINDS if getattr(data, kind).nnz]

    def states_at(ridge: float) -> list[State]:
        return [edges | fit_lists(split.train, settings | {"list_ridge": ridge}, seed) for split in splits]

    def samples(states: list[State]) -> list[list_search.ValidationUsers]:
        pairs = zip(states, splits, strict=True)
        return [
            list_search.ValidationUsers(state, split.relevant(state["liked"]), len(splits), seed)
            for state, split in pairs
        ]

    # Factors are the largest thing in a search, so only those of the best ridge so far are kept.
    qualities: dict[float, float] = {}
    best: dict[float, list[State]] = {}

    def quality(ridge: float) -> float:
        if ridge not in qualities:
            tried = states_at(ridge)
            qualities[ridge] = sum(sample.factor_quality() for sample in samples(tried))
            if all(qualities[ridge] > qualities[other] for other in best):
                best.clear()
                best[ridge] = tried
        return qualities[ridge]

    if given["list_ridge"] is None:
        start = list_search.STOCK_RIDGE if splits else list_search.RIDGES[0]
        settings["list_ridge"] = climb(list_search.RIDGES, start, quality)
    states = best.get(settings["list_ridge"]) or states_at(settings["list_ridge"])
    if given["list_blend"] is None:
        settings["list_blend"], findings = list_search.choose_list_blend(samples(states), present)
    if rating_open:
        trials = [
            (state | rating_signals.fit_terms(split.train.ratings, state), split.test)
            for state, split in zip(states, splits, strict=True)
            if split.train.ratings.nnz
        ]
        chosen, rating_findings = rating_search.choose_rating_settings(trials, given, present, seed)
        settings, findings = settings | chosen, findings + rating_findings
    return settings, findings
