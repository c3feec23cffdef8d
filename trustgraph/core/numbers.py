"""Weights, ratings and counts, however their digits are written."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.table import Table, is_number, is_text, shown

_GROUPING = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}


def _pattern(mark: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{_GROUPING[mark]}[0-9]{{3}})+)"
    return f"^[-+−]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_PATTERNS = {mark: _pattern(mark) for mark in _GROUPING}
_EITHER = re.compile("|".join(_PATTERNS.values()))


def looks_like_number(cell: str) -> bool:
    return _EITHER.match(cell) is not None


def numbers(table: Table, role: str) -> np.ndarray:
    """A column as finite float64."""
    if not len(table):
        return np.zeros(0)
    column = table.columns[role]
    if not (is_text(column) or is_number(column) or pa.types.is_null(column.type)):
        raise table.error(0, f"the {role} {shown(column[0].as_py())} is not a number")
    values, codes = table.distinct(role)
    if is_text(values):
        parsed = _parsed(table, role, pc.utf8_trim_whitespace(values), codes)
    else:
        parsed = values.cast(pa.float64(), safe=False).to_numpy()
    table.refuse(~np.isfinite(parsed), values, codes, f"the {role} {{}} is not a finite number")
    return parsed[codes]


def _parsed(table: Table, role: str, texts: pa.Array, codes: np.ndarray) -> np.ndarray:
    """One decimal mark holds for the whole column, so 2,5 in one row settles what 1,234 means in another."""
    origin = table.origin
    marks = origin.options.decimal or ".,"
    fits = {mark: np.asarray(pc.match_substring_regex(texts, _PATTERNS[mark])) for mark in marks}
    fitting = [mark for mark in marks if fits[mark].all()]
    if not fitting:
        readable = np.any(list(fits.values()), axis=0)
        hint = "" if readable.any() else f"; to take another column, use {origin.columns_option(f'{role}=N')}"
        table.refuse(~readable, texts, codes, f"the {role} {{}} is not a number{hint}")
        rarer = min(fits.values(), key=lambda fit: int((~fit).sum()))
        table.refuse(~rarer, texts, codes, f"the {role} {{}} has another decimal mark than other rows have")
    if len(fitting) == 2:
        doubtful = pc.match_substring_regex(texts, "[.,]" if table.semicolons else ",")
        either = f"{origin.option('decimal', ',')} or {origin.option('decimal', '.')}"
        table.refuse(doubtful, texts, codes, f"the {role} {{}} may hold decimals or thousands, so choose with {either}")
    digits = pc.replace_substring_regex(texts, rf"{_GROUPING[fitting[0]]}|^\+", "")
    return pc.replace_substring(pc.replace_substring(digits, ",", "."), "−", "-").cast(pa.float64()).to_numpy()
