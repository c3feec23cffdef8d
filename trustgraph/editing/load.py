"""Loads. The whole input is checked before the first write."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import LINK_KINDS, Pairs
from trustgraph.compute.threads import pieces, threaded
from trustgraph.core.errors import InputError
from trustgraph.core.progress import task
from trustgraph.core.remarks import author
from trustgraph.editing.bulk import imported
from trustgraph.editing.comparing import Shares, StoredPairs, in_words, too_many_removed
from trustgraph.files import read_rows
from trustgraph.reports.loading import LoadReport, PairChanges
from trustgraph.server import EmbeddedServer
from trustgraph.store.columns import count_links
from trustgraph.store.editing.forgotten import read_forgotten
from trustgraph.store.editing.links import write_pairs
from trustgraph.store.editing.placing import make_nodes
from trustgraph.store.gateway import Transaction, in_halves
from trustgraph.store.nodes import spelled
from trustgraph.store.state import Store
from trustgraph.tables.rows import RowCounts, Rows

BATCH_ROWS = 50_000
SESSIONS = 2
_FIRST_ROWS = 5
# The relationships that each input stands for in a sync. A list of trust says nothing about distrust.
_SYNCED = {
    "edges": ("trust", "distrust"),
    "trust": ("trust",),
    "distrust": ("distrust",),
    "ratings": ("ratings",),
    "events": ("events",),
}


@dataclass(frozen=True, eq=False)
class _Load:
    """What to write: `ids` by kind of node, as the graph spells them, and pairs. `refusal` says why not to."""

    ids: dict[str, np.ndarray]
    work: list[Pairs]
    refusal: str


def read_inputs(inputs: dict[str, Any], sync: bool, force: bool) -> tuple[Rows, list[str]]:
    """The rows, and the names of the inputs to sync."""
    _check_force(sync, force)
    return read_rows(**inputs), [name for name in _SYNCED if sync and inputs.get(name) is not None]


def _check_force(sync: bool, force: bool) -> None:
    if force and not sync:
        raise InputError("--force (in Python, force=True) applies only to a sync: ask for one, or leave it out.")


def load_rows(
    store: Store,
    server: EmbeddedServer | None,
    rows: Rows,
    synced: str | Iterable[str],
    force: bool,
    dry_run: bool,
    by: str | None,
) -> LoadReport:
    if store.attached:
        raise InputError(
            "This graph is attached, so files aren't loaded into it: use the owner's own Cypher, and refresh."
        )
    by, load = author(by), _planned(store, rows, synced, force)
    if dry_run:
        return _preview(rows, *store.read(partial(_would_change, store=store, load=load)), load.refusal)
    if load.refusal:
        raise InputError(load.refusal)
    if imported(store, server, rows, by):
        return _report(*_all_new(rows, load.work), rows.counts)
    return _write(store.prepare(), [replace(pairs, by=by) for pairs in load.work], rows.counts, load.ids)


def preview_of_first_load(rows: Rows) -> LoadReport:
    """A dry run where there is no database yet."""
    ids = {"user": rows.users, "item": rows.items}
    return _preview(rows, *_all_new(rows, _given(rows, ids)))


def _all_new(rows: Rows, work: list[Pairs]) -> tuple[dict[str, PairChanges], Counter[str]]:
    changes = {pairs.kind: PairChanges() for pairs in work}
    for pairs in work:
        added = int((~np.isnan(pairs.values)).sum())
        changes[pairs.kind] += PairChanges(added=added, unchanged=len(pairs) - added)
    return changes, Counter(user=len(rows.users), item=len(rows.items))


def rows_lacking(store: Store, rows: Rows) -> str:
    """How many stored rows of each type the input lacks, in words; nothing if it has them all."""
    given = {pairs.kind: pairs for pairs in _given(rows, _spelled(store, rows))}
    shares: Shares = {}
    for kind, link_kinds in LINK_KINDS.items():
        if kind in given:
            shares |= store.read(partial(StoredPairs.read, kind=kind)).absent(given[kind], link_kinds)[1]
        else:
            shares |= {name: (store.read(partial(count_links, kind=name)),) * 2 for name in link_kinds}
    return in_words(shares)


def _as_stored(store: Store, kind: str, ids: Any) -> list[str]:
    return list(ids) if all(map(str.isascii, ids)) else store.read(lambda tx: spelled(tx, kind, ids))


def _spelled(store: Store, rows: Rows) -> dict[str, np.ndarray]:
    named = {"user": rows.users, "item": rows.items}
    return {kind: np.array(_as_stored(store, kind, ids), object) for kind, ids in named.items()}


def _given(rows: Rows, ids: dict[str, np.ndarray]) -> list[Pairs]:
    frames = {kind: frame for kind in LINK_KINDS if (frame := getattr(rows, kind)) is not None}
    return [Pairs.of(kind, frame, ids) for kind, frame in frames.items()]


def _planned(store: Store, rows: Rows, synced: str | Iterable[str], force: bool) -> _Load:
    names = [synced] if isinstance(synced, str) else list(synced)
    _check_force(bool(names), force)
    if unknown := [name for name in names if name not in _SYNCED]:
        raise InputError(f"There is no input {unknown[0]!r} to sync; the inputs are {', '.join(_SYNCED)}.")
    ids = _spelled(store, rows)
    work = {pairs.kind: [pairs] for pairs in _given(rows, ids)}
    shares: Shares = {}
    for kind, link_kinds in LINK_KINDS.items():
        if link_kinds := tuple(link for link in link_kinds if any(link in _SYNCED[name] for name in names)):
            if kind not in work or not len(work[kind][0]):
                raise InputError(f"The input has no {kind}, so a sync would remove them all; nothing was changed.")
            stored = store.read(partial(StoredPairs.read, kind=kind))
            removals, absent = stored.absent(work[kind][0], link_kinds, rows.owners.get(kind))
            work[kind] = [replace(work[kind][0], overrules=True), removals]
            shares |= absent
    refusal = ""
    if not force and (counts := too_many_removed(shares)):
        refusal = (
            f"This sync would remove {counts}, so it is refused: check that the input is whole, "
            "and give --force (in Python, force=True) if you mean it."
        )
    return _Load(ids, [pairs for parts in work.values() for pairs in parts], refusal)


def _would_change(tx: Transaction, store: Store, load: _Load) -> tuple[dict[str, PairChanges], Counter[str]]:
    changes, new = {}, Counter[str]()
    for kind in {pairs.kind: None for pairs in load.work}:
        stored = StoredPairs.read(tx, kind, dated=True)
        changes[kind] = sum(
            (stored.changes(tx, store, pairs) for pairs in load.work if pairs.kind == kind), PairChanges()
        )
        for index in (stored.users.index, stored.targets.index):
            new[index.kind] = int((index.find(_not_forgotten(tx, store, index.kind, load.ids[index.kind])) < 0).sum())
    return changes, new


def _not_forgotten(tx: Transaction, store: Store, kind: str, ids: np.ndarray) -> np.ndarray:
    """A forgotten user is made again only by a row that is written."""
    gone = read_forgotten(tx, store.secret, ids) if kind == "user" else {}
    return ids[~pd.Index(ids).isin(gone)] if gone else ids


def _preview(rows: Rows, changes: dict[str, PairChanges], new: Counter[str], refusal: str = "") -> LoadReport:
    first = {kind: getattr(rows, kind).head(_FIRST_ROWS).to_dict("records") for kind in changes}
    return replace(_report(changes, new, rows.counts), dry_run=True, first_rows=first, refusal=refusal)


def _report(changes: dict[str, PairChanges], new: Counter[str], counts: RowCounts) -> LoadReport:
    statements, ratings, events = map(changes.get, LINK_KINDS)
    return LoadReport(statements, ratings, events, new["user"], new["item"], counts)


def _write(store: Store, work: list[Pairs], counts: RowCounts, nodes: dict[str, np.ndarray]) -> LoadReport:
    """`nodes` has ids by kind to make first, so that batches written side by side never race to make one."""
    store.constrain_ids()
    write = store.again().write_making_nodes
    changes, new = {pairs.kind: PairChanges() for pairs in work}, Counter[str]()

    def write_nodes(kind: str, ids: Any) -> tuple[int, int]:
        return len(ids), write(lambda tx: make_nodes(tx, kind, _not_forgotten(tx, store, kind, ids)))[1]

    def write_batch(pairs: Pairs) -> tuple[Any, ...]:
        return len(pairs), *write(lambda tx: write_pairs(tx, store, pairs))

    for kind, ids in nodes.items():
        with task(f"Writing {kind}s", len(ids)) as advance:
            for done, made in _in_batches(partial(write_nodes, kind), ids, SESSIONS):
                new[kind] += made
                advance(done)
    for pairs in work:
        # A batch locks its sources at once and its targets as it commits, so two batches of statements would deadlock.
        sessions = 1 if pairs.kind == "statements" else SESSIONS
        with task(f"Writing {pairs.kind}", len(pairs)) as advance:
            for done, written, nodes_made in _in_batches(write_batch, pairs, sessions):
                changes[pairs.kind] += PairChanges.of(written)
                new.update(nodes_made)
                advance(done)
    return _report(changes, new, counts)


def _in_batches(write: Callable[[Any], Any], rows: Any, sessions: int) -> Iterator[Any]:
    for results in threaded(partial(in_halves, write), pieces(rows, BATCH_ROWS), sessions):
        yield from results
