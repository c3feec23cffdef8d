"""The groups of users, and the weights that each group gives to a model's signals."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from trustgraph.core.checks import Number, checked
from trustgraph.core.errors import InputError

Weights = dict[str, float]
Blend = dict[str, Weights]

_Weight = Annotated[Number, Field(ge=-1e6, le=1e6)]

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


def blend_of(signals: Sequence[str]) -> AfterValidator:
    """The rule for a setting that takes {signal: weight} for all users, or such a mapping for each group."""

    def by_group(value: dict[str, Any]) -> Blend:
        blend = value if set(value) == set(GROUPS) else dict.fromkeys(GROUPS, value)
        with suppress(InputError):
            blend = {group: checked(group, blend[group], dict[str, _Weight]) for group in GROUPS}
            if all(name in signals for weights in blend.values() for name in weights):
                return blend
        raise ValueError(
            f"a mapping from signals ({', '.join(signals)}) to weights, or one for each of {', '.join(GROUPS)}"
        )

    return AfterValidator(by_group)
