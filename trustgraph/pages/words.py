"""What a picture says: labels, headings and details. All of it is plain text."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import pandas as pd

LABEL_CELLS = 22

MEANINGS = {
    "source": "point of view",
    "direct": "trusted directly",
    "inferred": "inferred trust",
    "below_cut": "below the cut",
    "banned": "banned",
    "distrusted": "distrusted",
    "opposed": "opposed by friends",
    "faint": "too faint to count",
    "blocked": "only through foes or the opposed",
    "unreached": "unreached",
    "member": "in the ring",
    "outsider": "trusts it from outside",
}


def visible(text: str) -> str:
    """The text with invisible characters spelled out, so that one id can't pass for another."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def labels(ids: Iterable[str]) -> list[str]:
    """Labels that fit a column. Long ids lose their middle, and get a number if they would then look alike."""
    short = [shortened(visible(id)) for id in ids]
    totals = Counter(short)
    seen: Counter[str] = Counter()
    numbered = []
    for label in short:
        seen[label] += 1
        numbered.append(f"{label} ({seen[label]})" if totals[label] > 1 else label)
    return numbered


def shortened(text: str, most: int = LABEL_CELLS) -> str:
    cells = [2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text]
    if sum(cells) <= most:
        return text
    head, tail = (sum(used < most / 2 for used in accumulate(side)) for side in (cells, cells[::-1]))
    return f"{text[:head]}…{text[-tail:]}"


def heading(hops: float) -> str:
    if hops == float("inf"):
        return "no path"
    return {0: "", 1: "1 hop"}.get(int(hops), f"{hops:.0f} hops")


def number(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.4g}"


def cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return (
        value if isinstance(value, str) else f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else number(value)
    )


def user_details(user: Any) -> str:
    lines = [visible(user.user), MEANINGS[user.status]]
    if user.status != "source":
        figures = {"weight": user.weight, "opposition": user.opposition}
        lines += [f"{name} {number(value)}" for name, value in figures.items() if not pd.isna(value)]
    return "\n".join(lines)


def edge_details(edge: Any) -> str:
    verb = {"trust": "trusts", "distrust": "distrusts", "inferred": "is inferred to trust"}[edge.kind]
    return f"{visible(edge.source)} {verb} {visible(edge.target)}\nweight {number(edge.weight)}"
