"""Camps that trust within and distrust across: correlation clustering, by the Louvain method.

It seeks the groups that leave the fewest ties unexplained, which are hostile ones inside a group and friendly ones
across. The libraries that take signed edges, igraph and leidenalg, are under the GPL.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, keep_cells, row_of_cells

LEAST_SIZE = 3
# A camp with this share of all members can take in those who are at odds with every other such camp. If they would
# add more than the second share to it, they are a crowd of their own, such as the unpopular, and stay out.
_LARGE_SHARE, _MOST_TAKEN_IN = 0.02, 0.5
_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Factions:
    """`numbers` has each user's faction, from 1 for the largest, or 0 for none.

    `unexplained` is a share of all ties. `hostility` counts the hostile ties between factions, less the friendly ones.
    """

    numbers: np.ndarray
    unexplained: float
    hostility: int

    def friends(self, ties: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """How many friendly ties each user has inside their faction, and with other factions."""
        own, other = (ties + ties.T > 0).nonzero()
        is_member, same = self.numbers[other] > 0, self.numbers[own] == self.numbers[other]
        inside, across = (np.bincount(own[is_member & side], minlength=len(self.numbers)) for side in (same, ~same))
        return inside, across


def find_factions(ties: csr_array) -> Factions:
    """`ties` is as `ties_of` gives it. The same ties always give the same factions."""
    if not ties.nnz:
        return Factions(np.zeros(ties.shape[0], np.int64), 0.0, 0)
    both, rng = (ties + ties.T).astype(np.float64), np.random.default_rng(0)
    degrees = np.column_stack([(both > 0).sum(axis=1), (both < 0).sum(axis=1)]).astype(np.float64)
    # Signed modularity comes first. It keeps early merges, which rest on single ties, from joining two camps.
    by_chance = np.array([1, -1]) / np.maximum(degrees.sum(axis=0), 1)
    groups = np.arange(ties.shape[0])
    for cost in (by_chance, *[np.zeros(2)] * _ROUNDS):
        groups = _louvain(both, degrees, cost, groups, rng)
    groups, ends = _by_elimination(both, groups), np.array([row_of_cells(ties), ties.indices])
    across = np.not_equal(*groups[ends])
    numbers = _numbered(groups, opposed=np.unique(groups[ends[:, across & (ties.data < 0)]]))
    hostility = -ties.data[across & (numbers[ends] > 0).all(axis=0)].sum(dtype=np.int64)
    return Factions(numbers, float(np.mean(across == (ties.data > 0))), int(hostility))


def _louvain(
    ties: csr_array, sizes: np.ndarray, cost: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    from trustgraph.compute.kernels import run
    from trustgraph.structure.factions_kernel import move_nodes

    of_users, groups = np.arange(len(groups)), groups.copy()
    while True:
        arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int64), ties.data
        run(move_nodes, *arrays, sizes, cost, groups, rng.permutation(len(groups)))
        kept, groups = np.unique(groups, return_inverse=True)
        of_users = groups[of_users]
        if len(kept) == len(groups):
            return of_users
        sizes = np.column_stack([np.bincount(groups, side) for side in sizes.T])
        ties, groups = _between(ties, groups), np.arange(len(kept))


def _between(ties: csr_array, groups: np.ndarray) -> csr_array:
    """The sum of the ties between each two groups."""
    count = groups.max(initial=-1) + 1
    members = csr_from(np.arange(len(groups)), groups, np.ones(len(groups)), (len(groups), count))
    sums = (members.T.tocsr() @ ties @ members).tocsr()
    return keep_cells(sums, row_of_cells(sums) != sums.indices)


def _by_elimination(ties: csr_array, groups: np.ndarray) -> np.ndarray:
    """Whoever is at odds with every large camp but one belongs to that one, even with no friend in it."""
    sizes = np.bincount(groups)
    large = np.flatnonzero(sizes >= max(_LARGE_SHARE * sizes[sizes >= LEAST_SIZE].sum(), LEAST_SIZE))
    if len(large) < 2:
        return groups
    at_peace = _between(ties, groups)[:, large].toarray() >= 0
    joins, camp = (at_peace.sum(axis=1) == 1) & ~np.isin(np.arange(len(sizes)), large), at_peace.argmax(axis=1)
    joins &= (np.bincount(camp[joins], sizes[joins], len(large)) <= _MOST_TAKEN_IN * sizes[large])[camp]
    return np.where(joins[groups], large[camp][groups], groups)


def _numbered(groups: np.ndarray, opposed: np.ndarray) -> np.ndarray:
    """A group that is hostile to nobody is no camp. Equal sizes go by their first members."""
    kept, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    camps = np.flatnonzero((sizes >= LEAST_SIZE) & np.isin(kept, opposed))
    numbers = np.zeros(groups.max() + 1, np.int64)
    numbers[kept[camps[np.lexsort((first[camps], -sizes[camps]))]]] = np.arange(1, len(camps) + 1)
    return numbers[groups]
