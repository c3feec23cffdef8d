"""Writing statements, ratings and events, so that each pair ends with the one relationship that it should have."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, cast

import numpy as np

from trustgraph.changes.early import EarlyNote
from trustgraph.changes.pairs import LINK_KINDS, EarlyNotes, Pairs, keys_of
from trustgraph.changes.rules import Needed, Standing, Writes, check_room, completed, needed_writes
from trustgraph.compute.sparse import pair_keys
from trustgraph.core.dates import now, to_micros
from trustgraph.core.errors import InputError
from trustgraph.reports.loading import OUTCOMES
from trustgraph.schema.links import Links, WordedTerms
from trustgraph.store.columns import absent_value, links_of, read_node_columns, source_pages, whole_numbers
from trustgraph.store.editing import history, replays
from trustgraph.store.editing.placing import Placed, place
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes
from trustgraph.store.refresh_marks import mark_edited
from trustgraph.store.state import Store


def delete_links(tx: Transaction, links: np.ndarray) -> None:
    if len(links):
        tx.rows("links/delete", links=links.tolist())


def read_early(tx: Transaction, kind: str, sources: Sequence[int]) -> tuple[Links, np.ndarray]:
    """The notes on these users' statements, ratings or events, as the values of links, and the refs of those."""
    kinds = LINK_KINDS[kind] if tx.one("links/early_any") else ()
    return _early([row for link in kinds for row in read_node_columns(tx, "links/early_read", link, sources)["early"]])


def early_by_ids(notes: Links, users: Nodes, targets: Nodes, refs: np.ndarray | None = None) -> EarlyNotes:
    columns = users.find(notes.source), targets.find(notes.target), repeat("") if refs is None else refs, notes.value
    return {
        (users.index.ids[source], targets.index.ids[target], ref): note
        for source, target, ref, note in zip(*columns, strict=False)
        if source >= 0 and target >= 0
    }


def _early(rows: list[list[Any]]) -> tuple[Links, np.ndarray]:
    ends = (whole_numbers([row[end] for row in rows]) for end in (0, 1))
    notes = np.array([EarlyNote(tuple(times), counts_from) for *_, times, counts_from in rows], object)
    return Links(next(ends), next(ends), notes, np.full(len(rows), np.nan)), np.array([row[2] for row in rows], object)


def read_between(
    tx: Transaction, kind: str, sources: np.ndarray, targets: np.ndarray, lock: bool = False
) -> tuple[np.ndarray, WordedTerms, tuple[Links, np.ndarray]]:
    """The relationships of these pairs of node numbers: their numbers, themselves, and their notes of early times."""
    more, asked = {"marked": True, "worded": True, "lock": lock}, np.unique(targets).tolist()
    pages = [
        tx.one("links/between", kind, more, nodes=nodes, targets=asked, absent=absent_value(kind))
        for nodes in source_pages(tx, kind, np.unique(sources).tolist())
    ]
    links = cast("WordedTerms", Links.joined(list(map(links_of, pages))))
    numbers = np.concatenate([whole_numbers(page["links"]) for page in pages])
    wanted = np.isin(links.pairs, pair_keys(sources, targets))
    return numbers[wanted], links[wanted], _early([row for page in pages for row in page["early"]])


def standing_of(pairs: Pairs, keys: np.ndarray, links: WordedTerms) -> tuple[Standing, np.ndarray]:
    """Those of the links that these pairs have, and their places among the links. `keys` is as in `Pairs.places_of`."""
    rows = pairs.places_of(keys, links.pairs, links.ref)
    own = links[at := np.flatnonzero(rows >= 0)]
    return Standing(rows[at], own.value, own.time, own.reason, own.verified), at


def write_pairs(tx: Transaction, store: Store, pairs: Pairs) -> tuple[np.ndarray, Counter[str]]:
    """As `write_placed`, with how many users and items are new."""
    [placed], new = place(tx, store.secret, [pairs])
    return write_placed(tx, store, placed), new


def write_placed(tx: Transaction, store: Store, placed: Placed) -> np.ndarray:
    """Write what differs, of distinct pairs that are grouped by source. Returns each one's place among `OUTCOMES`.

    Once trust has been inferred, users whose statements change lose their TRUST_INF to the other end at once.
    """
    pairs, ends, keys = placed.pairs, placed.ends, keys_of(*placed.ends)
    standing, numbers, links, notes, dealings = {}, {}, {}, dict[int, EarlyNote](), []
    sources, targets = ends[:, keys >= 0]
    for kind in pairs.link_kinds:
        all_numbers, found, (early, refs) = read_between(tx, kind, sources, targets, lock=True)
        standing[kind], at = standing_of(pairs, keys, found)
        numbers[kind], links[kind] = all_numbers[at], found[at]
        dealings.append(found.pairs[found.ref != ""])
        noted = pairs.places_of(keys, early.pairs, refs) if len(refs) else ()
        notes |= {int(row): note for row, note in zip(noted, early.value, strict=True) if row >= 0}
    has_history, arrival = pairs.kind != "events" and not pairs.restores, now()
    past = replays.read_past_of(tx, pairs, *ends) if has_history else {}
    needed = needed_writes(pairs, standing, notes, replays.precedents(pairs, past, placed.forgotten), arrival)
    if pairs.kind == "statements" and not pairs.restores:
        pairs = completed(pairs, standing)
    if has_history:
        check_room(pairs, needed, keys, np.concatenate(dealings))
        replaced = []
        for kind, writes in needed.by_kind.items():
            going = writes.surplus | writes.outdated
            if kind == "ratings":
                replaced += history.dated_ratings(links[kind][going])
            else:
                replaced += history.read_standing(tx, kind, numbers[kind][going].tolist())
        written = _leaves_a_past(pairs, ends, needed, past)
        replays.keep_past(tx, pairs, ends, past, history.by_subject(replaced), written, arrival)
    for kind, writes in needed.by_kind.items():
        _write_kind(tx, kind, pairs, writes, standing[kind].pair, numbers[kind], ends, arrival)
        _write_notes(tx, kind, needed.notes, ends, pairs.all_refs)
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
    if tx.mapping.carriers(kind)[0].review and (changing := writes.surplus | writes.outdated).any():
        _refuse_shared_reviews(tx, kind, links[changing])
        tx.rows("links/reviews_delete", kind, links=links[writes.surplus].tolist())
    delete_links(tx, links[writes.surplus])
    if writes.outdated.any():
        columns = as_stored(rows := row[writes.outdated]) | _evidence(
            rows, reasons=pairs.reasons, verified=pairs.verified
        )
        by_number = dict(zip(map(str, links[writes.outdated]), zip(*columns.values(), strict=True), strict=True))
        more = {"evidence": pairs.kind == "statements"}
        tx.rows("links/update", kind, more, links=links[writes.outdated].tolist(), values=by_number, **stamp)
    if len(rows := np.flatnonzero(writes.missing)):
        starts = np.flatnonzero(np.diff(sources[rows], prepend=-1, append=-1))
        columns = {"sources": sources[rows][starts[:-1]].tolist(), "starts": starts.tolist()} | as_stored(rows)
        if has_evidence := pairs.has_evidence:
            columns |= _evidence(rows, refs=pairs.refs, reasons=pairs.reasons, verified=pairs.verified)
        tx.rows("links/create", kind, {"evidence": has_evidence}, targets=targets[rows].tolist(), **columns, **stamp)


def _refuse_shared_reviews(tx: Transaction, kind: str, links: np.ndarray) -> None:
    if shared := tx.one("links/reviews_shared", kind, links=links.tolist()):
        raise InputError(
            f"The review with id(n) = {shared['review']} has several authors or subjects, so this edit would change "
            "more than its pair: change that review in Cypher."
        )


def _evidence(rows: np.ndarray, **columns: np.ndarray | None) -> dict[str, list[Any]]:
    """What is empty or false isn't stored."""
    return {
        name: [None] * len(rows) if column is None else [value or None for value in column[rows].tolist()]
        for name, column in columns.items()
    }


def _write_notes(tx: Transaction, kind: str, notes: dict[int, EarlyNote], ends: np.ndarray, refs: np.ndarray) -> None:
    if notes:
        rows = [
            [*ends[:, row].tolist(), refs[row], list(note.times) or None, note.counts_from]
            for row, note in notes.items()
        ]
        tx.rows("links/early_set", kind, notes=rows)
