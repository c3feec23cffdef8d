"""A graph as GraphML, for Gephi, yEd and networkx."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape

import pandas as pd

from trustgraph.core.drafts import replacing

# Each attribute's type.
_NODE_KEYS = {"label": "string", "kind": "string"}
_EDGE_KEYS = {"type": "string", "weight": "double", "hops": "int", "opposition": "double"}
_EDGE_KEYS |= {"rating": "double", "count": "long", "time": "string"}
_USER_KEYS = {"standing": "double", "verdict": "string", "chance": "double", "credibility": "double"}
_USER_KEYS |= {"established": "boolean", "banned": "boolean", "faction": "int", "ring": "int"}
_TYPES = _NODE_KEYS | _EDGE_KEYS | _USER_KEYS | {"sign": "int"}
_PLAIN: dict[str, Callable[[Any], object]] = {
    "double": float,
    "int": int,
    "long": int,
    "boolean": lambda value: str(bool(value)).lower(),
    "string": lambda value: _xml(_as_text(value)),
}
_INFERRED = {"integer": "long", "floating": "double", "mixed-integer-float": "double", "boolean": "boolean"}
# Gephi takes attributes of these names for a node's own place, colour and so on.
_GEPHIS_OWN = {"id", "nodelabel", "timeset", "x", "y", "z", "xpos", "ypos", "zpos", "size", "r", "g", "b", "color"}
# XML can't hold these in any spelling. They become \uXXXX, as does the backslash of a typed \uXXXX.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\\(?=u[0-9a-f]{4})")
_ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def write_graphml(
    path: str | os.PathLike[str],
    users: Iterable[str],
    items: Iterable[str],
    statements: pd.DataFrame | None = None,
    inferred: pd.DataFrame | None = None,
    ratings: pd.DataFrame | None = None,
    events: pd.DataFrame | None = None,
) -> None:
    """Nodes are `user:ID` and `item:ID`. Each edge has its Neo4j type, and DISTRUST a negative weight.

    The frames have the columns of `Rows`; `inferred` has source, target, weight, hops and opposition.
    """
    spelled = {"user": {id: _xml(id) for id in users}, "item": {id: _xml(id) for id in items}}
    nodes = [
        _nodes(kind, pd.DataFrame({"label": list(ids)}, list(ids)), ids, _NODE_KEYS) for kind, ids in spelled.items()
    ]
    frames = {"TRUST_INF": inferred, "RATED": ratings, "INTERACTED": events}
    typed = [frame.assign(type=name) for name, frame in frames.items() if frame is not None]
    if statements is not None:
        typed.insert(0, _with_type(statements[statements["weight"] != 0], "weight"))
    _write(path, _NODE_KEYS, _EDGE_KEYS, chain(*nodes, *(_edges(frame, spelled) for frame in typed)))


def write_users_graphml(
    path: str | os.PathLike[str],
    users: pd.DataFrame,
    statements: pd.DataFrame,
    names: Mapping[str, str],
    properties: pd.DataFrame,
) -> None:
    """`users` and the owner's `properties` go by id. A statement has a `sign` and a positive weight.

    Gephi's layouts and its measures go wrong on a negative one.
    """
    spelled, keys = {"user": {id: _xml(id) for id in users.index}}, _NODE_KEYS | _USER_KEYS
    columns: dict[str, Any] = {"label": [f"{id} ({names[id]})" if id in names else id for id in users.index]}
    for name, values in properties.reindex(users.index).items():
        key = str(name)
        while key.lower() in {*_GEPHIS_OWN, *_TYPES, *map(str.lower, keys)}:  # Gephi ignores letter case.
            key = f"own_{key}"
        columns[key], keys[key] = values, _INFERRED.get(pd.api.types.infer_dtype(values), "string")
    nodes = _nodes("user", users.join(pd.DataFrame(columns, users.index)), spelled["user"], keys)
    edge_keys = {name: _TYPES[name] for name in ("type", "weight", "sign", "time")}
    _write(path, keys, edge_keys, chain(nodes, _edges(_with_type(statements, "sign"), spelled)))


def _with_type(statements: pd.DataFrame, signed: str) -> pd.DataFrame:
    return statements.assign(type=(statements[signed] > 0).map({True: "TRUST", False: "DISTRUST"}))


def _write(
    path: str | os.PathLike[str], node_keys: Mapping[str, str], edge_keys: Mapping[str, str], body: Iterable[str]
) -> None:
    head = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for owner, keys in (("node", node_keys), ("edge", edge_keys)):
        head += [
            f'<key id="{_xml(name)}" for="{owner}" attr.name="{_xml(name)}" attr.type="{holds}"/>'
            for name, holds in keys.items()
        ]
    lines = chain(head, ['<graph edgedefault="directed">'], body, ["</graph>\n</graphml>"])
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def _nodes(kind: str, frame: pd.DataFrame, spelled: dict[str, str], keys: Mapping[str, str]) -> Iterator[str]:
    for id, data in zip(frame.index, _data(frame.assign(kind=kind), keys), strict=True):
        yield f'<node id="{kind}:{spelled[id]}">{data}</node>'


def _edges(frame: pd.DataFrame, spelled: dict[str, dict[str, str]]) -> Iterator[str]:
    """Gephi adds up a pair's edges, trust and distrust alike, unless they differ in the XML attribute `label`."""
    ends, kind = (["user", "item"], "item") if "item" in frame else (["source", "target"], "user")
    for start, end, type, data in zip(*(frame[name] for name in (*ends, "type")), _data(frame, _TYPES), strict=True):
        source, target = spelled["user"][start], spelled[kind][end]
        yield f'<edge source="user:{source}" target="{kind}:{target}" label="{type}">{data}</edge>'


def _data(frame: pd.DataFrame, keys: Mapping[str, str]) -> Iterator[str]:
    columns = []
    for name in (name for name in keys if name in frame):
        tag, plain, cells = (
            f'<data key="{_xml(name)}">',
            _PLAIN[keys[name]],
            zip(frame[name], frame[name].isna(), strict=True),
        )
        columns.append(["" if is_missing else f"{tag}{plain(value)}</data>" for value, is_missing in cells])
    return map("".join, zip(*columns, strict=True))


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _xml(text: str) -> str:
    return escape(_NOT_XML.sub(lambda found: f"\\u{ord(found.group()):04x}", text), _ENTITIES)
