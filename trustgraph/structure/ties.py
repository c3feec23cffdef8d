"""A signed graph without directions or weights, so that no single statement can outweigh others."""

import numpy as np
from scipy.sparse import csr_array, triu

from trustgraph.compute.sparse import row_of_cells, with_values
from trustgraph.inference.graph import SignedGraph


def ties_of(graph: SignedGraph) -> csr_array:
    """The upper triangle: 1 for each pair that is friendly, and -1 where either of the two distrusts the other."""
    graph = graph.in_force
    said = with_values(graph.trust, 1, np.int8) - 3 * with_values(graph.distrust, 1, np.int8)
    ties = csr_array(triu(said + said.T, format="csr"))
    return with_values(ties, np.sign(ties.data), np.int8)


def shuffled(ties: csr_array, seed: int) -> csr_array:
    """The same ties, with their signs dealt out at random. Whoever has no friend is in no camp, and gains none here."""
    ends, signs = np.array([row_of_cells(ties), ties.indices]), ties.data.copy()
    dealt = np.isin(ends, ends[:, signs > 0]).all(axis=0)
    signs[dealt] = np.random.default_rng(seed).permutation(signs[dealt])
    return with_values(ties, signs, np.int8)


def rewired(ties: csr_array, seed: int) -> csr_array:
    """Just the friendly ties, of which each user has as many as before, to others at random. A pair's add up."""
    ends = np.array([row_of_cells(ties), ties.indices])[:, ties.data > 0]
    ends = np.random.default_rng(seed).permutation(ends.ravel()).reshape(2, -1)
    first, second = np.sort(ends[:, ends[0] != ends[1]], axis=0)
    return csr_array((np.ones(len(first), np.int32), (first, second)), shape=ties.shape)
