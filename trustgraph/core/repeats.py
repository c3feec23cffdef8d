"""Which row stands when a pair is repeated: the later, by the time column if there is one, else by row."""

import numpy as np

from trustgraph.core.table import Table, first
from trustgraph.core.times import readings


def last_of_each(pairs: np.ndarray, rank: np.ndarray | None = None) -> np.ndarray:
    """For each distinct pair, in order, the position with the highest rank; among equals, the last."""
    order = np.argsort(pairs, kind="stable") if rank is None else np.lexsort((rank, pairs))
    ordered = pairs[order]
    return order[np.append(ordered[1:] != ordered[:-1], True)] if len(order) else order


def standing_rows(table: Table, rows: np.ndarray, pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Positions, ascending, of the latest row of each pair. `rows` says where the table holds each of them."""
    standing = last_of_each(pairs)
    if table.times and len(standing) < len(pairs):
        group = np.searchsorted(pairs[standing], pairs)
        disputed = np.zeros(len(standing), bool)
        disputed[group[values != values[standing][group]]] = True
        if len(rivals := np.flatnonzero(disputed[group])):
            ways = readings(table, rows[rivals])
            latest = [rivals[last_of_each(pairs[rivals], times)] for times, _ in ways]
            for other in latest[1:]:
                if (differs := values[other] != values[latest[0]]).any():
                    options = " or ".join(dict.fromkeys(option for _, option in ways))
                    problem = f"this pair is repeated, and its times can be read in two orders: choose with {options}"
                    raise table.error(rows[other[first(differs)]], problem)
            standing[disputed] = latest[0]
    return np.sort(standing)
