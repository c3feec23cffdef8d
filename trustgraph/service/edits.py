"""Routes that write. Each answers once Neo4j has the edit and the next answer reflects it, and is safe to repeat."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from trustgraph.core.errors import InputError
from trustgraph.moderation import history
from trustgraph.moderation.actions import revert_one
from trustgraph.moderation.tokens import Token
from trustgraph.reports.community import RevertReport
from trustgraph.reports.plain import plain
from trustgraph.service import shapes
from trustgraph.service import shapes_of_edits as asked
from trustgraph.service.access import Caller, check_role, requires, signature
from trustgraph.service.describing import Paged, Results, Served
from trustgraph.service.shapes import Text, failures
from trustgraph.service.shapes_of_edits import Edited, Stored
from trustgraph.service.workers import ReadyWorkers, Workers

router = APIRouter(tags=["edits"], dependencies=requires("write"), responses=failures(403, 409))
_MODERATE = requires("moderate")
Remark = Annotated[asked.Remark, Query()]


async def _one(workers: Workers, token: Token, edit: Edited) -> dict[str, str]:
    [outcome] = await workers.write(workers.live.edit, [edit.edit(token)])
    return {"result": outcome or "unchanged"}


@router.post("/v1/edits", response_model=Results[Stored], responses=failures(404))
async def edit(batch: asked.Edits, workers: ReadyWorkers, token: Caller) -> Any:
    """Store many edits, in their order and in one transaction. If one is refused, none is stored."""
    if any(isinstance(one, asked.Signed) for one in batch.edits):
        check_role(token, "moderate")

    def write() -> list[str]:
        edits = []
        for place, one in enumerate(batch.edits):
            try:
                edits.append(one.edit(token))
            except InputError as error:
                raise InputError(f"body.edits.{place}: {error}") from None
        return workers.live.edit(edits)

    return {"results": [{"result": outcome or "unchanged"} for outcome in await workers.write(write, many=True)]}


@router.put("/v1/statements", response_model=Stored)
async def state(said: asked.Statement, workers: ReadyWorkers, token: Caller) -> Any:
    """Store trust or distrust, in place of the pair's statement with the same ref, or with none. New users are made."""
    return await _one(workers, token, said)


@router.delete("/v1/statements", response_model=Stored)
async def retract(
    source: Text,
    target: Text,
    workers: ReadyWorkers,
    token: Caller,
    ref: Annotated[asked.Ref, Query()] = None,
    reason: Remark = None,
    by: Remark = None,
) -> Any:
    """Take back what the source said of the target, or with a ref one dealing. A moderator's doing so is logged."""
    return await _one(
        workers, token, asked.Statement(source=source, target=target, weight=0, ref=ref, reason=reason, by=by)
    )


@router.put("/v1/ratings", response_model=Stored)
async def rate(rated: asked.Rating, workers: ReadyWorkers, token: Caller) -> Any:
    """Store a rating. New users and items are made."""
    return await _one(workers, token, rated)


@router.delete("/v1/ratings", response_model=Stored)
async def unrate(user: Text, item: Text, workers: ReadyWorkers, token: Caller) -> Any:
    """Take back a rating."""
    return await _one(workers, token, asked.Unrating(kind="unrate", user=user, item=item))


@router.put("/v1/events", response_model=Stored)
async def interact(event: asked.Event, workers: ReadyWorkers, token: Caller) -> Any:
    """Note a click or a purchase. A pair that has one already stays as it is. New users and items are made."""
    return await _one(workers, token, event)


@router.put("/v1/withdrawn", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def withdraw(named: asked.Item, workers: ReadyWorkers, token: Caller) -> Any:
    """Keep an item off every list."""
    return await _one(workers, token, asked.Withdrawal(kind="withdraw", **vars(named)))


@router.delete("/v1/withdrawn", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def reinstate(item: Text, workers: ReadyWorkers, token: Caller, reason: Remark = None, by: Remark = None) -> Any:
    """Let a withdrawn item be listed again."""
    return await _one(workers, token, asked.Withdrawal(kind="reinstate", item=item, reason=reason, by=by))


@router.put("/v1/bans", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def ban(account: asked.Ban, workers: ReadyWorkers, token: Caller) -> Any:
    """A banned user passes no trust and has no say in verdicts or recommendations. Every statement stays.

    A second ban adds its reason, and never shortens the first. An id that isn't there gets a banned account.
    """
    return await _one(workers, token, asked.OnAccount(kind="ban", **vars(account)))


@router.delete("/v1/bans", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def unban(user: Text, workers: ReadyWorkers, token: Caller, reason: Remark = None, by: Remark = None) -> Any:
    """End a ban."""
    return await _one(workers, token, asked.OnAccount(kind="unban", user=user, reason=reason, by=by))


@router.put("/v1/vetted", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def vet(account: asked.Account, workers: ReadyWorkers, token: Caller) -> Any:
    """Mark an account that you have verified. It is established, and has a full say while it is credible."""
    return await _one(workers, token, asked.OnAccount(kind="vet", **vars(account)))


@router.delete("/v1/vetted", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def unvet(user: Text, workers: ReadyWorkers, token: Caller, reason: Remark = None, by: Remark = None) -> Any:
    """End an account's vetting."""
    return await _one(workers, token, asked.OnAccount(kind="unvet", user=user, reason=reason, by=by))


@router.post("/v1/revert", response_model=Served[RevertReport], responses=failures(404), dependencies=_MODERATE)
async def revert(back: asked.Revert, workers: ReadyWorkers, token: Caller) -> Any:
    """Undo a user's statements from a time on. Give `since` or `arrived_since`."""
    arguments = back.user, back.since, back.arrived_since, back.dry_run, signature(token, back.by, back.reason)
    return plain(
        await workers.write(
            workers.live.written, lambda store: revert_one(store, *arguments), [str(back.user)], many=True
        )
    )


@router.get("/v1/history", response_model=Paged[history.HistoryRow], responses=failures(404), dependencies=_MODERATE)
async def past(
    user: Text,
    workers: ReadyWorkers,
    limit: Annotated[int, Query(ge=1, le=shapes.MAX_TARGETS)] = 100,
    offset: shapes.Offset = 0,
) -> Any:
    """The latest of the statements by and about a user, with their bans, reverts and strikes, the oldest first.

    `offset` skips so many of the latest.
    """
    table = await workers.in_neo4j(history.history, workers.live.store, user)
    return {"total": len(table), "results": plain(table[::-1][offset : offset + limit][::-1])}


@router.post("/v1/forget", response_model=asked.Forgotten, responses=failures(404), dependencies=_MODERATE)
async def forget(account: asked.AnyAccount, workers: ReadyWorkers, token: Caller) -> Any:
    """Remove all that is held on a user, from the graph, the model and memory. On a big graph this takes a while."""
    who = signature(token, account.by, account.reason)
    return plain(await workers.forget(account.user, who, account.redact, account.ban))
