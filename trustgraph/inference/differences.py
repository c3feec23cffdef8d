"""What must be written to turn stored edges into computed ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import pair_keys
from trustgraph.reports.inference import Changes
from trustgraph.schema.edges import InferredEdges

# The engines add up in different orders, so even exact results differ by about this share.
EXACT = 1e-10


@dataclass(frozen=True, eq=False)
class Differences:
    """`missing` and `corrected` are computed edges. `outdated` and `surplus` are places among the stored ones."""

    missing: InferredEdges
    corrected: InferredEdges
    outdated: np.ndarray
    surplus: np.ndarray

    @property
    def changes(self) -> Changes:
        return Changes(len(self.missing), len(self.outdated), len(self.surplus))

    def sources(self, stored: InferredEdges) -> np.ndarray:
        """Those who have anything to write."""
        return np.unique(np.concatenate([self.missing.source, self.corrected.source, stored.source[self.surplus]]))


def differences(stored: InferredEdges, computed: InferredEdges, tolerance: float) -> Differences:
    """A weight or an opposition may lag by `tolerance` times the stored value, so that it can never drift."""
    match = pd.Index(pair_keys(computed.source, computed.target)).get_indexer(pair_keys(stored.source, stored.target))
    surplus = (match < 0) | pd.Index(match).duplicated()
    present = np.flatnonzero(~surplus)
    old, new = stored[present], computed[match[present]]
    same = old.hops == new.hops
    for was, now in ((old.weight, new.weight), (old.opposition, new.opposition)):
        same &= np.isfinite(was) & (np.abs(now - was) <= max(tolerance, EXACT) * np.nan_to_num(was))
    missing = np.ones(len(computed), bool)
    missing[match[present]] = False
    return Differences(computed[missing], new[~same], present[~same], np.flatnonzero(surplus))
