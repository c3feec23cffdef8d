"""What inference notes on each user: a fingerprint of their statements, and a count of their TRUST_INF."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.store.columns import numbers, read_node_columns, whole_numbers
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes

# No fingerprint has these values. A user is PENDING while only some sources have had their change.
NO_FINGERPRINT, UNDER_ANOTHER_ID, PENDING = 0, 1, 4
STALE = -1


@dataclass(frozen=True, eq=False)
class RefreshMarks:
    """For some users: the noted fingerprint, how many TRUST_INF each should have or `STALE`, and how many they do."""

    fingerprints: np.ndarray
    kept: np.ndarray
    stored: np.ndarray


def read_marks(tx: Transaction, nodes: np.ndarray) -> RefreshMarks:
    """In the order of these node numbers. One that is no user any more has nothing noted, and no edges."""
    columns = read_node_columns(tx, "inferred/marks_read", "user", nodes.tolist())
    at = pd.Index(whole_numbers(columns["nodes"])).get_indexer(nodes)
    # A value that somebody overwrote with anything else counts as changed, or as stale.
    fingerprints = [value if type(value) is int else UNDER_ANOTHER_ID for value in columns["fingerprints"]]
    kept = np.nan_to_num(numbers(columns["kept"]), nan=STALE)
    return RefreshMarks(
        *(np.append(some, 0)[at] for some in (whole_numbers(fingerprints), kept, whole_numbers(columns["stored"])))
    )


def mark_edited(tx: Transaction, nodes: Sequence[int]) -> None:
    tx.rows("inferred/marks_edited", nodes=nodes)
    tx.note(inferred=nodes)


def mark_stale(tx: Transaction, users: Nodes, sources: np.ndarray) -> None:
    tx.rows("inferred/marks_stale", nodes=users.numbers[sources].tolist())
    tx.note(inferred=users.numbers[sources])


def note_fingerprints(tx: Transaction, users: Nodes, changed: np.ndarray, fingerprints: np.ndarray) -> None:
    """`fingerprints` go by position."""
    tx.rows(
        "inferred/marks_fingerprints",
        **users.identified(changed, tx.mapping),
        fingerprints=fingerprints[changed].tolist(),
    )


def mark_pending(tx: Transaction, users: Nodes, changed: np.ndarray) -> None:
    note_fingerprints(tx, users, changed, np.broadcast_to(PENDING, len(users)))
    tx.note(inferred=users.numbers[changed])


def mark_done(tx: Transaction, users: Nodes, sources: np.ndarray, counts: np.ndarray) -> None:
    """Clear the sources' stale marks, in the transaction that rewrote their edges."""
    edited = tx.one("inferred/marks_done", **users.identified(sources, tx.mapping), counts=counts.tolist())["edited"]
    if edited:
        tx.rows("inferred/drop_stated", nodes=edited)
        tx.note(inferred=edited)


def find_strays(tx: Transaction, users: Nodes, marks: RefreshMarks, users_trust: int) -> list[int]:
    """Former users that still have our edges. They are looked for only if some edges seem not to leave a user."""
    trust, inferred = (tx.one("links/count", kind)["links"] for kind in ("trust", "inferred"))
    if trust <= users_trust and inferred <= marks.stored.sum():
        return []
    return tx.one("inferred/strays_find", unusable=list(users.unusable))["nodes"]


def clear_stray(tx: Transaction, node: int) -> int:
    return tx.one("inferred/strays_clear", node=node)["removed"]
