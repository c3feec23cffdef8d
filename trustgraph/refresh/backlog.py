"""What rounds still owe: sources to redo, and the fingerprints that wait for them."""

from collections import deque

import numpy as np

from trustgraph.store.nodes import Nodes
from trustgraph.store.refresh_marks import NO_FINGERPRINT

# Of a watcher's sources, this share are those that have waited longest, so that nothing starves.
_OLDEST = 0.25


class Backlog:
    """By position in `users`. A user's new fingerprint is stored only once all whom their change can reach are redone.

    So the database never needs this: after a crash, those users count as changed.
    """

    def __init__(self, users: Nodes) -> None:
        self.users, self._round = users, 0
        self.impact = np.zeros(len(users))
        self.stored, self.fingerprints = np.zeros((2, len(users)), np.int64)
        # The round since which each source is owed, and that of each waiting user's last change; else 0.
        self._owed_since, self._changed_in = np.zeros((2, len(users)), np.int32)
        self._exact_to: deque[tuple[int, float]] = deque()

    def __bool__(self) -> bool:
        return bool(self._owed_since.any() or self._changed_in.any())

    def on(self, users: Nodes) -> "Backlog":
        """The same for other positions."""
        if users is self.users:
            return self
        other, old = Backlog(users), np.flatnonzero(self._owed_since | self._changed_in)
        other._round, other._exact_to, new = self._round, self._exact_to, users.find(self.users.numbers[old])
        for name in ("impact", "stored", "fingerprints", "_owed_since", "_changed_in"):
            getattr(other, name)[new[new >= 0]] = getattr(self, name)[old[new >= 0]]
        return other

    def is_waiting(self, users: np.ndarray) -> np.ndarray:
        return self._changed_in[users] > 0

    def add(
        self, sources: np.ndarray, impact: np.ndarray, changed: np.ndarray, fingerprints: np.ndarray, exact_to: float
    ) -> None:
        self._round += 1
        self.impact[sources] += impact
        self._owed_since[sources[self._owed_since[sources] == 0]] = self._round
        self._changed_in[changed], self.fingerprints[changed] = self._round, fingerprints
        self._exact_to.append((self._round, exact_to))

    def drop(self, users: np.ndarray) -> None:
        self._changed_in[users], self.fingerprints[users] = 0, NO_FINGERPRINT

    def take(self, most: int | None) -> np.ndarray:
        """Ascending sources: all, or mostly those with the largest impact."""
        owed = np.flatnonzero(self._owed_since)
        if most and len(owed) > most:
            largest = np.argpartition(-self.impact[owed], urgent := round(most * (1 - _OLDEST)))
            rest = owed[largest[urgent:]]
            oldest = rest[np.argpartition(self._owed_since[rest], most - urgent)[: most - urgent]]
            owed = np.sort(np.append(owed[largest[:urgent]], oldest))
        self.impact[owed] = self._owed_since[owed] = 0
        return owed

    def finished(self) -> tuple[np.ndarray, float | None]:
        """The waiting users whose changes have reached everyone. And the time up to which all have, if it has moved."""
        oldest, exact_to = self._owed_since.min(where=self._owed_since > 0, initial=self._round + 1), None
        while self._exact_to and self._exact_to[0][0] < oldest:
            exact_to = self._exact_to.popleft()[1]
        waiting = np.flatnonzero(self._changed_in)
        return waiting[self._changed_in[waiting] < oldest], exact_to
