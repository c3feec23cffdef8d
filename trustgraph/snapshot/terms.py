"""The single statements behind a graph's sums, and the graph of an earlier time. Users are positions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_at, dealing_keys, empty_csr, with_cells
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.inference.holdout import before
from trustgraph.schema.links import BAN, NO_REF, SOME_REF, STATEMENT, STRIKE, Spans, Terms


def terms_of(graph: SignedGraph, spans: Spans, pairs: np.ndarray) -> Spans:
    """What stands for the pairs with these distinct keys. Unless the spans list a pair's terms, its sums are those."""
    parts = [spans[_stand(spans) & pd.Index(spans.pairs).isin(pairs)]]
    ends = _ends(pairs[~np.isin(pairs, parts[0].pairs)])
    verified, dealt = (cells_at(_or_empty(graph.marks.get(mark), graph), *ends) > 0 for mark in ("verified", "dealt"))
    for sign, factor in zip(SIGNS, (1, -1), strict=True):
        weights, times = cells_at(getattr(graph, sign), *ends), cells_at(_or_empty(graph.times.get(sign), graph), *ends)
        columns = factor * weights, np.where(times == 0, np.nan, times), verified, np.where(dealt, SOME_REF, NO_REF)
        parts.append(Spans.of(Terms(*ends, *columns)[weights > 0]))
    return Spans.joined(parts)


def with_terms(graph: SignedGraph, spans: Spans, pairs: np.ndarray, terms: Terms) -> tuple[SignedGraph, Spans]:
    """The pairs with these distinct keys have just these terms, whose values are signed."""
    ends, pair, sides, times = _ends(pairs), pd.Index(pairs).get_indexer(terms.pairs), {}, {}
    for sign, factor in zip(SIGNS, (1, -1), strict=True):
        own, newest = factor * terms.value > 0, np.full(len(pairs), np.nan)
        sums = np.bincount(pair[own], abs(terms.value[own]), len(pairs))
        np.fmax.at(newest, pair[own], terms.time[own])
        sides[sign] = with_cells(getattr(graph, sign), *ends, np.where(sums > 0, sums, np.nan))
        times[sign] = with_cells(_or_empty(graph.times.get(sign), graph), *ends, newest)
    graph = replace(graph, times=times, **sides)
    for mark, has in (("verified", terms.verified), ("dealt", terms.slot != NO_REF)):
        graph = with_marks(graph, mark, pairs, np.isin(pairs, terms.pairs[has]))
    return graph, Spans.joined([spans[~(_stand(spans) & pd.Index(spans.pairs).isin(pairs))], Spans.of(terms)])


def with_marks(graph: SignedGraph, mark: str, pairs: np.ndarray, marked: np.ndarray | bool) -> SignedGraph:
    """Of the pairs with these distinct keys, just the `marked` have the mark."""
    values = np.where(marked, np.ones(len(pairs)), np.nan)
    cells = with_cells(_or_empty(graph.marks.get(mark), graph), *_ends(pairs), values)
    return replace(graph, marks={**graph.marks, mark: cells})


def as_at(graph: SignedGraph, spans: Spans, time: float) -> tuple[SignedGraph, Spans]:
    """With the statements, bans and strikes that stood then. A ban or a strike with no span has always stood."""
    stood, standing = (spans.since <= time) & (time < spans.until), _stand(spans)
    bans, strikes = spans.what == BAN, spans.what == STRIKE
    banned = np.union1d(np.setdiff1d(graph.banned, spans.source[bans]), spans.source[bans & stood])
    struck = np.unique(spans[strikes].pairs)
    then = replace(before(graph, np.nextafter(time, np.inf)), banned=banned)
    then = with_marks(then, "struck", struck, np.isin(struck, spans[strikes & stood].pairs))

    # Spans overlap where a time is missing or false. Then the one that ended first is the truest.
    ended = spans[stood & ~standing & (spans.what == STATEMENT)]
    ended = ended[np.argsort(ended.until, kind="stable")]
    pairs = np.union1d(ended.pairs, spans[standing & ~stood].pairs)
    today = terms_of(graph, spans, pairs)
    both = Spans.joined([ended, today[today.since <= time]])
    keys, count = pd.Index(dealing_keys(both.pairs, both.slot)), len(ended.source)
    counts = np.append(~keys[:count].duplicated(), ~keys[count:].isin(keys[:count]))
    return with_terms(then, spans, pairs, both[counts & (both.value != 0)])


def _stand(spans: Spans) -> np.ndarray:
    return (spans.what == STATEMENT) & (spans.until == np.inf)


def _ends(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return pairs >> 32, pairs % 2**32


def _or_empty(cells: csr_array | None, graph: SignedGraph) -> csr_array:
    return empty_csr(graph.trust.shape) if cells is None else cells
