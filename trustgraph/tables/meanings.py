"""Rows and cells that may mean something else than they seem to. `where` chooses among them, or says that all count."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import InputError, some_of
from trustgraph.tables.kinds import ENDING, MOST_LABELS, plain_name
from trustgraph.tables.numbers import Words, distrust_words, looks_like_number, words_of
from trustgraph.tables.table import NOTHING, Origin, Table
from trustgraph.tables.times import DATE

_UNDONE = (
    r"un(follow|friend|block|mute|ban|like|subscrib|vot)|delet|remov|revok|retract|reject|expir|cancel|pending|inactive"
)
_AGAINST = {
    "events": r"|-[\d.]+|dislik|down ?vot|thumbs?.?down|not.?interested|negative|hid|skip|refund|return|report|block",
    "distrust": r"|noop|allow|accept|follow|friend|trust",
}
_YES_AND_NO = [set(pair.split()) for pair in ("true false", "t f", "yes no", "y n", "1 0", "up down")]
_BRACKETS = r"""^\[.*[,'"].*\]$|^\{.*,.*\}$"""


def chosen_rows(table: Table) -> Table:
    """The rows that meet every condition. As with labels of distrust, a value that no row has is a slip."""
    keep = np.ones(len(table), bool)
    for condition, column in table.tested:
        if condition.values != ("*",):
            words, codes = words_of(column)
            if lacking := [value for value in condition.values if value and value not in words]:
                held = f"{some_of(lacking)} in {condition.column!r}, only {some_of(words, 12)}"
                raise InputError(f"{table.origin.name} has no {held}: check the spelling.")
            meets = [word in condition.values or ("" in condition.values and NOTHING.match(word)) for word in words]
            keep &= np.array([*map(bool, meets)])[codes] != condition.negated
    if keep.all():
        return table
    if not keep.any():
        raise InputError(f"{table.origin.name} has no row that meets every condition.")
    columns, spare = (
        {name: cells.filter(keep) for name, cells in part.items()} for part in (table.columns, table.spare)
    )
    return replace(
        table, columns=columns, spare=spare, times=[t.filter(keep) for t in table.times], lines=table.lines[keep]
    )


def check_rows(table: Table, labels: dict[str, Words]) -> None:
    """Ask about an unused column that seems to say that some rows don't count."""
    origin, kind, (_, distrusted) = table.origin, table.origin.kind, distrust_words(table.origin)
    for name in [name for name in labels if name not in table.settled]:
        words, some, every = labels[name][0], *(origin.option("where", name + test) for test in ("=VALUES", "=*"))
        filled = [word for word in words if not NOTHING.match(word) and word not in distrusted]
        if _has_ended(plain_name(name), filled, len(filled) < len(words) and kind.value == "weight"):
            choice = f"keep those where it is empty with {origin.option('where', f'{name}=')}, or choose with {some}"
        elif len(filled) <= MOST_LABELS and _has_sorts(plain_name(name), filled, origin):
            choice = f"choose rows with {some} or {origin.option('where', f'{name}!=VALUES')}"
        else:
            continue
        problem = f"{origin.name} has {some_of(words, 12)} as its {name!r}, so some rows may not count as {kind.name}"
        undoing = " A row that takes back an earlier one needs the weight 0." if kind.value == "weight" else ""
        raise InputError(f"{problem}: {choice}, or take them all with {every}.{undoing}")


def _has_ended(name: str, filled: list[str], has_gaps: bool) -> bool:
    """By the column's name or, in any language, by a second date that only some statements have."""
    marks = set(filled) - {"0", "false", "f", "no"}
    return bool(marks) and (bool(ENDING.fullmatch(name)) or (has_gaps and all(map(DATE.search, marks))))


def _has_sorts(name: str, filled: list[str], origin: Origin) -> bool:
    """Under `edges`, the question of which labels mean distrust covers a kind in numbers, and a yes or no."""
    kind = origin.kind.name
    # Exports of follows and blocks are full of switches, such as whether to show reposts.
    if set(filled) in _YES_AND_NO and (kind == "events" or (kind in ("trust", "distrust") and not origin.owner)):
        return True
    is_graded = name == "severity" or (name == "kind" and kind != "edges" and all(map(looks_like_number, filled)))
    against = re.compile(rf"({_UNDONE}{_AGAINST.get(kind, '')})(e|\w?ed|es?|s|ation)?([-_ ]\w+){{0,2}}")
    return (is_graded and len(filled) > 1) or any(map(against.fullmatch, filled))


def check_cells(table: Table, role: str, ids: pa.Array, codes: np.ndarray, known: pa.Array) -> None:
    """Refuse a column whose cells hold more than an id. `known` are the table's ids of the same kind."""
    heading = table.headings.get(role)
    if heading is None or heading in table.settled:
        return
    marks = r"\s*[,;|]\s*|\s+" if role == "target" else r"\s*[,;|]\s*"
    joined = np.asarray(pc.match_substring_regex(ids, marks))
    parts = pc.split_pattern_regex(ids.filter(joined), marks)
    with_id = pc.list_parent_indices(parts).filter(pc.is_in(parts.flatten(), known))
    are_of_ids = len(with_id) > 1 and len(with_id.unique()) > joined.sum() / 2
    is_plural = re.search(r"([^su]s|list|following)$", plain_name(heading))
    pattern = "[,;|]" if is_plural else _BRACKETS
    lists = joined if are_of_ids else np.asarray(pc.match_substring_regex(ids, pattern))
    as_typed = f"If each cell is one id, use {table.origin.option('where', f'{heading}=*')}"
    # A few such cells among many are odd ids.
    if lists.sum() > len(ids) / 20:
        table.refuse(lists, ids, codes, f"the {role} {{}} is a list in a cell: save a row for each pair. {as_typed}")
    if table.origin.owner and role == "target":
        numbered = pc.match_substring_regex(ids, r"^[^:=]+[:=][-+]?\d\d?(\.\d+)?$|^[^:]+:[^:]*:$")
        table.refuse(numbered, ids, codes, f"{{}} is no bare id: give its number a column of its own. {as_typed}")
        if joined.sum() <= len(ids) * 0.8:
            noted = pc.match_substring_regex(ids, r"^[-!]\s*\pL|\s#|(\s\S+){3}")
            problem = "{} is no bare id: take off signs and notes, with a list for each sign"
            table.refuse(noted, ids, codes, f"{problem}. {as_typed}")
