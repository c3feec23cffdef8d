"""The pages that undo, forget, and manage tokens. A form that isn't `confirmed`, or is refused, is shown again."""

from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import QueryParams

from trustgraph.core.errors import InputError
from trustgraph.core.ids import as_id
from trustgraph.moderation.tokens import ROLES, list_tokens
from trustgraph.service import cases
from trustgraph.service.access import require_own_token, signature
from trustgraph.service.cases import AsModerator
from trustgraph.service.console.rendering import ROOT, rendered, url
from trustgraph.service.console.sessions import Form
from trustgraph.service.moderator import Moderator, check_reason
from trustgraph.service.shapes import Text
from trustgraph.service.shapes_of_cases import Key, NewToken

router = APIRouter(prefix=ROOT.rstrip("/"), include_in_schema=False)
_OWN_TOKEN = [Depends(require_own_token)]
_UNTYPED = QueryParams()


def _shown(request: Request, template: str, typed: QueryParams, problem: Exception | None, **values: Any) -> Response:
    return rendered(request, template, 422 if problem else 200, typed=typed, problem=problem, **values)


@router.get("/undo")
async def preview_undo(request: Request, moderator: AsModerator, id: Key) -> Response:
    return await undo(request, moderator, id, _UNTYPED)


@router.post("/undo")
async def undo(request: Request, moderator: AsModerator, id: Key, form: Form) -> Response:
    problem = None
    if "confirmed" in form:
        try:
            return RedirectResponse(url("log", done=(await moderator.undo(id, form.get("reason"))).id), 303)
        except InputError as error:
            problem = error
    entry, found = await moderator.preview_of_undo(id)
    return _shown(request, "undo", form, problem, entry=entry, preview=found)


@router.get("/forget")
async def preview_forget(request: Request, moderator: AsModerator, user: Text) -> Response:
    return await forget(request, moderator, user, _UNTYPED)


@router.post("/forget")
async def forget(request: Request, moderator: AsModerator, user: Text, form: Form) -> Response:
    problem = None
    if "confirmed" in form:
        try:
            check_reason(reason := form.get("reason"))
        except InputError as error:
            problem = error
        else:
            if "sure" not in form:
                return _shown(request, "forget_again", form, None, user=user)
            who = signature(moderator.token, reason=reason)
            report = await moderator.workers.forget(user, who, form.getlist("redact"), "ban" in form)
            return rendered(request, "forgotten", report=report)
    report, found = await moderator.preview_of_forgetting(user)
    return _shown(request, "forget", form, problem, user=user, report=report, preview=found)


@router.get("/tokens", dependencies=_OWN_TOKEN)
async def tokens(request: Request, moderator: AsModerator) -> Response:
    return await _tokens_page(request, moderator, _UNTYPED)


@router.post("/tokens", dependencies=_OWN_TOKEN)
async def change_tokens(request: Request, moderator: AsModerator, form: Form) -> Response:
    if "confirmed" not in form:
        return (
            _shown(request, "revoke", form, None) if "revoke" in form else await _tokens_page(request, moderator, form)
        )
    try:
        if "revoke" in form:
            await cases.revoke_token(as_id(form["revoke"]), moderator.workers, moderator.token)
            return RedirectResponse(url("tokens"), 303)
        asked = NewToken.model_construct(name=form.get("name", "").strip(), role=form.get("role"))
        made = await cases.create_token(asked, moderator.workers, moderator.token, request)
    except InputError as error:
        return await _tokens_page(request, moderator, form, problem=error)
    return await _tokens_page(request, moderator, _UNTYPED, made)


async def _tokens_page(
    request: Request, moderator: Moderator, typed: QueryParams, made: Any = None, problem: Exception | None = None
) -> Response:
    table = await moderator.workers.in_neo4j(list_tokens, moderator.workers.live.store)
    return _shown(
        request, "tokens", typed, problem, tokens=table[::-1].to_dict("records"), made=made, roles=ROLES[::-1]
    )
