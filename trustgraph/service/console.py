"""The console: three static files, which hold no data, and the pages that they fetch with the token."""

from importlib.resources import files

from fastapi import APIRouter, Depends, Response
from fastapi.responses import PlainTextResponse

from trustgraph.service.desk import ReadyDesk, require_full_token
from trustgraph.service.shapes import Text

router = APIRouter(include_in_schema=False)
# A frame inherits this, and the pages in frames have Bokeh inline. They are sandboxed, and can't reach the token.
_POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_FULL = [Depends(require_full_token)]


def _static(name: str, kind: str) -> Response:
    content = files("trustgraph.service").joinpath("static", name).read_bytes()
    return Response(content, headers={"Content-Security-Policy": _POLICY}, media_type=f"text/{kind}")


@router.get("/")
async def shell() -> Response:
    return _static("index.html", "html")


@router.get("/console/script.js")
async def script() -> Response:
    return _static("script.js", "javascript")


@router.get("/console/style.css")
async def style() -> Response:
    return _static("style.css", "css")


# Pages go as plain text, so that no browser ever runs one outside the sandbox.
@router.get("/console/report", dependencies=_FULL, response_class=PlainTextResponse)
async def report_page(user: Text, desk: ReadyDesk) -> str:
    return await desk.slow(lambda snapshot: snapshot.report(user).html())


@router.get("/console/pair", dependencies=_FULL, response_class=PlainTextResponse)
async def pair_page(source: Text, target: Text, desk: ReadyDesk) -> str:
    return await desk.slow(lambda snapshot: snapshot.explain(source, target).html())


@router.get("/console/rings", dependencies=_FULL, response_class=PlainTextResponse)
async def rings_page(desk: ReadyDesk) -> str:
    return await desk.slow(lambda snapshot: snapshot.rings_html())
