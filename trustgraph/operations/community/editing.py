"""Edits of a graph in memory, and what they do to its inferred trust."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.dates import to_seconds
from trustgraph.core.ids import IdIndex
from trustgraph.core.reports import Changes
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.sparse import csr_from, dated_cells, moved, pair_keys, row_of_cells, values_at
from trustgraph.core.tables.rows import Rows
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.differences import differences
from trustgraph.inference.fingerprints import fingerprints
from trustgraph.inference.graph import SIGNS
from trustgraph.inference.methods import batches, edges_by_batch, most_edges


def widened(graph: SignedGraph, old: IdIndex, new: IdIndex) -> SignedGraph:
    """The same graph among more users."""
    if old is new:
        return graph
    places = new.find(old.ids)

    def move(side: csr_array) -> csr_array:
        return moved(side, places, places, (len(new), len(new)))

    times = {sign: move(graph.times[sign]) for sign in SIGNS if sign in graph.times}
    return SignedGraph(move(graph.trust), move(graph.distrust), times, places[graph.banned])


def with_statements(graph: SignedGraph, users: IdIndex, rows: Rows, stamp: float) -> SignedGraph:
    """As edits would leave it: each gets the stamp, unless it has a time, and then a newer statement stays."""
    table = rows.statements
    assert table is not None
    sources, targets = (users.positions(rows.users)[table.iloc[:, end].cat.codes] for end in (0, 1))
    weights, given = (
        table.iloc[:, 2].to_numpy(),
        to_seconds(table["time"]) if "time" in table else np.full(len(table), np.nan),
    )
    order = np.argsort(pair_keys(sources, targets))
    sources, targets, weights, given = (column[order] for column in (sources, targets, weights, given))
    cells = csr_from(sources, targets, np.ones(len(sources)), graph.trust.shape)
    stands = ~(np.fmax(*(values_at(_times(graph, sign), cells) for sign in SIGNS)) > given)
    keys, sides, times = pair_keys(sources, targets)[stands], {}, {}
    for sign, factor in zip(SIGNS, (1, -1), strict=True):
        side = getattr(graph, sign)
        kept, added = ~np.isin(pair_keys(row_of_cells(side), side.indices), keys), stands & (weights * factor > 0)
        old = row_of_cells(side), side.indices, side.data, graph.times_of(sign)
        new = sources, targets, np.abs(weights), np.nan_to_num(given, nan=stamp)
        starts, ends, values, seconds = (np.concatenate([a[kept], b[added]]) for a, b in zip(old, new, strict=True))
        sides[sign], times[sign] = (
            csr_from(starts, ends, values, side.shape),
            dated_cells(starts, ends, seconds, side.shape),
        )
    return replace(graph, trust=sides["trust"], distrust=sides["distrust"], times=times)


def _times(graph: SignedGraph, sign: str) -> csr_array:
    side = getattr(graph, sign)
    return dated_cells(row_of_cells(side), side.indices, graph.times_of(sign), side.shape)


def inferred_changes(
    old: SignedGraph, new: SignedGraph, users: IdIndex, settings: InferenceSettings
) -> tuple[int, Changes]:
    """How many sources' edges differ between two graphs of these users, and how."""
    methods = [method_for(graph, settings) for graph in (old, new)]
    before, after = (
        fingerprints(graph, users.ids, settings, method.max_hops)
        for graph, method in zip((old, new), methods, strict=True)
    )
    jobs = batches(np.flatnonzero(methods[1].affected(before != after)), most_edges(new, settings))
    sources, changes = 0, Changes()
    for was, now_is in zip(*(edges_by_batch(method, jobs) for method in methods), strict=True):
        found = differences(was, now_is, settings.tolerance)
        sources += len(
            np.unique(np.concatenate([found.missing.source, found.corrected.source, was.source[found.surplus]]))
        )
        changes += found.changes
    return sources, changes
