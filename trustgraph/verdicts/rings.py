"""Groups that praise each other and get little trust from outside, or that all came in through the same few members.

A ring controls whom it trusts, but not who trusts it, so only incoming trust is measured. Candidates are the strongly
connected parts that are left after various cuts. Modularity would merge a small ring into its neighbours.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components

from trustgraph.compute.sparse import keep_cells, row_of_cells, with_values
from trustgraph.compute.threads import pieces, threaded
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.gates import Gates

LEAST_SIZE, LEAST_SIZE_BEHIND_GATES = 4, 8
# Added to the statements that enter, so that a few friends whom nobody else knows don't rank first.
_BENEFIT_OF_DOUBT = 3
# A group with more than this share of all standing, or this much outside trust for each member, is no ring.
_MOST_SHARE, _MOST_ENTRIES = 0.1, 2
# Large honest groups have few gates too, so that alone never ranks a group above those that praise each other.
_MOST_BY_GATES = 3
_DOUBT = {"avoid": 4, "caution": 2, "unknown": 1, "trust": 0.25}
_STANDING = (np.inf, 3, 1, 0.3, 0.1, 0.03, 0.01)
_LIKENESS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


@dataclass(frozen=True, eq=False)
class Ring:
    """`inside` counts the trust statements among the members, and `entering` those about them from outside.

    `doubt` is the mean of what the members' verdicts weigh. It has `gates` if it was found by who let it in.
    """

    members: np.ndarray
    inside: int
    entering: int
    doubt: float
    gates: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @property
    def suspicion(self) -> float:
        let_in = len(self.members) / (len(self.gates) + _BENEFIT_OF_DOUBT) if len(self.gates) else 0
        return max(self.doubt * self.inside / (self.entering + _BENEFIT_OF_DOUBT), min(let_in, _MOST_BY_GATES))


def find_rings(community: Community, verdicts: np.ndarray, gates: Gates) -> list[Ring]:
    """Rings that share no member and hold no anchor, the most suspect first."""
    trust = community.graph.trust
    sources, targets = row_of_cells(trust), trust.indices
    doubts = np.select([verdicts == word for word in _DOUBT], list(_DOUBT.values()))

    def among(parts: np.ndarray, behind_gates: bool) -> Iterator[Ring]:
        sizes, within = np.bincount(parts), parts[sources] == parts[targets]
        inside, entering = (np.bincount(parts[targets[side]], minlength=len(sizes)) for side in (within, ~within))
        is_closed = (sizes >= LEAST_SIZE) & (inside > entering) & (entering <= _MOST_ENTRIES * sizes)
        suspect = sizes >= LEAST_SIZE_BEHIND_GATES if behind_gates else is_closed
        suspect &= np.bincount(parts, community.standing) <= _MOST_SHARE * community.scale
        suspect[parts[community.anchors]] = False
        order, ends = np.argsort(parts, kind="stable"), np.cumsum(sizes)
        for part in np.flatnonzero(suspect):
            members = order[ends[part] - sizes[part] : ends[part]]
            way_in = gates.of_all(members) if behind_gates else members[:0]
            yield Ring(members, int(inside[part]), int(entering[part]), float(doubts[members].mean()), way_in)

    if not trust.nnz:
        return []
    circles = (connected_components(keep_cells(trust, kept), connection="strong")[1] for kept in _cuts(community))
    candidates = [
        *(ring for parts in circles for ring in among(parts, False)),
        *among(gates.groups(LEAST_SIZE_BEHIND_GATES), True),
    ]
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
