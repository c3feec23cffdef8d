"""Checked statements, ratings and events, with one row for each pair, or for each dealing."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.compute.sparse import dealing_keys, pair_keys
from trustgraph.core.dates import to_datetimes
from trustgraph.core.errors import InputError, some_of
from trustgraph.core.ids import composed
from trustgraph.core.words import counted
from trustgraph.tables.dealings import evidence_in, refuse_too_many
from trustgraph.tables.kinds import EVIDENCE
from trustgraph.tables.meanings import check_cells, check_rows, chosen_rows
from trustgraph.tables.numbers import numbers, weights, words_of
from trustgraph.tables.table import Table, first
from trustgraph.tables.times import Times, read_times

log = logging.getLogger(__name__)

_MAX_COUNT = 2**31
# Far above any real weight, and low enough that sums stay finite.
MAX_WEIGHT = 1e300
_REVERSED = (
    " that a later row of the other sign replaces. To let distrust win, give its rows as --distrust and the others as "
    "--trust; --where can choose each from one file"
)


@dataclass(frozen=True)
class RowCounts:
    """What became of every row::

        statement_rows = len(statements) + self_loops + blank_weights + repeated_statements + reversed_statements
                         + overruled_statements - mirrored_statements
        rating_rows    = len(ratings) + repeated_ratings
        event_rows     = len(events) + repeated_events

    A repeated row gave way to a later one of the same input, a reversed one to a later one of the other sign, and an
    overruled one to another input's. Repeated events add to their pair's count. A mirrored statement is the way back
    of an undirected row. `unchosen_rows` failed `where`, and are in none of these sums. `undated_rows` have no time,
    though their input has a column for it.
    """

    statement_rows: int = 0
    rating_rows: int = 0
    event_rows: int = 0
    self_loops: int = 0
    repeated_statements: int = 0
    overruled_statements: int = 0
    repeated_ratings: int = 0
    repeated_events: int = 0
    blank_weights: int = 0
    mirrored_statements: int = 0
    reversed_statements: int = 0
    unchosen_rows: int = 0
    undated_rows: int = 0

    def lines(self) -> list[str]:
        """One line for each cause that applies."""
        causes = (
            (self.unchosen_rows, "Skipped", "row", " that --where leaves out"),
            (self.undated_rows, "Read", "row", " with no time"),
            (self.self_loops, "Skipped", "self-loop", ""),
            (self.blank_weights, "Skipped", "row", " with a blank weight"),
            (self.mirrored_statements, "Added", "statement", " for the way back of an undirected row"),
            (self.repeated_statements, "Skipped", "repeated statement", ": the later one stands"),
            (self.reversed_statements, "Skipped", "statement", _REVERSED),
            (self.overruled_statements, "Skipped", "statement", " that another input overrules"),
            (self.repeated_ratings, "Skipped", "repeated rating", ": the later one stands"),
            (self.repeated_events, "Added", "repeated event", " to the count of the same pair"),
        )
        return [f"{verb} {counted(n, noun)}{reason}." for n, verb, noun, reason in causes if n]


@dataclass(frozen=True, eq=False)
class Rows:
    """One load's input. A frame is None where that input wasn't given.

    `statements` has source, target and weight: negative is distrust, and 0 retracts. `ratings` has user, item and
    rating, and `events` user, item and count. A frame whose input has times also has `time`, in UTC. Likewise,
    `statements` may have `ref`, `reason` and `verified`, where empty text is none. `users` and `items` are sorted
    arrays of every id named, in a skipped self-loop too.
    Id columns are categorical over those arrays, so `.cat.codes` are positions in them.
    `owners` says whose list it is, for each of the three frames that is one person's.
    """

    statements: pd.DataFrame | None
    ratings: pd.DataFrame | None
    events: pd.DataFrame | None
    users: np.ndarray
    items: np.ndarray
    counts: RowCounts
    owners: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Part:
    """One input's standing rows. Each id column is its distinct ids, and each row's position among them."""

    roles: tuple[str, str]
    ids: tuple[pa.Array, pa.Array]
    codes: tuple[np.ndarray, np.ndarray]
    values: np.ndarray
    seconds: np.ndarray
    evidence: dict[str, np.ndarray] = field(default_factory=dict)

    def evidence_of(self, role: str) -> np.ndarray:
        nothing = np.zeros(len(self.values), bool) if role == "verified" else np.full(len(self.values), "", object)
        return self.evidence.get(role, nothing)


def checked_rows(tables: Iterable[Table]) -> Rows:
    """Apply the rules on signs, self-loops and repeats. Give the tables lazily, to hold one at a time."""
    counts: Counter[str] = Counter()
    parts, owners = {}, {}
    for table in tables:
        kind = table.origin.kind
        parts[kind.name] = _part(table, counts)
        if table.origin.owner:
            owners["statements" if kind.value == "weight" else kind.name] = composed(table.origin.owner)
        del table
    if not parts:
        raise InputError("There is nothing to read: give edges, trust, distrust, ratings or events.")
    named = [(role, ids) for part in parts.values() for role, ids in zip(part.roles, part.ids, strict=True)]
    # Arrow sorts by UTF-8 bytes, which is code point order.
    groups = ([ids for role, ids in named if (role == "item") == is_item] for is_item in (False, True))
    users, items = (pa.chunked_array(ids, pa.large_string()).unique().sort() for ids in groups)
    _note_case_twins(users, "user")
    _note_case_twins(items, "item")

    def frame(names: tuple[str, ...], value: str) -> pd.DataFrame | None:
        chosen = [parts[name] for name in names if name in parts]
        if not chosen:
            return None
        columns = {}
        for side, role in enumerate(chosen[0].roles):
            known = items if role == "item" else users
            codes = [pc.index_in(part.ids[side], known).to_numpy()[part.codes[side]] for part in chosen]
            columns[role] = pd.Categorical.from_codes(np.concatenate(codes), pd.Index(known.to_pandas()))
        table = pd.DataFrame({**columns, value: np.concatenate([part.values for part in chosen])})
        seconds = np.concatenate([part.seconds for part in chosen])
        table = table if np.isnan(seconds).all() else table.assign(time=to_datetimes(seconds))
        for role in (role for role in EVIDENCE if any(role in part.evidence for part in chosen)):
            column = np.concatenate([part.evidence_of(role) for part in chosen])
            table[role] = pd.Series(column, dtype=column.dtype)
        return table

    statements = frame(("edges", "trust", "distrust"), "weight")
    if statements is not None and len(parts.keys() & {"edges", "trust", "distrust"}) > 1:
        statements = _across_inputs(statements, counts)
    if statements is not None and "ref" in statements:
        dealings = statements[statements["ref"] != ""]
        refuse_too_many(_pairs_of(dealings), np.empty(0, np.int64), lambda at: tuple(dealings.iloc[at, :2]))
    ratings, events = frame(("ratings",), "rating"), frame(("events",), "count")
    return Rows(statements, ratings, events, np.asarray(users), np.asarray(items), RowCounts(**counts), owners)


def _note_case_twins(ids: pa.Array, kind: str) -> None:
    if len((folded := pc.utf8_lower(ids)).unique()) < len(ids):
        twins = ids.filter(pc.equal(folded, folded[first(folded.to_pandas().duplicated())])).to_pylist()
        log.warning("Some ids differ only in letter case, such as %s. Each is its own %s.", some_of(twins), kind)


def _times(table: Table, counts: Counter[str]) -> Times | None:
    times = read_times(table)
    if times:
        counts["undated_rows"] += int(np.isnan(times.seconds).sum())
    elif table.times:
        counts["undated_rows"] += len(table)
    return times


def _part(whole: Table, counts: Counter[str]) -> _Part:
    table, kind = chosen_rows(whole), whole.origin.kind
    counts["unchosen_rows"] += len(whole) - len(table)
    if kind.value == "weight":
        return _statements(table, counts)
    check_rows(table, {name: words_of(column) for name, column in table.spare.items()})
    (left_ids, left), (right_ids, right) = (table.ids(role) for role in kind.ids)
    check_cells(table, "item", right_ids, right, right_ids)
    values = numbers(table, str(kind.value)) if kind.value in table.columns else np.ones(len(table))
    times = _times(table, counts)
    if kind.name == "events":
        _check_counts(table, values)
        group = pd.factorize(pair_keys(left, right))[0]
        kept, values = (
            _last_of_each(group, np.nan_to_num(times.order) if times else None),
            np.bincount(group, values).astype(np.int64),
        )
    else:
        kept = _standing_rows(table, times, np.arange(len(table), dtype=np.int32), pair_keys(left, right), values)
        values = values[kept]
    counts.update({f"{kind.name[:-1]}_rows": len(table), f"repeated_{kind.name}": len(table) - len(kept)})
    return _Part(kind.ids, (left_ids, right_ids), (left[kept], right[kept]), values, _seconds(times, kept))


def _statements(table: Table, counts: Counter[str]) -> _Part:
    (left_ids, left), (right_ids, right) = table.ids("source"), table.ids("target")
    users = pa.concat_arrays([left_ids, right_ids]).dictionary_encode()
    check_cells(table, "source", left_ids, left, users.dictionary)
    check_cells(table, "target", right_ids, right, users.dictionary)
    ends = users.indices.to_numpy()[np.stack([left, right + len(left_ids)])]
    labels = {name: words_of(column) for name, column in table.spare.items()}
    declared = re.search(r"^[#%\s]+(sym|undirected)\b", table.banner, re.M)
    both_ways = np.full(len(table), bool(table.origin.options.use("undirected") or declared))
    for name, (words, codes) in list(labels.items()):
        if name.lower() == "directed" or set(words) <= {"directed", "undirected", ""}:
            both_ways |= np.isin(words, ["undirected", "false", "0"])[codes]
            del labels[name]
    if table.origin.options.undirected is False and both_ways.any():
        raise InputError(f"{table.origin.name} says that it is undirected: remove that mark, or undirected=False.")
    # Such words may be all that tells trust from distrust.
    is_label = "reason" in table.columns and (table.origin.options.distrust_values or "weight" not in table.columns)
    reasons = {table.headings["reason"]: words_of(table.columns["reason"])} if is_label else {}
    values = _signed(table, weights(table, labels | reasons))
    check_rows(table, labels)
    blank = np.isnan(values)
    used = ~blank & (ends[0] != ends[1])
    # The way back follows its row, so the later row of a pair stands in both directions.
    rows, back = np.nonzero(np.column_stack([used, used & both_ways]))
    left, right, values = ends[back, rows], ends[1 - back, rows], values[rows]
    times, evidence = _times(table, counts), {role: column[rows] for role, column in evidence_in(table).items()}
    keys = dealing_keys(pair_keys(left, right), evidence.get("ref"))
    kept = _standing_rows(table, times, rows, keys, values)
    replaced = np.delete(np.arange(len(rows)), kept)
    standing = values[kept][pd.Index(keys[kept]).get_indexer(keys[replaced])] if len(replaced) else values[:0]
    turned = int((np.sign(standing) * np.sign(values[replaced]) < 0).sum())
    counts.update(repeated_statements=len(replaced) - turned, reversed_statements=turned)
    counts.update(statement_rows=len(table), blank_weights=int(blank.sum()), self_loops=int((~used & ~blank).sum()))
    counts.update(mirrored_statements=int(back.sum()))
    ids, pairs = (users.dictionary, users.dictionary), (left[kept], right[kept])
    evidence = {role: column[kept] for role, column in evidence.items()}
    return _Part(table.origin.kind.ids, ids, pairs, values[kept], _seconds(times, rows[kept]), evidence)


def _signed(table: Table, weights: np.ndarray) -> np.ndarray:
    """A distrust list may write its weights as 1 or as -1, but a list with both is a signed one."""
    if (huge := np.abs(weights) > MAX_WEIGHT).any():
        raise table.error(first(huge), f"the weight {weights[first(huge)]:g} is past the limit of {MAX_WEIGHT:g}")
    name, negative = table.origin.kind.name, weights < 0
    if negative.any() and (name == "trust" or (name == "distrust" and (weights > 0).any())):
        row = first(negative)
        where = "in a list of trust" if name == "trust" else "and others in this list of distrust are positive"
        as_edges = "--edges" if table.origin.is_file else "edges"
        raise table.error(row, f"the weight {weights[row]:g} is negative {where}; give signed weights as {as_edges}")
    # Adding 0 turns -0.0 into 0.0.
    return (-np.abs(weights) if name == "distrust" else weights) + 0.0


def _check_counts(table: Table, values: np.ndarray) -> None:
    if (bad := (values < 1) | (values >= _MAX_COUNT) | (values != np.floor(values))).any():
        by_row = table.origin.columns_option(count="none")
        problem = f"the count {values[first(bad)]:g} is not a whole number from 1 to 2 billion"
        raise table.error(first(bad), f"{problem}; count rows with {by_row}")


def _across_inputs(statements: pd.DataFrame, counts: Counter[str]) -> pd.DataFrame:
    """Distrust beats trust, which beats a retraction."""
    weights = statements["weight"].to_numpy()
    pairs = dealing_keys(_pairs_of(statements), statements["ref"].to_numpy() if "ref" in statements else None)
    kept = np.sort(_last_of_each(pairs, 2 * (weights < 0) + (weights > 0)))
    counts["overruled_statements"] += len(statements) - len(kept)
    return statements.iloc[kept].reset_index(drop=True)


def _pairs_of(statements: pd.DataFrame) -> np.ndarray:
    return pair_keys(statements["source"].cat.codes, statements["target"].cat.codes)


def _last_of_each(pairs: np.ndarray, rank: np.ndarray | None = None) -> np.ndarray:
    """For each distinct pair, in order, the position with the highest rank; among equals, the last."""
    order = np.argsort(pairs, kind="stable") if rank is None else np.lexsort((rank, pairs))
    ordered = pairs[order]
    return order[np.append(ordered[1:] != ordered[:-1], True)] if len(order) else order


def _standing_rows(
    table: Table, times: Times | None, rows: np.ndarray, pairs: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Positions, ascending, of the latest row of each pair. `rows` says where the table holds each of them."""
    stands = _last_of_each(pairs)
    if times and len(stands) < len(pairs):
        order, group = times.order[rows], np.searchsorted(pairs[stands], pairs)
        if (undecided := np.isnan(order) & np.isin(group, group[values != values[stands][group]])).any():
            by_row = table.origin.columns_option(time="none")
            problem = f"this pair is repeated, and its time is missing; mend it, or go by row with {by_row}"
            raise table.error(rows[first(undecided)], problem)
        stands = _last_of_each(pairs, np.nan_to_num(order))
    return np.sort(stands)


def _seconds(times: Times | None, rows: np.ndarray) -> np.ndarray:
    return times.seconds[rows] if times else np.full(len(rows), np.nan)
