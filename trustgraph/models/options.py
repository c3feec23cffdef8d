"""The settings that a model takes, each with its default and its rule."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from trustgraph.core.errors import InputError


@dataclass(frozen=True)
class Option:
    """One setting. A default of None means that the model chooses the value."""

    default: Any
    allows: Callable[[Any], bool]
    plain_type: Callable[[Any], Any]
    wanted: str

    def checked(self, name: str, value: Any) -> Any:
        if value is None:
            return self.default
        if not self.allows(value):
            raise InputError(f"{name} must be {self.wanted}, not {value!r}.")
        return self.plain_type(value)


def whole(default: int | None, least: int = 1, most: int = 1_000_000) -> Option:
    def allows(value: Any) -> bool:
        return isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most

    return Option(default, allows, int, f"a whole number from {least:,} to {most:,}")


def number(default: float | None, least: float = 0.0, most: float = math.inf, *, above: bool = False) -> Option:
    """A finite number from `least` to `most`. With `above`, `least` itself is refused."""

    def allows(value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        return math.isfinite(value) and least <= float(value) <= most and not (above and value == least)

    lower = f"above {least:g}" if above else f"of at least {least:g}"
    return Option(default, allows, float, f"a number {lower}" + (f" and at most {most:g}" if most < math.inf else ""))


def switch(default: bool | None) -> Option:
    return Option(default, lambda value: isinstance(value, bool), bool, "true or false")


def choice(default: str, *others: str) -> Option:
    names = (default, *others)
    return Option(default, lambda value: isinstance(value, str) and value in names, str, " or ".join(names))


def settle(model: str, options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every setting's value: the given one, checked, or else its default."""
    for name in given:
        if name not in options:
            known = ", ".join([*options, "seed"])
            raise InputError(f"The model {model} has no setting {name!r}; its settings are {known}.")
    return {name: option.checked(name, given.get(name)) for name, option in options.items()}
