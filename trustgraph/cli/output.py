"""Results to standard output; messages and progress to standard error. Users' text is never read as markup."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer
from pandas.api.types import is_numeric_dtype
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from trustgraph.cli.terminal import note, print_result, printable
from trustgraph.core.progress import Advance
from trustgraph.pages import write_page
from trustgraph.reports.plain import plain

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_progress = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeElapsedColumn(),
    console=Console(stderr=True),
    transient=True,
    redirect_stdout=False,
)


def show(result: Any, as_json: bool) -> None:
    """Print a DataFrame as a table and a report by its `lines()`, or either as JSON."""
    if as_json:
        print_result(json.dumps(plain(result), allow_nan=False))
        return
    show_lines(table_lines(result) if isinstance(result, pd.DataFrame) else result.lines())


def show_lines(lines: Iterable[str]) -> None:
    print_result("\n".join(map(printable, lines)))


def save_page(page: str, path: Path) -> None:
    write_page(page, path)
    note(f"Wrote {path}.")


def table_lines(frame: pd.DataFrame) -> list[str]:
    """An aligned table that is never cut or wrapped, so it reads the same in a pipe."""
    columns = []
    for name, column in frame.items():
        values = column.dt.strftime("%Y-%m-%d %H:%M:%S") if str(column.dtype).endswith("UTC]") else column
        cells = [printable(str(name)), *(printable(_cell(value)) for value in plain(values.tolist()))]
        width = max(map(cell_len, cells))
        right = is_numeric_dtype(column)
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append([gap + cell if right else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return "" if value is None else str(value)


@contextmanager
def progress_bar(name: str, total: int | None) -> Iterator[Advance]:
    """A progress listener that draws on a terminal, and stays quiet in a pipe."""
    if not _progress.console.is_terminal:
        yield lambda steps: None
        return
    bar = _progress.add_task(printable(name), total=total)
    _progress.start()
    try:
        yield lambda steps: _progress.advance(bar, steps)
    finally:
        _progress.remove_task(bar)
        if not _progress.tasks:
            _progress.stop()
