"""The positions that a view gives its users. New ones come last, so nothing that the view holds need be renumbered."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from trustgraph.compute.growing import Growing
from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import Amendment
from trustgraph.replica.replica import Replica
from trustgraph.store.nodes import Nodes


class _Ids(IdIndex):
    """It goes on using the first index's table, which takes long to build."""

    def __init__(self, first: IdIndex, later: IdIndex, ids: np.ndarray) -> None:
        self.kind, self.ids, self._first, self._later = first.kind, ids, first, later

    def find(self, ids: Any) -> np.ndarray:
        return _either(self._first.find(ids), self._later.find(ids), len(self._first))

    def match(self, ids: Any) -> np.ndarray:
        found = self._first.match(ids)
        return _either(found, self._later.match(ids), len(self._first)) if len(self._later) else found


def _either(first: np.ndarray, later: np.ndarray, offset: int) -> np.ndarray:
    return np.where((first < 0) & (later >= 0), later + offset, first)


@dataclass(frozen=True, eq=False, kw_only=True)
class GrowingUsers(Nodes):
    first: Nodes
    later: Nodes
    columns: tuple[Growing, Growing]

    @classmethod
    def starting_with(cls, users: Nodes) -> "GrowingUsers":
        nobody = Nodes(IdIndex([]), users.numbers[:0])
        return cls._joined(users, nobody, (Growing(users.index.ids), Growing(users.numbers)), nobody)

    @classmethod
    def _joined(cls, first: Nodes, later: Nodes, columns: Iterable[Growing], new: Nodes) -> "GrowingUsers":
        later = Nodes(IdIndex(np.append(later.index.ids, new.index.ids)), np.append(later.numbers, new.numbers))
        ids, numbers = map(Growing.plus, columns, (new.index.ids, new.numbers))
        index = _Ids(first.index, later.index, ids.values)
        later.prepare_for_threads()
        return cls(index, numbers.values, first.unusable, first=first, later=later, columns=(ids, numbers))

    def find(self, numbers: Any) -> np.ndarray:
        found = self.first.find(numbers)
        return _either(found, self.later.find(numbers), len(self.first)) if len(self.later) else found

    def by_rank(self) -> np.ndarray:
        """The positions, in the order of their ids."""
        order = np.argsort(self.later.index.ids)
        places = np.searchsorted(self.first.index.ids, self.later.index.ids[order])
        return np.insert(np.arange(len(self.first)), places, len(self.first) + order)

    def amendment(self, replica: Replica, speakers: np.ndarray) -> tuple["GrowingUsers", Amendment]:
        """What these users say in a later replica, and the grown that has everyone whom that names."""
        users, graph = replica.part(speakers)
        grown, new, speaking = self, self.find(users.numbers) < 0, users.find(speakers)
        if new.any():
            grown = self._joined(
                self.first, self.later, self.columns, Nodes(IdIndex(users.index.ids[new]), users.numbers[new])
            )
        return grown, Amendment(graph, np.sort(speaking[speaking >= 0]), grown.find(users.numbers), len(grown))
