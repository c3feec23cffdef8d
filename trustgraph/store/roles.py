"""Bans, vetting, anchors and withdrawals. They are labels, so they follow a renamed node, and Cypher can see them."""

from typing import Any

import numpy as np

from trustgraph.core.dates import rounded
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes

_QUERIES = {"banned": "bans_read", "vetted": "vetted_read", "anchors": "anchors_read", "withdrawn": "withdrawn_read"}


def read_bans(tx: Transaction, users: Nodes) -> dict[int, float]:
    """The positions of the banned among these users, ascending, and the Unix seconds of each ban, or NaN."""
    found = tx.one("bans_read")
    bans = zip(users.find(found["nodes"]).tolist(), rounded(found["times"]).tolist(), strict=True)
    return {user: time for user, time in sorted(bans) if user >= 0}


def read_banned(tx: Transaction, users: Nodes) -> np.ndarray:
    return np.array(list(read_bans(tx, users)), np.int64)


def read_anchors(tx: Transaction, users: Nodes) -> np.ndarray:
    return _labelled(tx, users, "anchors_read")


def read_vetted(tx: Transaction, users: Nodes) -> np.ndarray:
    return _labelled(tx, users, "vetted_read")


def _labelled(tx: Transaction, users: Nodes, query: str) -> np.ndarray:
    found = users.find(tx.one(query)["nodes"])
    return np.sort(found[found >= 0])


def read_roles(tx: Transaction, users: Nodes, items: Nodes, whole: bool) -> dict[str, Any]:
    """The fields of `Matrices` that name users and items. For a part of the graph, only its own nodes are read."""
    if whole:
        found = {role: tx.one(query)["nodes"] for role, query in _QUERIES.items()}
    else:
        found = tx.one("roles_among", nodes=[*users.numbers.tolist(), *items.numbers.tolist()])
    roles = {}
    for role, numbers in found.items():
        nodes = items if role == "withdrawn" else users
        positions = np.sort(nodes.find(numbers))
        roles[role] = tuple(nodes.index.ids[positions[positions >= 0]])
    return roles
