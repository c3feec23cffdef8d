"""A graph as GraphML, for Gephi, yEd and networkx."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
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
_USER_KEYS |= {"established": "boolean", "banned": "boolean", "faction": "int"}
_TYPES = _NODE_KEYS | _EDGE_KEYS | _USER_KEYS | {"sign": "int"}
_PLAIN: dict[str, Callable[[Any], object]] = {
    "double": float,
    "int": int,
    "long": int,
    "boolean": lambda value: str(bool(value)).lower(),
    "string": lambda value: value if isinstance(value, str) else value.isoformat(),
}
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
    nodes = [_nodes(kind, pd.DataFrame(index=list(ids)), ids) for kind, ids in spelled.items()]
    frames = {"TRUST_INF": inferred, "RATED": ratings, "INTERACTED": events}
    typed = [frame.assign(type=name) for name, frame in frames.items() if frame is not None]
    if statements is not None:
        typed.insert(0, _with_type(statements[statements["weight"] != 0], "weight"))
    _write(path, _NODE_KEYS, _EDGE_KEYS, chain(*nodes, *(_edges(frame, spelled) for frame in typed)))


def write_users_graphml(path: str | os.PathLike[str], users: pd.DataFrame, statements: pd.DataFrame) -> None:
    """`users` goes by id, and has what is known of each. A statement has a `sign` and a positive weight.

    Gephi's layouts and its measures go wrong on a negative one.
    """
    spelled = {"user": {id: _xml(id) for id in users.index}}
    lines = chain(_nodes("user", users, spelled["user"]), _edges(_with_type(statements, "sign"), spelled))
    _write(path, _NODE_KEYS | _USER_KEYS, ("type", "weight", "sign", "time"), lines)


def _with_type(statements: pd.DataFrame, signed: str) -> pd.DataFrame:
    return statements.assign(type=(statements[signed] > 0).map({True: "TRUST", False: "DISTRUST"}))


def _write(
    path: str | os.PathLike[str], node_keys: Iterable[str], edge_keys: Iterable[str], body: Iterable[str]
) -> None:
    head = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for owner, names in (("node", node_keys), ("edge", edge_keys)):
        head += [f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{_TYPES[name]}"/>' for name in names]
    lines = chain(head, ['<graph edgedefault="directed">'], body, ["</graph>\n</graphml>"])
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def _nodes(kind: str, frame: pd.DataFrame, spelled: dict[str, str]) -> Iterator[str]:
    labels = [spelled[id] for id in frame.index]
    for label, data in zip(labels, _data(frame.assign(label=labels, kind=kind)), strict=True):
        yield f'<node id="{kind}:{label}">{data}</node>'


def _edges(frame: pd.DataFrame, spelled: dict[str, dict[str, str]]) -> Iterator[str]:
    ends, kind = (["user", "item"], "item") if "item" in frame else (["source", "target"], "user")
    for start, end, data in zip(*(frame[name] for name in ends), _data(frame), strict=True):
        yield f'<edge source="user:{spelled["user"][start]}" target="{kind}:{spelled[kind][end]}">{data}</edge>'


def _data(frame: pd.DataFrame) -> Iterator[str]:
    keys = {name: _PLAIN[holds] for name, holds in _TYPES.items() if name in frame}
    for values in frame[list(keys)].itertuples(index=False, name=None):
        cells = ((name, keys[name](value)) for name, value in zip(keys, values, strict=True) if not pd.isna(value))
        yield "".join(f'<data key="{name}">{value}</data>' for name, value in cells)


def _xml(text: str) -> str:
    return escape(_NOT_XML.sub(lambda found: f"\\u{ord(found.group()):04x}", text), _ENTITIES)
