"""The status of any pair of users."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_at, csr_from, empty_csr, pair_keys
from trustgraph.compute.threads import pieces, threaded
from trustgraph.inference.graph import InferredEdges, Method, SignedGraph
from trustgraph.inference.methods import batches, edges_by_batch, most_edges, pair_values
from trustgraph.inference.paths import Chains
from trustgraph.inference.slack import SLACK
from trustgraph.schema.settings import InferenceSettings

# For pairs of positions: is there a chain of trust within max_hops that avoids the source's row of the matrix?
Reaches = Callable[[np.ndarray, np.ndarray, csr_array], np.ndarray]


def reaches_in(graph: SignedGraph, max_hops: int) -> Reaches:
    chains = Chains(graph.in_force.trust, max_hops)
    return lambda sources, targets, avoided: chains.find(sources, targets, avoided)[:, 0] >= 0


def is_opposed(values: InferredEdges) -> np.ndarray:
    """Whether the opposition is at least the weight. Such a pair is never called trusted, under any method."""
    return (values.opposition > 0) & (values.opposition >= values.weight * (1 - SLACK))


def dead_ends(graph: SignedGraph, method: Method, sources: np.ndarray) -> csr_array:
    """For each of these sources, the users who pass none of their trust on: their foes, and the halted."""
    halted = list(threaded(method.halted, pieces(np.unique(sources), 1000)))
    owners, users = (np.concatenate(side) for side in zip(*halted, strict=True))
    return graph.distrust + csr_from(owners, users, np.ones(len(users)), graph.distrust.shape)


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
    stated, distrusted = cells_at(graph.trust, sources, targets), cells_at(graph.distrust, sources, targets) > 0
    jobs = batches(np.unique(sources[values.weight > 0]), most_edges(graph.size, settings))
    keys, kept = pd.Index(pair_keys(sources, targets)), np.zeros(len(sources), bool)
    for edges in edges_by_batch(method, jobs):
        kept |= keys.isin(pair_keys(edges.source, edges.target))
    first_that_holds = {
        "self": sources == targets,
        "banned": np.isin(sources, graph.banned) | np.isin(targets, graph.banned),
        "distrusted": distrusted,
        "direct": stated > 0,
        "opposed": is_opposed(values),
        "inferred": kept,
        "below_cut": values.weight > 0,
    }
    status = np.select(list(first_that_holds.values()), list(first_that_holds), "unreached").astype(object)
    for name in ("faint", "blocked"):
        undecided = np.flatnonzero(status == "unreached")
        if len(undecided):
            avoided = dead_ends(graph, method, sources[undecided]) if name == "faint" else empty_csr(graph.trust.shape)
            status[undecided[reaches(sources[undecided], targets[undecided], avoided)]] = name
    direct, void = status == "direct", np.isin(status, ("self", "banned", "distrusted"))
    return pd.DataFrame(
        {
            "status": status,
            "weight": np.select([direct, void], [stated, 0.0], values.weight),
            "opposition": np.where(status == "self", 0.0, values.opposition),
            "hops": np.select([direct, void], [1, 0], values.hops),
        }
    )
