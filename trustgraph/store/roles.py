"""Roles, such as a ban. They are labels, so they follow a renamed node, and Cypher can see them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trustgraph.core.dates import now, rounded
from trustgraph.store.columns import whole_numbers
from trustgraph.store.editing import history
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes

_QUERIES = {"banned": "bans_read"} | {
    role: f"{role}_read" for role in ("vetted", "anchors", "introducers", "withdrawn")
}


@dataclass(frozen=True, eq=False)
class Roles:
    """The node numbers of each role's `holders`, and the Unix seconds of each ban, or NaN."""

    holders: dict[str, np.ndarray]
    banned_at: dict[int, float]

    def among(self, role: str, nodes: Nodes) -> np.ndarray:
        """Ascending positions."""
        found = nodes.find(self.holders[role])
        return np.sort(found[found >= 0])

    def by_ids(self, users: Nodes, items: Nodes) -> dict[str, Any]:
        """The fields of `Matrices` that name users and items."""
        named = {role: items if role == "withdrawn" else users for role in self.holders}
        return {role: tuple(nodes.index.ids[self.among(role, nodes)]) for role, nodes in named.items()}


def read_roles(tx: Transaction, among: list[int] | None = None) -> Roles:
    """All, or without the times of bans those among some nodes."""
    if among is not None:
        return Roles({role: whole_numbers(nodes) for role, nodes in tx.one("roles/among", nodes=among).items()}, {})
    found = {role: tx.one(f"roles/{query}") for role, query in _QUERIES.items()}
    times = dict(zip(found["banned"]["nodes"], rounded(found["banned"]["times"]).tolist(), strict=True))
    return Roles({role: whole_numbers(row["nodes"]) for role, row in found.items()}, times)


def read_banned(tx: Transaction, users: Nodes) -> np.ndarray:
    return Roles({"banned": whole_numbers(tx.one("roles/bans_read")["nodes"])}, {}).among("banned", users)


def set_role(tx: Transaction, role: str, nodes: list[int], holds: bool) -> list[str]:
    """`role` is "vetted" or "withdrawn". Returns the ids for which this is news."""
    ids = tx.one(f"roles/{role}_set", "item" if role == "withdrawn" else "user", nodes=nodes, **{role: holds})["ids"]
    tx.note(roles=bool(ids))
    return ids


def set_bans(tx: Transaction, nodes: list[int], banned: bool, by: str | None, reason: str | None) -> list[str]:
    """Returns the ids for which this is news. A ban that ends is kept in the history."""
    tx.rows("nodes/lock", nodes=sorted(nodes))
    if ended := [] if banned else history.read_standing_bans(tx, nodes):
        past, time = history.read_past(tx, nodes, nodes), now()
        wanted = {}
        for ban in ended:
            pair = ban.source, ban.source
            unban = history.Version(*pair, "unban", 1.0, time, time, by, reason, noted=time)
            wanted[pair] = [*past.get(pair, ()), ban.changed(until=time, noted=time), unban]
        history.write_past(tx, past, wanted)
    ids = tx.one("roles/bans_set", "user", nodes=nodes, banned=banned, by=by, reason=reason)["ids"]
    tx.note(roles=bool(ids))
    return ids
