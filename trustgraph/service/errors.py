"""The one shape of every error."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from trustgraph.core.errors import (
    FeedGapError,
    InputError,
    LeaseError,
    ModelError,
    QueryError,
    ServerError,
    TrustGraphError,
    UnknownIdError,
)
from trustgraph.core.logs import without_ids
from trustgraph.service.console.rendering import ROOT, failed

CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    410: "gone",
    413: "too_large",
    422: "invalid",
    431: "head_too_large",
    500: "internal",
    503: "unavailable",
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
_STATUSES = (
    (UnknownIdError, 404),
    (InputError, 422),
    (FeedGapError, 410),
    (ModelError, 409),
    (ServerError | LeaseError, 503),
)


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    body = {"error": {"code": CODES.get(status) or HTTPStatus(status).name.lower(), "message": message}}
    return Response(json.dumps(body), status, {**_HEADERS.get(status, {}), **(headers or {})}, "application/json")


def _answer(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return (
        failed(request, status, message)
        if request.scope["path"].startswith(ROOT)
        else failure(status, message, headers)
    )


def answer_to(request: Request, error: TrustGraphError | HTTPException) -> Response:
    if isinstance(error, HTTPException):
        return _answer(request, error.status_code, error.detail, error.headers)
    # Neo4j's own words may quote data that this caller mustn't see.
    message = without_ids(error) if isinstance(error, QueryError) else str(error)
    return _answer(request, next((status for kind, status in _STATUSES if isinstance(error, kind)), 409), message)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(TrustGraphError)
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: TrustGraphError | HTTPException) -> Response:
        return answer_to(request, error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        place, problem = ".".join(str(part)[:80] for part in first["loc"][:3]), first["msg"]
        return _answer(request, 422, f"{place}: {problem.removeprefix('Value error, ').rstrip('.')}.")

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        return _answer(request, 500, "The service failed; its log says why.")
