"""The whole graph as GraphML, for Gephi, yEd and networkx."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any
from xml.sax.saxutils import escape

import pandas as pd

from trustgraph.core.drafts import replacing

_KEYS = (
    ("node", "label", "string"),
    ("node", "kind", "string"),
    ("edge", "type", "string"),
    ("edge", "weight", "double"),
    ("edge", "hops", "int"),
    ("edge", "opposition", "double"),
    ("edge", "rating", "double"),
    ("edge", "count", "long"),
    ("edge", "time", "string"),
)
_PLAIN: dict[str, Callable[[Any], object]] = {"double": float, "int": int, "long": int, "string": datetime.isoformat}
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
    frames = {"TRUST": statements, "TRUST_INF": inferred, "RATED": ratings, "INTERACTED": events}
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in _lines(users, items, frames))


def _lines(users: Iterable[str], items: Iterable[str], frames: dict[str, pd.DataFrame | None]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, name, value_type in _KEYS:
        yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{value_type}"/>'
    yield '<graph edgedefault="directed">'
    spelled = {"user": {id: _xml(id) for id in users}, "item": {id: _xml(id) for id in items}}
    for kind, ids in spelled.items():
        for id in ids.values():
            yield f'<node id="{kind}:{id}"><data key="label">{id}</data><data key="kind">{kind}</data></node>'
    for edge_type, frame in frames.items():
        if frame is not None:
            yield from _edges(edge_type, frame, spelled)
    yield "</graph>\n</graphml>"


def _edges(edge_type: str, frame: pd.DataFrame, spelled: dict[str, dict[str, str]]) -> Iterator[str]:
    ends, kind = (["user", "item"], "item") if "item" in frame else (["source", "target"], "user")
    keys = [(name, _PLAIN[holds]) for _, name, holds in _KEYS[3:] if name in frame]
    for start, end, *values in frame[ends + [name for name, _ in keys]].itertuples(index=False, name=None):
        if edge_type == "TRUST" and values[0] == 0:
            continue
        cells = ((name, plain(value)) for (name, plain), value in zip(keys, values, strict=True) if not pd.isna(value))
        data = "".join(f'<data key="{name}">{value}</data>' for name, value in cells)
        signed_type = "DISTRUST" if edge_type == "TRUST" and values[0] < 0 else edge_type
        link = f'source="user:{spelled["user"][start]}" target="{kind}:{spelled[kind][end]}"'
        yield f'<edge {link}><data key="type">{signed_type}</data>{data}</edge>'


def _xml(text: str) -> str:
    return escape(_NOT_XML.sub(lambda found: f"\\u{ord(found.group()):04x}", text), _ENTITIES)
