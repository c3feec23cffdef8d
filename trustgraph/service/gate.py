"""What every request passes before its body is parsed: the token, the limit on size, and the count."""

import time

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trustgraph.service.access import Access
from trustgraph.service.console import sessions
from trustgraph.service.console.rendering import ROOT
from trustgraph.service.errors import failure
from trustgraph.service.metrics import Metrics

MAX_BODY_BYTES = 2**20
# These hold nothing of the graph.
OPEN_PATHS = {"/healthz", "/readyz", "/openapi.json", *sessions.OPEN_PATHS}
_TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES:,} bytes."
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Gate:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, started, status, received = dict(scope["headers"]), time.perf_counter(), 500, 0
        # A cookie opens only the console, and a header only the API, so no other site can borrow a browser's rights.
        in_console, is_open = scope["path"].startswith(ROOT), scope["path"] in OPEN_PATHS
        if is_open:
            scope["token"] = None
        elif in_console:
            cookie = HTTPConnection(scope).cookies.get(sessions.COOKIE, "")
            scope["token"], scope["form_key"] = await self._access.of_session(cookie)
        else:
            scope["token"] = await self._access.of_header(headers.get(b"authorization", b""))

        async def limited() -> Message:
            """A body that comes in chunks states no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def noted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        answer = self._app
        if in_console and not (is_open or scope["token"]):
            answer = sessions.to_sign_in(scope["path"], scope["query_string"], scope["method"] == "GET")
        elif not (is_open or scope["token"]):
            answer = failure(401, "Give the header `Authorization: Bearer TOKEN`, with one of this service's tokens.")
        elif int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            answer = failure(413, _TOO_LARGE)
        try:
            await answer(scope, limited, noted)
        finally:
            # Only our own routes are labels, so that a caller can't make up any number of them.
            route = scope["path"] if "route" in scope and status != 405 else "other"
            self._metrics.note(route, status, time.perf_counter() - started)
