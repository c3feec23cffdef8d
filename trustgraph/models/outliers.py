"""Ratings that are far off the scale of the rest, such as a price in the column of stars."""

import logging

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import with_values
from trustgraph.core.words import counted

log = logging.getLogger(__name__)

# The scale is first taken without this share at each end. A rating is far off if it misses that by so many spans.
_TRIMMED, _SPANS = 0.01, 3
_LEAST_RATINGS = 20


def scale_of(ratings: np.ndarray) -> list[float]:
    """The lowest and the highest rating that isn't far off."""
    ordered = np.sort(ratings)
    trimmed = int(np.ceil(_TRIMMED * len(ordered))) if len(ordered) >= _LEAST_RATINGS else 0
    usual = ordered[~is_far_off(ordered, [ordered[trimmed], ordered[-1 - trimmed]])]
    return [float(usual[0]), float(usual[-1])]


def is_far_off(ratings: np.ndarray, scale: list[float]) -> np.ndarray:
    low, high = scale
    reach = _SPANS * (high - low or max(abs(high), 2))
    return (ratings < low - reach) | (ratings > high + reach)


def contained(ratings: np.ndarray, scale: list[float]) -> np.ndarray:
    """Each that is far off counts as the nearer end of the scale."""
    return np.where(is_far_off(ratings, scale), ratings.clip(scale[0], scale[1]), ratings)


def on_scale(ratings: csr_array, scale: list[float] | None) -> csr_array:
    return with_values(ratings, contained(ratings.data, scale)) if scale else ratings


def warn_of_outliers(ratings: csr_array, scale: list[float] | None) -> None:
    if scale and len(far := ratings.data[is_far_off(ratings.data, scale)]):
        log.warning(
            "The scale is %g to %g, with %s far off it, such as %g. Each counts as the nearer end.",
            *(*scale, counted(len(far), "rating"), far[0]),
        )
