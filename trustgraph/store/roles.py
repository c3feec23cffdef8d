"""Roles, such as a ban. They are labels, so they follow a renamed node, and Cypher can see them."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from trustgraph.core.dates import rounded
from trustgraph.schema.links import NO_SPANS, Spans, bans_as_spans
from trustgraph.store.columns import numbers, whole_numbers
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes

_LABELLED = ("vetted", "anchors", "introducers", "withdrawn")


@dataclass(frozen=True, eq=False)
class Roles:
    """The node numbers of each role's `holders`. `bans` also has those that have run out, but keep their label.

    The next one runs out at the monotonic time `valid_to`.
    """

    holders: dict[str, np.ndarray]
    bans: Spans = field(default_factory=lambda: NO_SPANS)
    valid_to: float = math.inf

    @property
    def are_outdated(self) -> bool:
        return time.monotonic() >= self.valid_to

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
        return Roles({role: whole_numbers(nodes) for role, nodes in tx.one("roles/among", nodes=among).items()})
    bans = _read_bans(tx)
    others = {role: whole_numbers(tx.one(f"roles/{role}_read")["nodes"]) for role in _LABELLED}
    return replace(bans, holders=bans.holders | others)


def read_banned(tx: Transaction, users: Nodes) -> np.ndarray:
    return _read_bans(tx).among("banned", users)


def _read_bans(tx: Transaction) -> Roles:
    asked, found = time.monotonic(), tx.one("roles/bans_read")
    nodes, ends = whole_numbers(found["nodes"]), numbers(found["ends"])
    left = ends - found["now"]
    bans = bans_as_spans(nodes, rounded(found["times"]), ends)
    return Roles({"banned": nodes[left > 0]}, bans, asked + float(left[left > 0].min(initial=math.inf)))


def set_role(tx: Transaction, role: str, nodes: list[int], holds: bool) -> list[str]:
    """`role` is "vetted" or "withdrawn". Returns the ids for which this is news."""
    ids = tx.one(f"roles/{role}_set", "item" if role == "withdrawn" else "user", nodes=nodes, **{role: holds})["ids"]
    tx.note(roles=bool(ids))
    return ids


def read_withdrawn(tx: Transaction) -> list[str]:
    return list(map(str, tx.one("nodes/ids", "item", nodes=read_roles(tx).holders["withdrawn"].tolist())["ids"]))
