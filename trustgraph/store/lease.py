"""The right to write inferred trust, which one process holds at a time."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from trustgraph.core.errors import LeaseError, ServerError
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store

Result = TypeVar("Result")
log = logging.getLogger(__name__)

TERM_SECONDS = 20
WAIT_SECONDS = 600.0
_POLL_SECONDS = 0.2
_SLOWEST_EDGES_PER_SECOND = 2000


@dataclass(frozen=True)
class Lease:
    """A term of the lease. `store` was read after it began, and `previous_token` names the term before."""

    store: Store
    token: str
    previous_token: str | None

    def fence(self, tx: Transaction) -> None:
        """Fail unless the lease is still ours, and keep it so until this transaction ends."""
        if not tx.one("state/lease_renew", token=self.token, seconds=TERM_SECONDS):
            raise LeaseError("Another process took over the lease, so this one stopped writing: run `refresh` again.")

    def write(self, work: Callable[[Transaction], Result], edges: int = 0) -> Result:
        """Run `work`, which changes at most that many edges, and commit only if the lease is still ours."""

        def fenced(tx: Transaction) -> Result:
            self.fence(tx)
            return work(tx)

        return self.write_unfenced(fenced, edges)

    def write_unfenced(self, work: Callable[[Transaction], Result], edges: int) -> Result:
        """For work that calls `fence` itself, late, so that two sessions can overlap until then."""
        # Without a timeout, a holder that froze or vanished inside a transaction would keep its locks.
        return self.store.write(work, timeout=TERM_SECONDS + 5 + edges / _SLOWEST_EDGES_PER_SECOND)


@contextmanager
def hold_lease(store: Store, wait: float = WAIT_SECONDS) -> Iterator[Lease]:
    """Hold the lease for the block, waiting at most `wait` seconds for its holder."""
    token = uuid.uuid4().hex
    previous_token = _take(store, token, wait)
    ended = threading.Event()

    def renew(seconds: int) -> None:
        with suppress(ServerError):  # Then it expires by itself.
            store.write(
                lambda tx: tx.one("state/lease_renew", token=token, seconds=seconds), TERM_SECONDS, patient=False
            )

    def beat() -> None:
        while not ended.wait(TERM_SECONDS / 4):
            renew(TERM_SECONDS)

    heartbeat = threading.Thread(target=beat, name="trustgraph-lease", daemon=True)
    heartbeat.start()
    try:
        yield Lease(store.again(), token, previous_token)
    finally:
        ended.set()
        heartbeat.join()
        renew(0)


def _take(store: Store, token: str, wait: float) -> str | None:
    store = store.prepare()
    me = f"process {os.getpid()} on {socket.gethostname()}"
    started, told = time.monotonic(), False
    while True:
        if not store.holder:
            taken = store.write(
                lambda tx: tx.one("state/lease_take", token=token, holder=me, seconds=TERM_SECONDS), TERM_SECONDS
            )
            if taken:
                return taken["previous_token"]
        store, waited = store.again().prepare(), time.monotonic() - started
        if store.holder:
            if waited >= wait:
                raise LeaseError(f"The lease to write inferred trust is held by {store.holder}: try again later.")
            if not told and waited > 1:
                log.info("Waiting for the lease to write inferred trust, which is held by %s.", store.holder)
                told = True
            time.sleep(_POLL_SECONDS)
