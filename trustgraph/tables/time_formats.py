"""The ways in which a column's text or numbers can be read as Unix seconds, each under its name as a time format.

A reading is NaN at each value that it doesn't fit. Dates, clocks and zones are read apart, since only the date can be
in doubt, and since the libraries that take a whole time read GMT+1 as an hour behind.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.dates import rounded, to_seconds

Readings = dict[str, np.ndarray]

ORDERS = ("ymd", "dmy", "mdy")
# By a date's shape, its format under each order. Y is four digits, n one or two, and b a month's name.
_DATES = {
    "Ynn": ["%Y %m %d"] * 3,
    "Ybn": ["%Y %b %d"] * 3,
    "nbY": ["%d %b %Y"] * 3,
    "bnY": ["%b %d %Y"] * 3,
    "bnn": ["%b %d %y"] * 3,
    "YY": ["%Y%m%d"] * 3,
    "nnY": ["", "%d %m %Y", "%m %d %Y"],
    "nnn": ["%y %m %d", "%d %m %y", "%m %d %y"],
    "nbn": ["%y %b %d", "%d %b %y", "%d %b %y"],
}
# So many of each unit make so many seconds.
_UNITS = {"days": (1, 86_400), "seconds": (1, 1), "milliseconds": (10**3, 1), "microseconds": (10**6, 1)}
_UNITS |= {"nanoseconds": (10**9, 1), "ticks": (10**7, 1)}
_NAMED = {"spreadsheet": "days since 1899-12-30", "ticks": "ticks since 0001-01-01"}
COUNTS = ("seconds", "milliseconds", "microseconds", "nanoseconds", *_NAMED)
COUNT = re.compile(rf"spreadsheet|({'|'.join(_UNITS)})( since \d{{4}}-\d\d-\d\d)?")

_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\b\.?)?"
    r"(?P<zone> ?(?:gmt|utc?)? ?[-+]\d\d?(?::?\d\d)?\b| ?(?:z|ut|utc|msk|[a-z]{2,3}t)\b)?"
)
_OFFSET = re.compile(r"(?:gmt|utc?)? ?([-+])(1[0-4]|0?\d):?([0-5]\d)?")
# Hours ahead of UTC. CST, IST, BST and the like name several zones each, so they aren't here.
_ZONES = {"": 0, "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9, "kst": 9}
_TIDYING = (
    # A zone's name after its offset, as JavaScript, Java and Go write it.
    (r"([-+]\d\d:?\d\d|z) ?(\(.*\)|\[.*\]|[a-z]{3,5})$", r"\1"),
    (r" ?\((utc|gmt)\)$", ""),
    (r"^(\d{8})t?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d{8})t?(\d\d)(\d\d)", r"\1 \2:\3"),
)
_MONTH = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")
_SHAPE = re.compile(r"(?P<Y>\d{4})|(?P<n>\d\d?)|(?P<b>\S+)")
_FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(at|of)\b|(?<=\d)(st|nd|rd|th|t)\b|[-/.,:]")


def counted_from(numbers: np.ndarray, name: str) -> np.ndarray:
    """`name` is a unit, as in `seconds` or `days since 2021-01-01`. Whole numbers keep all their digits."""
    unit, _, epoch = _NAMED.get(name, name).partition(" since ")
    (units, seconds), start = _UNITS[unit], datetime.fromisoformat(epoch or "1970-01-01").replace(tzinfo=UTC)
    whole, part = np.divmod(numbers, units)
    # A fraction of a day has too few digits for microseconds.
    since = np.round((whole + part) * float(seconds), 3) + start.timestamp()
    return rounded(since if seconds > 1 else whole + start.timestamp() + part / units)


def text_readings(texts: pa.Array, pattern: str | None) -> tuple[Readings, np.ndarray]:
    """A reading for each order of day, month and year, or for a pattern of strptime. And each value's zone, or NaN."""
    tidy = pc.replace_substring_regex(pc.utf8_lower(texts), r"[\s\pZ]+", " ")
    for found, meant in _TIDYING:
        tidy = pc.replace_substring_regex(tidy, found, meant)
    parts = pc.extract_regex(tidy, rf"^(?P<before>.*?)(?:(?:^|[t ,:]){_CLOCK}(?P<after>.*))?$")
    part = {field.name: column.fill_null("") for field, column in zip(parts.type, parts.flatten(), strict=True)}
    zones = _for_distinct(part["zone"], lambda names: np.array([_offset(name.strip()) for name in names]))
    if pattern:
        local = to_seconds(pd.to_datetime(texts.to_pandas(), format=pattern, utc=True, errors="coerce"))
        zones = np.zeros(len(texts)) if "%z" in pattern.lower() else zones
        return {pattern: local - zones}, zones
    dates = pc.binary_join_element_wise(part["before"], part["after"], pa.scalar(" ", tidy.type))
    midnights, clocks = _for_distinct(dates, _midnights), _clocks(part)
    return {order: rounded(midnights[:, at] + clocks - zones) for at, order in enumerate(ORDERS)}, zones


def _for_distinct(texts: pa.Array, read: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    """A million times hold few days, and fewer zones."""
    distinct = texts.dictionary_encode()
    return read(distinct.dictionary.to_pylist())[distinct.indices.to_numpy()]


def _midnights(dates: list[str]) -> np.ndarray:
    """Dates × ORDERS."""
    words = np.array([" ".join(_FILLER.sub(" ", _MONTH.sub(r" \1 ", date)).split()) for date in dates])
    shapes = np.array(["".join(part.lastgroup or "" for part in _SHAPE.finditer(date)) for date in words])
    midnights = np.full((len(dates), len(ORDERS)), np.nan)
    for shape in _DATES.keys() & set(shapes):
        alike = pd.Series(words[shapes == shape], dtype=object)
        for form in set(_DATES[shape]) - {""}:
            cells = np.ix_(shapes == shape, np.array(_DATES[shape]) == form)
            midnights[cells] = to_seconds(pd.to_datetime(alike, format=form, errors="coerce"))[:, None]
    return midnights


def _clocks(part: dict[str, pa.Array]) -> np.ndarray:
    """Seconds since midnight."""
    digits = (pc.replace_substring(pc.utf8_lpad(part[name], 1, "0"), ",", ".") for name in ("hour", "minute", "second"))
    hour, minute, second = (column.cast(pa.float64()).to_numpy() for column in digits)
    am, pm = (np.asarray(pc.equal(part["half"], half)) for half in "ap")
    hours = np.where(am | pm, hour % 12 + 12 * pm, hour)
    return np.where(hour < np.where(am | pm, 13, 24), 3600 * hours + 60 * minute + second, np.nan)


def _offset(zone: str) -> float:
    if found := _OFFSET.fullmatch(zone):
        return (3600 * int(found[2]) + 60 * int(found[3] or 0)) * (-1 if found[1] == "-" else 1)
    return 3600 * _ZONES.get(zone, np.nan)
