"""What every request passes before its body is parsed: the token, the limit on size, and the count."""

import time

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trustgraph.core.errors import ServerError
from trustgraph.service.access import Access
from trustgraph.service.console import sessions
from trustgraph.service.console.rendering import ROOT
from trustgraph.service.errors import answer_to, failure
from trustgraph.service.metrics import Metrics
from trustgraph.service.workers import Workers

MAX_BODY_BYTES = 2**20
# These hold nothing of the graph.
OPEN_PATHS = {"/healthz", "/readyz", "/openapi.json", *sessions.OPEN_PATHS}
_TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES:,} bytes."
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Gate:
    def __init__(self, app: ASGIApp, workers: Workers, access: Access, metrics: Metrics) -> None:
        self._app, self._workers, self._access, self._metrics = app, workers, access, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, started, status, received = dict(scope["headers"]), time.perf_counter(), 500, 0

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

        try:
            await (await self._refusal(scope, limited, headers) or self._app)(scope, limited, noted)
        finally:
            # Only our own routes are labels, so that a caller can't make up any number of them.
            route = scope["path"] if "route" in scope and status != 405 else "other"
            self._metrics.note(route, status, time.perf_counter() - started)

    async def _refusal(self, scope: Scope, receive: Receive, headers: dict[bytes, bytes]) -> ASGIApp | None:
        scope["token"], path = None, scope["path"]
        if path not in OPEN_PATHS:
            try:
                await self._identify(scope, headers)
                if not scope["token"] and path.startswith(ROOT):
                    return await sessions.to_sign_in(Request(scope, receive))
            except (HTTPException, ServerError) as error:
                return answer_to(Request(scope), error)
            if not scope["token"]:
                return failure(401, "Give the header `Authorization: Bearer TOKEN`, with one of this service's tokens.")
        return failure(413, _TOO_LARGE) if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES else None

    async def _identify(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        """A cookie opens only the console, and a header only the API, so no site can borrow a browser's rights."""
        if not scope["path"].startswith(ROOT):
            scope["token"] = await self._access.of_header(headers.get(b"authorization", b""))
        elif session := await self._access.of_cookie(Request(scope).cookies.get(sessions.COOKIE, ""), self._workers):
            scope.update(token=session.token, session=session, form_key=session.form_key)
