"""DataFrames as tables. Their ids keep their padding."""

from numbers import Integral

import numpy as np
import pandas as pd
import pyarrow as pa

from trustgraph.core.errors import InputError
from trustgraph.tables.columns import Layout
from trustgraph.tables.kinds import Kind, ReadOptions
from trustgraph.tables.table import Origin, Table, shown

SAMPLE_ROWS = 2000


def frame_origin(kind: Kind, options: ReadOptions) -> Origin:
    return Origin(f"The {kind.name} DataFrame", kind, options, is_file=False)


def frame_table(frame: pd.DataFrame, origin: Origin, lines: np.ndarray | None = None) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{origin.kind.name} must be a DataFrame, not {type(frame).__name__}.")
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    sample = [_sample(cells) for _, cells in frame.head(SAMPLE_ROWS).items()]
    layout = Layout(origin, None if numbered else [str(name) for name in frame.columns], sample)
    lines = np.arange(len(frame)) + 1 if lines is None else lines
    return layout.table(lambda at, role: _column(frame.iloc[:, at], role, origin, lines), lines)


def _sample(cells: pd.Series) -> list[str]:
    # One at a time, because a whole categorical column would be unpacked with a copy of its text in every row.
    one_by_one = map(cells.array.__getitem__, range(len(cells))) if cells.dtype == "category" else cells
    return ["" if pd.isna(cell) is True else str(cell)[:100] for cell in one_by_one]


def _column(cells: pd.Series, role: str, origin: Origin, lines: np.ndarray) -> pa.ChunkedArray:
    try:
        # Left to itself, Arrow reads True among floats as 1.0, and rounds large whole numbers among them.
        mixed = cells.dtype == object and pd.api.types.infer_dtype(cells).startswith("mixed")
        column = _as_text(cells, role, origin, lines) if mixed else pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        column = _as_text(cells, role, origin, lines)
    if pa.types.is_float16(column.type) or pa.types.is_string_view(column.type):
        column = column.cast(pa.float32() if pa.types.is_float16(column.type) else pa.large_string())
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def _as_text(cells: pd.Series, role: str, origin: Origin, lines: np.ndarray) -> pa.Array:
    """A column of mixed Python objects, such as 7 and "ann"."""
    texts: list[str | None] = []
    for row, cell in zip(lines, cells, strict=True):
        if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 2**53:
            cell = int(cell)
        if pd.isna(cell) is True:
            texts.append(None)
            continue
        if role in origin.kind.ids and (isinstance(cell, bool) or not isinstance(cell, str | Integral)):
            raise origin.error(
                row, f"the {role} {shown(cell)} is neither text nor a whole number: save one id in each cell"
            )
        if any("\ud800" <= letter <= "\udfff" for letter in str(cell) if not str(cell).isascii()):
            raise origin.error(row, f"the {role} {shown(cell)} is not valid Unicode")
        # The exponent keeps a float's point from being read as a thousands mark.
        texts.append(f"{cell:.17e}" if isinstance(cell, float | np.floating) else str(cell))
    return pa.array(texts, pa.large_string())
