"""The topics that a graph's statements have, and where the history of each is kept."""

import hashlib
from typing import Any

from trustgraph.schema.mapping import Carrier, Mapping
from trustgraph.store.gateway import Transaction
from trustgraph.store.patterns import step_of

_MOST_SHOWN = 30


def shelves(mapping: Mapping) -> dict[str, str]:
    """History belongs to the type and the topic that edits wrote. Under others, a revert would bring it back there."""
    written = {
        "statements": [mapping.via or mapping.carriers("trust")[0].type, *sorted(mapping.where.items())],
        "ratings": mapping.rated_via or mapping.rated,
    }
    return {what: hashlib.sha256(repr(names).encode()).hexdigest()[:16] for what, names in written.items()}


def topics_seen(tx: Transaction) -> str:
    """A clause with the values that some statements have in the properties of `where`, or nothing."""
    seen, keys = sample(tx, "trust", tx.mapping.carriers("trust")[0]), tx.mapping.where.keys()
    values = sorted({f"{key} = {row[key]!r}" for row in seen for key in row.keys() & keys})
    return f"; some relationships have {', '.join(values[:_MOST_SHOWN])}" if values else ""


def sample(tx: Transaction, kind: str, carrier: Carrier) -> list[dict[str, Any]]:
    """The properties of some of a carrier's links that lead where those of this kind do."""
    more = {"step": step_of("link", carrier), "holder": "startNode(link)" if carrier.review else "link"}
    return [row["properties"] for row in tx.rows("attach/sample", kind, more)]
