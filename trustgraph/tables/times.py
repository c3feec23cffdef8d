"""Time columns. One format holds for a whole column, and where several fit, the user says which."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.dates import DAY, When, now, to_seconds
from trustgraph.core.errors import InputError
from trustgraph.tables.kinds import INPUT_KINDS, ReadOptions
from trustgraph.tables.table import NOTHING, Origin, Table, encoded, first, is_number, is_text, shown, value_type
from trustgraph.tables.time_formats import COUNT, COUNTS, ORDERS, Readings, counted_from, text_readings

log = logging.getLogger(__name__)

DATE = re.compile(
    r"(?<![\w.-])\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?!\.?\d)|\d{8}T\d|\d\d \d\d?, \d{4}"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d",
    re.I,
)
_COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?"
# A compact date, or 1979 to 2065 in seconds, milliseconds, microseconds or nanoseconds.
_TIME_IN_DIGITS = re.compile(rf"{_COMPACT_DATE}|([3-9]\d{{8}}|[12]\d{{9}})(\d{{3}}){{0,3}}([.,]\d+)?")
_LEAST_UNIX_TIME = 3e8
# Numbers that start below this count rows, rounds or years.
_SMALL = 10_000
# A float holds each microsecond only so far back.
_EARLIEST = -8.5e9


def looks_like_time(cell: str) -> bool:
    return len(cell) < 90 and bool(DATE.search(cell[:40]) or _TIME_IN_DIGITS.fullmatch(cell))


@dataclass(frozen=True, eq=False)
class Times:
    """For each row, its Unix seconds and a number that sorts. Either is NaN where the row has none."""

    seconds: np.ndarray
    order: np.ndarray


def read_times(table: Table) -> Times | None:
    columns = [
        column.cast(pa.string() if pa.types.is_time(column.type) else value_type(column)) for column in table.times
    ]
    clocks = [column for column in columns if is_text(column) and _all_match(column, r"^\s*(\d{1,2}:\d\d[^,]*)?$")]
    if len(columns) == 2 and len(clocks) == 1:
        parts = (columns[columns[0] is clocks[0]].cast(pa.string()), clocks[0].cast(pa.string()).fill_null(""))
        columns = [
            pc.binary_join_element_wise(pc.replace_substring_regex(parts[0], r" 00:00:00[.0]*$", ""), parts[1], " ")
        ]
    found = [times for column in columns if not np.isnan((times := _Column(table, column).times()).order).all()]
    for other in found[1:]:
        ours, theirs = (np.nan_to_num([times.order, times.seconds]) for times in (found[0], other))
        if (differs := (ours != theirs).any(axis=0)).any():
            option = table.origin.columns_option(time="NAME")
            raise table.error(first(differs), f"several columns may be the time: choose one with {option}")
    if found and np.isnan(found[0].seconds).all() and table.origin.options.time_format != "order":
        keep = table.origin.option("time_format", "UNIT since DATE")
        log.warning("%s: its small numbers only order the rows. To keep times, give %s.", table.origin.name, keep)
    return found[0] if found else None


def one_time(when: When, ahead: bool = False) -> float:
    """A time that a user gave in an argument, by the rules for columns. None is now. It may lie far `ahead`."""
    if when is None:
        return now()
    origin = Origin("The time", INPUT_KINDS["edges"], ReadOptions(), is_file=False)
    with suppress(InputError, pa.ArrowException, OverflowError, UnicodeError):
        column = pa.chunked_array([pa.array(pd.Series([when]))])
        read = _Column(Table(origin, {}, [], {}, np.ones(1)), column, 36_525 * DAY if ahead else DAY)
        if not np.isnan(seconds := read.times().seconds[0]):
            return float(seconds)
    raise InputError(
        f"The time must be a date such as 2024-01-31 or 2024-01-31T10:00Z, or Unix seconds, "
        f"and at most {'a hundred years' if ahead else 'a day'} ahead, not {shown(when)}."
    )


def _all_match(texts: pa.Array | pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


class _Column:
    """A column's distinct `values`, of which the `missing` stand for no time."""

    def __init__(self, table: Table, column: pa.ChunkedArray, most_ahead: float = DAY) -> None:
        self.latest = now() + most_ahead
        self.table, self.origin, options = table, table.origin, table.origin.options
        self.stated = options.time_format or {True: "dmy", False: "mdy", None: ""}[options.day_first]
        if not (self.stated in ("", "order", *ORDERS) or "%" in self.stated or COUNT.fullmatch(self.stated)):
            raise InputError(
                f"{self.stated!r} is no time format: give {', '.join((*ORDERS, *COUNTS))}, or a % pattern."
            )
        values, self.codes = encoded(column.cast(pa.string()) if pa.types.is_null(column.type) else column)
        if is_text(values):
            values = pc.utf8_trim_whitespace(values)
            values = pc.if_else(pc.match_substring_regex(values, NOTHING.pattern, ignore_case=True), None, values)
        self.values, self.missing = values, np.asarray(values.is_null(nan_is_null=True))

    def times(self) -> Times:
        values, seconds = self.values, np.full(len(self.values), np.nan)
        order = self._numbers()
        try:
            if self.missing.all():
                self._use_format()
                return Times(seconds[self.codes], seconds[self.codes])
            if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
                seconds = to_seconds(values.to_pandas(date_as_object=False))
            elif order is not None and "%" not in self.stated:
                seconds = self._of_numbers(order)
            elif is_text(values) or order is not None:
                seconds = self._of_text(values.cast(pa.string()))
            else:
                self._refuse(~self.missing, "is not a date or a number")
        except (ValueError, re.error) as error:
            if isinstance(error, InputError) or not self.stated:
                raise
            raise InputError(f"The time format {self.stated!r} can't be used: {error}.") from None
        self._refuse(seconds > self.latest, "is more than a day ahead")
        self._refuse(seconds < _EARLIEST, "is before 1700")
        # Numbers also order what is less than a microsecond apart.
        ranks = pc.rank(pa.array(seconds if order is None or "%" in self.stated else order), tiebreaker="dense")
        return Times(*(np.where(self.missing, np.nan, column)[self.codes] for column in (seconds, ranks)))

    def _use_format(self) -> None:
        self.origin.options.use("time_format" if self.origin.options.time_format else "day_first")

    def _numbers(self) -> np.ndarray | None:
        """The values, with 0 for the missing, if they are all numbers."""
        values = self.values
        if is_text(values) and _all_match(values, r"^-?\d+([.,]\d+)?([eE][-+]?\d+)?$"):
            values = pc.replace_substring(values, ",", ".")
        elif not is_number(values):
            return None
        values = pc.if_else(self.missing, pa.scalar(0).cast(values.type), values)
        try:
            return values.cast(pa.int64()).to_numpy()
        except pa.ArrowInvalid:
            return values.cast(pa.float64(), safe=False).to_numpy().clip(-1e30, 1e30)

    def _of_numbers(self, numbers: np.ndarray) -> np.ndarray:
        unknown, is_counted = self.missing | (numbers == 0) | (numbers == -1), COUNT.fullmatch(self.stated)
        if is_counted or self.stated == "order":
            self._use_format()
        known = numbers[~unknown]
        is_small = not len(known) or (known.max() < _LEAST_UNIX_TIME and known.min() < _SMALL)
        if is_small and not is_counted:
            return np.full(len(numbers), np.nan)
        if is_counted:
            self.missing = self.missing if is_small else unknown
            return counted_from(numbers, self.stated)
        if numbers.dtype == np.int64 and _all_match(pa.array(known).cast(pa.string()), f"^{_COMPACT_DATE}$"):
            self.missing = unknown
            return self._of_text(pa.array(numbers).cast(pa.string()))
        if self.stated == "order" and known.max() < _LEAST_UNIX_TIME:
            return np.full(len(numbers), np.nan)
        self.missing, latest = unknown, self.latest
        readings = {name: counted_from(numbers, name) for name in COUNTS}
        readings = {name: np.where((s >= _LEAST_UNIX_TIME) & (s <= latest), s, np.nan) for name, s in readings.items()}
        if not np.isnan(readings.pop("spreadsheet")[~unknown]).any():
            self._ask(~unknown, "may be a spreadsheet's date, or only order the rows", ["spreadsheet", "order"])
        formats = " or ".join(self.origin.option("time_format", name) for name in ("UNIT", "UNIT since DATE", "order"))
        return self._one_of(readings, f"is no Unix time from 1979 to now in its column's unit: state it with {formats}")

    def _of_text(self, texts: pa.Array) -> np.ndarray:
        readings, zones = text_readings(texts, self.stated if "%" in self.stated else None)
        self._refuse(np.isnan(zones), "has a zone that is unknown or names several: write its offset, such as +08:00")
        if self.stated in ORDERS or "%" in self.stated:
            self._use_format()
        if self.stated in readings:
            return self._one_of({self.stated: readings[self.stated]}, f"is not a date of the form {self.stated}")
        example = self.origin.option("time_format", "%d.%m.%Y %H.%M")
        return self._one_of(readings, f"is not a date, or not of its column's form: state that as {example}, say")

    def _one_of(self, readings: Readings, problem: str) -> np.ndarray:
        """The reading that fits all values. If none does, the one that fits most rows says which to blame."""
        rows = np.bincount(self.codes, minlength=len(self.values)) * ~self.missing
        misfits = {name: rows[np.isnan(seconds)].sum() for name, seconds in readings.items()}
        best = readings[min(misfits, key=misfits.__getitem__)]
        self._refuse(np.isnan(best), problem)
        fitting = [name for name in readings if not misfits[name]]
        self._ask(np.any([readings[name] != best for name in fitting], axis=0), "can be read in several ways", fitting)
        return best

    def _ask(self, doubtful: np.ndarray, problem: str, formats: list[str]) -> None:
        options = [self.origin.option("time_format", name) for name in formats]
        if formats == ["dmy", "mdy"]:
            problem, options = "can be read in two orders", [self.origin.option("day_first", v) for v in (True, False)]
        problem = f"the time {{}} {problem}: choose with {' or '.join(options)}"
        self.table.refuse(doubtful & ~self.missing, self.values, self.codes, problem)

    def _refuse(self, bad: np.ndarray, problem: str) -> None:
        hint = f"; or leave the times out with {self.origin.columns_option(time='none')}"
        self.table.refuse(bad & ~self.missing, self.values, self.codes, f"the time {{}} {problem}{hint}")
