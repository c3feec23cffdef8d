"""A 64-bit digest of each user's outgoing statements.

Stored graphs hold these. If the digest ever changes, the next refresh redoes every source, and loses nothing.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells, pair_keys, with_values
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings


def fingerprints(graph: SignedGraph, ids: np.ndarray, settings: InferenceSettings, max_hops: int) -> np.ndarray:
    """One int64 for each user, from bans, strikes, targets' ids, signs, weights and times that fade. Never 0 or 1."""
    names = pd.util.hash_array(ids, categorize=False)
    # A ban changes walks that never expand the account, so it must show in every statement about it.
    names[graph.banned] += np.uint64(64)
    digest = _row_sums(graph.trust, names) + _row_sums(graph.distrust, ~names)
    digest[graph.banned] += np.uint64(64)
    if (struck := graph.marked("struck", "distrust")).any():
        digest += _row_sums(keep_cells(graph.distrust, struck), names + np.uint64(1))
    if settings.half_life:
        for sign in SIGNS:
            digest += _row_sums(with_values(getattr(graph, sign), graph.times_of(sign)), names + np.uint64(len(sign)))
    if not METHODS[settings.method].local:
        # A deleted user changes in-degrees and the graph's size without a trace in any row.
        digest += pd.util.hash_array(pair_keys(np.bincount(graph.trust.indices, minlength=graph.size), max_hops))
    return digest.view(np.int64) | 2


def _row_sums(matrix: csr_array, names: np.ndarray) -> np.ndarray:
    # A sum that wraps around, so that the order of a row doesn't matter.
    cells = pd.util.hash_array(names[matrix.indices] ^ pd.util.hash_array(matrix.data))
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells, dtype=np.uint64)])
    return np.diff(running[matrix.indptr])
