"""Writing statements, ratings and events, so that each pair ends with the one relationship that it should have."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.changes.early import EarlyNote
from trustgraph.changes.pairs import LINK_KINDS, EarlyNotes, Pairs
from trustgraph.changes.rules import Needed, Standing, Writes, needed_writes
from trustgraph.compute.sparse import pair_keys
from trustgraph.core.dates import now, to_micros
from trustgraph.reports.loading import OUTCOMES
from trustgraph.store.columns import Links, absent_value, links_of, read_node_columns, source_pages, whole_numbers
from trustgraph.store.editing import history, replays
from trustgraph.store.editing.placing import Placed, place
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes
from trustgraph.store.refresh_marks import mark_edited
from trustgraph.store.state import Store


def delete_links(tx: Transaction, links: np.ndarray) -> None:
    if len(links):
        tx.rows("links/delete", links=links.tolist())


def read_early(tx: Transaction, kind: str, sources: Sequence[int]) -> Links:
    """The notes on these users' statements, ratings or events, as the values of links."""
    kinds = LINK_KINDS[kind] if tx.one("links/early_any") else ()
    rows = [row for link in kinds for row in read_node_columns(tx, "links/early_read", link, sources)["early"]]
    ends = (whole_numbers([row[end] for row in rows]) for end in (0, 1))
    return Links(next(ends), next(ends), np.array(_notes_of(rows), object), np.full(len(rows), np.nan))


def early_by_ids(notes: Links, users: Nodes, targets: Nodes) -> EarlyNotes:
    return {
        (users.index.ids[source], targets.index.ids[target]): note
        for source, target, note in zip(users.find(notes.source), targets.find(notes.target), notes.value, strict=True)
        if source >= 0 and target >= 0
    }


def _notes_of(rows: Iterable[list[Any]]) -> list[EarlyNote]:
    return [EarlyNote(tuple(times), counts_from) for _, _, times, counts_from in rows]


def write_pairs(tx: Transaction, store: Store, pairs: Pairs) -> tuple[np.ndarray, Counter[str]]:
    """As `write_placed`, with how many users and items are new."""
    [placed], new = place(tx, store.secret, [pairs])
    return write_placed(tx, store, placed), new


def write_placed(tx: Transaction, store: Store, placed: Placed) -> np.ndarray:
    """Write what differs, of distinct pairs that are grouped by source. Returns each one's place among `OUTCOMES`.

    Once trust has been inferred, users whose statements change lose their TRUST_INF to the other end at once.
    """
    pairs, ends = placed.pairs, placed.ends
    stored = {kind: _lock_and_read(tx, kind, *ends) for kind in pairs.link_kinds}
    has_history, arrival = pairs.kind != "events" and not pairs.restores, now()
    past = replays.read_past_of(tx, pairs.kind, *ends) if has_history else {}
    notes = {pair: note for *_, found in stored.values() for pair, note in found.items()}
    links = {kind: Standing(row, links.value, links.time) for kind, (row, _, links, _) in stored.items()}
    needed = needed_writes(pairs, links, notes, replays.precedents(pairs, past, placed.forgotten), arrival)

    if has_history:
        replaced = []
        for kind, writes in needed.by_kind.items():
            (_, numbers, standing, _), going = stored[kind], writes.surplus | writes.outdated
            if kind == "ratings":
                replaced += history.dated_ratings(standing[going])
            else:
                replaced += history.read_standing(tx, kind, numbers[going].tolist())
        written = _leaves_a_past(pairs, ends, needed, past)
        replays.keep_past(tx, pairs, ends, past, history.by_pair(replaced), written, arrival)
    for kind, writes in needed.by_kind.items():
        row, numbers, *_ = stored[kind]
        _write_kind(tx, kind, pairs, writes, row, numbers, ends, arrival)
        _write_notes(tx, kind, needed.notes, *ends)
    touched = np.unique(ends[0, needed.touched]).tolist()
    tx.note(**{"statements" if pairs.kind == "statements" else "ratings": touched})
    if store.settings and pairs.kind == "statements" and touched:
        mark_edited(tx, touched)
    return needed.outcomes


def _leaves_a_past(pairs: Pairs, ends: np.ndarray, needed: Needed, past: Mapping[int, list[Any]]) -> np.ndarray:
    """A dated retraction is kept even where nothing stands, as what it retracts may still be on its way."""
    outcomes, known = np.array(OUTCOMES)[needed.outcomes], np.isin(np.arange(len(pairs)), list(past))
    in_advance = (
        np.isnan(pairs.values) & ~np.isnan(pairs.times) & ~np.asarray(pairs.overrules) & (ends >= 0).all(axis=0)
    )
    for pair, versions in past.items():
        in_advance[pair] &= not (versions[-1].is_open and versions[-1].counts_from == pairs.times[pair])
    return np.where(needed.touched, (outcomes != "added") | known, in_advance & (outcomes == "unchanged"))


def _write_kind(
    tx: Transaction,
    kind: str,
    pairs: Pairs,
    writes: Writes,
    row: np.ndarray,
    links: np.ndarray,
    ends: np.ndarray,
    arrival: float,
) -> None:
    sources, targets = ends

    def as_stored(rows: np.ndarray) -> dict[str, list[Any]]:
        values, times = pairs.values_as(kind)[rows], pairs.times[rows]
        micros = to_micros(times).astype(object)
        micros[np.isnan(times)] = None
        return {"values": (values.astype(np.int64) if kind == "events" else values).tolist(), "times": micros.tolist()}

    stamp = {"arrived": arrival, "by": pairs.by} if pairs.kind == "statements" else {"arrived": None, "by": None}
    delete_links(tx, links[writes.surplus])
    if writes.outdated.any():
        rows = zip(*as_stored(row[writes.outdated]).values(), strict=True)
        by_number = dict(zip(map(str, links[writes.outdated]), rows, strict=True))
        tx.rows("links/update", kind, links=links[writes.outdated].tolist(), values=by_number, **stamp)
    if (missing := writes.missing).any():
        starts = np.flatnonzero(np.diff(sources[missing], prepend=-1, append=-1))
        grouped = {"sources": sources[missing][starts[:-1]].tolist(), "starts": starts.tolist()}
        tx.rows("links/create", kind, **grouped, targets=targets[missing].tolist(), **as_stored(missing), **stamp)


def _write_notes(
    tx: Transaction, kind: str, notes: dict[int, EarlyNote], sources: np.ndarray, targets: np.ndarray
) -> None:
    if notes:
        rows = [
            [int(sources[pair]), int(targets[pair]), list(note.times) or None, note.counts_from]
            for pair, note in notes.items()
        ]
        tx.rows("links/early_set", kind, notes=rows)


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
        stored = tx.one("links/lock_and_read", kind, nodes=nodes, absent=absent_value(kind))
        links = links_of(stored)
        at = pairs.get_indexer(pair_keys(links.source, links.target))
        parts.append((there[at[at >= 0]], whole_numbers(stored["links"])[at >= 0], links[at >= 0]))
        early += stored["early"]
    rows, numbers, found = zip(*parts, strict=True)
    noted = pairs.get_indexer(pair_keys(*(whole_numbers([row[end] for row in early]) for end in (0, 1))))
    notes = {int(there[at]): note for at, note in zip(noted, _notes_of(early), strict=True) if at >= 0}
    return np.concatenate(rows), np.concatenate(numbers), Links.joined(found), notes
