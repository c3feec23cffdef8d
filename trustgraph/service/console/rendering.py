"""Templates, which escape every value, and the words that they may use."""

import json
import operator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import QueryParams

from trustgraph.cases.findings import HIGH_HARM, SOME_HARM, Kind
from trustgraph.core.sentences import Item, User, listed
from trustgraph.core.words import counted
from trustgraph.moderation.actions import UNDOABLE
from trustgraph.moderation.tokens import FULL
from trustgraph.pages.page import drawing_tools
from trustgraph.pages.words import shortened, visible
from trustgraph.service.console.names import NamedPage, mark
from trustgraph.service.shapes_of_cases import MAX_ACCOUNTS

ROOT = "/console/"
PAGE = 25
# A form that comes back to its sender is only ever shown again, never carried out.
_NOT_KEPT = ("key", "confirmed", "sure")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    # Addresses hold ids.
    "Referrer-Policy": "same-origin",
}
KINDS: dict[Kind, str] = {
    "avoid": "Account to avoid",
    "campaign": "Campaign",
    "ring": "Ring",
    "pile_on": "Pile-on",
    "changed": "Sudden change",
    "pushed": "Pushed item",
}
# What the button says, and what the log says.
ACTIONS = {
    "ban": ("Ban", "banned"),
    "unban": ("Unban", "unbanned"),
    "vet": ("Vet", "vetted"),
    "unvet": ("End vetting", "ended the vetting of"),
    "revert": ("Revert", "reverted statements by"),
    "strike": ("Strike", "struck objections:"),
    "clear": ("Clear", "cleared"),
    "retract": ("Delete a statement", "deleted a statement:"),
    "dismiss": ("Dismiss", "dismissed the case of"),
    "withdraw": ("Withdraw", "withdrew"),
    "reinstate": ("Reinstate", "reinstated"),
    "forget": ("Forget", "forgot"),
    "anchor": ("Name anchors", "named as an anchor"),
    "unanchor": ("Drop anchors", "dropped as an anchor"),
    "undo": ("Undo", "undid"),
    "create token": ("Make a token", "made the token"),
    "revoke token": ("Revoke a token", "revoked the token"),
}


def url(page: str, /, **values: Any) -> str:
    """Relative, so that the console also works under a proxy's prefix."""
    query = urlencode({name: value for name, value in values.items() if value not in (None, "")}, doseq=True)
    return f"./{page}?{query}" if query else f"./{page}"


def _written(time: Any, form: str = "%-d %b %Y") -> str:
    if pd.isna(time):
        return ""
    return (datetime.fromtimestamp(time, UTC) if isinstance(time, float) else time).strftime(form)


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals |= {"url": url, "listed": listed, "PAGE": PAGE, "KINDS": KINDS, "ACTIONS": ACTIONS}
_templates.globals |= {"UNDOABLE": UNDOABLE, "FULL": FULL, "MAX_ACCOUNTS": MAX_ACCOUNTS, "display_name": mark}
_templates.globals |= {"SOME_HARM": SOME_HARM, "HIGH_HARM": HIGH_HARM} | drawing_tools()
_templates.filters |= {"visible": visible, "shortened": shortened, "counted": counted, "written": _written}
# A form would change the line breaks in an id.
_templates.filters["in_form"] = json.dumps
_templates.tests["containing"] = operator.contains
_templates.tests |= {"user": lambda part: isinstance(part, User), "item": lambda part: isinstance(part, Item)}


def rendered(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def this_page(**changes: Any) -> str:
        own = {
            name: request.query_params.getlist(name)
            for name in request.query_params
            if name not in ("done", "unticked")
        }
        return url(request.url.path.removeprefix(ROOT), **own | changes)

    shared = {"token": request.scope.get("token"), "form_key": request.scope.get("form_key"), "this_page": this_page}
    return NamedPage(_templates.get_template(f"{template}.html").render(shared | values), status, HEADERS)


def kept_fields(form: QueryParams) -> list[tuple[str, str]]:
    return [(name, value) for name, value in form.multi_items() if name not in _NOT_KEPT]


def own_page(request: Request) -> str:
    return (
        f"{request.scope['path'].removeprefix(ROOT)}?{request.scope['query_string'].decode(errors='replace')}".rstrip(
            "?"
        )
    )


def failed(request: Request, status: int, message: str) -> HTMLResponse:
    """A page that is waiting for the service asks again by itself. A form that failed can be had back."""
    form = request.scope.get("form")
    kept = {"fields": kept_fields(form) if form else [], "page": own_page(request)}
    page = rendered(request, "failed", status, code=status, message=message, is_get=request.method == "GET", **kept)
    if status == 503 and request.method == "GET":
        page.headers["Refresh"] = "2"
    return page
