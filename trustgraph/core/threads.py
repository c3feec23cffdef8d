"""The thread pool that kernels run in.

Kernels release the GIL and take fixed chunks, so results don't depend on the number of threads. numba's own
`parallel=True` isn't used, because it can abort the process when two threads enter it.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from trustgraph.core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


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


def threaded(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None) -> Iterator[Result]:
    """`map(work, jobs)` in threads. It runs only a little ahead of its reader, so memory stays bounded."""
    threads = threads or thread_count()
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
