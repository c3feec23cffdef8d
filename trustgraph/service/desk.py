"""What routes work with: the live graph, and threads for each kind of work, so that no kind can starve another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request

from trustgraph.core.ids import Id, as_id, composed
from trustgraph.core.threads import thread_count
from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.operations.live.graph import LiveGraph
from trustgraph.service.tokens import FULL

Result = TypeVar("Result")
EDIT_SECONDS = 15
# An edit may wait for a user whom the watcher has locked, and shouldn't hold up everyone else's.
_LANES = 32
_LOOK_SECONDS = 0.25
_UNCONFIRMED = "The edit wasn't confirmed in time; it is safe to send again."


class Desk:
    def __init__(self, live: LiveGraph) -> None:
        self.live = live
        self._quick = ThreadPoolExecutor(thread_count())
        self._slow, self._forgets, *self._lanes = (ThreadPoolExecutor(1) for _ in range(2 + _LANES))

    @property
    def snapshot(self) -> Snapshot:
        assert self.live.snapshots.value is not None
        return self.live.snapshots.value

    async def quick(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.wrap_future(self._quick.submit(work, *arguments))

    async def slow(self, work: Callable[[Snapshot], Result]) -> Result:
        """For work that reads the whole graph. It takes the snapshot when its turn comes, so a queue holds none."""
        return await asyncio.wrap_future(self._slow.submit(lambda: work(self.snapshot)))

    async def edit(self, work: Callable[..., tuple[Result, Future[None]]], user: Id, *arguments: Any) -> Result:
        """Returns once Neo4j has the user's edit, and memory too."""
        try:
            lane = self._lanes[hash(composed(as_id(user))) % _LANES]
            stored = self._in_neo4j(lane, work, user, *arguments)
            report, reflected = await asyncio.wait_for(stored, EDIT_SECONDS)
            await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(reflected)), EDIT_SECONDS)
        except TimeoutError:
            raise HTTPException(503, _UNCONFIRMED) from None
        return report

    async def forget(self, user: Any) -> Any:
        """It waits for the lease, and other edits shouldn't."""
        return await self._in_neo4j(self._forgets, self.live.forget, user)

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
        for pool in (self._quick, self._slow, self._forgets, *self._lanes):
            pool.shutdown(wait=False, cancel_futures=True)


async def _ready_desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    if not desk.live.ready:
        raise HTTPException(503, "The service is still reading the graph; try again.")
    return desk


def is_discreet(request: Request) -> bool:
    """Whether this caller mustn't learn who objects."""
    return bool(request.scope["role"] != FULL)


async def require_full_token(request: Request) -> None:
    if is_discreet(request):
        raise HTTPException(403, "The read-only token can't edit, or see who objects.")


ReadyDesk = Annotated[Desk, Depends(_ready_desk)]
