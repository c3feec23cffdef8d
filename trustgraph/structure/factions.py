"""Camps that trust within and distrust across: correlation clustering, by the Louvain method.

It seeks the groups that leave the fewest ties unexplained, which are hostile ones inside a group and friendly ones
across. The libraries that take signed edges, igraph and leidenalg, are under the GPL.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from trustgraph.compute.sparse import csr_from, keep_cells, row_of_cells

LEAST_SIZE = 3
_MOST_ROUNDS = 30
# A new search replaces earlier factions if it saves the first share of the cost, or moves just the second of users.
_CLEAR_GAIN, _FEW_MOVES = 0.05, 0.005


@dataclass(frozen=True, eq=False)
class Factions:
    """`numbers` has each user's faction, or 0 for none. Each faction is connected by its own friendly ties.

    `unexplained` is a share of all ties, and `cost` is that plus what the resolution charges for large groups.
    `hostility` counts the hostile ties between factions, less the friendly ones. `modularity` goes by the friendly
    ties alone.
    """

    numbers: np.ndarray
    unexplained: float = 0.0
    cost: float = 0.0
    hostility: int = 0
    modularity: float = 0.0

    @property
    def sizes(self) -> tuple[int, ...]:
        """The largest first."""
        return tuple(sorted(filter(None, np.bincount(self.numbers)[1:].tolist()), reverse=True))

    def friends(self, ties: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """How many friendly ties each user has inside their faction, and with other factions."""
        own, other = (ties + ties.T > 0).nonzero()
        is_member, same = self.numbers[other] > 0, self.numbers[own] == self.numbers[other]
        inside, across = (np.bincount(own[is_member & side], minlength=len(self.numbers)) for side in (same, ~same))
        return inside, across


def find_factions(
    ties: csr_array, keys: np.ndarray, resolution: float = 0, start: np.ndarray | None = None
) -> Factions:
    """`ties` is as `ties_of` gives it. The same ties always give the same factions, from 1 for the largest.

    Users are visited in the order of their `keys`, so that a new one doesn't shuffle the rest. A group is charged
    `resolution` times the friendly ties that chance would put inside it. The search can `start` from earlier numbers.
    """
    if not ties.nnz:
        return Factions(np.zeros(len(keys), np.int64))
    both, ends, weights = (
        (ties + ties.T).astype(np.float64),
        np.array([row_of_cells(ties), ties.indices]),
        abs(ties.data),
    )
    degrees = np.column_stack([both.maximum(0).sum(axis=1), -both.minimum(0).sum(axis=1)])
    by_chance, groups = np.array([1, -1]) / np.maximum(degrees.sum(axis=0), 1), np.arange(len(keys))

    def connected(groups: np.ndarray) -> np.ndarray:
        return connected_components(keep_cells(ties, np.equal(*groups[ends]) & (ties.data > 0)), directed=False)[1]

    def shares(groups: np.ndarray) -> tuple[float, float]:
        unexplained = weights[np.equal(*groups[ends]) != (ties.data > 0)].sum()
        charge = resolution * by_chance[0] * (np.bincount(groups, degrees[:, 0]) ** 2).sum() / 2
        return float(unexplained / weights.sum()), float((unexplained + charge) / weights.sum())

    if start is None:
        # Signed modularity comes first. It keeps early merges, which rest on single ties, from joining two camps.
        groups = _louvain(both, degrees, by_chance * (max(resolution, 1), 1), groups, keys)
    else:
        groups = connected(np.where(start > 0, -start, groups))
    cost = np.inf
    for _ in range(_MOST_ROUNDS):
        groups = connected(_louvain(both, degrees, by_chance * (resolution, 0), groups, keys))
        if cost <= (cost := shares(groups)[1]):
            break
    across = np.not_equal(*groups[ends])
    # With no resolution, a group that is hostile to nobody is no camp.
    numbers = _numbered(groups, groups if resolution else groups[ends[:, across & (ties.data < 0)]])
    hostility = -ties.data[across & (numbers[ends] > 0).all(axis=0)].sum(dtype=np.int64)
    inside, volumes = 2 * weights[~across & (ties.data > 0)].sum(), np.bincount(groups, degrees[:, 0])
    modularity = by_chance[0] * (inside - resolution * by_chance[0] * (volumes**2).sum())
    return Factions(numbers, *shares(groups), int(hostility), float(modularity))


def following(ties: csr_array, keys: np.ndarray, resolution: float, fresh: Factions, earlier: np.ndarray) -> Factions:
    """The factions that go on from `earlier` numbers. Many splits are about as good, and a search could land on any."""
    kept, fresh = _renumbered(find_factions(ties, keys, resolution, earlier), earlier), _renumbered(fresh, earlier)
    needed_gain = 0 if np.mean(kept.numbers != fresh.numbers) <= _FEW_MOVES else _CLEAR_GAIN
    return fresh if fresh.cost < (1 - needed_gain) * kept.cost else kept


def _renumbered(factions: Factions, earlier: np.ndarray) -> Factions:
    """An earlier number goes to the faction that has most of its users. New factions come after all earlier ones."""
    numbers, in_both = factions.numbers, (factions.numbers > 0) & (earlier > 0)
    pairs, shared = np.unique([numbers[in_both], earlier[in_both]], axis=1, return_counts=True)
    new, taken = np.zeros(numbers.max(initial=0) + 1, np.int64), set()
    for own, old in pairs.T[np.argsort(-shared, kind="stable")].tolist():
        if not new[own] and old not in taken:
            new[own] = old
            taken.add(old)
    unmatched = np.flatnonzero(new == 0)[1:]
    new[unmatched] = earlier.max(initial=0) + 1 + np.arange(len(unmatched))
    return replace(factions, numbers=new[numbers])


def _louvain(ties: csr_array, sizes: np.ndarray, cost: np.ndarray, groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    from trustgraph.compute.kernels import run
    from trustgraph.structure.factions_kernel import move_nodes

    of_users, groups = np.arange(len(groups)), groups.astype(np.int64)
    while True:
        arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int64), ties.data
        run(move_nodes, *arrays, sizes, cost, groups, np.argsort(keys, kind="stable"))
        kept, groups = np.unique(groups, return_inverse=True)
        of_users = groups[of_users]
        if len(kept) == len(groups):
            return of_users
        sizes = np.column_stack([np.bincount(groups, side) for side in sizes.T])
        keys = pd.Series(keys).groupby(groups).min().to_numpy()
        ties, groups = _between(ties, groups), np.arange(len(kept))


def _between(ties: csr_array, groups: np.ndarray) -> csr_array:
    """The sum of the ties between each two groups."""
    count = groups.max(initial=-1) + 1
    members = csr_from(np.arange(len(groups)), groups, np.ones(len(groups)), (len(groups), count))
    sums = (members.T.tocsr() @ ties @ members).tocsr()
    return keep_cells(sums, row_of_cells(sums) != sums.indices)


def _numbered(groups: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """Equal sizes go by their first members."""
    kept, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    camps = np.flatnonzero((sizes >= LEAST_SIZE) & np.isin(kept, eligible))
    numbers = np.zeros(groups.max() + 1, np.int64)
    numbers[kept[camps[np.lexsort((first[camps], -sizes[camps]))]]] = np.arange(1, len(camps) + 1)
    return numbers[groups]
