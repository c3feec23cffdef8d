"""Threads that do their jobs again and again, each with the rests that its pace gives it."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from trustgraph.core.errors import TrustGraphError
from trustgraph.core.logs import without_ids
from trustgraph.runtime.derived import Pace

log = logging.getLogger(__name__)

_AFTER_A_FAULT_SECONDS = 10


@dataclass(frozen=True)
class Job:
    """All jobs meet the same trouble with the database, so only one `tells` of it."""

    work: Callable[[], None]
    pace: Pace
    tells: bool = False


class Scheduler:
    def __init__(self, *jobs: Job) -> None:
        self.stop = threading.Event()
        self._threads = [threading.Thread(target=self._repeat, args=[job], daemon=True) for job in jobs]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def close(self, patience: float) -> None:
        """Wait at most so many seconds for the jobs under way."""
        self.stop.set()
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _repeat(self, job: Job) -> None:
        trouble, has_succeeded = None, False
        while not self.stop.is_set():
            started, rest = time.monotonic(), job.pace.least_rest
            try:
                job.work()
            except TrustGraphError as error:
                if job.tells and str(error) != trouble and not self.stop.is_set():
                    log.warning("%s Answers come from memory meanwhile.", without_ids(error))
                trouble = str(error)
            except Exception:
                log.exception("A background job failed, and is tried again.")
                rest = _AFTER_A_FAULT_SECONDS
            else:
                if job.tells and trouble:
                    log.info("Following the database again.")
                if has_succeeded:  # The first turn reads and compiles everything, and says nothing of the next.
                    rest = job.pace.rest_after(time.monotonic() - started)
                trouble, has_succeeded = None, True
            self.stop.wait(rest)
