"""Signing in and out, the files that pages load, and forms that no other site can send."""

import hmac
import re
from importlib.resources import files
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import QueryParams

from trustgraph.moderation.sessions import Session
from trustgraph.service.console.rendering import ROOT, kept_fields, own_page, rendered, url
from trustgraph.service.workers import ReadyWorkers

COOKIE = "trustgraph_session"
_FILES = {"style.css": "text/css", "script.js": "text/javascript", "icon.svg": "image/svg+xml"}
OPEN_PATHS = {"/", ROOT.rstrip("/"), *(ROOT + name for name in ("sign-in", *_FILES))}
_FORMS = ("act", "undo", "forget", "tokens")
_OWN_PAGE = re.compile(r"[a-z-]*(\?[!-~]*)?")
router = APIRouter(include_in_schema=False)


async def _sent(request: Request) -> QueryParams | None:
    """None if the browser says that it came from another site."""
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return None
    return QueryParams(parse_qsl((await request.body()).decode(errors="replace")))


async def _form(request: Request) -> QueryParams:
    """It must carry the session's key, which only our pages have."""
    if (form := await _sent(request)) is None:
        raise HTTPException(403, "That form came from another site.")
    if request.url.path not in OPEN_PATHS:
        request.scope["form"] = form
        if not hmac.compare_digest(form.get("key", "").encode(), request.scope["form_key"].encode()):
            raise HTTPException(403, "That form is from before you signed in.")
    return form


Form = Annotated[QueryParams, Depends(_form)]


async def to_sign_in(request: Request) -> Response:
    """For a request with no session. A form waits in the page until its sender has signed in again."""
    page, is_get = request.scope["path"].removeprefix(ROOT), request.method == "GET"
    if not is_get and page in _FORMS and (form := await _sent(request)):
        return _sign_in_page(request, own_page(request), urlencode(kept_fields(form)), status=403)
    return RedirectResponse("../" * page.count("/") + url("sign-in", next=own_page(request) if is_get else ""), 303)


def _sign_in_page(request: Request, wanted: str, kept: str = "", problem: str = "", status: int = 200) -> Response:
    return rendered(request, "sign_in", status, next=wanted, kept=kept, problem=problem, token=None)


@router.get("/")
@router.get(ROOT.rstrip("/"))
async def front_door() -> Response:
    return RedirectResponse(f".{ROOT}", 303)


async def _file(request: Request) -> Response:
    name = request.url.path.removeprefix(ROOT)
    return Response(files(__package__).joinpath("static", name).read_bytes(), media_type=_FILES[name])


for _name in _FILES:
    router.get(ROOT + _name)(_file)


@router.get(ROOT + "sign-in")
async def sign_in_page(request: Request, next: str = "") -> Response:
    return _sign_in_page(request, next)


@router.post(ROOT + "sign-in")
async def sign_in(request: Request, form: Form, workers: ReadyWorkers) -> Response:
    access, wanted, kept = request.app.state.access, form.get("next", ""), form.get("kept", "")
    token = await access.of_secret(form.get("token", "").strip().encode())
    if not token or not token.may("moderate"):
        problem = "That isn't one of this service's tokens, or it has been revoked."
        if token:
            problem = f"That token has the role {token.role}. The console names objectors, so it needs moderate."
        return _sign_in_page(request, wanted, kept, problem, 403)
    session = Session(token)
    await workers.write(session.begin, workers.live.store)
    wanted = wanted if _OWN_PAGE.fullmatch(wanted) else ""
    answer: Response = RedirectResponse(f"./{wanted}", 303)
    if kept and wanted:
        fields = kept_fields(QueryParams(kept))
        answer = rendered(request, "signed_in", page=wanted, fields=fields, token=token, form_key=session.form_key)
    # With no path, the cookie is for the console's folder as the browser sees it, under any prefix of a proxy.
    answer.set_cookie(COOKIE, session.cookie, path=None, httponly=True, secure=not _is_plain_http(request))
    return answer


@router.post(ROOT + "sign-out")
async def sign_out(request: Request, form: Form, workers: ReadyWorkers) -> Response:
    await workers.write(request.scope["session"].end, workers.live.store)
    answer = RedirectResponse(url("sign-in"), 303)
    answer.set_cookie(COOKIE, "", max_age=0, path=None, httponly=True, secure=not _is_plain_http(request))
    return answer


def _is_plain_http(request: Request) -> bool:
    """A browser says how it came, whatever a proxy passes on. A false claim only harms the claimant's own cookie."""
    scheme = request.headers.get("x-forwarded-proto", request.url.scheme)
    return request.headers.get("origin", f"{scheme}:").lower().startswith("http:")
