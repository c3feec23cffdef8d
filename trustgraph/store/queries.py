"""The text of the queries in cypher/, under a graph's own names.

The files use trustgraph's names, so that they run by hand as they are. To follow a mapping, they keep to a convention:
a variable that holds an item starts with `item`, and one that holds a relationship starts with `trust`, `distrust`,
`rated` or `interacted`. Any other variable's `.id` is a user's. Queries that serve every kind of relationship say
`:LINK` and `link.value`, and those that serve users and items alike say `:Node` and `node.id`.
tests/store/test_naming_rule.py holds every query to that.
"""

import json
import re
from functools import lru_cache
from typing import Any

from trustgraph.core.mapping import Mapping

# For each kind of relationship: the mapping's fields for its type, its value and its time, and what it points at.
LINKS = {
    "trust": ("trust", "trust_weight", "trust_time", "user"),
    "distrust": ("distrust", "distrust_weight", "distrust_time", "user"),
    "ratings": ("rated", "rating", "rating_time", "item"),
    "events": ("events", "event_count", "event_time", "item"),
    "inferred": ("inferred", "inferred_weight", "inferred_time", "user"),
}
_TYPES = {"TRUST": "trust", "DISTRUST": "distrust", "RATED": "rated", "INTERACTED": "events"}
_VALUES = {
    ("trust", "weight"): "trust_weight",
    ("distrust", "weight"): "distrust_weight",
    ("rated", "rating"): "rating",
    ("interacted", "count"): "event_count",
    ("trust", "time"): "trust_time",
    ("distrust", "time"): "distrust_time",
    ("rated", "time"): "rating_time",
    ("interacted", "time"): "event_time",
}
_TOKEN = re.compile(
    r"""//[^\n]* | '[^'\n]*' | "[^"\n]*"
    | :(?P<label>User|Item|Node)\b(?P<key>\ \{id:)?
    | (?<=[:|])(?P<type>TRUST|DISTRUST|RATED|INTERACTED|LINK)\b
    | \b(?P<variable>[a-z_]\w*)\.(?P<property>id|weight|rating|count|value|time)\b""",
    re.VERBOSE,
)
# Comments and quoted names are matched too, so that a dollar sign in one is passed over.
_USE = re.compile(r"//[^\n]*|`[^`]*`|\$(\w+)")


def quoted(name: str) -> str:
    """A label, type or property as Cypher text. These can't be parameters, so they are escaped."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    # Cypher reads \u0060 as a backtick even between backticks, so a backslash is spelled as an escape too.
    return "`" + name.replace("`", "``").replace("\\", "\\u005C") + "`"


@lru_cache(maxsize=512)
def translated(text: str, mapping: Mapping, kind: str | None = None) -> str:
    """The query under the mapping's names. `kind` is "user", "item" or one of `LINKS`, for a query that needs it."""
    names = mapping.names() | {"inferred": "TRUST_INF", "inferred_weight": "weight", "inferred_time": "time"}
    link_type, link_value, link_time, node = LINKS.get(kind or "", ("", "", "", kind))

    def translate(token: re.Match[str]) -> str:
        if token["label"]:
            what = node if token["label"] == "Node" else token["label"].lower()
            key = f" {{{quoted(names[f'{what}_id'])}:" if token["key"] else ""
            return f":{quoted(names[f'{what}_label'])}{key}"
        if token["type"]:
            return quoted(names[_TYPES.get(token["type"], link_type)])
        field = property_field(token["variable"], token["property"]) if token["variable"] else None
        return f"{token['variable']}.{quoted(names[field])}" if field else token[0]

    def property_field(variable: str, name: str) -> str | None:
        if name == "id":
            return f"{node}_id" if variable == "node" else "item_id" if variable.startswith("item") else "user_id"
        if variable == "link":
            return {"value": link_value, "time": link_time}.get(name)
        return next(
            (field for (start, key), field in _VALUES.items() if key == name and variable.startswith(start)), None
        )

    return _TOKEN.sub(translate, text)


def pastable(text: str, parameters: dict[str, Any], mapping: Mapping) -> str:
    """A query under the graph's own names, with its parameters' values written in.

    It must be one statement: after `:params`, the Browser would show a tick in place of the rows.
    """
    text = _USE.sub(
        lambda use: json.dumps(parameters[use[1]], ensure_ascii=False) if use[1] else use[0], translated(text, mapping)
    )
    return "".join(map(_pastable, text.rstrip())) + ";"


def _pastable(character: str) -> str:
    """Cypher reads these escapes anywhere, and unlike a control character, they survive a terminal and an editor."""
    plain = character.isprintable() or character == "\n" or ord(character) > 0xFFFF
    return character if plain else f"\\u{ord(character):04X}"
