"""Bans, vetting and anchors. They are labels, so they follow a renamed user, and anyone's Cypher can see them."""

import numpy as np

from trustgraph.core.dates import rounded
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes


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
