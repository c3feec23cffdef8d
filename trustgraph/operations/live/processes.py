"""Scanning and watching, each in a process of its own. In a thread, they would keep answers waiting for the GIL."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from trustgraph.core.errors import ServerUnavailableError, TrustGraphError
from trustgraph.core.logs import logs_without_ids, without_ids
from trustgraph.core.matrices import Matrices
from trustgraph.operations.community.memory import snapshot_of
from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.operations.matrices import matrices_around
from trustgraph.operations.refresh.pipeline import Pipeline
from trustgraph.operations.refresh.plan import plan_round
from trustgraph.operations.refresh.survey import Survey, scan
from trustgraph.operations.refresh.watch import INTERVAL_SECONDS, watch
from trustgraph.store.gateway import Gateway, Transaction
from trustgraph.store.state import Store

log = logging.getLogger(__name__)

# Callers retry for themselves, and would rather hear soon that Neo4j is down.
RETRY_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Reading:
    """`fresh` says whether TRUST_INF lacked nothing. `data` is there if it was asked for."""

    snapshot: Snapshot
    fresh: bool
    data: Matrices | None


class Child:
    """A process that ends when its pipe closes, so it never outlives this one."""

    def __init__(
        self, work: Callable[[Gateway, Connection], None], connect: Callable[[], Gateway], niceness: int = 0
    ) -> None:
        self._arguments, self._niceness, self._lock = (work, connect), niceness, threading.Lock()
        self._process: Any = None
        self._stopped = False

    def keep_running(self) -> None:
        with self._lock:
            if self._stopped or (self._process and self._process.is_alive()):
                return
            if self._process:
                log.warning("A helper process ended with code %s, and starts again.", self._process.exitcode)
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_run, args=(*self._arguments, theirs))
            self._process.start()
            theirs.close()
            # On Linux each thread has its own priority, so this must come before the child's imports start theirs.
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + self._niceness)

    def ask(self, question: Any) -> Any:
        self.keep_running()
        try:
            self._pipe.send(question)
            answer, trouble = self._pipe.recv()
        except (EOFError, OSError):
            answer, trouble = None, "The process that reads the graph has ended."
        if trouble:
            raise ServerUnavailableError(trouble)
        return answer

    def stop(self, patience: float) -> None:
        with self._lock:
            self._stopped = True
        if self._process:
            with suppress(OSError):
                self._pipe.send(None)
            self._process.join(patience)
            self._process.kill()
            self._process.join()


def _run(work: Callable[[Gateway, Connection], None], connect: Callable[[], Gateway], pipe: Connection) -> None:
    # A signal to the whole group is the parent's to act on: it still needs us while it drains.
    for interrupt in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interrupt, signal.SIG_IGN)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    with logs_without_ids(), closing(connect()) as gateway, suppress(EOFError, ConnectionError):
        gateway.retry_seconds = RETRY_SECONDS
        work(gateway, pipe)


def read_on_request(gateway: Gateway, pipe: Connection) -> None:
    """Each question says whether the ratings are wanted too."""
    while (with_ratings := pipe.recv()) is not None:
        try:
            pipe.send((_read(Store.open(gateway), with_ratings), None))
        except TrustGraphError as error:
            pipe.send((None, without_ids(error)))


def _read(store: Store, with_ratings: bool) -> Reading:
    def at_once(tx: Transaction) -> tuple[Survey, Snapshot, Matrices | None]:
        survey = scan(tx, dated=True)
        read = tx, survey.users, survey.graph
        return survey, snapshot_of(store, *read), matrices_around(*read) if with_ratings else None

    survey, snapshot, data = store.read(at_once)
    return Reading(snapshot, store.inferred_by(store.settings) and plan_round(survey, snapshot.settings).is_empty, data)


def watch_until_told(gateway: Gateway, pipe: Connection) -> None:
    stop = threading.Event()

    def await_word() -> None:
        pipe.poll(None)
        stop.set()

    threading.Thread(target=await_word, daemon=True).start()
    for _ in watch(Pipeline(gateway), stop, INTERVAL_SECONDS, "auto", alerting=False):
        pass
