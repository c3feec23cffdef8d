"""The commands that the benchmarks run, and the Markdown tables that they print."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import psutil


def start_command(home: Any, *arguments: Any, stdout: Any = None, **environment: str) -> psutil.Popen:
    """`trustgraph`, in a process of its own, on the embedded server of a folder."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    own.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "trustgraph", *map(str, arguments)]
    return psutil.Popen(command, env=own | {"TRUSTGRAPH_HOME": str(home)} | environment, stdout=stdout)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A heading and its table, after an empty line. Floats get four decimals."""
    lines = ["", f"### {title}", "", table_row(header), "|---" * len(header) + "|", *map(table_row, rows)]
    return "\n".join(lines)


def table_row(cells: Sequence[Any]) -> str:
    return "| " + " | ".join(f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(table(title, header, rows), flush=True)
