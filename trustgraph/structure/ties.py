"""A signed graph without directions or weights, so that no single statement can outweigh others."""

import numpy as np
from scipy.sparse import csr_array, triu

from trustgraph.compute.sparse import with_values
from trustgraph.inference.graph import SignedGraph


def ties_of(graph: SignedGraph) -> csr_array:
    """The upper triangle: 1 for each pair that is friendly, and -1 where either of the two distrusts the other."""
    graph = graph.in_force
    said = with_values(graph.trust, 1, np.int8) - 3 * with_values(graph.distrust, 1, np.int8)
    ties = csr_array(triu(said + said.T, format="csr"))
    return with_values(ties, np.sign(ties.data), np.int8)


def shuffled(ties: csr_array, seed: int) -> csr_array:
    """The same ties, with their signs dealt out at random."""
    return with_values(ties, np.random.default_rng(seed).permutation(ties.data), np.int8)
