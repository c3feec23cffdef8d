"""Jobs spread over the workers of a Dask cluster, or over this process's threads."""

import asyncio
import logging
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from trustgraph.compute.threads import Job, Result, threaded
from trustgraph.core.errors import InputError, TrustGraphError

Shared = TypeVar("Shared")

CONNECT_SECONDS = 10.0
# Long enough to replace a worker. The caller may hold the lease meanwhile.
WORKERLESS_SECONDS = 120.0
POLL_SECONDS = 1.0

logger = logging.getLogger(__name__)


def spread(
    work: Callable[[Shared, Job], Result],
    shared: Shared,
    jobs: Iterable[Job],
    scheduler: str | None,
    threads: int | None = None,
) -> Iterator[Result]:
    """`work(shared, job)` for each job, in order, running only a little ahead of the reader.

    With the address of a Dask scheduler, `work` and `shared` go to each worker once, and a job whose worker dies is
    run again elsewhere. After `WORKERLESS_SECONDS` with no worker at all, it gives up. With None, the jobs run here,
    in `threads` threads (by default one for each core). Either way several threads use `shared` at once.
    """
    bound = partial(work, shared)
    if scheduler is None:
        yield from threaded(bound, jobs, threads)
        return
    with _connected(scheduler) as client, _on_every_worker(client, bound) as name:
        pending: deque[Any] = deque()
        for job in jobs:
            # Bound into the callable, because Dask would search an argument for keys and tasks of its own.
            pending.append(client.submit(partial(_run, name, job), key=f"trustgraph-{uuid.uuid4().hex}"))
            # Asked each time, because workers come and go.
            ahead = 2 * max(sum(client.nthreads().values()), 1)
            while len(pending) > ahead:
                yield _result(client, pending.popleft(), scheduler)
        while pending:
            yield _result(client, pending.popleft(), scheduler)


def _result(client: Any, future: Any, scheduler: str) -> Any:
    """The job's result, however long it takes, as long as there are workers."""
    # `future.result(timeout)` would also cut short the transfer of a large result.
    fetching = asyncio.run_coroutine_threadsafe(client.gather(future, asynchronous=True), client.loop.asyncio_loop)
    deadline = None
    try:
        while not wait([fetching], POLL_SECONDS).done:
            if client.nthreads():
                deadline = None
            elif deadline is None:
                deadline = time.monotonic() + WORKERLESS_SECONDS
                logger.info(
                    "The Dask scheduler at %s has no workers; waiting up to %g s.", scheduler, WORKERLESS_SECONDS
                )
            elif time.monotonic() > deadline:
                raise TrustGraphError(
                    f"The Dask scheduler at {scheduler!r} has had no workers for {WORKERLESS_SECONDS:g} seconds: "
                    "start one with `dask worker`, and run this again."
                )
        return fetching.result()
    finally:
        fetching.cancel()


@contextmanager
def _connected(scheduler: str) -> Iterator[Any]:
    """A client of the scheduler. Failures of the cluster come out as plain sentences."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A Dask scheduler needs the `dask` extra: pip install distributed.") from None
    # Given no address, Dask would start a cluster of its own.
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise InputError(f"The scheduler must be an address such as tcp://127.0.0.1:8786, not {scheduler!r}.")
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}; give the address that `dask scheduler` prints."
        ) from error
    try:
        yield client
    except KilledWorker as error:
        raise TrustGraphError("One job ended every Dask worker that tried it; give the workers more memory.") from error
    except Exception as error:
        # A lost scheduler shows as errors of many types. While it is there, the error is a job's own.
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise TrustGraphError(f"The Dask scheduler at {scheduler!r} went away before the work was done.") from error
    finally:
        client.close()


@contextmanager
def _on_every_worker(client: Any, work: Callable[[Any], Any]) -> Iterator[str]:
    """Keep `work` on the workers, under the name that this yields.

    Scattered data is lost with the last worker that holds it. A plugin stays with the scheduler, which also hands it
    to workers that join later.
    """
    from distributed import WorkerPlugin

    name = f"trustgraph-{uuid.uuid4().hex}"
    plugin: Any = WorkerPlugin()
    plugin.work = work
    try:
        client.register_plugin(plugin, name=name)
        yield name
    finally:
        # A cluster that has gone away holds nothing.
        with suppress(OSError, RuntimeError):
            if client.status == "running":
                client.unregister_worker_plugin(name)


def _run(name: str, job: Any) -> Any:
    from distributed import get_worker

    plugin: Any = get_worker().plugins[name]
    return plugin.work(job)
