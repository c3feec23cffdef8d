"""What a picture says: labels, headings and details. All of it is plain text."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any

import pandas as pd

from trustgraph.core.words import counted
from trustgraph.pages.styles import EDGE_STYLES, USER_STYLES

LABEL_CELLS, NAME_CELLS, _NAMED_LABEL_CELLS = 22, 40, 28
_JOINER, _NON_JOINER, _AS_EMOJI, _VIRAMA = "\u200d", "\u200c", "\ufe0f", 9


def visible(text: str) -> str:
    """The text with invisible characters spelled out, so that one id can't pass for another."""
    if text.isprintable():
        return text
    return "".join(
        letter if letter.isprintable() or _shapes_its_neighbours(text, at) else ascii(letter)[1:-1]
        for at, letter in enumerate(text)
    )


def _shapes_its_neighbours(text: str, at: int) -> bool:
    """Whether this is a joiner that shows: in an emoji, after a virama, or between Arabic letters that join."""
    if text[at] not in (_JOINER, _NON_JOINER) or not 0 < at < len(text) - 1:
        return False
    before, after = text[at - 1], text[at + 1]
    if unicodedata.combining(before) == _VIRAMA:
        return True
    if text[at] == _JOINER:
        return unicodedata.category(after) == "So" and (
            before == _AS_EMOJI or (before > "\u2000" and unicodedata.category(before) in ("So", "Sk"))
        )
    with suppress(KeyError):  # Only a letter that joins the next has such a form.
        unicodedata.lookup(f"{unicodedata.name(before, '')} INITIAL FORM")
        return unicodedata.bidirectional(after) == "AL"
    return False


def labels(ids: Iterable[str], names: Mapping[str, str]) -> list[str]:
    """Labels that fit a column. Long ids lose their middle, and get a number if they would then look alike."""
    ids = list(ids)
    short = [shortened(visible(id)) for id in ids]
    totals = Counter(short)
    seen: Counter[str] = Counter()
    numbered = []
    for label in short:
        seen[label] += 1
        numbered.append(f"{label} ({seen[label]})" if totals[label] > 1 else label)
    return [
        f"{label} ({display_name(names[id], max(_NAMED_LABEL_CELLS - len(label), 8))})" if id in names else label
        for id, label in zip(ids, numbered, strict=True)
    ]


def shortened(text: str, most: int = LABEL_CELLS) -> str:
    cells = [2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text]
    if sum(cells) <= most:
        return text
    head, tail = (sum(used < most / 2 for used in accumulate(side)) for side in (cells, cells[::-1]))
    return f"{text[:head]}…{text[-tail:]}"


def display_name(name: str, most: int = NAME_CELLS) -> str:
    """A user chose it, so it may be of any length."""
    return shortened(visible(name[: 10 * most]), most)


def with_name(id: str, names: Mapping[str, str]) -> str:
    return f"{id} ({display_name(names[id])})" if id in names else id


def headings(distances: Iterable[float]) -> list[str]:
    special = {0: "", 1: "1 hop", float("inf"): "no path"}
    return [special.get(hops, f"{hops:.0f} hops") for hops in sorted(set(distances))]


def left_out(counts: Mapping[str, int]) -> str:
    missing = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    return f"Left out, to stay readable: {missing}." if missing else ""


def number(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.4g}"


def cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    return value if isinstance(value, str) else number(value)


def user_details(user: Any, names: Mapping[str, str]) -> str:
    lines = [visible(with_name(user.user, names)), USER_STYLES[user.status].meaning]
    if user.status != "source":
        figures = {"weight": user.weight, "opposition": user.opposition}
        lines += [f"{name} {number(value)}" for name, value in figures.items() if not pd.isna(value)]
    return "\n".join(lines)


def edge_details(edge: Any) -> str:
    verb = EDGE_STYLES[edge.kind].verb
    return f"{visible(edge.source)} {verb} {visible(edge.target)}\nweight {number(edge.weight)}"
