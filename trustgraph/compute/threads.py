"""The thread pool that kernels run in.

Kernels release the GIL and take fixed chunks, so results don't depend on the number of threads. numba's own
`parallel=True` isn't used, because it can abort the process when two threads enter it.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from trustgraph.core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

_blas_lock = threading.Lock()
_blas_limits: list[threadpool_limits] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's. Blocks may end in any order, so the last to end lifts the first one's."""
    with _blas_lock:
        _blas_limits.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


def thread_count() -> int:
    """`TRUSTGRAPH_THREADS`, or else the number of cores that this process may use."""
    chosen = os.environ.get("TRUSTGRAPH_THREADS")
    if not chosen:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise InputError(f"TRUSTGRAPH_THREADS must be a whole number, 1 or more, not {chosen!r}.")
    return int(chosen)


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """`(start, stop)` pairs that cut `range(total)` into chunks of `size`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def pieces(rows: Any, size: int) -> list[Any]:
    """Anything that can be sliced, in chunks of `size`."""
    return [rows[start:stop] for start, stop in spans(len(rows), size)]


def threaded(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None) -> Iterator[Result]:
    """`map(work, jobs)` in threads. It runs only a little ahead of its reader, so memory stays bounded."""
    threads, jobs = threads or thread_count(), iter(jobs)
    if len(first := list(islice(jobs, 2))) < 2:  # Starting a thread can take longer than the one job.
        yield from map(work, first)
        return
    jobs = chain(iter(first), jobs)
    del first
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="trustgraph")
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
