"""Display names. Users choose them, so they are shown beside ids and never in their place."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

# Gives the names of those among some ids who have one.
Names: TypeAlias = Callable[[Iterable[str]], Mapping[str, str]]


def no_names(ids: Iterable[str]) -> Mapping[str, str]:
    return {}
