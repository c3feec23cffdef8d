"""Time columns. A column of other numbers, such as 1, 2, 3, only orders the rows."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.dates import DAY, When, now, rounded, to_seconds
from trustgraph.core.errors import InputError
from trustgraph.core.tables.kinds import INPUT_KINDS, ReadOptions
from trustgraph.core.tables.table import Origin, Table, encoded, first, is_number, is_text, shown, value_type

_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{8}T\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d", re.I
)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
# 1979 to 2065, in seconds, milliseconds, microseconds or nanoseconds.
_UNIX_TIME = re.compile(r"([3-9]\d{8}|[12]\d{9})(\d{3}){0,3}([.,]\d+)?")
_DAY_AND_MONTH = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b"
_ABOVE_12 = r"(1[3-9]|[23]\d)"
_LEAST_UNIX_TIME = 3e8
# A float holds each microsecond only so far back.
_EARLIEST = -8.5e9


def looks_like_time(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.search(cell) or _COMPACT_DATE.fullmatch(cell) or _UNIX_TIME.fullmatch(cell))


@dataclass(frozen=True, eq=False)
class Times:
    """For each row, its Unix seconds and a number that sorts. Either is NaN where the row has none."""

    seconds: np.ndarray
    order: np.ndarray


def read_times(table: Table) -> Times | None:
    columns = [column.cast(value_type(column)) for column in table.times]
    clocks = [column for column in columns if is_text(column) and _all_match(column, r"^\s*(\d{1,2}:\d\d|$)")]
    if len(columns) == 2 and len(clocks) == 1:
        parts = (columns[columns[0] is clocks[0]].cast(pa.string()), clocks[0].cast(pa.string()))
        columns = [pc.binary_join_element_wise(*parts, " ")]
    found = [times for column in columns if not np.isnan((times := _read(table, column)).order).all()]
    for other in found[1:]:
        ours, theirs = (np.nan_to_num([times.order, times.seconds]) for times in (found[0], other))
        if (differs := (ours != theirs).any(axis=0)).any():
            option = table.origin.columns_option("time=NAME")
            raise table.error(first(differs), f"several columns may be the time: choose one with {option}")
    return found[0] if found else None


def one_time(when: When) -> float:
    """A time that a user gave in an argument, by the rules for columns. None is now."""
    if when is None:
        return now()
    origin = Origin("The time", INPUT_KINDS["edges"], ReadOptions(), is_file=False)
    with suppress(InputError, pa.ArrowException, OverflowError, UnicodeError):
        column = pa.chunked_array([pa.array(pd.Series([when]))])
        times = read_times(Table(origin, {}, [column], {}, np.ones(1)))
        if times and not np.isnan(times.seconds[0]):
            return float(times.seconds[0])
    raise InputError(
        f"The time must be a date such as 2024-01-31 or 2024-01-31T10:00Z, or Unix seconds, "
        f"and at most a day ahead, not {shown(when)}."
    )


def _all_match(texts: pa.Array | pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def _read(table: Table, column: pa.ChunkedArray) -> Times:
    if column.null_count == len(column):
        return Times(*np.full((2, len(column)), np.nan))
    values, codes = encoded(column)
    if is_text(values):
        values = pc.utf8_trim_whitespace(values)
        values = pc.if_else(pc.is_in(values, pa.array(["", "NA", "NaT"], values.type)), None, values)
    missing = np.asarray(values.is_null(nan_is_null=True))

    def refuse(bad: np.ndarray, problem: str) -> None:
        hint = f"; mend it, or leave the times out with {table.origin.columns_option('time=none')}"
        table.refuse(bad & ~missing, values, codes, f"the time {{}} {problem}{hint}")

    order, seconds = values, np.full(len(values), np.nan)
    if is_text(values) and _all_match(values, r"^-?\d+([.,]\d+)?([eE][-+]?\d+)?$"):
        order = pc.replace_substring(values, ",", ".").cast(pa.float64())
        with suppress(pa.ArrowInvalid):
            order = values.cast(pa.int64())
    if is_number(order):
        seconds = _seconds_of_numbers(order.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    elif is_text(values):
        seconds, *others = (_seconds_of_text(values, day_first) for day_first in _day_orders(table, values))
        refuse(np.isnan(seconds), "is not a date")
        for other in others:
            either = " or ".join(table.origin.option("day_first", day_first) for day_first in (True, False))
            problem = f"the time {{}} can be read in two orders: choose with {either}"
            table.refuse((other != seconds) & ~missing, values, codes, problem)
        order = pa.array(seconds)
    elif pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        seconds = to_seconds(values.to_pandas(date_as_object=False))
    elif not pa.types.is_temporal(values.type):
        refuse(~missing, "is not a date or a number")
    refuse(seconds > now() + DAY, "is more than a day ahead")
    refuse(seconds < _EARLIEST, "is before 1700")
    return Times(seconds[codes], np.where(missing, np.nan, pc.rank(order, tiebreaker="dense"))[codes])


def _seconds_of_numbers(numbers: np.ndarray) -> np.ndarray:
    known = numbers[~np.isnan(numbers)]
    if len(known) and all(_COMPACT_DATE.fullmatch(f"{number:.0f}") for number in known):
        return _seconds_of_text(pa.array([f"{n:.0f}"[:8] + "T" + f"{n:.0f}"[8:].ljust(6, "0") for n in numbers]), False)
    if known.max(initial=0) < _LEAST_UNIX_TIME:
        return np.full(len(numbers), np.nan)
    return rounded(numbers / 1000.0 ** np.digitize(numbers, [1e11, 1e14, 1e17]))


def _day_orders(table: Table, texts: pa.Array) -> list[bool]:
    """Whether the day comes first, judged by the whole column: both answers, if nothing settles it."""
    if table.origin.options.day_first is not None:
        return [table.origin.options.day_first]
    for day_first, proof in ((True, rf"^{_ABOVE_12}[-/.]"), (False, rf"^\d\d?[-/.]{_ABOVE_12}[-/.]")):
        if pc.any(pc.match_substring_regex(texts, proof)).as_py():
            return [day_first]
    return [True, False] if pc.any(pc.match_substring_regex(texts, _DAY_AND_MONTH)).as_py() else [False]


def _seconds_of_text(texts: pa.Array, day_first: bool) -> np.ndarray:
    texts = pc.replace_substring_regex(texts, _DAY_AND_MONTH, r"\2/\1/\3" if day_first else r"\1/\2/\3")
    # pandas would quietly swap a month above 12 with the day, and would complete "today" or "10:00" from the clock.
    texts = pc.replace_substring_regex(texts, f"^{_ABOVE_12}/.*", "")
    texts = pc.if_else(pc.match_substring_regex(texts, _DATE.pattern, ignore_case=True), texts, None)
    with warnings.catch_warnings(action="ignore"):
        return to_seconds(pd.to_datetime(texts.to_pandas(), format="mixed", utc=True, errors="coerce"))
