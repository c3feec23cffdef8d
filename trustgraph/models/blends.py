"""The groups of users, and the weights that each group gives to a model's signals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from trustgraph.models.options import Option, number

Weights = dict[str, float]
Blend = dict[str, Weights]

FEW = 5
GROUPS = {"none": "no ratings", "few": f"1 to {FEW - 1} ratings", "many": f"{FEW} or more ratings"}


def group_of(counts: np.ndarray) -> np.ndarray:
    """The place in `GROUPS` of users with so many ratings or events."""
    return np.digitize(counts, [1, FEW])


def weights_of(blend: Blend, groups: np.ndarray, signal: str) -> np.ndarray:
    """One signal's weight for users of these groups."""
    return np.array([blend[group].get(signal, 0.0) for group in GROUPS], dtype=np.float32)[groups]


def rounded(signals: Sequence[str], values: np.ndarray) -> Weights:
    """Weights fit to read and to pass back as a setting."""
    return {signal: float(f"{value:.4g}") for signal, value in zip(signals, values, strict=True) if value}


def blend_option(signals: Sequence[str]) -> Option:
    """A setting that takes {signal: weight} for all users, or such a mapping for each group."""

    def by_group(value: Any) -> Any:
        return value if set(value) == set(GROUPS) else dict.fromkeys(GROUPS, value)

    def are_weights(weights: Any) -> bool:
        finite = number(None, -1e6, 1e6).allows
        return isinstance(weights, Mapping) and all(name in signals and finite(weights[name]) for name in weights)

    return Option(
        None,
        lambda value: isinstance(value, Mapping) and all(map(are_weights, by_group(value).values())),
        lambda value: {group: {name: float(w) for name, w in by_group(value)[group].items()} for group in GROUPS},
        f"a mapping from signals ({', '.join(signals)}) to weights, or one for each of {', '.join(GROUPS)}",
    )
