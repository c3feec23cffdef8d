"""Limits on connections and on requests' heads, which hold before any token is read.

uvicorn's own options fall short. `timeout_keep_alive` starts only after an answer, and any byte cancels it.
`limit_concurrency` closes no silent connection, so those would lock everyone out. And only h11 bounds a head.
So this extends its protocol class, which is no public interface, and pyproject.toml bounds its version.
"""

import asyncio
import sys
import time
from http import HTTPStatus
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from trustgraph.service.errors import failure

# A query with two of the longest ids takes 24 KB.
MAX_HEAD_BYTES, MAX_HEADERS = 2**15, 100
# With those to Neo4j, this stays under the usual limit of 1,024 open files.
MAX_CONNECTIONS = 512
FIRST_REQUEST_SECONDS = 10
# Longer than clients' pools and proxies keep an idle connection, so that none sends on one that we are closing.
KEEP_ALIVE_SECONDS = 120


class _Parser(h11.Connection):
    def next_event(self) -> Any:
        """h11 checks only a head that is still arriving, and a parsed header takes many times its own size."""
        event = super().next_event()
        if isinstance(event, h11.Request):
            size = len(event.target) + sum(len(name) + len(value) for name, value in event.headers)
            if size > MAX_HEAD_BYTES or len(event.headers) > MAX_HEADERS:
                raise h11.RemoteProtocolError("The head is too large.", 431)
        return event


class BoundedConnection(H11Protocol):
    """A client has a set time to take our answer and send a whole request, however it spreads the bytes."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.conn = _Parser(h11.SERVER, MAX_HEAD_BYTES)
        self._allow(FIRST_REQUEST_SECONDS)
        if len(self.connections) > MAX_CONNECTIONS:
            self._make_room()

    def on_response_complete(self) -> None:
        self._allow(KEEP_ALIVE_SECONDS)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._unset_keepalive_if_required()  # After a reset, uvicorn's timer would keep the buffers for minutes.
        if self._deadline:
            self._deadline.cancel()

    def send_400_response(self, msg: str) -> None:
        """uvicorn calls this while it handles the parser's error."""
        if getattr(sys.exception(), "error_status_hint", None) == 431:
            self._refuse(431, f"The address and headers are over {MAX_HEAD_BYTES:,} bytes, or {MAX_HEADERS} headers.")
        else:
            self._refuse(400, "The request isn't valid HTTP.")

    @property
    def awaits_client(self) -> bool:
        return self.conn.their_state in (h11.IDLE, h11.SEND_BODY) or self.transport.get_write_buffer_size() > 0

    def _allow(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        # uvloop's own clock goes by milliseconds, in which a whole crowd would tie.
        self.waiting_since, self._deadline = time.monotonic(), self.loop.call_later(seconds, self._expire)

    def _expire(self) -> None:
        if self.awaits_client:
            self.drop()
        elif self in self.connections:
            self._allow(FIRST_REQUEST_SECONDS)

    def _make_room(self) -> None:
        """Whoever has kept us waiting longest goes, so that idle connections can't keep a client out."""
        others = (other for other in self.connections if isinstance(other, BoundedConnection) and other is not self)
        if waiting := [other for other in others if other.awaits_client]:
            min(waiting, key=lambda other: other.waiting_since).drop()
        else:
            self._refuse(503, f"The service is answering {MAX_CONNECTIONS} requests; try again.")

    def drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()

    def _refuse(self, status: int, message: str) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            answer = failure(status, message, {"Connection": "close"})
            head = h11.Response(status_code=status, headers=answer.raw_headers, reason=HTTPStatus(status).phrase)
            self.transport.write((self.conn.send(head) or b"") + answer.body)
        if self.cycle:
            self.cycle.disconnected = True
        self.transport.close()
