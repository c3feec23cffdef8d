"""Routes that write. Each answers once Neo4j has the edit and the next answer reflects it, and is safe to repeat."""

from typing import Any

from fastapi import APIRouter, Depends

from trustgraph.core.reports import PairChanges
from trustgraph.service import shapes
from trustgraph.service.desk import ReadyDesk, require_full_token
from trustgraph.service.shapes import Stored, Text, failures

router = APIRouter(tags=["edits"], dependencies=[Depends(require_full_token)], responses=failures(403, 409))


def _stored(changes: PairChanges) -> dict[str, str]:
    return {"result": next((name for name, count in vars(changes).items() if count), "unchanged")}


@router.put("/v1/statements", response_model=Stored)
async def state(said: shapes.Statement, desk: ReadyDesk) -> Any:
    """Store trust or distrust, in place of whatever the source said of the target. New users are made."""
    return _stored(await desk.edit(desk.live.state, said.source, said.target, said.weight, said.time))


@router.delete("/v1/statements", response_model=Stored)
async def retract(source: Text, target: Text, desk: ReadyDesk) -> Any:
    """Take back whatever the source said of the target."""
    return _stored(await desk.edit(desk.live.state, source, target, 0, None))


@router.put("/v1/ratings", response_model=Stored)
async def rate(rated: shapes.Rating, desk: ReadyDesk) -> Any:
    """Store a rating. New users and items are made."""
    return _stored(await desk.edit(desk.live.rate, rated.user, rated.item, rated.rating, rated.time))


@router.delete("/v1/ratings", response_model=Stored)
async def unrate(user: Text, item: Text, desk: ReadyDesk) -> Any:
    """Take back a rating."""
    return _stored(await desk.edit(desk.live.unrate, user, item))


@router.put("/v1/events", response_model=Stored)
async def interact(event: shapes.Event, desk: ReadyDesk) -> Any:
    """Note a click or a purchase. A pair that has one already stays as it is. New users and items are made."""
    return _stored(await desk.edit(desk.live.interact, event.user, event.item, event.time))


@router.put("/v1/withdrawn", response_model=Stored, responses=failures(404))
async def withdraw(named: shapes.Item, desk: ReadyDesk) -> Any:
    """Keep an item off every list."""
    return {"result": "added" if (await desk.edit(desk.live.set_withdrawn, named.item, True)).items else "unchanged"}


@router.delete("/v1/withdrawn", response_model=Stored, responses=failures(404))
async def reinstate(item: Text, desk: ReadyDesk) -> Any:
    """Let a withdrawn item be listed again."""
    return {"result": "removed" if (await desk.edit(desk.live.set_withdrawn, item, False)).items else "unchanged"}


@router.put("/v1/bans", response_model=Stored, responses=failures(404))
async def ban(account: shapes.Account, desk: ReadyDesk) -> Any:
    """A banned user passes no trust and has no say in verdicts or recommendations. Every statement stays."""
    return {"result": "added" if (await desk.edit(desk.live.set_ban, account.user, True)).users else "unchanged"}


@router.delete("/v1/bans", response_model=Stored, responses=failures(404))
async def unban(user: Text, desk: ReadyDesk) -> Any:
    """End a ban."""
    return {"result": "removed" if (await desk.edit(desk.live.set_ban, user, False)).users else "unchanged"}


@router.put("/v1/vetted", response_model=Stored, responses=failures(404))
async def vet(account: shapes.Account, desk: ReadyDesk) -> Any:
    """Mark an account that you have verified. It is established, and has a full say while it is credible."""
    return {"result": "added" if (await desk.edit(desk.live.set_vetted, account.user, True)).users else "unchanged"}


@router.delete("/v1/vetted", response_model=Stored, responses=failures(404))
async def unvet(user: Text, desk: ReadyDesk) -> Any:
    """End an account's vetting."""
    return {"result": "removed" if (await desk.edit(desk.live.set_vetted, user, False)).users else "unchanged"}


@router.post("/v1/forget", response_model=shapes.Forgotten, responses=failures(404))
async def forget(account: shapes.AnyAccount, desk: ReadyDesk) -> Any:
    """Remove all that is held on a user, from the graph, the model and memory. On a big graph this takes a while."""
    return vars(await desk.forget(account.user))
