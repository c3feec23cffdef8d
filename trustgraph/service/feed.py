"""The route by which an application learns whose verdict has turned."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field

from trustgraph.reports.feed import Turn
from trustgraph.reports.plain import plain
from trustgraph.service.access import requires
from trustgraph.service.describing import Results
from trustgraph.service.shapes import MAX_TARGETS, failures
from trustgraph.service.workers import ReadyWorkers
from trustgraph.store.feed import read_feed

MAX_WAIT_SECONDS, _LOOK_SECONDS = 50, 0.05
router = APIRouter(tags=["feed"], dependencies=requires("write"), responses=failures(403, 410))


class Feed(Results[Turn]):
    next: Annotated[int, Field(description="Give this as `after` next time.")]
    everyone: Annotated[bool, Field(description="The rows are all verdicts but `unknown`, however many those are.")]


@router.get("/v1/feed", response_model=Feed)
async def feed(
    workers: ReadyWorkers,
    request: Request,
    after: Annotated[
        int, Query(ge=0, lt=2**63, description="With 0, you get everyone if the first rows have gone.")
    ] = 0,
    everyone: Annotated[bool, Query(description="Give all verdicts, with the number to go on from.")] = False,
    wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait, if there is no news.")] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_TARGETS)] = MAX_TARGETS,
) -> Any:
    """The stored community verdicts that have turned. Their times could give an objector away, so don't show those.

    If the feed can't go on from that number, the answer is 410: start again with everyone.
    """
    live, deadline = workers.live, time.monotonic() + wait

    async def read() -> Any:
        return await workers.in_neo4j(read_feed, live.store, after, limit, everyone)

    known, page = live.store.feed.number, await read()
    while (
        page.next == after
        and not (everyone or len(page.turns) or workers.is_draining())
        and time.monotonic() < deadline
    ):
        await asyncio.sleep(_LOOK_SECONDS)
        if live.store.feed.number != known:
            known, page = live.store.feed.number, await read()
    if wait and not await request.app.state.access.of_header(request.headers["authorization"].encode("latin-1")):
        raise HTTPException(401, "This token has been revoked.")
    return {"results": await workers.quick(plain, page.turns), "next": page.next, "everyone": page.everyone}
