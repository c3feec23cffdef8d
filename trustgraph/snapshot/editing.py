"""Edits of a graph in memory, and what they do to its inferred trust."""

from dataclasses import replace

import numpy as np

from trustgraph.changes.early import EarlyNote, weigh
from trustgraph.changes.pairs import EarlyNotes, Pairs
from trustgraph.compute.sparse import cells_at, empty_csr, with_cells
from trustgraph.core.dates import now, to_seconds
from trustgraph.core.ids import IdIndex, composed
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.differences import differences
from trustgraph.inference.fingerprints import fingerprints
from trustgraph.inference.graph import SIGNS, affected
from trustgraph.inference.methods import batches, edges_by_batch, most_edges
from trustgraph.reports.inference import Changes
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings
from trustgraph.tables.rows import Rows


def with_pairs(data: Matrices, pairs: Pairs) -> Matrices:
    """As the database would be once these were written: of several for one pair, the last stands."""
    has, about_users = ~np.isnan(pairs.values), pairs.kind == "statements"
    if about_users:
        users, items = _with_ids(data.users, [*pairs.sources[has], *pairs.targets[has]]), data.items
    else:
        users, items = _with_ids(data.users, pairs.sources[has]), _with_ids(data.items, pairs.targets[has])
    if users is not data.users or items is not data.items:
        data = data.on(users, items)
    ends = np.array([users.match(pairs.sources), (users if about_users else items).match(pairs.targets)])
    last = len(pairs) - 1 - np.unique(ends[:, ::-1], axis=1, return_index=True)[1]
    last = last[(ends[:, last] >= 0).all(axis=0) & ((ends[0, last] != ends[1, last]) | (not about_users))]
    (rows, columns), pairs, changes, times = ends[:, last], pairs[last], {}, dict(data.times)
    for kind in pairs.link_kinds:
        values, old = pairs.values_as(kind), getattr(data, kind)
        changes[kind] = with_cells(old, rows, columns, values)
        dated = times[kind] if kind in times else empty_csr(old.shape)
        times[kind] = with_cells(dated, rows, columns, np.where(np.isnan(values), np.nan, pairs.times))
    if about_users:
        changes["inferred"] = with_cells(data.inferred, rows, columns, np.full(len(rows), np.nan))
    return replace(data, times=times, **changes)


def _with_ids(index: IdIndex, ids: list[str] | np.ndarray) -> IdIndex:
    unseen = np.asarray(ids, object)[index.match(ids) < 0]
    return index.merged(IdIndex.sorted(map(composed, unseen))) if len(unseen) else index


def standing_statements(data: Matrices, rows: Rows, stamp: float, notes: EarlyNotes) -> tuple[Pairs, EarlyNotes]:
    """As edits: each gets the stamp, unless it has a time, and then a newer statement stays. And the notes after."""
    table = rows.statements
    assert table is not None
    sources, targets = (np.asarray(rows.users, object)[table.iloc[:, end].cat.codes] for end in (0, 1))
    weights, newest = table.iloc[:, 2].to_numpy(), np.full(len(table), np.nan)
    given = to_seconds(table["time"]) if "time" in table else np.full(len(table), np.nan)
    for sign in data.times.keys() & SIGNS:
        stored = cells_at(data.times[sign], data.users.match(sources), data.users.match(targets))
        newest = np.fmax(newest, np.where(stored == 0, np.nan, stored))
    values, times = np.where(weights == 0, np.nan, weights), np.nan_to_num(given, nan=stamp)
    pairs = Pairs("statements", sources, targets, values, times)
    older, next_notes = weigh(times, newest, pairs.notes_among(notes), now())
    stands = ~older | np.isnan(given)
    changed = {
        # A retraction leaves no trace.
        (sources[pair], targets[pair]): note if weights[pair] else EarlyNote()
        for pair, note in next_notes.items()
        if stands[pair]
    }
    return pairs[stands], {**notes, **changed}


def inferred_changes(
    old: SignedGraph, new: SignedGraph, users: IdIndex, settings: InferenceSettings
) -> tuple[int, Changes]:
    """How many sources' edges differ between two graphs of these users, and how."""
    methods = [method_for(graph, settings) for graph in (old, new)]
    before, after = (
        fingerprints(graph, users.ids, settings, method.max_hops)
        for graph, method in zip((old, new), methods, strict=True)
    )
    jobs = batches(np.flatnonzero(affected(methods[1], before != after)), most_edges(new.size, settings))
    sources, changes = 0, Changes()
    for was, now_is in zip(*(edges_by_batch(method, jobs) for method in methods), strict=True):
        found = differences(was, now_is, settings.tolerance)
        sources += len(found.sources(was))
        changes += found.changes
    return sources, changes
