"""The text of the queries in cypher/, under a graph's own names."""

import json
import re
from functools import lru_cache
from typing import Any

from trustgraph.schema.mapping import Mapping
from trustgraph.schema.query_files import rendered
from trustgraph.store.patterns import parameters_of
from trustgraph.store.placeholders import placeholders

# Comments and quoted names are matched too, so that a dollar sign in one is passed over.
_USE = re.compile(r"//[^\n]*|`[^`]*`|\$(\w+)")


@lru_cache(maxsize=512)
def query_text(name: str, mapping: Mapping, kind: str | None = None, **more: Any) -> str:
    """A file of cypher/, such as `engine/nodes/all`. `kind` is as in `placeholders`."""
    return rendered(name, **placeholders(mapping, kind), **more)


def pastable(text: str, parameters: dict[str, Any], mapping: Mapping) -> str:
    """A query with its parameters' values written in.

    It must be one statement: after `:params`, the Browser would show a tick in place of the rows.
    """
    values = parameters_of(mapping) | parameters
    text = _USE.sub(lambda use: json.dumps(values[use[1]], ensure_ascii=False) if use[1] else use[0], text)
    return "".join(map(_pastable, text.rstrip())) + ";"


def _pastable(character: str) -> str:
    """Cypher reads these escapes anywhere, and unlike a control character, they survive a terminal and an editor."""
    plain = character.isprintable() or character == "\n" or ord(character) > 0xFFFF
    return character if plain else f"\\u{ord(character):04X}"
