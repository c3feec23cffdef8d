"""The one order in which every engine ranks and cuts a source's targets."""

import math

import numpy as np

from trustgraph.compute.kernels import compiled
from trustgraph.inference.slack import NUDGE, SLACK, TIE_MARGIN


@compiled
def rank_key(weight: float) -> float:
    """A whole number that orders weights by their first 9 significant digits. Halves round up, as in Cypher."""
    nudged = weight * NUDGE
    exponent = max(np.floor(math.log10(nudged)), -307.0)
    # Nine digits span 9e8 values, so a weight that rounds up to a power of ten ties with that power.
    return exponent * 9e8 + np.floor(nudged / 10.0**exponent * 1e8 + 0.5)


@compiled
def best_targets(targets: np.ndarray, weights: np.ndarray, top_k: int, min_weight: float) -> np.ndarray:
    """Where in `targets` the kept ones stand, best first: by `rank_key`, then by position. `top_k` 0 keeps all."""
    floor = min_weight * (1 + SLACK)
    if 0 < top_k < len(weights):
        floor = max(floor, np.partition(weights, len(weights) - top_k)[len(weights) - top_k] * TIE_MARGIN)
    kept = np.flatnonzero(weights > floor)
    kept = kept[np.argsort(targets[kept])]
    keys = np.empty(len(kept))
    for at in range(len(kept)):
        keys[at] = -rank_key(weights[kept[at]])
    kept = kept[np.argsort(keys, kind="mergesort")]
    return kept[:top_k] if top_k else kept
