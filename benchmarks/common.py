"""The Markdown tables that the benchmarks print."""

from collections.abc import Iterable, Sequence
from typing import Any


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A heading and its table, after an empty line. Floats get four decimals."""
    lines = ["", f"### {title}", "", table_row(header), "|---" * len(header) + "|", *map(table_row, rows)]
    return "\n".join(lines)


def table_row(cells: Sequence[Any]) -> str:
    return "| " + " | ".join(f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(table(title, header, rows), flush=True)
