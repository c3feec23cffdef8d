"""Who let whom in: the few members, or *gates*, through whom all trust in an account comes.

Only incoming trust counts, as fakes control whom they trust themselves.
"""

from collections import defaultdict
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from trustgraph.compute.sparse import csr_from, row_of_cells
from trustgraph.verdicts.admission import spread_from
from trustgraph.verdicts.community import Community

MOST_GATES = 3
_NO_GATES = frozenset[int]()


class Gates:
    """`of` has each user's place among the distinct `sets` of gates, and `holders` how many have each.

    Place 0 is the empty set. It is for those who have more ways in, and for those who have none and aren't `reached`.
    """

    def __init__(self, community: Community) -> None:
        trust, roots = community.graph.trust, community.is_introducer | community.is_vetted
        self.reached = spread_from(trust, roots, 1)
        dependent = self.reached & ~spread_from(trust, roots, MOST_GATES + 1)
        vouchers, vouched = row_of_cells(trust), trust.indices
        leads_in = self.reached[vouchers] & dependent[vouched]
        self._vouchers, self._vouched = vouchers, vouched = vouchers[leads_in], vouched[leads_in]
        # Those who vouch for each other in a circle come in together.
        circle = _parts(vouchers, vouched, len(roots), "strong")
        entering = circle[vouchers] != circle[vouched]
        gates = _gates_of_circles(vouchers[entering], circle[vouched[entering]], circle, dependent)
        self.sets = list(dict.fromkeys([_NO_GATES, *gates.values()]))
        places, by_circle = {some: place for place, some in enumerate(self.sets)}, np.zeros(len(roots), np.int64)
        by_circle[list(gates)] = [places[some] for some in gates.values()]
        self.of = by_circle[circle]
        self.holders = np.bincount(self.of, minlength=len(self.sets))

    def groups(self, large: int) -> np.ndarray:
        """By user, a number that is the same for those who came in together.

        They have the same gates. Behind a single gate they must be joined by trust too, as any busy member is the only
        one to know many of his partners. Unless such a group is `large`, it joins one that it vouches for.
        """
        size, vouchers, vouched = len(self.of), self._vouchers, self._vouched
        count = np.array(list(map(len, self.sets)))[self.of]
        alike, shared = (self.of[vouchers] == self.of[vouched]) & (count[vouched] == 1), np.flatnonzero(count > 1)
        sources, targets = np.append(vouchers[alike], shared), np.append(vouched[alike], size + self.of[shared])
        group = _parts(sources, targets, size + len(self.sets), "weak")[:size]
        sizes = np.bincount(group)[group]
        onward = np.flatnonzero((count[vouchers] == 1) & (count[vouched] > 1) & (sizes[vouchers] < large))
        onward = onward[np.argsort(-sizes[vouched[onward]], kind="stable")]
        onward = onward[np.unique(group[vouchers[onward]], return_index=True)[1]]
        joining, joined = vouchers[onward], vouched[onward]
        # One who has a way in of his own may be an honest account, which they vouch for as a disguise.
        gates_brought = pd.Series(self.of[joining]).groupby(group[joined]).transform("nunique").to_numpy()
        is_theirs = (sizes[joined] >= large) | (gates_brought >= count[joined])
        merged = np.arange(size + len(self.sets))
        merged[group[joining]] = group[joined] + len(merged) * ~is_theirs
        return merged[group]

    def of_all(self, users: np.ndarray) -> np.ndarray:
        """The gates of any of these users, who aren't among them."""
        gates = _NO_GATES.union(*(self.sets[place] for place in np.unique(self.of[users])))
        return np.setdiff1d(np.fromiter(gates, np.int64), users)


def _parts(sources: np.ndarray, targets: np.ndarray, size: int, connection: str) -> np.ndarray:
    links = csr_from(sources, targets, np.ones(len(sources)), (size, size))
    return connected_components(links, connection=connection)[1]


def _gates_of_circles(
    vouchers: np.ndarray, entered: np.ndarray, circle: np.ndarray, dependent: np.ndarray
) -> dict[int, frozenset[int]]:
    """A circle takes over its vouchers' gates. If those are too many, its gates are its vouchers, or none."""
    direct, before = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    circle_of = dict(zip(vouchers.tolist(), circle[vouchers].tolist(), strict=True))
    for voucher, own, depends in zip(vouchers.tolist(), entered.tolist(), dependent[vouchers].tolist(), strict=True):
        direct[own].add(voucher)
        if depends:
            before[own].add(circle_of[voucher])
    gates = {own: frozenset(some) if len(some) <= MOST_GATES else _NO_GATES for own, some in direct.items()}
    for own in (own for own in TopologicalSorter(before).static_order() if own in before):
        behind = {voucher: gates.get(circle_of[voucher]) or {voucher} for voucher in direct[own]}
        # One who is another voucher's gate stands for himself, or his own gates would be counted too.
        inherited = _NO_GATES.union(*behind.values())
        further = _NO_GATES.union(*({voucher} if voucher in inherited else some for voucher, some in behind.items()))
        if len(further) <= MOST_GATES:
            gates[own] = further
    return gates
