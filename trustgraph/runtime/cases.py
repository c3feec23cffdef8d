"""The service's queue of cases. Finding them costs the whole graph, so that is done beside the requests."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from trustgraph.cases.queue import Findings, Queue
from trustgraph.moderation.records import findings_of, with_ratings
from trustgraph.replica.follower import Doubt, Follower
from trustgraph.runtime.memory import Memory
from trustgraph.store import audit

# Among so few users a request waits for the search, and else only until it is known whether one is needed.
_FEW_USERS, _PATIENT_SECONDS, _BRIEF_SECONDS = 30_000, 5.0, 0.05
_REST, _LEAST_REST_SECONDS = 20, 60


class Cases:
    """Nothing is searched for until the queue is first asked for. Decisions and bans count at once."""

    def __init__(self, follower: Follower, memory: Memory) -> None:
        self._follower, self._memory = follower, memory
        self._pool, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._next: Future[None] | None = None
        # Each with what it was made from.
        self._found: tuple[object, Findings] | None = None
        self._queue: tuple[object, Queue] | None = None
        self._taken, self._searched_at = 0.0, time.monotonic()

    def queue(self) -> tuple[Queue | None, bool]:
        """The queue, or None while the first search runs, and whether it has all edits so far."""
        search, now = self._search_soon(), self._follower.latest
        is_small = now is not None and len(now.replica.users) < _FEW_USERS
        if is_current := bool(wait([search], _PATIENT_SECONDS if is_small else _BRIEF_SECONDS).done):
            search.result()
        return self._open_cases(), is_current

    def keep_up(self) -> None:
        """So that the morning's first look isn't at yesterday's."""
        if self._next and time.monotonic() > self._searched_at + max(_REST * self._taken, _LEAST_REST_SECONDS):
            self._search_soon()

    def drop(self) -> None:
        """Let go of all that may name somebody who has been forgotten."""
        self._pool.submit(lambda: vars(self).update(_found=None, _queue=None)).result()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _search_soon(self) -> Future[None]:
        with self._lock:
            if self._next is None or self._next.running() or self._next.done():
                self._next, self._searched_at = self._pool.submit(self._search), time.monotonic()
            return self._next

    def _search(self) -> None:
        started, now = time.monotonic(), with_ratings(self._follower, Doubt.MISSED)
        made_from = now.replica.judged, now.replica.rated, now.store.calibration
        if not self._found or self._found[0] != made_from:
            self._found = made_from, findings_of(now, self._memory.of(now))
            self._taken = time.monotonic() - started

    def _open_cases(self) -> Queue | None:
        now, found, kept = self._follower.latest, self._found, self._queue
        if not (now and found):
            return None
        made_from = found, now.replica.judged, now.store.read(audit.count_entries)
        if kept and kept[0] == made_from:
            return kept[1]
        findings, users = found[1], now.replica.users
        if findings.users is not users.index and (users.index.find(findings.users.ids) < 0).any():
            return None  # Another process has forgotten somebody.
        queue = Queue(
            findings, now.store.read(audit.read_decided), users.index.ids[now.replica.roles.among("banned", users)]
        )
        self._queue = made_from, queue
        return queue
