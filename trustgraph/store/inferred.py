"""Reading and writing TRUST_INF and RECOMMENDED edges."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from trustgraph.schema.edges import InferredEdges
from trustgraph.store.columns import numbers, whole_numbers
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes, spelled


def count_inferred(tx: Transaction) -> int:
    return tx.one("links/count", "inferred")["links"]


def read_inferred(tx: Transaction, users: Nodes, sources: np.ndarray) -> tuple[InferredEdges, np.ndarray]:
    """The sources' stored edges, and their relationship numbers. A target that isn't among `users` is -1."""
    row = tx.one("inferred/read", nodes=users.numbers[sources].tolist())
    ends = (users.find(whole_numbers(row[end])) for end in ("sources", "targets"))
    values = (numbers(row[name]) for name in ("weights", "hops", "oppositions"))
    return InferredEdges(*ends, *values), whole_numbers(row["links"])


def create_inferred(tx: Transaction, users: Nodes, edges: InferredEdges) -> None:
    if len(edges):
        involved, places = np.unique(np.concatenate([edges.source, edges.target]), return_inverse=True)
        sources, targets = places.reshape(2, -1).tolist()
        named = users.identified(involved, tx.mapping)
        tx.rows("inferred/create", **named, sources=sources, targets=targets, **_values(edges))


def update_inferred(tx: Transaction, links: np.ndarray, edges: InferredEdges) -> None:
    if len(edges):
        rows = {str(link): row for row, link in enumerate(links.tolist())}
        tx.rows("inferred/update", links=links.tolist(), rows=rows, **_values(edges))


def _values(edges: InferredEdges) -> dict[str, list[Any]]:
    return {"weights": edges.weight.tolist(), "hops": edges.hops.tolist(), "oppositions": edges.opposition.tolist()}


def replace_recommended(tx: Transaction, lists: Sequence[tuple[str, Sequence[str], Sequence[float]]]) -> int:
    """Give each user exactly these items, best first. Users and items that the graph no longer has are passed over."""
    users = tx.mapping.stored_ids(spelled(tx, "user", (user for user, _, _ in lists)))
    items = iter(tx.mapping.stored_ids(spelled(tx, "item", (item for _, some, _ in lists for item in some)), "item"))
    rows = [
        [user, list(islice(items, len(scores))), list(scores)]
        for user, (_, _, scores) in zip(users, lists, strict=True)
    ]
    return tx.one("inferred/recommended_replace", lists=rows)["written"]
