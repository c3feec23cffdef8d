"""Choosing the settings of the Recommender that the user left open."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from trustgraph.core.dates import is_dated
from trustgraph.models.history import seen_at
from trustgraph.models.holdout import Split
from trustgraph.models.recommender.learned import Lists
from trustgraph.models.recommender.lists import search as list_search
from trustgraph.models.recommender.lists.factors import fit_lists, liking_of, scale_heard
from trustgraph.models.recommender.lists.signals import Crowd
from trustgraph.models.recommender.raters import LEAST_ESTABLISHED, Raters
from trustgraph.models.recommender.ratings import search as rating_search
from trustgraph.models.recommender.ratings.signals import fit_terms
from trustgraph.models.recommender.validation import Finding, climb, sampled, thinned, validation_splits
from trustgraph.models.recommender.votes import EDGE_KINDS, edge_weights
from trustgraph.schema.matrices import Matrices

_STOCK_BLENDS = {"list_blend": list_search.STOCK, "rating_blend": rating_search.STOCK["rating_blend"]}


def choose_budget(data: Matrices, raters: Raters, given: Mapping[str, Any]) -> float | None:
    """One that was given holds wherever trust has established any rater."""
    least = 1 if given["budget"] is not None and data.trust.nnz else LEAST_ESTABLISHED
    if not given["protect"] or raters.count_among(data) < least:
        return None
    if given["budget"] is not None:
        return given["budget"]
    return raters.needed_budget(liking_of(data, *scale_heard(data, given["liked"], raters)))


def choose_settings(
    data: Matrices, raters: Raters, given: Mapping[str, Any], seed: int
) -> tuple[dict[str, Any], list[Finding]]:
    """`given` with every open strength filled in, and what validation said of each kind of edge.

    Ridges and pulls take many fits, so large data has them chosen on a sample. Blends take one, and get all the data:
    a sample is thinner, and favours other signals.
    """
    if (sample := sampled(data, seed)) is not data:
        blends = {name: given[name] for name in _STOCK_BLENDS}
        given = _chosen(sample, raters, {**given, **_STOCK_BLENDS}, seed)[0] | blends
    return _chosen(data, raters, given, seed)


def _chosen(
    data: Matrices, raters: Raters, given: Mapping[str, Any], seed: int
) -> tuple[dict[str, Any], list[Finding]]:
    settings = dict(given)
    findings: list[Finding] = []
    dated = given["half_life"] != 0 and is_dated(seen_at(data))
    rating_open = data.ratings.nnz and any(given[name] is None for name in rating_search.STOCK)
    lists_open = None in (given["list_ridge"], given["list_blend"]) or (dated and not given["half_life"])
    protected = raters.budget is not None
    if not (rating_open or lists_open):
        return settings, []

    @cache
    def cut(by_time: bool) -> list[Split]:
        return [thinned(s, raters, seed) if protected else s for s in validation_splits(data, seed, by_time)]

    splits = cut(dated)
    edges, present = edge_weights(data), [kind for kind in EDGE_KINDS if getattr(data, kind).nnz]

    def fits_at(ridge: float) -> list[Lists]:
        return [fit_lists(split.train, settings | {"list_ridge": ridge}, raters, seed) for split in splits]

    def samples(fits: list[Lists]) -> list[list_search.ValidationUsers]:
        return [
            list_search.ValidationUsers(
                Crowd(lists, edges, settings["half_life"] if dated else None),
                split.relevant(lists.liked),
                len(splits),
                seed,
            )
            for lists, split in zip(fits, splits, strict=True)
        ]

    # Factors are the largest thing in a search, so only those of the best ridge so far are kept.
    qualities: dict[float, float] = {}
    best: dict[float, list[Lists]] = {}

    def quality(ridge: float) -> float:
        if ridge not in qualities:
            tried = fits_at(ridge)
            qualities[ridge] = sum(sample.factor_quality() for sample in samples(tried))
            if all(qualities[ridge] > qualities[other] for other in best):
                best.clear()
                best[ridge] = tried
        return qualities[ridge]

    def recency(half_life: float) -> float:
        return sum(
            list_search.log_chances(Crowd(lists, edges, half_life), split.relevant(lists.liked)).sum()
            for lists, split in zip(fits, splits, strict=True)
        )

    if given["list_ridge"] is None:
        start = list_search.STOCK_RIDGE if splits else list_search.RIDGES[0]
        settings["list_ridge"] = climb(list_search.RIDGES, start, quality)
    fits = best.get(settings["list_ridge"]) or fits_at(settings["list_ridge"])
    if dated and given["half_life"] is None:
        settings["half_life"] = climb(list_search.HALF_LIVES, list_search.STOCK_HALF_LIFE, recency)
    if given["list_blend"] is None:
        settings["list_blend"], findings = list_search.choose_list_blend(samples(fits), present, dated)
    if rating_open:
        if dated:  # Ratings don't use times, and the newest pairs alone are too few and too alike to go by.
            splits = cut(False)
            fits = fits_at(settings["list_ridge"])
        trials = [
            (fit_terms(split.train.ratings, lists), lists, split.test)
            for lists, split in zip(fits, splits, strict=True)
            if split.train.ratings.nnz
        ]
        chosen, rating_findings = rating_search.choose_rating_settings(trials, edges, given, present, seed)
        settings, findings = settings | chosen, findings + rating_findings
    return settings, findings
