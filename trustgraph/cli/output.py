"""Results to standard output; messages and progress to standard error. Users' text is never read as markup."""

import dataclasses
import json
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from trustgraph.core.progress import Advance
from trustgraph.pages import write_page

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_progress = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeElapsedColumn(),
    console=Console(stderr=True),
    transient=True,
    redirect_stdout=False,
)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that an id can't steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def say(line: str = "") -> None:
    """One line of the result."""
    _print(printable(line))


def note(message: str) -> None:
    """One line beside the result."""
    print(printable(message), file=sys.stderr, flush=True)


def show(result: Any, as_json: bool) -> None:
    """Print a DataFrame as a table and a report by its `lines()`, or either as JSON."""
    if as_json:
        _print(json.dumps(plain(result), allow_nan=False))
        return
    show_lines(table_lines(result) if isinstance(result, pd.DataFrame) else result.lines())


def show_lines(lines: Iterable[str]) -> None:
    _print("\n".join(map(printable, lines)))


def save_page(page: str, path: Path) -> None:
    write_page(page, path)
    note(f"Wrote {path}.")


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. End as a program does that SIGPIPE ends, and not with 1.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(141) from None


def plain(value: Any) -> Any:
    """A result as the lists, dicts, text and finite numbers that JSON can hold."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value) if not field.name.startswith("_"))
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value if isinstance(value, str | int | float | None) else str(value)


def table_lines(frame: pd.DataFrame) -> list[str]:
    """An aligned table that is never cut or wrapped, so it reads the same in a pipe."""
    columns = []
    for name in frame.columns:
        cells = [printable(str(name)), *(printable(_cell(value)) for value in plain(frame[name].tolist()))]
        width = max(map(cell_len, cells))
        right = pd.api.types.is_numeric_dtype(frame[name])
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
