"""Whom one user trusts, by today's statements. The library query `trusted` asks the same of the stored TRUST_INF."""

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import row_cells
from trustgraph.inference.graph import Method, SignedGraph
from trustgraph.inference.statuses import is_opposed


def trusted_by(graph: SignedGraph, method: Method, source: int) -> pd.DataFrame:
    """Users are positions. Within a kind the largest weight comes first, and those that agree to nine digits tie."""
    (friends, weights), edges = row_cells(graph.trust, source), method.edges(np.array([source]))
    direct = ~np.isin(friends, row_cells(graph.distrust, source)[0])
    rows = [
        (friend, weight, "banned" if friend in graph.banned else "direct", 1, np.nan)
        for friend, weight in zip(friends[direct], weights[direct], strict=True)
    ]
    kinds = np.where(is_opposed(edges), "opposed", "inferred").tolist()
    rows += zip(edges.target, edges.weight, kinds, edges.hops.tolist(), edges.opposition, strict=True)
    rows.sort(key=lambda row: (row[2], -round(np.log(row[1]), 9), row[0]))
    return pd.DataFrame(rows, columns=["user", "weight", "kind", "hops", "opposition"])
