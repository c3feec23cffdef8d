"""Routes for those who run the community. They name objectors, so they need the role moderate."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from trustgraph.core import ids
from trustgraph.moderation.history import complaints
from trustgraph.moderation.own_data import data_of
from trustgraph.reports.own_data import MemberData
from trustgraph.reports.plain import plain
from trustgraph.runtime.changes import changes as moved_since
from trustgraph.service import shapes
from trustgraph.service.access import requires
from trustgraph.service.describing import Paged, Results, Served
from trustgraph.service.shapes import MAX_TARGETS, Text, failures
from trustgraph.service.workers import ReadyWorkers

router = APIRouter(tags=["moderation"], dependencies=requires("moderate"), responses=failures(403))
Limit = Annotated[int, Query(ge=1, le=MAX_TARGETS)]
RingCount = Annotated[int, Query(ge=1, le=50)]


@router.get("/v1/users", response_model=Results[str])
async def find_users(containing: Text, workers: ReadyWorkers, limit: Limit = 20) -> Any:
    """Ids that contain a text, in any letter case. An exact match comes first, and then the shortest."""
    return {"results": (await workers.quick(ids.containing, workers.view.users.index, containing))[:limit]}


@router.get("/v1/report", response_model=shapes.Report, responses=failures(404))
async def report(user: Text, workers: ReadyWorkers) -> Any:
    """The community's view of one user, who vouches and objects, and each complaint."""
    found = await workers.slow(lambda snapshot: plain(snapshot.report(user)))
    return found | {"complaints": plain(await workers.in_neo4j(complaints, workers.live.store, user))}


@router.get("/v1/rings", response_model=Results[shapes.RingMember])
async def rings(workers: ReadyWorkers, limit: RingCount = 10) -> Any:
    """The members of groups that praise each other. The most suspect ring comes first."""
    return {"results": await workers.slow(lambda snapshot: plain(snapshot.rings(limit)))}


@router.get("/v1/changes", response_model=Paged[shapes.Move])
async def changes(since: Annotated[str, Query(max_length=60)], workers: ReadyWorkers, limit: Limit = 100) -> Any:
    """Whose standing or verdict has moved since a date. Those who turned to `avoid` come first."""
    moves = await workers.slow(lambda snapshot: moved_since(snapshot, workers.live.store, since))
    return {"total": len(moves), "results": plain(moves[:limit])}


@router.get("/v1/data", response_model=Served[MemberData], responses=failures(404))
async def own_data(user: Text, workers: ReadyWorkers) -> Any:
    """What a member may be given about themselves. It holds their own distrust, and tells nothing of who objects."""
    return plain(
        await workers.in_neo4j(
            data_of, workers.live.store, user, lambda id: workers.view.answers([None], [id], True)[0]
        )
    )
