"""What routes work with: the live graph, and threads for each kind of work, so that no kind can starve another."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request

from trustgraph.compute.threads import thread_count
from trustgraph.core.remarks import Signature
from trustgraph.runtime.live import LiveGraph
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.views.view import View

Result = TypeVar("Result")
EDIT_SECONDS, MANY_EDITS_SECONDS = 30, 120
# An edit may wait for a user who is locked, and shouldn't hold up everyone else's.
_WRITERS = 32
_LOOK_SECONDS = 0.25
_UNCONFIRMED = "The edit wasn't confirmed in time; it is safe to send again."


class Workers:
    def __init__(self, live: LiveGraph) -> None:
        self.live = live
        self.is_draining: Callable[[], bool] = lambda: False
        self._quick, self._writers = ThreadPoolExecutor(thread_count()), ThreadPoolExecutor(_WRITERS)
        self._slow, self._forgets = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    @property
    def view(self) -> View:
        assert self.live.view is not None
        return self.live.view

    async def quick(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.wrap_future(self._quick.submit(work, *arguments))

    async def slow(self, work: Callable[[Snapshot], Result]) -> Result:
        """For work that reads the whole graph. It takes the snapshot when its turn comes, so a queue holds none."""
        return await self.heavy(lambda: work(self.live.snapshot()))

    async def heavy(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._slow.submit(work))

    async def about(self, users: list[str], work: Callable[[Snapshot], Result]) -> Result:
        """For work on some users. It goes by the whole snapshot, unless a recent edit names one of them."""
        if (view := self.view).lacks_news_of(users):
            return await self.slow(work)
        return await self.quick(work, view.snapshot)

    async def write(self, work: Callable[..., Result], *arguments: Any, many: bool = False) -> Result:
        try:
            return await asyncio.wait_for(self.in_neo4j(work, *arguments), MANY_EDITS_SECONDS if many else EDIT_SECONDS)
        except TimeoutError:
            raise HTTPException(503, _UNCONFIRMED) from None

    async def in_neo4j(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await self._in_neo4j(self._writers, work, *arguments)

    async def forget(self, user: Any, signature: Signature, redact: Sequence[str], ban: bool) -> Any:
        """It waits for the lease, and other edits shouldn't."""
        return await self._in_neo4j(self._forgets, self.live.forget, user, signature, redact, ban)

    async def _in_neo4j(self, pool: ThreadPoolExecutor, work: Callable[..., Result], *arguments: Any) -> Result:
        """Waits only while Neo4j answers. Work that hasn't begun by then is dropped."""
        if not self.live.reachable:
            raise HTTPException(503, "Neo4j doesn't answer, so nothing was stored; try again.")
        result = asyncio.wrap_future(pool.submit(work, *arguments))
        try:
            while not (await asyncio.wait([result], timeout=_LOOK_SECONDS))[0]:
                if not self.live.reachable:
                    raise HTTPException(503, _UNCONFIRMED)
            return result.result()
        finally:
            result.cancel()

    def close(self) -> None:
        for pool in (self._quick, self._slow, self._forgets, self._writers):
            pool.shutdown(wait=False, cancel_futures=True)


async def _ready_workers(request: Request) -> Workers:
    workers: Workers = request.app.state.workers
    if not workers.live.ready:
        raise HTTPException(503, "The service is still reading the graph; try again.")
    return workers


ReadyWorkers = Annotated[Workers, Depends(_ready_workers)]
