"""The one order in which every engine ranks and cuts a source's targets."""

import math

import numba
import numpy as np

from trustgraph.inference.slack import NUDGE, SLACK


@numba.njit(nogil=True, cache=True)
def rank_key(weight: float) -> float:
    """The weight to 9 significant digits. Halves round up, as they do in Cypher."""
    nudged = weight * NUDGE
    unit = 10.0 ** max(math.floor(math.log10(nudged)) - 8.0, -300.0)
    return np.floor(nudged / unit + 0.5) * unit


@numba.njit(nogil=True, cache=True)
def best_targets(targets: np.ndarray, weights: np.ndarray, top_k: int, min_weight: float) -> np.ndarray:
    """Where in `targets` the kept ones stand, best first: by `rank_key`, then by position. `top_k` 0 keeps all."""
    floor = min_weight * (1 + SLACK)
    if 0 < top_k < len(weights):
        # Rounding moves a weight by under 1e-8 of itself, so nothing lower can tie with the k-th.
        floor = max(floor, np.partition(weights, len(weights) - top_k)[len(weights) - top_k] * (1 - 1e-7))
    kept = np.flatnonzero(weights > floor)
    kept = kept[np.argsort(targets[kept])]
    keys = np.empty(len(kept))
    for at in range(len(kept)):
        keys[at] = -rank_key(weights[kept[at]])
    kept = kept[np.argsort(keys, kind="mergesort")]
    return kept[:top_k] if top_k else kept
