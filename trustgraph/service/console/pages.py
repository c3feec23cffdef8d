"""The pages that only show."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from trustgraph.cases.findings import Kind
from trustgraph.core import ids
from trustgraph.core.errors import InputError, UnknownIdError
from trustgraph.moderation import history
from trustgraph.moderation.accounts import described
from trustgraph.moderation.items import item_view
from trustgraph.moderation.records import log_filters
from trustgraph.runtime.changes import changes as moved_since
from trustgraph.service import moderation
from trustgraph.service.cases import AsModerator
from trustgraph.service.console.rendering import KINDS, PAGE, ROOT, rendered
from trustgraph.service.moderator import Moderator
from trustgraph.service.shapes import Offset, Text
from trustgraph.service.shapes_of_cases import MAX_ACCOUNTS, Key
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


def _as_meant(moderator: Moderator, typed: str) -> str:
    return typed if typed in moderator.workers.view.users.index else ids.unpadded(typed)


@router.get("/")
async def queue(
    request: Request,
    moderator: AsModerator,
    kind: Kind | None = None,
    backlog: bool = False,
    offset: Offset = 0,
    done: Key | None = None,
    unticked: bool = False,
) -> Response:
    found, is_current = await moderator.queue()
    return rendered(
        request,
        "queue",
        cases=found.cases(kind, slice(offset, offset + PAGE), backlog),
        counts={one: found.count(one, backlog) for one in (None, *KINDS)},
        others=found.count(kind, not backlog),
        place={"kind": kind, "backlog": backlog or None},
        offset=offset,
        unticked=unticked,
        is_current=is_current,
        users=moderator.workers.view.users.count,
        is_calibrated=moderator.workers.live.store.calibration is not None,
        warned_anchors=moderator.workers.view.warned_anchors,
        done=await _entry(moderator, done),
    )


@router.get("/case")
async def case(
    request: Request,
    moderator: AsModerator,
    id: Key,
    kind: Kind | None = None,
    backlog: bool = False,
    offset: Offset = 0,
    reasons: Offset = 0,
    skipped: Offset = 0,
    done: Key | None = None,
    rest: bool = False,
    unticked: bool = False,
) -> Response:
    """One page has as many accounts as an action takes, so that no tick is ever out of sight."""
    queue, is_current = await moderator.queue()
    if not (found := queue.case(id)):
        if not (earlier := (await moderator.log(users=[], in_case=id, limit=PAGE))[1]):
            raise UnknownIdError("There is no such case, or its evidence has gone.")
        return rendered(request, "gone", earlier=earlier)
    return rendered(
        request,
        "case",
        case=found,
        members=await _described(moderator, list(found.roles)[offset : offset + MAX_ACCOUNTS]),
        suspects=set(found.suspects),
        undecided=set(found.open_users),
        earlier=(await moderator.log(users=list(found.roles), items=found.items, in_case=id, limit=5))[1],
        following=queue.following(found, skipped, kind, backlog),
        place={"kind": kind, "backlog": backlog or None, "skipped": skipped or None},
        is_current=is_current,
        offset=offset,
        reasons=reasons,
        rest=rest,
        unticked=unticked,
        done=await _entry(moderator, done),
    )


@router.get("/accounts")
async def accounts(
    request: Request, moderator: AsModerator, containing: Typed = "", offset: Offset = 0, items: Offset = 0
) -> Response:
    return await _search_page(request, moderator, containing, {"offset": offset, "items": items})


async def _search_page(
    request: Request, moderator: Moderator, typed: str, offsets: dict[str, int], problem: Exception | None = None
) -> Response:
    workers, users, items = moderator.workers, list[str](), list[str]()
    if typed:
        data = await workers.in_neo4j(workers.live.cases.ratings)
        users = await workers.quick(ids.containing, workers.view.users.index, typed)
        items = await workers.quick(ids.containing, data.items if data else (), typed)
    start = offsets.get("offset", 0)
    found = {"found": await _described(moderator, users[start : start + PAGE]), "total": len(users), "items": items}
    values = {"containing": ids.unpadded(typed), "offsets": offsets, "problem": problem}
    return rendered(request, "accounts", 404 if problem else 200, **found, **values)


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
    try:
        (found, cases), workers = await moderator.account(_as_meant(moderator, user)), moderator.workers
    except UnknownIdError as error:
        return await _search_page(request, moderator, user, {}, error)
    rows = (await workers.in_neo4j(history.history, workers.live.store, found.report.user))[::-1]
    return rendered(
        request,
        "account",
        account=found,
        cases=cases,
        history=rows,
        bans=history.reasons_for_ban(rows),
        earlier=await moderator.log(users=[found.report.user], limit=5),
        offsets={"vouchers": vouchers, "objectors": objectors, "past": past, "complaints": complaints},
        done=await _entry(moderator, done),
    )


@router.get("/item")
async def item(
    request: Request, moderator: AsModerator, item: Text, offset: Offset = 0, done: Key | None = None
) -> Response:
    workers = moderator.workers
    data = await workers.in_neo4j(workers.live.cases.ratings)
    if not data or not (named := [id for id in (item, ids.unpadded(item)) if id in data.items]):
        return await _search_page(request, moderator, item, {}, ids.unknown_ids("item", [item]))
    found = await workers.quick(item_view, data, named[0])
    queue = (await workers.in_neo4j(workers.live.cases.queue))[0]
    return rendered(
        request,
        "item",
        item=found,
        raters=await workers.about([], lambda snapshot: described(snapshot, found.raters[offset : offset + PAGE])),
        cases=queue.cases_of_item(found.item) if queue else [],
        earlier=(await moderator.log(users=[], items=[found.item], limit=5))[1],
        offset=offset,
        done=await _entry(moderator, done),
    )


@router.get("/pair")
async def pair(request: Request, moderator: AsModerator, source: Typed = "", target: Typed = "") -> Response:
    source, target = (typed and _as_meant(moderator, typed) for typed in (source, target))

    def explained(snapshot: Snapshot) -> dict[str, Any]:
        why, state = snapshot.explain(source, target), snapshot.state
        viewer, viewed = state.users.positions([source, target])
        returned = {"trusts": state.graph.trust[viewed, viewer], "distrusts": state.graph.distrust[viewed, viewer]}
        return {"why": why, "answer": state.answers([why.source], [why.target])[0], "returned": returned}

    values: dict[str, Any] = {"source": source, "target": target, "why": None, "problem": None}
    try:
        values |= await moderator.workers.about([source, target], explained) if source and target else {}
    except (UnknownIdError, InputError) as error:
        values["problem"] = error
    return rendered(request, "pair", 404 if values["problem"] else 200, **values)


@router.get("/changes")
async def changes(request: Request, moderator: AsModerator, since: Typed = "", offset: Offset = 0) -> Response:
    store = moderator.workers.live.store
    moves = await moderator.workers.slow(lambda snapshot: moved_since(snapshot, store, since)) if since else None
    turns = None if since else await moderator.workers.in_neo4j(latest_turns, store, PAGE)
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
    filters = log_filters(ids.composed(ids.unpadded(containing)), user, None, action, since or None)
    total, entries = await moderator.log(offset=offset, limit=PAGE, **filters)
    asked = {"containing": containing, "action": action, "since": since, "user": user, "offset": offset}
    return rendered(request, "log", total=total, entries=entries, done=await _entry(moderator, done), **asked)
