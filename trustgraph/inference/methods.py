"""Choose a method of inference, and run it over many sources."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Unpack

import numpy as np

from trustgraph.compute.cluster import spread
from trustgraph.compute.sparse import csr_from
from trustgraph.compute.threads import pieces, threaded
from trustgraph.core.checks import Count, checked
from trustgraph.core.errors import LimitError
from trustgraph.core.progress import task
from trustgraph.inference.graph import InferredEdges, Inferring, Method, SignedGraph
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings, SettingChanges

BATCH_EDGES = 20_000
MAX_EDGES = 100_000_000
_SAMPLE = 200


def method_for(graph: SignedGraph, settings: InferenceSettings) -> Method:
    return resolve_name(METHODS[settings.method].implementation)(graph.faded(settings.half_life).in_force, settings)


def most_edges(users: int, settings: InferenceSettings) -> int:
    """The most edges that one source can keep."""
    return min(settings.top_k or users, users)


def batches(sources: np.ndarray, costs: np.ndarray | int, budget: int = BATCH_EDGES) -> list[np.ndarray]:
    """The sources in order, cut so that a batch costs at most `budget` plus its first source."""
    number = np.cumsum(np.broadcast_to(np.maximum(costs, 1), sources.shape)) // budget
    return np.split(sources, np.flatnonzero(np.diff(number)) + 1) if len(sources) else []


def edges_by_batch(
    method: Inferring, jobs: Sequence[np.ndarray], scheduler: str | None = None
) -> Generator[InferredEdges, None, None]:
    """Each batch's edges, in order, computed ahead of the reader in threads or on a Dask cluster."""
    yield from spread(_edges_of, method, jobs, scheduler)


def _edges_of(method: Inferring, sources: np.ndarray) -> InferredEdges:
    return method.edges(sources)


def infer_edges(
    graph: SignedGraph, settings: InferenceSettings, sources: np.ndarray | None = None, scheduler: str | None = None
) -> InferredEdges:
    """The inferred edges of these sources, or of all."""
    sources = graph.sources() if sources is None else sources
    return _all_edges(method_for(graph, settings), sources, most_edges(graph.size, settings), scheduler)


def _all_edges(method: Inferring, sources: np.ndarray, most: int, scheduler: str | None = None) -> InferredEdges:
    jobs, parts = batches(sources, most), []
    with task("Inferring trust", len(sources)) as advance:
        for job, edges in zip(jobs, edges_by_batch(method, jobs, scheduler), strict=True):
            parts.append(edges)
            advance(len(job))
    return InferredEdges.joined(parts)


def pair_values(method: Method, sources: np.ndarray, targets: np.ndarray) -> InferredEdges:
    """`method.pairs` for pairs in any order, in threads."""
    order = np.argsort(sources, kind="stable")
    parts = threaded(lambda chunk: method.pairs(sources[chunk], targets[chunk]), pieces(order, 1000))
    return InferredEdges.joined(list(parts))[np.argsort(order)]


def refuse_too_many_edges(method: Inferring, sources: np.ndarray, most: int, limit: int) -> None:
    """Raise `LimitError` if a sample shows that these sources, with at `most` so many edges each, would pass it."""
    if len(sources) * most <= limit:
        return
    sample = np.random.default_rng(0).permutation(sources)[:_SAMPLE]
    found = sum(map(len, edges_by_batch(method, batches(sample, most))))
    expected = round(found * len(sources) / len(sample))
    if expected > limit:
        raise LimitError(
            f"These settings would give about {expected:,} inferred edges, past the limit of {limit:,}: "
            "set a lower top_k or a higher min_weight, or raise max_edges."
        )


def with_inferred(
    data: Matrices,
    settings: InferenceSettings | None = None,
    max_edges: int = MAX_EDGES,
    **changes: Unpack[SettingChanges],
) -> Matrices:
    """Infer trust in memory, with no database.

    Args:
        data: The ratings, events and statements.
        settings: How to infer.
        max_edges: Refuse a larger result.
        **changes: The settings to change, by name.

    Returns:
        The same matrices, with `inferred` filled in.

    Raises:
        InputError: If an argument can't be used.
        LimitError: If it would give more edges than the limit.

    Example:
        >>> tg.with_inferred(graph.matrices(), top_k=1).inferred.nnz
        12
    """
    settings = (settings or data.settings or InferenceSettings()).updated(**changes)
    graph = SignedGraph.of(data)
    limit = checked("max_edges", max_edges, Count)
    method, sources, most = method_for(graph, settings), graph.sources(), most_edges(graph.size, settings)
    refuse_too_many_edges(method, sources, most, limit)
    edges = _all_edges(method, sources, most)
    inferred = csr_from(edges.source, edges.target, edges.weight, data.trust.shape)
    return replace(data, inferred=inferred, settings=settings)
