"""The application, and running it until a signal drains it."""

import gc
import logging
import os
import signal
import socket
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from trustgraph.compute import heap
from trustgraph.compute.threads import one_blas_thread
from trustgraph.core.errors import InputError
from trustgraph.runtime.connection import open_connection
from trustgraph.runtime.live import FORGET_WAIT_SECONDS, LiveGraph
from trustgraph.service import cases, edits, feed, moderation, questions
from trustgraph.service.access import Access
from trustgraph.service.connections import KEEP_ALIVE_SECONDS, BoundedConnection
from trustgraph.service.console import deciding, forms, pages, sessions
from trustgraph.service.errors import handle_errors
from trustgraph.service.gate import OPEN_PATHS, Gate
from trustgraph.service.metrics import Metrics
from trustgraph.service.shapes import Health, failures
from trustgraph.service.workers import ReadyWorkers, Workers
from trustgraph.store.state import Store

log = logging.getLogger(__name__)
# FastAPI reports to any OpenTelemetry that is set up: queries in its spans, and inputs and messages in its logs.
_NO_TRACES: Any = {"tracing": False, "operation_spans": False, "logs": False}
probes = APIRouter(tags=["monitoring"])


@probes.get("/healthz")
async def healthz() -> Health:
    """The process is alive."""
    return Health()


@probes.get("/readyz", responses=failures(422))
async def readyz(
    workers: ReadyWorkers,
    edits: Annotated[bool, Query(description="With false, it is enough to answer questions.")] = True,
) -> Health:
    """It can answer questions and take edits."""
    if edits and not workers.live.reachable:
        raise HTTPException(503, "Neo4j doesn't answer, so edits are refused. Questions are answered from memory.")
    return Health()


@probes.get("/metrics", response_class=Response, responses=failures(401) | {200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)


class _GatedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """FastAPI can't know what the gate does."""
        description = super().openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in description["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if path in OPEN_PATHS else [{"token": []}]
        return description


def make_app(workers: Workers, access: Access) -> FastAPI:
    # The pages of interactive docs would load their scripts from elsewhere.
    app = _GatedApp(
        title="trustgraph",
        version=version("trustgraph-neo4j"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses=failures(400, 413, 431, 500, 503),  # Any request can get these, before or beside its route.
        telemetry=_NO_TRACES,
    )
    app.state.workers, app.state.access, app.state.metrics = workers, access, Metrics(workers.live)
    for router in (questions.router, edits.router, feed.router, moderation.router, cases.router):
        app.include_router(router, responses=failures(401, 422))
    for router in (probes, sessions.router, pages.router, deciding.router, forms.router):
        app.include_router(router)
    app.add_middleware(Gate, workers=workers, access=access, metrics=app.state.metrics)
    handle_errors(app)
    return app


def serve(host: str, port: int, model_file: Path | None, watching: bool) -> None:
    with _listener(host, port) as listener, closing(open_connection(None, None, None, None, False).gateway) as gateway:
        live = LiveGraph(gateway, model_file, watching)
        access = Access(Store.open(gateway), live)
        # Requests run side by side, so BLAS's own threads would only spin.
        with closing(live), closing(access), closing(Workers(live)) as workers, one_blas_thread():
            # No access log, as queries hold ids, and no warnings, with which a stranger could fill the log.
            options = uvicorn.Config(
                make_app(workers, access),
                log_level="error",
                access_log=False,
                http=BoundedConnection,
                ws="none",
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=FORGET_WAIT_SECONDS,
            )
            server = uvicorn.Server(options)
            workers.is_draining = lambda: server.should_exit
            # uvicorn raises the signal again once it has drained, which would end us before our background jobs.
            for interrupt in (signal.SIGINT, signal.SIGTERM):
                signal.signal(interrupt, server.handle_exit)
            # Background threads would else keep an answer waiting for 5 ms each time that it needs the interpreter.
            sys.setswitchinterval(0.0005)
            heap.share_between_threads()
            _spare_the_collector()
            live.start()
            log.info("Serving at http://%s:%d.", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
            server.run([listener])
        if not live.reachable:
            os._exit(0)  # Python would wait for each thread that waits for Neo4j.


def _spare_the_collector() -> None:
    """A full collection would stop all answers for over 0.1 s, to look at the libraries' own objects.

    So they are loaded now, and set aside. Nothing of the graph is among them, as that must stay free to be forgotten.
    """
    from trustgraph.compute.kernels import load_compiler

    load_compiler()
    gc.freeze()


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Can't listen on {host}, port {port}: {error.strerror}.") from None
    # Connections inherit this. uvloop would set it on each, but asyncio's own loop doesn't on such a socket.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
