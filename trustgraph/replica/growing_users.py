"""The positions that a view gives its users. New ones come last, so nothing that the view holds need be renumbered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trustgraph.compute.growing import NONE, Growing
from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import Amendment
from trustgraph.replica.replica import Replica
from trustgraph.store.nodes import Nodes

NO_NODE = -1


class _Ids(IdIndex):
    """It goes on using the first index's table, which takes long to build."""

    def __init__(self, ids: np.ndarray, first: IdIndex, later: IdIndex, places: "_Places") -> None:
        self.kind, self.ids, self._first, self._later, self._places = first.kind, ids, first, later, places

    def find(self, ids: Any) -> np.ndarray:
        return self._places.of(self._first.find(ids), self._later.find(ids))

    def match(self, ids: Any) -> np.ndarray:
        return self._places.of(self._first.match(ids), self._later.match(ids) if len(self._later) else None)

    def __iter__(self) -> Iterator[str]:
        return iter(np.delete(self.ids, self._places.vacant))


@dataclass(frozen=True, eq=False)
class _Places:
    """The positions of the users who came `later`, and those that are `vacant`."""

    later: np.ndarray
    vacant: np.ndarray

    def of(self, first: np.ndarray, later: np.ndarray | None) -> np.ndarray:
        found = np.where(np.isin(first, self.vacant), -1, first) if len(self.vacant) else first
        if later is not None:
            found[later >= 0] = self.later[later[later >= 0]]
        return found


@dataclass(frozen=True, eq=False, kw_only=True)
class GrowingUsers(Nodes):
    """A user who is deleted or renamed leaves a vacant position, which has the number `NO_NODE`."""

    first: Nodes
    later: Nodes
    places: _Places
    columns: tuple[Growing, Growing]

    @classmethod
    def starting_with(cls, users: Nodes) -> "GrowingUsers":
        nobody = Nodes(IdIndex([]), NONE)
        return cls._of(users, nobody, _Places(NONE, NONE), (Growing(users.index.ids), Growing(users.numbers)))

    @classmethod
    def _of(cls, first: Nodes, later: Nodes, places: _Places, columns: tuple[Growing, Growing]) -> "GrowingUsers":
        later.prepare_for_threads()
        index = _Ids(columns[0].values, first.index, later.index, places)
        return cls(index, columns[1].values, first.unusable, first=first, later=later, places=places, columns=columns)

    @property
    def count(self) -> int:
        return len(self) - len(self.places.vacant)

    def find(self, numbers: Any) -> np.ndarray:
        return self.places.of(self.first.find(numbers), self.later.find(numbers) if len(self.later) else None)

    def by_rank(self) -> np.ndarray:
        """The positions, in the order of their ids."""
        order = np.argsort(later := self.index.ids[len(self.first) :])
        places = np.searchsorted(self.first.index.ids, later[order])
        return np.insert(np.arange(len(self.first)), places, len(self.first) + order)

    def without(self, positions: np.ndarray) -> "GrowingUsers":
        if not len(positions):
            return self
        stays, numbers = ~np.isin(self.places.later, positions), self.numbers.copy()
        later, numbers[positions] = Nodes(IdIndex(self.later.index.ids[stays]), self.later.numbers[stays]), NO_NODE
        places = _Places(self.places.later[stays], np.append(self.places.vacant, positions))
        return self._of(self.first, later, places, (self.columns[0], Growing(numbers)))

    def amendment(self, replica: Replica, speakers: np.ndarray) -> tuple["GrowingUsers", Amendment]:
        """What these users say in a replica, and the users with everyone whom that names."""
        users, graph = replica.part(speakers)
        new, speaking = self.find(users.numbers) < 0, users.find(speakers)
        grown = self._plus(users.index.ids[new], users.numbers[new]) if new.any() else self
        return grown, Amendment(graph, np.sort(speaking[speaking >= 0]), grown.find(users.numbers), len(grown))

    def _plus(self, ids: np.ndarray, numbers: np.ndarray) -> "GrowingUsers":
        later = Nodes(IdIndex(np.append(self.later.index.ids, ids)), np.append(self.later.numbers, numbers))
        places = replace(self.places, later=np.append(self.places.later, len(self) + np.arange(len(ids))))
        return self._of(self.first, later, places, (self.columns[0].plus(ids), self.columns[1].plus(numbers)))
