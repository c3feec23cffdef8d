"""The settings of trust inference."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from trustgraph.core.errors import InputError

METHODS = ("walk", "influence")
PAPER = {"through_distrusted": True, "capped": False}


def _number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


_Rule = tuple[Callable[[Any], bool], type, str]
_SWITCH: _Rule = (lambda value: isinstance(value, bool), bool, "true or false")
_RULES: dict[str, _Rule] = {
    "method": (lambda value: value in METHODS, str, " or ".join(METHODS)),
    "stop_probability": (lambda value: _number(value) and 0 < value < 1, float, "above 0 and below 1"),
    "max_hops": (lambda value: _whole(value) and 2 <= value <= 6, int, "a whole number from 2 to 6"),
    "top_k": (lambda value: _whole(value) and 0 <= value < 2**31, int, "a whole number from 0 to 2 billion"),
    "min_weight": (lambda value: _number(value) and value >= 0, float, "a number, 0 or more"),
    "precision": (lambda value: _number(value) and 0 <= value < 1, float, "at least 0 and below 1"),
    "through_distrusted": _SWITCH,
    "capped": _SWITCH,
    "tolerance": (lambda value: _number(value) and 0 <= value < 1, float, "at least 0 and below 1"),
    "hub_gain": (lambda value: _number(value) and 0 <= value <= 1, float, "from 0 to 1"),
}


@dataclass(frozen=True)
class InferenceSettings:
    """How trust is inferred. docs/method.md gives the formulas and the reason for each default."""

    method: str = "walk"
    stop_probability: float = 0.85
    max_hops: int = 6
    top_k: int = 20
    min_weight: float = 0.0
    precision: float = 1e-4
    through_distrusted: bool = False
    capped: bool = True
    tolerance: float = 1e-3
    hub_gain: float = 1.0

    def __post_init__(self) -> None:
        for name, (allows, plain_type, wanted) in _RULES.items():
            value = getattr(self, name)
            if not allows(value):
                raise InputError(f"{name} must be {wanted}, not {value!r}.")
            object.__setattr__(self, name, plain_type(value))

    def updated(self, paper: bool | None = None, **changes: Any) -> "InferenceSettings":
        """These settings with some changed. None keeps a value. `paper` lifts the two guards, or restores them."""
        names = [field.name for field in fields(self)]
        for name in changes:
            if name not in names:
                raise InputError(f"There is no setting {name!r}; the settings are {', '.join(names)}.")
        given = {name: value for name, value in changes.items() if value is not None}
        guards = {name: value == paper for name, value in PAPER.items()} if paper is not None else {}
        merged: dict[str, Any] = {**guards, **given}
        return replace(self, **merged)

    def warnings(self) -> list[str]:
        """One line if a guard against fake accounts is off."""
        off = ["foes can vouch for others"] * self.through_distrusted
        off += ["one friend's huge weights can fill a list"] * (not self.capped and self.method == "walk")
        return [f"A guard is off, so {' and '.join(off)}: `infer --no-paper` restores the guards."] * bool(off)
