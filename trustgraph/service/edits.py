"""Routes that write. Each answers once Neo4j has the edit and the next answer reflects it, and is safe to repeat."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from trustgraph.core.errors import InputError
from trustgraph.operations import history
from trustgraph.operations.moderation.actions import revert_one
from trustgraph.operations.moderation.tokens import Token
from trustgraph.reports.plain import plain
from trustgraph.service import shapes
from trustgraph.service import shapes_of_edits as asked
from trustgraph.service.access import Caller, check_role, requires, signature
from trustgraph.service.desk import Desk, ReadyDesk
from trustgraph.service.shapes import Text, failures
from trustgraph.service.shapes_of_edits import Edited, Stored

router = APIRouter(tags=["edits"], dependencies=requires("write"), responses=failures(403, 409))
_MODERATE = requires("moderate")
Remark = Annotated[asked.Remark, Query()]


async def _one(desk: Desk, token: Token, edit: Edited) -> dict[str, str]:
    [outcome] = await desk.write(desk.live.edit, [edit.edit(token)])
    return {"result": outcome or "unchanged"}


@router.post("/v1/edits", response_model=asked.AllStored, responses=failures(404))
async def edit(batch: asked.Edits, desk: ReadyDesk, token: Caller) -> Any:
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
        return desk.live.edit(edits)

    return {"results": [{"result": outcome or "unchanged"} for outcome in await desk.write(write, many=True)]}


@router.put("/v1/statements", response_model=Stored)
async def state(said: asked.Statement, desk: ReadyDesk, token: Caller) -> Any:
    """Store trust or distrust, in place of whatever the source said of the target. New users are made."""
    return await _one(desk, token, said)


@router.delete("/v1/statements", response_model=Stored)
async def retract(source: Text, target: Text, desk: ReadyDesk, token: Caller, by: Remark = None) -> Any:
    """Take back whatever the source said of the target."""
    return await _one(desk, token, asked.Statement(source=source, target=target, weight=0, by=by))


@router.put("/v1/ratings", response_model=Stored)
async def rate(rated: asked.Rating, desk: ReadyDesk, token: Caller) -> Any:
    """Store a rating. New users and items are made."""
    return await _one(desk, token, rated)


@router.delete("/v1/ratings", response_model=Stored)
async def unrate(user: Text, item: Text, desk: ReadyDesk, token: Caller) -> Any:
    """Take back a rating."""
    return await _one(desk, token, asked.Unrating(kind="unrate", user=user, item=item))


@router.put("/v1/events", response_model=Stored)
async def interact(event: asked.Event, desk: ReadyDesk, token: Caller) -> Any:
    """Note a click or a purchase. A pair that has one already stays as it is. New users and items are made."""
    return await _one(desk, token, event)


@router.put("/v1/withdrawn", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def withdraw(named: asked.Item, desk: ReadyDesk, token: Caller) -> Any:
    """Keep an item off every list."""
    return await _one(desk, token, asked.Withdrawal(kind="withdraw", **vars(named)))


@router.delete("/v1/withdrawn", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def reinstate(item: Text, desk: ReadyDesk, token: Caller, reason: Remark = None, by: Remark = None) -> Any:
    """Let a withdrawn item be listed again."""
    return await _one(desk, token, asked.Withdrawal(kind="reinstate", item=item, reason=reason, by=by))


@router.put("/v1/bans", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def ban(account: asked.Account, desk: ReadyDesk, token: Caller) -> Any:
    """A banned user passes no trust and has no say in verdicts or recommendations. Every statement stays."""
    return await _one(desk, token, asked.OnAccount(kind="ban", **vars(account)))


@router.delete("/v1/bans", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def unban(user: Text, desk: ReadyDesk, token: Caller, reason: Remark = None, by: Remark = None) -> Any:
    """End a ban."""
    return await _one(desk, token, asked.OnAccount(kind="unban", user=user, reason=reason, by=by))


@router.put("/v1/vetted", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def vet(account: asked.Account, desk: ReadyDesk, token: Caller) -> Any:
    """Mark an account that you have verified. It is established, and has a full say while it is credible."""
    return await _one(desk, token, asked.OnAccount(kind="vet", **vars(account)))


@router.delete("/v1/vetted", response_model=Stored, responses=failures(404), dependencies=_MODERATE)
async def unvet(user: Text, desk: ReadyDesk, token: Caller, reason: Remark = None, by: Remark = None) -> Any:
    """End an account's vetting."""
    return await _one(desk, token, asked.OnAccount(kind="unvet", user=user, reason=reason, by=by))


@router.post("/v1/revert", response_model=asked.Reverted, responses=failures(404), dependencies=_MODERATE)
async def revert(back: asked.Revert, desk: ReadyDesk, token: Caller) -> Any:
    """Undo a user's statements from a time on. Give `since` or `arrived_since`."""
    arguments = back.user, back.since, back.arrived_since, back.dry_run, signature(token, back.by, back.reason)
    return plain(
        await desk.write(desk.live.written, lambda store: revert_one(store, *arguments), [str(back.user)], many=True)
    )


@router.get("/v1/history", response_model=asked.History, responses=failures(404), dependencies=_MODERATE)
async def past(
    user: Text,
    desk: ReadyDesk,
    limit: Annotated[int, Query(ge=1, le=shapes.MAX_TARGETS)] = 100,
    offset: shapes.Offset = 0,
) -> Any:
    """The latest of the statements by and about a user, with their bans and reverts. The oldest comes first.

    `offset` skips so many of the latest.
    """
    table = await desk.in_neo4j(history.history, desk.live.store, user)
    return {"total": len(table), "results": plain(table[::-1][offset : offset + limit][::-1])}


@router.post("/v1/forget", response_model=asked.Forgotten, responses=failures(404), dependencies=_MODERATE)
async def forget(account: asked.AnyAccount, desk: ReadyDesk, token: Caller) -> Any:
    """Remove all that is held on a user, from the graph, the model and memory. On a big graph this takes a while."""
    return plain(await desk.forget(account.user, signature(token, account.by, account.reason), account.redact))
