"""What inference notes on each user: a fingerprint of their statements, a count of their TRUST_INF, and edit marks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trustgraph.store.columns import numbers, read_node_columns, read_node_numbers, whole_numbers
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes

NO_FINGERPRINT, UNDER_ANOTHER_ID = 0, 1
STALE = -1


@dataclass(frozen=True, eq=False)
class Ledger:
    """By position: the noted fingerprint, the TRUST_INF that a user should have or `STALE`, and those they do have."""

    fingerprints: np.ndarray
    kept: np.ndarray
    stored: np.ndarray


def read_ledger(tx: Transaction, among: Sequence[int] | None = None) -> tuple[Nodes, Ledger]:
    """All users, or those among the given nodes."""
    columns = read_node_columns(tx, "ledger_read", "user", read_node_numbers(tx, "user") if among is None else among)
    users = Nodes.of(columns["nodes"], columns["ids"], tx.mapping)
    at = users.find(columns["nodes"])
    order = np.argsort(at)[(at < 0).sum() :]
    # A value that somebody overwrote with anything else counts as changed, or as stale.
    fingerprints = [value if type(value) is int else UNDER_ANOTHER_ID for value in columns["fingerprints"]]
    kept = np.nan_to_num(numbers(columns["kept"]), nan=STALE)
    return users, Ledger(whole_numbers(fingerprints)[order], kept[order], whole_numbers(columns["stored"])[order])


def read_marks(tx: Transaction) -> dict[int, int]:
    """The node numbers of the users whom a client has edited, with their counters."""
    marks = tx.one("marks_read")
    return dict(zip(marks["nodes"], marks["edits"], strict=True))


def set_marks(tx: Transaction, nodes: Sequence[int]) -> None:
    tx.rows("marks_set", nodes=nodes)


def clear_marks(tx: Transaction, marks: Sequence[tuple[int, int]]) -> None:
    tx.rows("marks_clear", nodes=[node for node, _ in marks], edits=[edits for _, edits in marks])


def mark_stale(tx: Transaction, users: Nodes, sources: np.ndarray) -> None:
    tx.rows("ledger_stale", nodes=users.numbers[sources].tolist())


def note_fingerprints(tx: Transaction, users: Nodes, changed: np.ndarray, fingerprints: np.ndarray) -> None:
    tx.rows("ledger_fingerprints", **users.identified(changed, tx.mapping), fingerprints=fingerprints[changed].tolist())


def settle(tx: Transaction, users: Nodes, sources: np.ndarray, counts: np.ndarray) -> None:
    """Clear the sources' stale marks, in the transaction that rewrote their edges."""
    edited = tx.one("ledger_settle", **users.identified(sources, tx.mapping), counts=counts.tolist())["edited"]
    if edited:
        tx.rows("inferred_drop_stated", nodes=edited)


def find_strays(tx: Transaction, users: Nodes, ledger: Ledger, users_trust: int) -> list[int]:
    """Former users that still have our edges. They are looked for only if some edges don't leave a user."""
    trust, inferred = (tx.one("links_count", kind)["links"] for kind in ("trust", "inferred"))
    if trust <= users_trust and inferred <= ledger.stored.sum():
        return []
    return tx.one("strays_find", unusable=list(users.unusable))["nodes"]


def clear_stray(tx: Transaction, node: int) -> int:
    return tx.one("strays_clear", node=node)["removed"]
