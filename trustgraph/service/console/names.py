"""Display names in the console. A template marks where one belongs, and all of a page's are then read at once."""

import re
from contextlib import suppress

from fastapi import HTTPException
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape
from starlette.types import Receive, Scope, Send

from trustgraph.core.errors import ServerError
from trustgraph.pages.words import NAME_CELLS, display_name
from trustgraph.store.properties import names_in

# Users' text is escaped, so it can't hold one of these.
_MARK = re.compile(r"<!--(name|label) ([0-9a-f]*)-->")
_SHOWN = {"name": ' <span class="display-name">(<bdi>{}</bdi>)</span>', "label": "{}"}
_CELLS = {"name": NAME_CELLS, "label": 14}


def mark(id: str, form: str = "name") -> Markup:
    """A "name" follows an id in the text, and a "label" is bare and short, for a picture."""
    return Markup(f"<!--{form} {id.encode(errors='replace').hex()}-->")


class NamedPage(HTMLResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        page, workers = bytes(self.body).decode(), scope["app"].state.workers
        ids, names = {code: bytes.fromhex(code).decode() for _, code in _MARK.findall(page)}, {}
        if ids and workers.live.ready and workers.live.store.mapping.user_name:
            with suppress(HTTPException, ServerError):  # The ids alone will do.
                names = await workers.in_neo4j(names_in(workers.live.store), ids.values())

        def shown(found: re.Match[str]) -> str:
            form, name = found[1], names.get(ids[found[2]])
            return _SHOWN[form].format(escape(display_name(name, _CELLS[form]))) if name else ""

        self.body = _MARK.sub(shown, page).encode()
        self.headers["content-length"] = str(len(self.body))
        await super().__call__(scope, receive, send)
