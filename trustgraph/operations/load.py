"""Loads and edits. The whole input is checked before the first write."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, IdIndex, as_id
from trustgraph.core.progress import task
from trustgraph.core.reports import LoadReport, PairChanges
from trustgraph.core.rows import MAX_WEIGHT, RowCounts, Rows
from trustgraph.core.sparse import pair_keys
from trustgraph.core.threads import spans, threaded
from trustgraph.files import read_rows
from trustgraph.store.columns import read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.links import Pairs, make_nodes, write_pairs
from trustgraph.store.nodes import read_nodes
from trustgraph.store.state import Store

BATCH_ROWS = 50_000
SESSIONS = 2
_KINDS = ("statements", "ratings", "events")
# The relationships that each input stands for in a sync. A list of trust says nothing about distrust.
_SYNCED = {
    "edges": ("statements", ("trust", "distrust")),
    "trust": ("statements", ("trust",)),
    "distrust": ("statements", ("distrust",)),
    "ratings": ("ratings", ("ratings",)),
    "events": ("events", ("events",)),
}


def load(store: Store, inputs: dict[str, Any], sync: bool) -> LoadReport:
    store.refuse_if_attached()
    return load_rows(store, read_rows(**inputs), [name for name, given in inputs.items() if sync and given is not None])


def load_rows(store: Store, rows: Rows, synced_inputs: Iterable[str]) -> LoadReport:
    synced = [_SYNCED[name] for name in synced_inputs if name in _SYNCED]
    work = []
    for kind in _KINDS:
        if (frame := getattr(rows, kind)) is None:
            continue
        work.append(_pairs(kind, frame, rows))
        if signs := {sign: None for synced_kind, signs in synced if synced_kind == kind for sign in signs}:
            if frame.empty:
                raise InputError(f"The input has no {kind}, so a sync would remove them all; nothing was changed.")
            work.append(store.read(partial(_absent_pairs, given=work[-1], kinds=tuple(signs))))
    return _write(store, work, rows.counts, {"user": rows.users, "item": rows.items})


def state(store: Store, source: Id, target: Id, weight: float, sign: int) -> LoadReport:
    """One statement, which replaces the pair's earlier one. Weight 0 retracts."""
    source, target = as_id(source), as_id(target)
    if not _is_number(weight) or not 0 <= weight <= MAX_WEIGHT:
        raise InputError(f"The weight must be a finite positive number, or 0 to retract, not {weight!r}.")
    if source == target:
        return _write(
            store, [_one("statements", source, target, 0)[:0]], RowCounts(1, self_loops=1), {"user": [source]}
        )
    return _write(store, [_one("statements", source, target, sign * weight or np.nan)], RowCounts(statement_rows=1))


def rate(store: Store, user: Id, item: Id, rating: float) -> LoadReport:
    if not _is_number(rating):
        raise InputError(f"The rating must be a finite number, not {rating!r}.")
    return _write(store, [_one("ratings", as_id(user), as_id(item), rating)], RowCounts(rating_rows=1))


def _is_number(value: Any) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and abs(value) <= sys.float_info.max


def _one(kind: str, source: str, target: str, value: float) -> Pairs:
    return Pairs(kind, np.array([source], object), np.array([target], object), np.array([value], np.float64))


def _pairs(kind: str, frame: pd.DataFrame, rows: Rows) -> Pairs:
    sources, targets = (frame.iloc[:, end].cat.codes.to_numpy() for end in (0, 1))
    order = np.argsort(sources, kind="stable")
    values = frame.iloc[:, 2].to_numpy(np.float64)[order]
    if kind == "statements":
        values[values == 0] = np.nan
    target_ids = rows.users if kind == "statements" else rows.items
    return Pairs(kind, rows.users[sources[order]], target_ids[targets[order]], values)


def _absent_pairs(tx: Transaction, given: Pairs, kinds: tuple[str, ...]) -> Pairs:
    """Removals for the stored pairs that the input doesn't have."""
    users = read_nodes(tx, "user")
    targets = users if given.kind == "statements" else read_nodes(tx, "item")
    stored = []
    for kind in kinds:
        links = read_links(tx, kind)
        source, target = users.find(links.source), targets.find(links.target)
        stored.append(pair_keys(source, target)[(source >= 0) & (target >= 0)])
    absent = np.setdiff1d(np.concatenate(stored), _keys(given, users.index, targets.index))
    return Pairs(
        given.kind,
        users.index.ids[absent >> 32],
        targets.index.ids[absent % 2**32],
        np.full(len(absent), np.nan),
        kinds,
    )


def _keys(pairs: Pairs, users: IdIndex, targets: IdIndex) -> np.ndarray:
    return pair_keys(users.find(pairs.sources), targets.find(pairs.targets))


def _write(store: Store, work: list[Pairs], counts: RowCounts, nodes: dict[str, Any] | None = None) -> LoadReport:
    """`nodes` has ids by kind to make first, so that batches written side by side never race to make one."""
    store.refuse_if_attached()
    unique = store.constrain_ids()
    changes, new = {pairs.kind: PairChanges() for pairs in work}, Counter[str]()

    def write(batch: Callable[..., Any], **arguments: Any) -> Any:
        def in_turn(tx: Transaction) -> Any:
            if not unique:  # Then two writers could each make a node for one id.
                tx.rows("state_lock")
            return batch(tx, **arguments)

        return store.write(in_turn)

    def write_nodes(kind: str, ids: Any) -> tuple[int, int]:
        return len(ids), write(make_nodes, kind=kind, ids=ids)[1]

    def write_batch(pairs: Pairs) -> tuple[Any, ...]:
        return len(pairs), *write(write_pairs, pairs=pairs, mark=store.settings is not None)

    for kind, ids in (nodes or {}).items():
        with task(f"Writing {kind}s", len(ids)) as advance:
            for done, made in threaded(partial(write_nodes, kind), _batches(ids), SESSIONS):
                new[kind] += made
                advance(done)
    for pairs in work:
        # A batch locks its sources at once and its targets as it commits, so two batches of statements would deadlock.
        sessions = 1 if pairs.kind == "statements" else SESSIONS
        with task(f"Writing {pairs.kind}", len(pairs)) as advance:
            for done, written, users, items in threaded(write_batch, _batches(pairs), sessions):
                changes[pairs.kind] += written
                new.update(user=users, item=items)
                advance(done)
    statements, ratings, events = map(changes.get, _KINDS)
    return LoadReport(statements, ratings, events, new["user"], new["item"], counts)


def _batches(rows: Any) -> list[Any]:
    return [rows[start:stop] for start, stop in spans(len(rows), BATCH_ROWS)]
