"""What is stored on users for Cypher: the community's view of each, and their faction and ring."""

from typing import Any

import numpy as np
import pandas as pd

from trustgraph.compute.threads import pieces
from trustgraph.store import feed
from trustgraph.store.columns import numbers, read_node_columns, whole_numbers
from trustgraph.store.gateway import Transaction, in_halves
from trustgraph.store.lease import Lease
from trustgraph.store.nodes import Nodes
from trustgraph.store.placeholders import VERDICT_PROPERTIES

_USERS_AT_ONCE = 5000


def read_verdicts(tx: Transaction, users: Nodes) -> pd.DataFrame:
    """By node number, with NaN for what is missing. `in_feed` is the verdict that a ban or its end has taken off."""
    columns = read_node_columns(
        tx, "nodes/verdicts_read", "user", users.numbers.tolist(), more={"keys": (*VERDICT_PROPERTIES, "in_feed")}
    )
    index = whole_numbers(columns.pop("nodes"))
    words = {name: pd.Series(columns.pop(name), index, object) for name in ("established", "verdict", "in_feed")}
    return pd.DataFrame({name: numbers(values) for name, values in columns.items()} | words, index)


def read_groups(tx: Transaction, key: str, users: Nodes) -> np.ndarray:
    """Each user's stored "faction" or "ring", or 0."""
    found, groups = tx.one("nodes/users_grouped", None, {"key": key}), np.zeros(len(users))
    at = users.find(found["nodes"])
    groups[at[at >= 0]] = numbers(found["groups"])[at >= 0]
    return groups


def write_properties(lease: Lease, users: Nodes, values: pd.DataFrame, edited_since: float | None = None) -> None:
    """`values` goes by position, and has a column for each property. NaN removes one. The feed gets each turn."""

    def write(rows: pd.DataFrame) -> None:
        columns: dict[str, Any] = {name: rows[name].to_numpy(object, na_value=None).tolist() for name in rows}
        columns |= users.identified(rows.index.to_numpy(), lease.store.mapping)

        def store(tx: Transaction) -> None:
            turns = tx.one("nodes/users_set", None, {"keys": tuple(rows)}, **columns).get("turns", [])
            feed.append(tx, turns, edited_since)

        lease.write(store, 2 * len(rows))

    for batch in pieces(values, _USERS_AT_ONCE):
        in_halves(write, batch)
