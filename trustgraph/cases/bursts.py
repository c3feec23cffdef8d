"""Much at once: for each user or item, the busiest recent stretch of time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from trustgraph.cases.findings import LOOKING_BACK, freshness

LEAST_BURST = 5


@dataclass(frozen=True, eq=False)
class Burst:
    """`rows` are its places among the input's, in the order of time. `usual` is the mean size of earlier stretches."""

    owner: int
    rows: np.ndarray
    start: float
    end: float
    usual: float


def find_bursts(owners: np.ndarray, times: np.ndarray, span: float, present: float) -> Iterator[Burst]:
    """At most one for each owner. A larger one is preferred, and so is a later one. Undated rows don't count."""
    dated = np.flatnonzero(~np.isnan(times))
    order = dated[np.lexsort((times[dated], owners[dated]))]
    owners, times = owners[order], times[order]
    # Complex numbers sort by owner, and then by time.
    keys = owners + 1j * times
    sizes = np.searchsorted(keys, keys + 1j * span, side="right") - np.arange(len(keys))
    starts = np.flatnonzero((sizes >= LEAST_BURST) & (times >= present - LOOKING_BACK))
    ends = times[starts + sizes[starts] - 1]
    starts = starts[np.argsort(-sizes[starts] * freshness(ends, present), kind="stable")]
    for start in starts[np.unique(owners[starts], return_index=True)[1]].tolist():
        earlier = sizes[np.searchsorted(owners, owners[start]) : np.searchsorted(keys, keys[start] - 1j * span)]
        stop, usual = start + sizes[start], float(earlier.mean()) if len(earlier) else 0.0
        yield Burst(int(owners[start]), order[start:stop], times[start], times[stop - 1], usual)
