"""The status of any pair of users."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.core.settings import InferenceSettings
from trustgraph.core.sparse import empty_csr, pair_keys
from trustgraph.inference.graph import Method, SignedGraph
from trustgraph.inference.methods import batches, edges_by_batch, most_edges, pair_values
from trustgraph.inference.paths import Chains

# For pairs of positions, and whether to avoid the source's foes: is there a chain of trust within max_hops?
Reaches = Callable[[np.ndarray, np.ndarray, bool], np.ndarray]


def reaches_in(graph: SignedGraph, max_hops: int) -> Reaches:
    chains, nobody = Chains(graph.trust, max_hops), empty_csr(graph.trust.shape)
    return lambda sources, targets, avoid: chains.find(sources, targets, graph.distrust if avoid else nobody)[:, 0] >= 0


def pair_statuses(
    graph: SignedGraph,
    settings: InferenceSettings,
    method: Method,
    sources: np.ndarray,
    targets: np.ndarray,
    reaches: Reaches,
) -> pd.DataFrame:
    """Status, weight, opposition and hops for each pair. Hops are 0 where there is no weight."""
    values = pair_values(method, sources, targets)
    stated, distrusted = _cells(graph.trust, sources, targets), _cells(graph.distrust, sources, targets) > 0
    jobs = batches(np.unique(sources[values.weight > 0]), most_edges(graph, settings))
    keys, kept = pd.Index(pair_keys(sources, targets)), np.zeros(len(sources), bool)
    for edges in edges_by_batch(method, jobs):
        kept |= keys.isin(pair_keys(edges.source, edges.target))
    first_that_holds = {
        "self": sources == targets,
        "distrusted": distrusted,
        "direct": stated > 0,
        "inferred": kept,
        "below_cut": values.weight > 0,
        "opposed": values.opposition > 0,
    }
    status = np.select(list(first_that_holds.values()), list(first_that_holds), "unreached").astype(object)
    for name, avoid_foes in (("faint", True), ("blocked", False)):
        undecided = np.flatnonzero(status == "unreached")
        if len(undecided):
            status[undecided[reaches(sources[undecided], targets[undecided], avoid_foes)]] = name
    direct, void = status == "direct", np.isin(status, ("self", "distrusted"))
    return pd.DataFrame(
        {
            "status": status,
            "weight": np.select([direct, void], [stated, 0.0], values.weight),
            "opposition": np.where(status == "self", 0.0, values.opposition),
            "hops": np.select([direct, void], [1, 0], values.hops),
        }
    )


def _cells(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] if len(rows) else np.zeros(0)
