"""The kernel beside the same pruned sum in SciPy and python-graphblas, and beside igraph's personalized PageRank."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from benchmarks.speed.results import Results, seconds
from trustgraph.inference import SignedGraph, infer_edges
from trustgraph.schema.settings import InferenceSettings

SAMPLE, PAGERANK_SAMPLE, BLOCK, REPEATS = 8000, 50, 250, 3
SETTINGS = InferenceSettings("walk")
STOP = SETTINGS.stop_probability
FLOORS = [SETTINGS.precision * (1 - 1e-9) / (1 - STOP) ** step for step in range(1, SETTINGS.max_hops - 1)]


def scipy_sums(graph: SignedGraph) -> Callable[[np.ndarray], csr_array]:
    """Weights and opposition of a block of sources, with no top k. Weights are all 1 here, so the cap does nothing."""
    transitions = (diags_array(1 / np.maximum(graph.trust.sum(axis=1), 1)) @ graph.trust).tocsr()

    def block(sources: np.ndarray) -> csr_array:
        foes, mass = graph.distrust[sources], transitions[sources]
        mass = mass - mass.multiply(foes)
        visits = STOP * mass
        for step, floor in enumerate(FLOORS, start=1):
            mass = mass @ transitions
            mass.data[mass.data < floor] = 0
            mass.eliminate_zeros()
            mass = mass - mass.multiply(foes)
            visits = visits + STOP * (1 - STOP) ** step * mass
        visits @ graph.distrust
        return visits @ graph.trust

    return block


def graphblas_sums(graph: SignedGraph, threads: int) -> Callable[[np.ndarray], Any]:
    """The same, in python-graphblas."""
    import graphblas as gb

    gb.ss.config["nthreads"] = threads
    scaled = diags_array(1 / np.maximum(graph.trust.sum(axis=1), 1)) @ graph.trust
    trust, distrust, transitions = map(gb.io.from_scipy_sparse, (graph.trust, graph.distrust, scaled.tocsr()))

    def block(sources: np.ndarray) -> Any:
        foes = distrust[sources, :].new()
        mass = transitions[sources, :].new(mask=~foes.S)
        visits = (STOP * mass).new()
        for step, floor in enumerate(FLOORS, start=1):
            mass = mass.mxm(transitions).new().select(">=", floor).new(mask=~foes.S)
            visits(gb.binary.plus) << STOP * (1 - STOP) ** step * mass
        visits.mxm(distrust).new().wait()
        return visits.mxm(trust).new().wait()

    return block


def measure(graph: SignedGraph, results: Results) -> None:
    import graphblas as gb
    import igraph

    sources = np.sort(np.random.default_rng(0).permutation(graph.sources())[:SAMPLE])
    blocks = np.array_split(sources, max(1, len(sources) // BLOCK))
    in_scipy, in_graphblas = scipy_sums(graph), graphblas_sums(graph, 1)
    edges = infer_edges(graph, SETTINGS, blocks[0])
    for weights in (in_scipy(blocks[0]), gb.io.to_scipy_sparse(in_graphblas(blocks[0]))):
        np.testing.assert_allclose(weights[np.searchsorted(blocks[0], edges.source), edges.target], edges.weight)

    def per_source(block: Callable[[np.ndarray], Any]) -> float:
        return min(sum(seconds(block, some) for some in blocks) for _ in range(REPEATS)) / len(sources)

    ours = {}
    for threads in (1, 2):
        os.environ["TRUSTGRAPH_THREADS"] = str(threads)
        ours[threads] = min(seconds(infer_edges, graph, SETTINGS, sources) for _ in range(REPEATS)) / len(sources)
    del os.environ["TRUSTGRAPH_THREADS"]

    results.section(
        f"The kernel of `walk`, per source, top k included ({len(sources):,} sampled sources, best of {REPEATS})"
    )
    in_scipy_blocks = per_source(in_scipy)
    results.faster("one thread", ours[1], "SciPy blocks, no top k", in_scipy_blocks)
    results.faster("two threads", ours[2], "SciPy blocks, which use one", in_scipy_blocks)
    for threads, name in ((1, "one thread"), (2, "two threads")):
        theirs = per_source(graphblas_sums(graph, threads))
        results.faster(name, ours[threads], f"python-graphblas on {name}, no top k", theirs)
    results.faster("two threads", ours[2], "one thread", ours[1])

    network = igraph.Graph(graph.size, np.column_stack(graph.trust.nonzero()), directed=True)

    def pagerank(source: int) -> None:
        np.argpartition(network.personalized_pagerank(reset_vertices=source), -20)

    some = np.random.default_rng(0).permutation(sources)[:PAGERANK_SAMPLE].tolist()
    theirs = sum(seconds(pagerank, source) for source in some) / len(some)
    results.faster("two threads", ours[2], f"igraph's personalized PageRank, a like job ({len(some)} sources)", theirs)
