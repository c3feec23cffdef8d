"""Time columns. A time only decides which of a pair's rows is the later, so only those rows' times are read."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.tables.table import Table, first, is_number, is_text, shown, value_type

_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{8}T\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d", re.I
)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
# 1979 to 2065, in seconds, milliseconds, microseconds or nanoseconds.
_UNIX_TIME = re.compile(r"([3-9]\d{8}|[12]\d{9})(\d{3}){0,3}([.,]\d+)?")
_DAY_AND_MONTH = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b"
_ABOVE_12 = r"(1[3-9]|[23]\d)"


def looks_like_time(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.search(cell) or _COMPACT_DATE.fullmatch(cell) or _UNIX_TIME.fullmatch(cell))


def readings(table: Table, rows: np.ndarray) -> list[tuple[np.ndarray, str]]:
    """Each way to read these rows' times, as numbers that sort, with the option that would choose it."""
    columns = [_cells(table, column, rows) for column in table.times]
    clocks = [cells for cells in columns if is_text(cells) and _all_match(cells, r"^\d{1,2}:\d\d")]
    if len(columns) == 2 and len(clocks) == 1:
        date = int(columns[0] is clocks[0])
        parts = [part.cast(pa.string()) for part in (columns[date], clocks[0])]
        return _readings(table, table.times[date], pc.binary_join_element_wise(*parts, " "), rows)
    found = [way for both in zip(table.times, columns, strict=True) for way in _readings(table, *both, rows)]
    return found if len(columns) == 1 else [(keys, table.origin.columns_option("time=NAME")) for keys, _ in found]


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def _unreadable(table: Table, row: int, problem: str) -> Exception:
    by_row = table.origin.columns_option("time=none")
    return table.error(row, f"this pair is repeated, and its time {problem}; mend it, or go by row with {by_row}")


def _cells(table: Table, column: pa.ChunkedArray, rows: np.ndarray) -> pa.Array:
    cells = column.take(rows).cast(value_type(column)).combine_chunks()
    if is_text(cells):
        cells = pc.utf8_trim_whitespace(cells)
    missing = pc.fill_null(pc.equal(cells, ""), True) if is_text(cells) else cells.is_null(nan_is_null=True)
    if np.any(missing):
        raise _unreadable(table, rows[first(missing)], "is missing")
    return cells


def _readings(table: Table, whole: pa.ChunkedArray, cells: pa.Array, rows: np.ndarray) -> list[tuple[np.ndarray, str]]:
    if is_number(cells) or pa.types.is_temporal(cells.type):
        return [(pc.rank(cells, tiebreaker="dense").to_numpy(), "")]
    if not is_text(cells):
        raise _unreadable(table, rows[0], f"{shown(cells[0].as_py())} is not a date or a number")
    if _all_match(cells, r"^-?\d+([.,]\d+)?([eE][-+]?\d+)?$"):
        with suppress(pa.ArrowInvalid):
            return [(cells.cast(pa.int64()).to_numpy(), "")]
        return [(pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy(), "")]
    if not np.any(pc.match_substring_regex(cells, _DAY_AND_MONTH)):
        return [(_instants(table, cells, cells, rows), "")]
    ways = []
    for day_first in _day_orders(table, whole):
        month_first = pc.replace_substring_regex(cells, _DAY_AND_MONTH, r"\2/\1/\3" if day_first else r"\1/\2/\3")
        # pandas would quietly swap a month above 12 with the day.
        month_first = pc.replace_substring_regex(month_first, f"^{_ABOVE_12}/.*", "")
        ways.append((_instants(table, month_first, cells, rows), table.origin.option("day_first", day_first)))
    return ways


def _day_orders(table: Table, whole: pa.ChunkedArray) -> list[bool]:
    """Whether the day comes first, judged by the whole column: both answers, if nothing settles it."""
    if table.origin.options.day_first is not None:
        return [table.origin.options.day_first]
    texts = whole.unique().cast(pa.large_string())
    for day_first, proof in ((True, rf"^\s*{_ABOVE_12}[-/.]"), (False, rf"^\s*\d\d?[-/.]{_ABOVE_12}[-/.]")):
        if pc.any(pc.match_substring_regex(texts, proof)).as_py():
            return [day_first]
    return [True, False]


def _instants(table: Table, texts: pa.Array, typed: pa.Array, rows: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(texts.to_pandas(), format="mixed", utc=True, errors="coerce")
    bad = times.isna().to_numpy() | ~np.asarray(pc.match_substring_regex(texts, r"\d\D+\d"))
    if bad.any():
        raise _unreadable(table, rows[first(bad)], f"{shown(typed[first(bad)].as_py())} is not a date")
    return times.dt.tz_localize(None).to_numpy().view(np.int64)
