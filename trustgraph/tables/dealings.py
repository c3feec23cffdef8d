"""The columns that make dealings of statements: a ref, a reason, and whether the application has verified it."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import LimitError
from trustgraph.core.remarks import MAX_REF_LENGTH, MAX_REMARK_LENGTH, NO_TEXT
from trustgraph.tables.numbers import words_of
from trustgraph.tables.table import NOTHING, Table, encoded, first, is_number, is_text, shown

# An edit reads all of its pair's dealings.
MAX_DEALINGS = 10_000
_YES, _NO = {"true", "t", "yes", "y", "1", "1.0"}, {"false", "f", "no", "n", "0", "0.0"}


def evidence_in(table: Table) -> dict[str, np.ndarray]:
    """Those of the three columns that the table has. Empty text is none."""
    longest = {"ref": MAX_REF_LENGTH, "reason": MAX_REMARK_LENGTH}
    found = {role: _texts(table, role, longest[role]) for role in longest if role in table.columns}
    return found | ({"verified": _verified(table)} if "verified" in table.columns else {})


def refuse_too_many(new: np.ndarray, stored: np.ndarray, ends_of: Callable[[int], tuple[str, str]]) -> None:
    """`new` and `stored` have the key of each dealing's pair, and `ends_of` gives the ids for a place among `new`."""
    if len(new) and len(new) + len(stored) > MAX_DEALINGS:
        pairs = pd.factorize(np.append(new, stored))[0]
        if (crowded := np.bincount(pairs)[pairs[: len(new)]] > MAX_DEALINGS).any():
            source, target = map(shown, ends_of(first(crowded)))
            raise LimitError(
                f"{source} would have more than the limit of {MAX_DEALINGS:,} dealings with {target}: "
                "retract old ones, or correct one under its ref."
            )


def _texts(table: Table, role: str, longest: int) -> np.ndarray:
    column, without = table.columns[role], f"leave the column out with {table.origin.columns_option(**{role: 'none'})}"
    if column.null_count == len(column):
        return np.full(len(column), "", object)
    if not (is_text(column) or is_number(column)):
        raise table.error(0, f"the {role} is neither text nor a number: {without}")
    values, codes = encoded(column)
    if pa.types.is_floating(values.type) and role == "ref":  # One gap makes floats of whole numbers.
        numbers = values.fill_null(0).to_numpy()
        inexact = (numbers != np.floor(numbers)) | (np.abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1))
        table.refuse(inexact, values, codes, "the ref {} is not an exact whole number, so give refs as text")
        values = values.cast(pa.int64())
    values = values.cast(pa.large_string()).fill_null("")
    is_none = pc.is_in(values, pa.array(NO_TEXT, pa.large_string()))
    if table.origin.is_file:
        values = pc.if_else(is_none, "", values)
    elif role == "ref":
        table.refuse(is_none, values, codes, "the ref {} means no ref in a file: leave it empty, or give another")
    too_long = f"the {role} {{}} is longer than the limit of {longest:,} characters: shorten it, or {without}"
    table.refuse(pc.greater(pc.utf8_length(values), longest), values, codes, too_long, LimitError)
    table.refuse(pc.match_substring(values, "\0"), values, codes, f"the {role} {{}} holds a NUL character")
    return values.to_numpy(zero_copy_only=False)[codes]


def _verified(table: Table) -> np.ndarray:
    words, codes = words_of(table.columns["verified"])
    if (unclear := np.array([not (word in _YES | _NO or NOTHING.match(word)) for word in words], bool)[codes]).any():
        without = table.origin.columns_option(verified="none")
        problem = f"verified is {shown(words[codes[first(unclear)]])}"
        raise table.error(first(unclear), f"{problem}: write true or false, or leave the column out with {without}")
    return np.array([word in _YES for word in words], bool)[codes]
