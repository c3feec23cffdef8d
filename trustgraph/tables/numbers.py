"""Weights, ratings and counts, however their digits are written, and which statements are distrust."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import InputError, some_of
from trustgraph.tables.kinds import LABEL, plain_name
from trustgraph.tables.table import NOTHING, Origin, Table, encoded, first, is_text
from trustgraph.tables.times import DATE

Words = tuple[list[str], np.ndarray]

_FEW = 12
_NEGATIVE = re.compile(r"[-−][.,]?\d")
_GROUPING = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}
_WHOLE = "(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{grouping}[0-9]{{3}})+)"
_NUMBER = "^[-+−]?(?:" + _WHOLE + "(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"
_PATTERNS = {mark: _NUMBER.format(mark=mark, grouping=grouping) for mark, grouping in _GROUPING.items()}
_EITHER = re.compile("|".join(_PATTERNS.values()))
_NO_LABEL = re.compile(f"{_EITHER.pattern}|{DATE.pattern}|{NOTHING.pattern}")
_DISTRUST = ("distrust", "block", "foe", "enemy", "mute")


def looks_like_number(cell: str) -> bool:
    return _EITHER.match(cell) is not None


def numbers(table: Table, role: str) -> np.ndarray:
    """A column as finite float64."""
    values, codes = table.distinct(role, "not a number")
    if is_text(values):
        parsed = _parsed(table, role, pc.utf8_trim_whitespace(values), codes)
    else:
        parsed = values.cast(pa.float64(), safe=False).to_numpy()
    table.refuse(~np.isfinite(parsed), values, codes, f"the {role} {{}} is not a finite number")
    return parsed[codes]


def words_of(column: pa.ChunkedArray) -> Words:
    """A column's distinct values as text in lower case, and each row's position among them."""
    if column.null_count == len(column) or pa.types.is_nested(column.type) or "binary" in str(column.type):
        return [""], np.zeros(len(column), np.int32)
    values, codes = encoded(column)
    return pc.utf8_lower(pc.utf8_trim_whitespace(values.cast(pa.large_string()))).fill_null("").to_pylist(), codes


def weights(table: Table, labels: dict[str, Words]) -> np.ndarray:
    """Weights, NaN where blank, and negative where a row's label means distrust. `labels` are the unused columns."""
    origin, column = table.origin, table.columns.get("weight", pa.chunked_array([np.ones(len(table))]))
    words, codes = words_of(column)
    blank = np.array([word in ("", "na") for word in words], bool)[codes]
    has_numbers = any(map(looks_like_number, words))
    skips_blanks = "weight" in table.columns and origin.options.use("skip_blank_weights")
    if blank.any() and not skips_blanks:
        skip, none = origin.option("skip_blank_weights", True), origin.columns_option(weight="none")
        hint = f"skip those with {skip}" if has_numbers else f"its column holds no number, so leave it out with {none}"
        raise table.error(first(blank), f"the weight is missing in {blank.sum():,} of the rows: {hint}")
    is_signed, is_edges = any(map(_NEGATIVE.match, words)), origin.kind.name == "edges"
    is_worded = is_edges and not has_numbers and not blank.all()
    asked = {name: found for name, (found, _) in labels.items() if _may_be_signs(name, found, table)}
    is_coded = LABEL.fullmatch(plain_name(table.headings.get("weight", ""))) or re.search(
        r"sym\s+(multi)?signed", table.banner
    )
    if is_worded or (is_edges and "weight" in table.columns and is_coded):
        asked["weight"] = words
    if asked and not is_signed and origin.options.distrust_values is None:
        held = " and ".join(f"{some_of(found, _FEW)} as its {name!r}" for name, found in asked.items())
        some, none = (origin.option("distrust_values", value) for value in ("WORDS", "none"))
        others = f" Leave out rows that mean neither with {origin.option('where', 'COLUMN!=WORDS')}."
        raise InputError(f"{origin.name} has {held}: say which mean distrust with {some}, or use {none}.{others}")
    name, distrusted = _distrusted(table, labels, {"weight": (words, codes)} if is_edges and not is_signed else {})
    sizes = np.where(blank, np.nan, 1)
    # Where the weights say what kind of tie it is, they are codes and not strengths.
    if not is_worded and name != "weight":
        filled = replace(table, columns={"weight": column.filter(~blank)}, lines=table.lines[~blank])
        sizes[~blank] = numbers(filled, "weight")
    return np.where(distrusted, -np.abs(sizes), sizes)


def _may_be_signs(name: str, words: list[str], table: Table) -> bool:
    kind, has_weight = table.origin.kind.name, "weight" in table.columns
    if kind == "distrust" or (len(words) > _FEW and has_weight):
        return False
    has_words = set(words) == {"0", "1"} or any(word and not _NO_LABEL.search(word) for word in words)
    has_words = has_words or (any(words) and bool(LABEL.fullmatch(plain_name(name))))
    says_so = any(_NEGATIVE.match(word) or word.startswith(_DISTRUST) for word in words)
    return says_so or (kind == "edges" and has_words and (len(words) > 1 or not has_weight))


def distrust_words(origin: Origin) -> tuple[str, set[str]]:
    """The column, if one is named, and the words that are given as `foe,mute` or `type=foe,mute`."""
    named, _, listed = str(origin.options.distrust_values).lower().rpartition("=")
    return named, {word.strip() for word in listed.split(",")}


def _distrusted(table: Table, labels: dict[str, Words], otherwise: dict[str, Words]) -> tuple[str, np.ndarray]:
    """The one column that holds all the words that mean distrust, and the rows with one."""
    origin, (named, wanted) = table.origin, distrust_words(table.origin)
    listed = ",".join(sorted(wanted))
    if listed == "none" and origin.kind.name != "distrust":
        origin.options.use("distrust_values")
    for columns in () if listed == "none" or origin.kind.name == "distrust" else (labels, otherwise):
        holding = [name for name in columns if named in ("", name.lower()) and wanted <= set(columns[name][0])]
        if len(holding) > 1:
            option = origin.option("distrust_values", f"COLUMN={listed}")
            raise InputError(f"{origin.name} has {listed!r} in {some_of(holding)}: choose one with {option}.")
        if holding:
            origin.options.use("distrust_values")
            words, codes = columns[holding[0]]
            return holding[0], np.array([word in wanted for word in words])[codes]
    if listed != "none" and origin.kind.name == "edges":
        raise InputError(f"{origin.name} has no column of labels that holds {listed!r}: check the spelling.")
    return "", np.zeros(len(table), bool)


def _parsed(table: Table, role: str, texts: pa.Array, codes: np.ndarray) -> np.ndarray:
    """One decimal mark holds for the whole column, so 2,5 in one row settles what 1,234 means in another."""
    origin = table.origin
    marks = origin.options.use("decimal") or ".,"
    fits = {mark: np.asarray(pc.match_substring_regex(texts, _PATTERNS[mark])) for mark in marks}
    fitting = [mark for mark in marks if fits[mark].all()]
    if not fitting:
        readable = np.any(list(fits.values()), axis=0)
        other = origin.columns_option(**{role: "N"})
        if role != "rating":
            other += f", or leave it out with {origin.columns_option(**{role: 'none'})}"
        hint = "" if readable.any() else f": the column holds words, so write numbers or take another with {other}"
        table.refuse(~readable, texts, codes, f"the {role} {{}} is not a number{hint}")
        rarer = min(fits.values(), key=lambda fit: int((~fit).sum()))
        table.refuse(~rarer, texts, codes, f"the {role} {{}} has another decimal mark than other rows have")
    if len(fitting) == 2:
        doubtful = pc.match_substring_regex(texts, "[.,]" if table.semicolons else ",")
        either = f"{origin.option('decimal', ',')} or {origin.option('decimal', '.')}"
        table.refuse(doubtful, texts, codes, f"the {role} {{}} may hold decimals or thousands, so choose with {either}")
    digits = pc.replace_substring_regex(texts, rf"{_GROUPING[fitting[0]]}|^\+", "")
    return pc.replace_substring(pc.replace_substring(digits, ",", "."), "−", "-").cast(pa.float64()).to_numpy()
