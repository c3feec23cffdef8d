"""Signing in and out, the files that pages load, and forms that no other site can send."""

import hmac
import re
from importlib.resources import files
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import QueryParams

from trustgraph.moderation.sessions import Session
from trustgraph.service.console.rendering import ROOT, rendered, url
from trustgraph.service.workers import ReadyWorkers

COOKIE = "trustgraph_session"
_FILES = {"style.css": "text/css", "script.js": "text/javascript", "icon.svg": "image/svg+xml"}
OPEN_PATHS = {"/", ROOT.rstrip("/"), *(ROOT + name for name in ("sign-in", *_FILES))}
_OWN_PAGE = re.compile(r"[a-z-]*(\?[!-~]*)?")
router = APIRouter(include_in_schema=False)


async def _form(request: Request) -> QueryParams:
    """The browser must say that the form is ours, and it must carry the session's key, which only our pages have."""
    form = QueryParams(parse_qsl((await request.body()).decode(errors="replace")))
    key = request.scope.get("form_key") or ""
    is_ours = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not is_ours or not (
        request.url.path in OPEN_PATHS or hmac.compare_digest(form.get("key", "").encode(), key.encode())
    ):
        raise HTTPException(403, "That form came from another site, or from before you signed in, so nothing was done.")
    return form


Form = Annotated[QueryParams, Depends(_form)]


def to_sign_in(path: str, query: bytes, is_get: bool) -> Response:
    page = path.removeprefix(ROOT)
    wanted = f"{page}?{query.decode(errors='replace')}".rstrip("?") if is_get else ""
    return RedirectResponse("../" * page.count("/") + url("sign-in", next=wanted), 303)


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
    return rendered(request, "sign_in", next=next, problem="", token=None)


@router.post(ROOT + "sign-in")
async def sign_in(request: Request, form: Form, workers: ReadyWorkers) -> Response:
    access, wanted = request.app.state.access, form.get("next", "")
    token = await access.of_secret(form.get("token", "").encode())
    if not token or not token.may("moderate"):
        problem = "That isn't one of this service's tokens, or it has been revoked."
        if token:
            problem = f"That token has the role {token.role}. The console names objectors, so it needs moderate."
        return rendered(request, "sign_in", 403, next=wanted, problem=problem, token=None)
    session = Session(token)
    await workers.write(session.begin, workers.live.store)
    answer = RedirectResponse(f"./{wanted if _OWN_PAGE.fullmatch(wanted) else ''}", 303)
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
