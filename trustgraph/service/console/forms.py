"""The pages that act. Each shows on GET what it would change, and does it on POST."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import ValidationError
from starlette.datastructures import QueryParams

from trustgraph.core.errors import ConflictError, InputError
from trustgraph.core.ids import as_id
from trustgraph.moderation.tokens import ROLES, list_tokens
from trustgraph.service import cases
from trustgraph.service.access import require_own_token, signature
from trustgraph.service.cases import AsModerator
from trustgraph.service.console.rendering import ROOT, rendered, url
from trustgraph.service.console.sessions import Form
from trustgraph.service.moderator import Moderator, check_reason
from trustgraph.service.shapes import Offset, Text
from trustgraph.service.shapes_of_cases import Decision, Key, NewToken

router = APIRouter(prefix=ROOT.rstrip("/"), include_in_schema=False)
_OWN_TOKEN = [Depends(require_own_token)]


def _decision(fields: QueryParams) -> Decision:
    """With `whole`, a case's page asks for all of its suspects, also those on its other pages."""
    name, whole = fields.get("action"), "whole" in fields or fields.get("action") == "withdraw"
    week_ago = f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%dT%H:%M}"
    values: dict[str, Any] = {key: fields.get(key) or None for key in ("action", "case", "reason")}
    if name == "revert":
        values["arrived_since" if fields.get("clock") == "arrival" else "since"] = fields.get("since") or week_ago
    if fields.get("until"):
        values["until"] = fields["until"]
    try:
        values["author"] = next(iter(_ids(fields, "author")), None)
        values |= {"users": [] if whole else _ids(fields, "user"), "items": _ids(fields, "item")}
        asked = Decision(**values, seen=int(fields["seen"]) if "seen" in fields else None)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    except ValueError:
        raise InputError("That address or form is damaged: go back, and try again.") from None
    if not (whole or asked.users or asked.items):
        raise InputError("Tick one account or more first.")
    return asked


def _ids(fields: QueryParams, name: str) -> list[Any]:
    return [json.loads(id) for id in fields.getlist(name)]


async def _preview_page(
    request: Request, moderator: Moderator, asked: Decision, offset: int, problem: str = ""
) -> Response:
    plan = await moderator.plan(asked)
    values = {"asked": asked, "action": plan.action, "closes": plan.closes, "offset": offset, "problem": problem}
    return rendered(request, "act", 409 if problem else 200, preview=await moderator.preview(plan.action), **values)


@router.get("/act")
async def preview(request: Request, moderator: AsModerator, offset: Offset = 0) -> Response:
    return await _preview_page(request, moderator, _decision(request.query_params), offset)


@router.post("/act")
async def act(request: Request, moderator: AsModerator, form: Form) -> Response:
    asked = _decision(form)
    try:
        entry = await moderator.act((await moderator.plan(asked)).action)
    except ConflictError as conflict:
        # The moderator's choice and reason come back to them, beside the other's, to confirm or to drop.
        for again in (asked, asked.model_copy(update={"case": None})):
            with suppress(ConflictError, InputError):
                return await _preview_page(request, moderator, again, 0, str(conflict))
        raise
    if asked.case or len(asked.users) != 1:
        return RedirectResponse(url("", done=entry.id), 303)
    return RedirectResponse(url("account", user=asked.users[0], done=entry.id), 303)


@router.get("/undo")
async def preview_undo(request: Request, moderator: AsModerator, id: Key, offset: Offset = 0) -> Response:
    entry, found = await moderator.preview_of_undo(id)
    return rendered(request, "undo", entry=entry, preview=found, offset=offset)


@router.post("/undo")
async def undo(moderator: AsModerator, id: Key, form: Form) -> Response:
    return RedirectResponse(url("log", done=(await moderator.undo(id, form.get("reason"))).id), 303)


@router.get("/forget")
async def preview_forget(request: Request, moderator: AsModerator, user: Text, offset: Offset = 0) -> Response:
    report, found = await moderator.preview_of_forgetting(user)
    return rendered(request, "forget", user=user, report=report, preview=found, offset=offset, reason=None)


@router.post("/forget")
async def forget(request: Request, moderator: AsModerator, user: Text, form: Form) -> Response:
    check_reason(reason := form.get("reason"))
    redact, ban = form.getlist("redact"), "ban" in form
    if "sure" not in form:
        return rendered(request, "forget", user=user, reason=reason, redact=redact, ban=ban)
    report = await moderator.workers.forget(user, signature(moderator.token, reason=reason), redact, ban)
    return rendered(request, "forgotten", report=report)


@router.get("/tokens", dependencies=_OWN_TOKEN)
async def tokens(request: Request, moderator: AsModerator) -> Response:
    return await _tokens_page(request, moderator)


@router.post("/tokens", dependencies=_OWN_TOKEN)
async def change_tokens(request: Request, moderator: AsModerator, form: Form) -> Response:
    try:
        if "revoke" in form:
            await cases.revoke_token(as_id(form["revoke"]), moderator.workers, moderator.token)
            return RedirectResponse(url("tokens"), 303)
        asked = NewToken.model_construct(name=form.get("name", "").strip(), role=form.get("role"))
        made = await cases.create_token(asked, moderator.workers, moderator.token, request)
    except InputError as error:
        return await _tokens_page(request, moderator, problem=str(error))
    return await _tokens_page(request, moderator, made)


async def _tokens_page(request: Request, moderator: Moderator, made: Any = None, problem: str = "") -> Response:
    table = await moderator.workers.in_neo4j(list_tokens, moderator.workers.live.store)
    values = {"tokens": table[::-1].to_dict("records"), "made": made, "problem": problem, "roles": ROLES[::-1]}
    return rendered(request, "tokens", 422 if problem else 200, **values)
