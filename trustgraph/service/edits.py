"""Routes that write. Each answers once Neo4j has the edit and the next answer reflects it, and is safe to repeat."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query

from trustgraph.core.errors import InputError
from trustgraph.core.plain import plain
from trustgraph.operations import history
from trustgraph.service import shapes
from trustgraph.service import shapes_of_edits as asked
from trustgraph.service.desk import Desk, ReadyDesk, require_full_token
from trustgraph.service.shapes import Text, failures
from trustgraph.service.shapes_of_edits import Edited, Stored

router = APIRouter(tags=["edits"], dependencies=[Depends(require_full_token)], responses=failures(403, 409))
Remark = Annotated[asked.Remark, Query()]


async def _one(desk: Desk, edit: Edited) -> dict[str, str]:
    [outcome] = await desk.write(desk.live.edit, [edit.edit()])
    return {"result": outcome or "unchanged"}


@router.post("/v1/edits", response_model=asked.AllStored, responses=failures(404))
async def edit(batch: asked.Edits, desk: ReadyDesk) -> Any:
    """Store many edits, in their order and in one transaction. If one is refused, none is stored."""

    def write() -> list[str]:
        edits = []
        for place, one in enumerate(batch.edits):
            try:
                edits.append(one.edit())
            except InputError as error:
                raise InputError(f"body.edits.{place}: {error}") from None
        return desk.live.edit(edits)

    return {"results": [{"result": outcome or "unchanged"} for outcome in await desk.write(write, many=True)]}


@router.put("/v1/statements", response_model=Stored)
async def state(said: asked.Statement, desk: ReadyDesk) -> Any:
    """Store trust or distrust, in place of whatever the source said of the target. New users are made."""
    return await _one(desk, said)


@router.delete("/v1/statements", response_model=Stored)
async def retract(source: Text, target: Text, desk: ReadyDesk, by: Remark = None) -> Any:
    """Take back whatever the source said of the target."""
    return await _one(desk, asked.Statement(source=source, target=target, weight=0, by=by))


@router.put("/v1/ratings", response_model=Stored)
async def rate(rated: asked.Rating, desk: ReadyDesk) -> Any:
    """Store a rating. New users and items are made."""
    return await _one(desk, rated)


@router.delete("/v1/ratings", response_model=Stored)
async def unrate(user: Text, item: Text, desk: ReadyDesk) -> Any:
    """Take back a rating."""
    return await _one(desk, asked.Unrating(kind="unrate", user=user, item=item))


@router.put("/v1/events", response_model=Stored)
async def interact(event: asked.Event, desk: ReadyDesk) -> Any:
    """Note a click or a purchase. A pair that has one already stays as it is. New users and items are made."""
    return await _one(desk, event)


@router.put("/v1/withdrawn", response_model=Stored, responses=failures(404))
async def withdraw(named: asked.Item, desk: ReadyDesk) -> Any:
    """Keep an item off every list."""
    return await _one(desk, asked.Withdrawal(kind="withdraw", item=named.item))


@router.delete("/v1/withdrawn", response_model=Stored, responses=failures(404))
async def reinstate(item: Text, desk: ReadyDesk) -> Any:
    """Let a withdrawn item be listed again."""
    return await _one(desk, asked.Withdrawal(kind="reinstate", item=item))


@router.put("/v1/bans", response_model=Stored, responses=failures(404))
async def ban(account: asked.Banned, desk: ReadyDesk) -> Any:
    """A banned user passes no trust and has no say in verdicts or recommendations. Every statement stays."""
    return await _one(desk, asked.Ban(kind="ban", **vars(account)))


@router.delete("/v1/bans", response_model=Stored, responses=failures(404))
async def unban(user: Text, desk: ReadyDesk, reason: Remark = None, by: Remark = None) -> Any:
    """End a ban."""
    return await _one(desk, asked.Ban(kind="unban", user=user, reason=reason, by=by))


@router.put("/v1/vetted", response_model=Stored, responses=failures(404))
async def vet(account: asked.Account, desk: ReadyDesk) -> Any:
    """Mark an account that you have verified. It is established, and has a full say while it is credible."""
    return await _one(desk, asked.Vetting(kind="vet", user=account.user))


@router.delete("/v1/vetted", response_model=Stored, responses=failures(404))
async def unvet(user: Text, desk: ReadyDesk) -> Any:
    """End an account's vetting."""
    return await _one(desk, asked.Vetting(kind="unvet", user=user))


@router.post("/v1/revert", response_model=asked.Reverted, responses=failures(404))
async def revert(back: asked.Revert, desk: ReadyDesk) -> Any:
    """Undo a user's statements from a time on. Give `since` or `arrived_since`."""
    arguments = back.user, back.since, back.arrived_since, back.dry_run, back.by or asked.SERVICE, back.reason
    return plain(
        await desk.write(
            desk.live.written, lambda store: history.revert(store, *arguments), [str(back.user)], many=True
        )
    )


@router.get("/v1/history", response_model=asked.History, responses=failures(404))
async def past(user: Text, desk: ReadyDesk, limit: Annotated[int, Query(ge=1, le=shapes.MAX_TARGETS)] = 100) -> Any:
    """The latest of the statements by and about a user, with their bans and reverts. The oldest comes first."""
    table = await desk.in_neo4j(history.history, desk.live.store, user)
    return {"total": len(table), "results": plain(table[-limit:])}


@router.post("/v1/forget", response_model=asked.Forgotten, responses=failures(404))
async def forget(account: asked.AnyAccount, desk: ReadyDesk) -> Any:
    """Remove all that is held on a user, from the graph, the model and memory. On a big graph this takes a while."""
    return vars(await desk.forget(account.user))
