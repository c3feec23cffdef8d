"""Counts, lists and tables in words."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_names(names: list[str], count: int | None = None) -> str:
    """The first three in words, and how many others there are out of `count`, or else of all."""
    others = (len(names) if count is None else count) - 3
    names = [*names[:3], counted(others, "other")] if others > 0 else names[:3]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
