"""Writing statements, ratings and events, so that each pair ends with the one relationship that it should have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.core.dates import now, to_micros
from trustgraph.core.reports import PairChanges
from trustgraph.core.sparse import pair_keys
from trustgraph.store.columns import Links, absent_value, links_of, source_pages, whole_numbers
from trustgraph.store.early import EarlyNote, weigh
from trustgraph.store.gateway import Transaction
from trustgraph.store.ledger import set_marks
from trustgraph.store.nodes import Nodes

LINK_KINDS = {"statements": ("trust", "distrust"), "ratings": ("ratings",), "events": ("events",)}
# A commit locks targets too, so edits that lock only their sources first deadlock with each other. A big load takes
# that risk, as locking all of its targets would cost more than a retry.
_MOST_LOCKED_IN_ORDER = 1000
# By the ids of a pair's ends.
EarlyNotes = Mapping[tuple[str, str], EarlyNote]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs of one kind, grouped by source. A statement's value is signed, and NaN means no relationship.

    A pair that is older than the stored one, as `early.weigh` has it, is skipped, unless it `overrules`. `only` limits
    the write to some of the kind's relationship types. With `keeps`, a pair that is stored already stays as it is.
    """

    kind: str
    sources: np.ndarray
    targets: np.ndarray
    values: np.ndarray
    times: np.ndarray
    overrules: bool = False
    only: tuple[str, ...] = ()
    keeps: bool = False

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Pairs":
        return replace(self, **{name: getattr(self, name)[which] for name in ("sources", "targets", "values", "times")})

    @property
    def link_kinds(self) -> tuple[str, ...]:
        return self.only or LINK_KINDS[self.kind]

    def values_as(self, link_kind: str) -> np.ndarray:
        """Each pair's value on a relationship of this type, and NaN where it should have none."""
        values = -self.values if link_kind == "distrust" else self.values
        return np.where(values > 0, values, np.nan) if self.kind == "statements" else values

    def notes_among(self, notes: EarlyNotes) -> dict[int, EarlyNote]:
        """Those of these pairs, by their places."""
        ends = zip(self.sources, self.targets, strict=True) if notes else ()
        return {place: notes[pair] for place, pair in enumerate(ends) if pair in notes}


@dataclass(frozen=True, eq=False)
class Writes:
    """For one type: masks of the stored relationships to delete and to update, and of the pairs that need one."""

    surplus: np.ndarray
    outdated: np.ndarray
    missing: np.ndarray


@dataclass(frozen=True, eq=False)
class Needed:
    """What must be written for some pairs. `touched` masks those that change, and `notes` are theirs."""

    by_kind: dict[str, Writes]
    touched: np.ndarray
    changes: PairChanges
    notes: dict[int, EarlyNote]


def make_nodes(
    tx: Transaction, kind: str, ids: Sequence[str] | np.ndarray, needed: np.ndarray | slice = slice(None)
) -> tuple[np.ndarray, int]:
    """The node number for each id, making the `needed` ones that are missing, and how many those were. Else -1."""
    places, distinct = pd.factorize(np.asarray(ids, dtype=object))
    found = tx.one("nodes_find", kind, ids=distinct.tolist())
    nodes = dict(zip(found["ids"], found["nodes"], strict=True))
    missing = [id for id in distinct[np.unique(places[needed])] if id not in nodes]
    if missing:
        made = tx.one("nodes_create", kind, ids=missing)
        nodes.update(zip(made["ids"], made["nodes"], strict=True))
    return whole_numbers([nodes.get(id, -1) for id in distinct])[places], len(missing)


def delete_links(tx: Transaction, links: np.ndarray) -> None:
    if len(links):
        tx.rows("links_delete", links=links.tolist())


def read_early_notes(tx: Transaction, kind: str, users: Nodes, targets: Nodes) -> EarlyNotes:
    """All notes on statements, ratings or events between these nodes."""
    rows = [row for link_kind in LINK_KINDS[kind] for row in tx.one("early_read", link_kind).get("early", [])]
    ends = zip(users.find([row[0] for row in rows]), targets.find([row[1] for row in rows]), strict=True)
    return {
        (users.index.ids[source], targets.index.ids[target]): note
        for (source, target), note in zip(ends, _notes_of(rows), strict=True)
        if source >= 0 and target >= 0
    }


def _notes_of(rows: Iterable[list[Any]]) -> list[EarlyNote]:
    return [EarlyNote(tuple(times), counts_from) for _, _, times, counts_from in rows]


def write_pairs(tx: Transaction, pairs: Pairs, mark: bool) -> tuple[PairChanges, int, int]:
    """Write what differs, and return that with the numbers of new users and items.

    With `mark`, users whose statements change are marked, and lose their TRUST_INF to the other end at once.
    """
    has = ~np.isnan(pairs.values)
    if pairs.kind == "statements":
        ends, new_users = make_nodes(tx, "user", np.concatenate([pairs.sources, pairs.targets]), np.tile(has, 2))
        (sources, targets), new_items = ends.reshape(2, -1), 0
        if len(pairs) <= _MOST_LOCKED_IN_ORDER:
            tx.rows("nodes_lock", nodes=np.unique(ends).tolist())
    else:
        sources, new_users = make_nodes(tx, "user", pairs.sources, has)
        targets, new_items = make_nodes(tx, "item", pairs.targets, has)

    stored = {kind: _lock_and_read(tx, kind, sources, targets) for kind in pairs.link_kinds}
    notes = {pair: note for *_, found in stored.values() for pair, note in found.items()}
    needed = needed_writes(pairs, {kind: (row, links) for kind, (row, _, links, _) in stored.items()}, notes)
    for kind, writes in needed.by_kind.items():
        row, numbers, *_ = stored[kind]
        _write_kind(tx, kind, pairs, writes, row, numbers, sources, targets)
        _write_notes(tx, kind, needed.notes, sources, targets)
    if mark and pairs.kind == "statements" and needed.touched.any():
        set_marks(tx, np.unique(sources[needed.touched]).tolist())
    return needed.changes, new_users, new_items


def needed_writes(pairs: Pairs, stored: dict[str, tuple[np.ndarray, Links]], notes: Mapping[int, EarlyNote]) -> Needed:
    """`stored` has, for each type, the pairs' stored relationships, and which pair each is."""
    had, touched = np.zeros((2, len(pairs)), bool)
    newest = np.full(len(pairs), np.nan)
    for row, links in stored.values():
        had[row] = True
        np.fmax.at(newest, row, links.time)
    older, next_notes = weigh(pairs.times, newest, notes, now())
    older &= not pairs.overrules
    by_kind, skipped = {}, older | (had & pairs.keeps)
    for kind, (row, links) in stored.items():
        values, times = pairs.values_as(kind), pairs.times[row]
        surplus = (np.isnan(values[row]) | pd.Index(row).duplicated()) & ~skipped[row]
        # A row with no time says nothing against the time of the same value.
        differs = (links.value != values[row]) | (~np.isnan(times) & (links.time != times))
        outdated, missing = differs & ~surplus & ~skipped[row], ~np.isnan(values) & ~skipped
        missing[row] = False
        touched |= missing
        touched[row[surplus | outdated]] = True
        by_kind[kind] = Writes(surplus, outdated, missing)
    changes = PairChanges.of(had, ~np.isnan(pairs.values), touched, older)
    return Needed(by_kind, touched, changes, {pair: note for pair, note in next_notes.items() if touched[pair]})


def _write_kind(
    tx: Transaction,
    kind: str,
    pairs: Pairs,
    writes: Writes,
    row: np.ndarray,
    links: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
) -> None:
    def as_stored(rows: np.ndarray) -> dict[str, list[Any]]:
        values, times = pairs.values_as(kind)[rows], pairs.times[rows]
        micros = to_micros(times).astype(object)
        micros[np.isnan(times)] = None
        return {"values": (values.astype(np.int64) if kind == "events" else values).tolist(), "times": micros.tolist()}

    delete_links(tx, links[writes.surplus])
    if writes.outdated.any():
        rows = zip(*as_stored(row[writes.outdated]).values(), strict=True)
        by_number = dict(zip(map(str, links[writes.outdated]), rows, strict=True))
        tx.rows("links_update", kind, links=links[writes.outdated].tolist(), values=by_number)
    if (missing := writes.missing).any():
        starts = np.flatnonzero(np.diff(sources[missing], prepend=-1, append=-1))
        grouped = {"sources": sources[missing][starts[:-1]].tolist(), "starts": starts.tolist()}
        tx.rows("links_create", kind, **grouped, targets=targets[missing].tolist(), **as_stored(missing))


def _write_notes(
    tx: Transaction, kind: str, notes: dict[int, EarlyNote], sources: np.ndarray, targets: np.ndarray
) -> None:
    if notes:
        rows = [
            [int(sources[pair]), int(targets[pair]), list(note.times) or None, note.counts_from]
            for pair, note in notes.items()
        ]
        tx.rows("early_set", kind, notes=rows)


def _lock_and_read(
    tx: Transaction, kind: str, sources: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Links, dict[int, EarlyNote]]:
    """For each stored relationship of these pairs: which pair it is, its number, and the relationship.

    Last come the pairs' notes of early times.
    """
    there = np.flatnonzero((sources >= 0) & (targets >= 0))
    pairs, parts = pd.Index(pair_keys(sources, targets)[there]), []
    early: list[list[Any]] = []
    for nodes in source_pages(tx, kind, np.unique(sources[there]).tolist()):
        stored = tx.one("links_lock_and_read", kind, nodes=nodes, absent=absent_value(kind))
        links = links_of(stored)
        at = pairs.get_indexer(pair_keys(links.source, links.target))
        parts.append((there[at[at >= 0]], whole_numbers(stored["links"])[at >= 0], links[at >= 0]))
        early += stored["early"]
    rows, numbers, found = zip(*parts, strict=True)
    noted = pairs.get_indexer(pair_keys(*(whole_numbers([row[end] for row in early]) for end in (0, 1))))
    notes = {int(there[at]): note for at, note in zip(noted, _notes_of(early), strict=True) if at >= 0}
    return np.concatenate(rows), np.concatenate(numbers), Links.joined(found), notes
