"""The service's queue of cases. Finding them costs the whole graph, so that is done beside the requests."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait

from trustgraph.cases.queue import Queue
from trustgraph.replica.follower import Doubt
from trustgraph.runtime.derived import FINDINGS, Rest
from trustgraph.runtime.runtime import Runtime
from trustgraph.schema.matrices import Matrices

# Among so few users a request waits for the search, and else only until it is known whether one is needed.
_FEW_USERS, _PATIENT_SECONDS, _BRIEF_SECONDS = 30_000, 5.0, 0.05


class Cases:
    """Nothing is searched for until the queue is first asked for. Decisions and bans count at once."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._pool, self._lock = runtime, ThreadPoolExecutor(1), threading.Lock()
        self._next: Future[None] | None = None
        self._rest = Rest(FINDINGS)

    def queue(self) -> tuple[Queue | None, bool]:
        """The queue, or None while the first search runs, and whether it has all edits so far."""
        search, now = self._search_soon(), self._runtime.follower.latest
        is_small = now is not None and len(now.replica.users) < _FEW_USERS
        if is_current := bool(wait([search], _PATIENT_SECONDS if is_small else _BRIEF_SECONDS).done):
            search.result()
        return self._runtime.queue(), is_current

    def ratings(self) -> Matrices | None:
        """None if the graph has no items."""
        replica = self._runtime.with_items(Doubt.MISSED).replica
        return replica.matrices() if replica.has_lists else None

    def keep_up(self) -> None:
        """So that the morning's first look isn't at yesterday's."""
        if self._next and self._next.done() and self._rest.is_over:
            self._search_soon()

    def drop(self) -> None:
        """Let go of all that may name somebody who has been forgotten, after any search that is under way."""
        self._pool.submit(self._runtime.drop_cases).result()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _search_soon(self) -> Future[None]:
        with self._lock:
            if self._next is None or self._next.running() or self._next.done():
                self._next = self._pool.submit(self._search)
            return self._next

    def _search(self) -> None:
        with self._rest.earned_by():
            self._runtime.search_for_cases(Doubt.MISSED)
