"""The page that acts on accounts, items and cases. It shows what would change, and does just that once confirmed."""

import hashlib
import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import ValidationError
from starlette.datastructures import QueryParams

from trustgraph.cases.findings import KINDS
from trustgraph.changes.kinds import kind_of
from trustgraph.core.errors import ConflictError, InputError, UnknownIdError
from trustgraph.moderation.actions import Action
from trustgraph.service.cases import AsModerator
from trustgraph.service.console.rendering import ROOT, rendered, url
from trustgraph.service.console.sessions import Form
from trustgraph.service.moderator import Moderator, Plan
from trustgraph.service.shapes_of_cases import Decision

router = APIRouter(prefix=ROOT.rstrip("/"), include_in_schema=False)
_NOT_AS_SHOWN = "The date or the accounts have changed since the preview, so nothing was done yet. This is the new one."
_NO_CHANGE = "That would change nothing now, so nothing was done."


@router.get("/act")
async def preview(request: Request, moderator: AsModerator) -> Response:
    return await _preview_page(request, moderator, request.query_params)


@router.post("/act")
async def act(request: Request, moderator: AsModerator, form: Form) -> Response:
    """A list of ticks is too long for an address, so a preview can be asked for here too."""
    if "confirmed" not in form:
        return await _preview_page(request, moderator, form)
    try:
        plan = await moderator.plan(_decision(form, form.get("until")))
        if form["confirmed"] != _as_shown(plan.action):
            raise ConflictError(_NOT_AS_SHOWN)
        if not (entry := await moderator.act(plan.action)):
            raise ConflictError(_NO_CHANGE)
    except (ConflictError, UnknownIdError, InputError) as error:
        # The moderator's choice and reason come back to them, to mend, to confirm or to drop.
        with suppress(ConflictError, UnknownIdError, InputError):
            return await _preview_page(request, moderator, form, error)
        raise
    return RedirectResponse(await _afterwards(moderator, plan, form, entry.id), 303)


def _decision(fields: QueryParams, until: str | None = None) -> Decision:
    name = fields.get("action", "")
    reason = "; ".join(filter(None, (fields.get(part, "").strip() for part in ("recent", "reason"))))
    values: dict[str, Any] = {"action": name, "cases": fields.getlist("case"), "reason": reason or None}
    if name == "revert":
        week_ago = f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%dT%H:%M}"
        values["arrived_since" if fields.get("clock") == "arrival" else "since"] = fields.get("since") or week_ago
    try:
        kind = kind_of(name)
        values[f"{kind}s"] = [] if "whole" in fields else list(map(json.loads, fields.getlist(kind)))
        values["author"] = json.loads(fields.get("author", "null"))
        return Decision(**values, until=until or None, seen=int(fields["seen"]) if "seen" in fields else None)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    except ValueError:
        raise InputError("That address or form is damaged: go back, and try again.") from None


def _as_shown(action: Action) -> str:
    return hashlib.blake2b(repr((action.name, sorted(action.ids), action.cutoff)).encode(), digest_size=8).hexdigest()


def _filter(fields: QueryParams) -> dict[str, Any]:
    """The part of the queue that the moderator is working through, and how many cases of it they have passed over."""
    kind, skipped = fields.get("kind"), fields.get("skipped", "")
    return {
        "kind": kind if kind in KINDS else None,
        "backlog": "backlog" in fields or None,
        "skipped": int(skipped[:9]) if skipped.isdecimal() else None,
    }


async def _preview_page(
    request: Request, moderator: Moderator, fields: QueryParams, problem: Exception | None = None
) -> Response:
    asked, place = _decision(fields), _filter(fields)
    if not (asked.users or asked.items or (asked.cases and "whole" in fields)):
        is_of_one = len(asked.cases) == 1
        return RedirectResponse(url("case" if is_of_one else "", id=asked.cases[:1], **place, unticked=1), 303)
    if problem and asked.cases:  # What is left to act on may be the accounts alone.
        queue = (await moderator.queue())[0]
        still_open = [id for id in asked.cases if (case := queue.case(id)) and not case.closed]
        asked = asked.model_copy(update={"cases": still_open})
    plan = await moderator.plan(asked)
    return rendered(
        request,
        "act",
        200 if not problem else 409 if isinstance(problem, ConflictError) else 422,
        asked=asked,
        typed=fields,
        plan=plan,
        place=place,
        shown=_as_shown(plan.action),
        preview=await moderator.preview(plan.action),
        recent=await moderator.recent_reasons(asked.action),
        problem=problem,
    )


async def _afterwards(moderator: Moderator, plan: Plan, fields: QueryParams, done: str) -> str:
    """What is left of the case, or else the next one."""
    action, place = plan.action, _filter(fields)
    if action.case and "listed" not in fields:
        queue, [case] = (await moderator.queue())[0], plan.cases
        if rest := queue.rest_of(case):
            return url("case", id=rest[0].id, **place, done=done, rest=1)
        if following := queue.following(case, place["skipped"] or 0, place["kind"], bool(place["backlog"])):
            return url("case", id=following[0].id, **place | {"skipped": following[1]}, done=done)
    if "case" in fields or len(action.ids) != 1:
        return url("", **place, done=done)
    return url("account" if action.kind == "user" else "item", **{action.kind: action.ids[0]}, done=done)
