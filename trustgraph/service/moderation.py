"""Routes for those who run the community. They name objectors, so they need the role moderate."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from trustgraph.reports.plain import plain
from trustgraph.runtime.view import View
from trustgraph.service import shapes
from trustgraph.service.access import requires
from trustgraph.service.describing import Paged, Results
from trustgraph.service.questions import assessments
from trustgraph.service.shapes import MAX_TARGETS, Text, failures
from trustgraph.service.workers import ReadyWorkers

router = APIRouter(tags=["moderation"], dependencies=requires("moderate"), responses=failures(403))
Limit = Annotated[int, Query(ge=1, le=MAX_TARGETS)]
RingCount = Annotated[int, Query(ge=1, le=50)]


@router.get("/v1/users", response_model=Results[str])
async def find_users(containing: Text, workers: ReadyWorkers, limit: Limit = 20) -> Any:
    """Ids that contain a text, in any letter case. An exact match comes first, and then the shortest."""
    return {"results": (await workers.quick(matching_users, workers.view, containing))[:limit]}


def matching_users(view: View, containing: str) -> list[str]:
    wanted = containing.casefold()
    return sorted(
        (id for id in view.users.index if wanted in id.casefold()), key=lambda id: (id != containing, len(id))
    )


@router.get("/v1/report", response_model=shapes.Report, responses=failures(404))
async def report(user: Text, workers: ReadyWorkers) -> Any:
    """The community's view of one user, and who vouches and objects."""
    return await workers.slow(lambda snapshot: plain(snapshot.report(user)))


@router.get("/v1/rings", response_model=Results[shapes.RingMember])
async def rings(workers: ReadyWorkers, limit: RingCount = 10) -> Any:
    """The members of groups that praise each other. The most suspect ring comes first."""
    return {"results": await workers.slow(lambda snapshot: plain(snapshot.rings(limit)))}


@router.get("/v1/changes", response_model=Paged[shapes.Move])
async def changes(since: Annotated[str, Query(max_length=60)], workers: ReadyWorkers, limit: Limit = 100) -> Any:
    """Whose standing or verdict has moved since a date. Those who turned to `avoid` come first."""
    moves = await workers.slow(lambda snapshot: snapshot.changes(since))
    return {"total": len(moves), "results": plain(moves[:limit])}


@router.get("/v1/alerts", response_model=Results[shapes.Alert])
async def alerts(workers: ReadyWorkers, limit: Limit = 100) -> Any:
    """Whose community verdict has turned to `avoid` since this copy of the service started, the newest first."""
    latest = workers.live.alerts[:limit]
    # Reasons name objectors, so they are worked out now, and none is kept.
    today = await workers.quick(assessments, workers.view, None, [user for _, user in latest], False)
    return {"results": [row | {"time": time.isoformat()} for (time, _), row in zip(latest, today, strict=True)]}
