"""Timing, and the table of results."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.common import table, table_row


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def duration(taken: float) -> str:
    return f"{taken:,.1f} s" if taken >= 1 else f"{taken * 1000:.3g} ms"


class Results:
    """Markdown tables. Each row is also printed as it comes, as a run is long."""

    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.tables: list[tuple[str, Sequence[str], list[Sequence[str]]]] = []

    def section(self, title: str, header: Sequence[str] = ("measure", "trustgraph", "beside", "ratio")) -> None:
        self.tables.append((title, header, []))

    def row(self, *cells: str) -> None:
        """Add to the last section. Cells left out at the end are empty."""
        _, header, rows = self.tables[-1]
        rows.append([*cells, *[""] * (len(header) - len(cells))])
        if not self.quiet:
            print(table_row(rows[-1]), file=sys.stderr, flush=True)

    def faster(self, measure: str, ours: float, peer: str, theirs: float) -> None:
        self.row(measure, duration(ours), f"{peer}: {duration(theirs)}", f"{theirs / ours:,.1f} times as fast")

    def share(self, measure: str, ours: float, base: str, whole: float) -> None:
        ratio = f"1/{whole / ours:.0f}" if ours / whole < 0.1 else f"{ours / whole:.3g}"
        self.row(measure, duration(ours), f"{base}: {duration(whole)}", ratio)

    def markdown(self) -> str:
        return "\n".join(table(*parts) for parts in self.tables)
