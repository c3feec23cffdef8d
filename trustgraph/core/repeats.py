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
    order = np.argsort(pairs, kind="stable")
    goes_on = np.diff(pairs[order]) == 0
    stands = np.ones(len(pairs), bool)
    stands[order[:-1][goes_on]] = False
    if table.times and goes_on.any():
        group = np.cumsum(np.append(False, ~goes_on), dtype=np.int32)
        ordered = values[order]
        disputed = group[1:][goes_on & (ordered[1:] != ordered[:-1])]
        if len(rivals := order[np.isin(group, disputed, kind="table")]):
            stands[rivals] = False
            stands[rivals[_latest(table, rows[rivals], pairs[rivals], values[rivals])]] = True
    return np.flatnonzero(stands)


def _latest(table: Table, rows: np.ndarray, pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Times that can be read in several ways are refused only if the ways leave different values standing."""
    ways = readings(table, rows)
    latest, *others = (last_of_each(pairs, times) for times, _ in ways)
    for other in others:
        if (differs := values[other] != values[latest]).any():
            options = " or ".join(dict.fromkeys(option for _, option in ways))
            problem = f"this pair is repeated, and its times can be read in two orders: choose with {options}"
            raise table.error(rows[other[first(differs)]], problem)
    return latest
