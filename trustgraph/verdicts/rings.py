"""Groups that praise each other and get little trust from outside.

A ring controls whom it trusts, but not who trusts it, so only incoming trust is measured. Candidates are the strongly
connected parts that are left after various cuts. Modularity would merge a small ring into its neighbours.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components

from trustgraph.compute.sparse import keep_cells, row_of_cells, with_values
from trustgraph.compute.threads import pieces, threaded
from trustgraph.verdicts.community import Community

LEAST_SIZE = 4
# Added to the statements that enter, so that a few friends whom nobody else knows don't rank first.
_BENEFIT_OF_DOUBT = 3
# A group with more than this share of all standing, or this much outside trust for each member, is no ring.
_MOST_SHARE, _MOST_ENTRIES = 0.1, 2
_DOUBT = {"avoid": 4, "caution": 2, "unknown": 1, "trust": 0.25}
_STANDING = (np.inf, 3, 1, 0.3, 0.1, 0.03, 0.01)
_LIKENESS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


@dataclass(frozen=True, eq=False)
class Ring:
    """`inside` counts the trust statements among the members, and `entering` those about them from outside.

    `doubt` is the mean of what the members' verdicts weigh.
    """

    members: np.ndarray
    inside: int
    entering: int
    doubt: float

    @property
    def suspicion(self) -> float:
        return self.doubt * self.inside / (self.entering + _BENEFIT_OF_DOUBT)


def find_rings(community: Community, verdicts: np.ndarray) -> list[Ring]:
    """Rings that share no member and hold no anchor, the most suspect first."""
    trust, candidates = community.graph.trust, []
    sources, targets = row_of_cells(trust), trust.indices
    doubts = np.select([verdicts == word for word in _DOUBT], list(_DOUBT.values()))
    for kept in _cuts(community) if trust.nnz else ():
        parts = connected_components(keep_cells(trust, kept), connection="strong")[1]
        sizes, within = np.bincount(parts), parts[sources] == parts[targets]
        inside, entering = (np.bincount(parts[targets[side]], minlength=len(sizes)) for side in (within, ~within))
        share = np.bincount(parts, community.standing) / community.scale
        suspect = (
            (sizes >= LEAST_SIZE) & (inside > entering) & (entering <= _MOST_ENTRIES * sizes) & (share <= _MOST_SHARE)
        )
        suspect[parts[community.anchors]] = False
        order, ends = np.argsort(parts, kind="stable"), np.cumsum(sizes)
        for part in np.flatnonzero(suspect):
            members = order[ends[part] - sizes[part] : ends[part]]
            candidates.append(Ring(members, int(inside[part]), int(entering[part]), float(doubts[members].mean())))
    taken, rings = np.zeros(community.graph.size, bool), []
    for ring in sorted(candidates, key=lambda ring: (-ring.suspicion, ring.members[0])):
        if not taken[ring.members].any():
            taken[ring.members] = True
            rings.append(ring)
    return rings


def _cuts(community: Community) -> Iterator[np.ndarray]:
    """Masks of the trust between users of little standing, and between users with much the same trusters."""
    trust = community.graph.trust
    higher = np.maximum(community.standing[row_of_cells(trust)], community.standing[trust.indices])
    yield from (higher < most for most in _STANDING)
    likeness = _likeness(trust)
    yield from (likeness >= least for least in _LIKENESS)


def _likeness(trust: csr_array) -> np.ndarray:
    """For each statement, the Jaccard index of its two ends' trusters, where each end counts as their own."""
    fans = (with_values(trust, 1, np.int8).T + eye_array(trust.shape[0], dtype=np.int8)).tocsr()
    counts, sources, targets = np.diff(fans.indptr), row_of_cells(trust), trust.indices
    fewer, more = np.minimum(counts[sources], counts[targets]), np.maximum(counts[sources], counts[targets])
    shared, chunks = np.zeros(trust.nnz), pieces(np.flatnonzero(fewer >= _LIKENESS[0] * more), 5000)

    def in_common(some: np.ndarray) -> np.ndarray:
        return np.diff(fans[sources[some]].multiply(fans[targets[some]]).indptr)

    for chunk, found in zip(chunks, threaded(in_common, chunks), strict=True):
        shared[chunk] = found
    return shared / (fewer + more - shared)
