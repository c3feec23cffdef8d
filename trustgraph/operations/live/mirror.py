"""A value that was read from the database, with our own later edits on top."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from trustgraph.store.links import Pairs

log = logging.getLogger(__name__)

Value = TypeVar("Value")


@dataclass(frozen=True)
class Edit:
    """One that Neo4j has.

    `kind` is "statements", "ratings" or "events", where NaN retracts. Or it is "bans", "vetting" or "withdrawals" of
    the `source`, where 0 ends one.
    """

    kind: str
    source: str
    target: str
    value: float
    time: float


def pairs_among(edits: list[Edit], kind: str) -> Pairs | None:
    if not (rows := [(edit.source, edit.target, edit.value, edit.time) for edit in edits if edit.kind == kind]):
        return None
    sources, targets, values, times = np.array(rows, object).T
    return Pairs(kind, sources, targets, values.astype(float), times.astype(float))


class Mirror(Generic[Value]):
    """Readers take `value`, and never wait. `edited` gives a new one that is ready to be asked.

    One thread makes new values, and takes all the edits that have gathered meanwhile at once.
    """

    def __init__(self, edited: Callable[[Value, list[Edit]], Value]) -> None:
        self.value: Value | None = None
        self._edited, self._lock, self._builder = edited, threading.Lock(), ThreadPoolExecutor(1)
        # Each edit that the last reading may have missed, with its number and when it was added.
        self._log: list[tuple[int, float, Edit]] = []
        self._added = self._applied = 0

    def add(self, edit: Edit) -> None:
        with self._lock:
            self._added += 1
            self._log.append((self._added, time.monotonic(), edit))

    def lacking(self) -> list[Edit]:
        with self._lock:
            return [edit for number, _, edit in self._log if number > self._applied]

    def caught_up(self) -> Future[None]:
        """Done once `value` has every edit that was added before this call."""
        return self._builder.submit(self._catch_up, self._added)

    def rebased(self, read: Value | None, started: float) -> Future[None]:
        """Go on from a reading, which began at this monotonic time, and so has all that was added before."""
        return self._builder.submit(self._rebase, read, started)

    def close(self) -> None:
        self._builder.shutdown()

    def _catch_up(self, wanted: int) -> None:
        # An earlier turn may have taken these edits along. Building for later ones would hold up this answer.
        if wanted > self._applied:
            self._apply(self.value, self._applied)

    def _rebase(self, read: Value | None, started: float) -> None:
        with self._lock:
            self._log = [entry for entry in self._log if entry[1] >= started or entry[0] > self._applied]
            missed_from = next((number - 1 for number, added, _ in self._log if added >= started), self._added)
        self._apply(read, missed_from)

    def _apply(self, value: Value | None, after: int) -> None:
        with self._lock:
            edits, last = [edit for number, _, edit in self._log if number > after], self._added
        self.value = None if value is None else self._with_sound_edits(value, edits)
        self._applied = last

    def _with_sound_edits(self, value: Value, edits: list[Edit]) -> Value:
        """An edit that fails is left to the next reading. Kept, it would fail every later edit with it."""
        try:
            return self._edited(value, edits)
        except Exception:
            if not edits:
                raise
            if len(edits) == 1:
                log.exception("An edit is stored, and answers lack it until the next scan.")
                return self._edited(value, [])
        half = len(edits) // 2
        return self._with_sound_edits(self._with_sound_edits(value, edits[:half]), edits[half:])
