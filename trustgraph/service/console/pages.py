"""The pages that only show."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from trustgraph.cases.findings import KINDS, Kind
from trustgraph.moderation import history
from trustgraph.moderation.accounts import described
from trustgraph.moderation.records import log_filters
from trustgraph.service import moderation
from trustgraph.service.cases import AsModerator
from trustgraph.service.console.rendering import PAGE, ROOT, rendered
from trustgraph.service.moderation import matching_users
from trustgraph.service.moderator import Moderator
from trustgraph.service.shapes import Offset, Text
from trustgraph.service.shapes_of_cases import Key
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.audit import Entry
from trustgraph.store.feed import latest_turns

router = APIRouter(prefix=ROOT.rstrip("/"), include_in_schema=False)
Typed = Annotated[str, Query(max_length=1000)]


async def _entry(moderator: Moderator, id: str | None) -> Entry | None:
    """The action that led here."""
    return next(iter((await moderator.log(id=id))[1]), None) if id else None


async def _described(moderator: Moderator, users: list[str]) -> list[Any]:
    table = pd.DataFrame({"user": pd.Series(users, dtype=object)})
    return await moderator.workers.about(users, lambda snapshot: described(snapshot, table).to_dict("records"))


@router.get("/")
async def queue(
    request: Request, moderator: AsModerator, kind: Kind | None = None, offset: Offset = 0, done: Key | None = None
) -> Response:
    found, is_current = await moderator.queue()
    return rendered(
        request,
        "queue",
        cases=found.cases(kind, slice(offset, offset + PAGE)),
        counts={one: found.count(one) for one in (None, *KINDS)},
        kind=kind,
        offset=offset,
        is_current=is_current,
        users=len(moderator.workers.view.users),
        is_calibrated=moderator.workers.live.store.calibration is not None,
        warned_anchors=moderator.workers.view.snapshot.state.warned_anchors,
        done=await _entry(moderator, done),
    )


@router.get("/case")
async def case(request: Request, moderator: AsModerator, id: Key, offset: Offset = 0, reasons: Offset = 0) -> Response:
    found = await moderator.case(id)
    members = await _described(moderator, list(found.roles)[offset : offset + PAGE])
    earlier = (await moderator.log(users=list(found.roles), items=found.items, limit=5))[1]
    values = {"members": members, "suspects": set(found.suspects), "offset": offset, "reasons": reasons}
    return rendered(request, "case", case=found, earlier=earlier, **values)


@router.get("/accounts")
async def accounts(request: Request, moderator: AsModerator, containing: Typed = "", offset: Offset = 0) -> Response:
    ids = await moderator.workers.quick(matching_users, moderator.workers.view, containing) if containing else []
    found = await _described(moderator, ids[offset : offset + PAGE])
    return rendered(request, "accounts", containing=containing, found=found, total=len(ids), offset=offset)


@router.get("/account")
async def account(
    request: Request,
    moderator: AsModerator,
    user: Text,
    vouchers: Offset = 0,
    objectors: Offset = 0,
    past: Offset = 0,
    complaints: Offset = 0,
    done: Key | None = None,
) -> Response:
    (found, cases), workers = await moderator.account(user), moderator.workers
    return rendered(
        request,
        "account",
        account=found,
        cases=cases,
        history=(await workers.in_neo4j(history.history, workers.live.store, user))[::-1],
        earlier=await moderator.log(users=[found.report.user], limit=5),
        offsets={"vouchers": vouchers, "objectors": objectors, "past": past, "complaints": complaints},
        done=await _entry(moderator, done),
    )


@router.get("/pair")
async def pair(request: Request, moderator: AsModerator, source: Typed = "", target: Typed = "") -> Response:
    def explained(snapshot: Snapshot) -> dict[str, Any]:
        why = snapshot.explain(source, target)
        return {"why": why, "answer": snapshot.state.answers([why.source], [why.target])[0]}

    found = await moderator.workers.about([source, target], explained) if source and target else {"why": None}
    return rendered(request, "pair", source=source, target=target, **found)


@router.get("/changes")
async def changes(request: Request, moderator: AsModerator, since: Typed = "", offset: Offset = 0) -> Response:
    moves = await moderator.workers.slow(lambda snapshot: snapshot.changes(since)) if since else None
    turns = None if since else await moderator.workers.in_neo4j(latest_turns, moderator.workers.live.store, PAGE)
    since = since or f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%d}"
    return rendered(request, "changes", since=since, moves=moves, turns=turns, offset=offset)


@router.get("/own-data")
async def own_data(moderator: AsModerator, user: Text) -> Response:
    found = await moderation.own_data(user, moderator.workers)
    return JSONResponse(found, headers={"Content-Disposition": 'attachment; filename="own-data.json"'})


@router.get("/log")
async def log(
    request: Request,
    moderator: AsModerator,
    containing: Typed = "",
    action: Typed = "",
    since: Typed = "",
    user: Text | None = None,
    offset: Offset = 0,
    done: Key | None = None,
) -> Response:
    filters = log_filters(containing, user, None, action, since or None)
    total, entries = await moderator.log(offset=offset, limit=PAGE, **filters)
    asked = {"containing": containing, "action": action, "since": since, "user": user, "offset": offset}
    return rendered(request, "log", total=total, entries=entries, done=await _entry(moderator, done), **asked)
