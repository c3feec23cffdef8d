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
    names: list[str] = [User(id) for id in ids[:_NAMED]]
    if others > 0:
        names.append(counted(others, "other"))
    sentence = names[:1]
    for number, name in enumerate(names[1:], start=2):
        sentence += [" and " if number == len(names) else ", ", name]
    return tuple(sentence)


def within(seconds: float) -> str:
    """Such as "within 3 days"."""
    hours = int(seconds // 3600) + 1
    if seconds >= DAY:
        return f"within {int(seconds // DAY) + 1} days"
    return "within an hour" if hours == 1 else f"within {hours} hours"
