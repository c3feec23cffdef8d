"""Writing statements, ratings and events, so that each pair ends with the one relationship that it should have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.core.reports import PairChanges
from trustgraph.core.sparse import pair_keys
from trustgraph.store.columns import absent_value, numbers, source_pages, whole_numbers
from trustgraph.store.gateway import Transaction
from trustgraph.store.ledger import set_marks

LINK_KINDS = {"statements": ("trust", "distrust"), "ratings": ("ratings",), "events": ("events",)}


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs of one kind, grouped by source. A statement's value is signed, and NaN means no relationship.

    `only` limits the write to some of the kind's relationship types.
    """

    kind: str
    sources: np.ndarray
    targets: np.ndarray
    values: np.ndarray
    only: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Pairs":
        return Pairs(self.kind, self.sources[which], self.targets[which], self.values[which], self.only)

    def values_as(self, link_kind: str) -> np.ndarray:
        """Each pair's value on a relationship of this type, and NaN where it should have none."""
        values = -self.values if link_kind == "distrust" else self.values
        return np.where(values > 0, values, np.nan) if self.kind == "statements" else values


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


def write_pairs(tx: Transaction, pairs: Pairs, mark: bool) -> tuple[PairChanges, int, int]:
    """Write what differs, and return that with the numbers of new users and items.

    With `mark`, users whose statements change are marked, and lose their TRUST_INF to the other end at once.
    """
    has = ~np.isnan(pairs.values)
    if pairs.kind == "statements":
        ends, new_users = make_nodes(tx, "user", np.concatenate([pairs.sources, pairs.targets]), np.tile(has, 2))
        (sources, targets), new_items = ends.reshape(2, -1), 0
    else:
        sources, new_users = make_nodes(tx, "user", pairs.sources, has)
        targets, new_items = make_nodes(tx, "item", pairs.targets, has)

    had, touched = np.zeros((2, len(sources)), bool)
    there = (sources >= 0) & (targets >= 0)
    for kind in pairs.only or LINK_KINDS[pairs.kind]:
        had_kind, touched_kind = _write_kind(tx, kind, sources[there], targets[there], pairs.values_as(kind)[there])
        had[there] |= had_kind
        touched[there] |= touched_kind
    if mark and pairs.kind == "statements" and touched.any():
        set_marks(tx, np.unique(sources[touched]).tolist())
    return PairChanges.of(had, has, touched), new_users, new_items


def _write_kind(
    tx: Transaction, kind: str, sources: np.ndarray, targets: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Write one relationship type. Returns which pairs had such a relationship, and which were changed."""
    row, links, stored_values = _lock_and_read(tx, kind, sources, targets)
    wanted = ~np.isnan(values)
    surplus = ~wanted[row] | pd.Index(row).duplicated()
    outdated = ~surplus & (stored_values != values[row])
    had = np.zeros(len(sources), bool)
    had[row] = True
    missing = wanted & ~had

    def as_stored(rows: np.ndarray) -> list[float]:
        return (values[rows].astype(np.int64) if kind == "events" else values[rows]).tolist()

    delete_links(tx, links[surplus])
    if outdated.any():
        by_number = dict(zip(map(str, links[outdated]), as_stored(row[outdated]), strict=True))
        tx.rows("links_update", kind, links=links[outdated].tolist(), values=by_number)
    if missing.any():
        starts = np.flatnonzero(np.diff(sources[missing], prepend=-1, append=-1))
        grouped = {"sources": sources[missing][starts[:-1]].tolist(), "starts": starts.tolist()}
        tx.rows("links_create", kind, **grouped, targets=targets[missing].tolist(), values=as_stored(missing))
    touched = missing.copy()
    touched[row[surplus | outdated]] = True
    return had, touched


def _lock_and_read(tx: Transaction, kind: str, sources: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """For each stored relationship of these pairs: which pair it is, its number and its value."""
    pairs, parts = pd.Index(pair_keys(sources, targets)), []
    for nodes in source_pages(tx, kind, np.unique(sources).tolist()):
        stored = tx.one("links_lock_and_read", kind, nodes=nodes, absent=absent_value(kind))
        row = pairs.get_indexer(pair_keys(whole_numbers(stored["sources"]), whole_numbers(stored["targets"])))
        parts.append([column[row >= 0] for column in (row, whole_numbers(stored["links"]), numbers(stored["values"]))])
    return [np.concatenate(column) for column in zip(*parts, strict=True)]
