"""Sentences whose ids stay apart from the words, so that a page can link each and keep it from bending the rest."""

from collections.abc import Sequence

from trustgraph.core.dates import DAY
from trustgraph.core.words import counted

_NAMED = 3


class User(str):
    """A user's id, in a sentence."""


class Item(str):
    """An item's id, likewise."""


Sentence = tuple[str, ...]


def listed(ids: Sequence[str], count: int | None = None) -> Sentence:
    """The first three, and how many others there are out of `count`, or else of all."""
    others = (len(ids) if count is None else count) - _NAMED
    names: list[str] = [*map(User, ids[:_NAMED])]
    if others > 0:
        names.append(counted(others, "other"))
    parts = names[:1]
    for name in names[1:]:
        parts += ", ", name
    if len(names) > 1:
        parts[-2] = " and "
    return tuple(parts)


def within(seconds: float) -> str:
    """Such as "within 3 days"."""
    hours = int(seconds // 3600) + 1
    if seconds >= DAY:
        return f"within {int(seconds // DAY) + 1} days"
    return "within an hour" if hours == 1 else f"within {hours} hours"
