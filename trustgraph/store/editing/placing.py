"""The first step of every write of pairs: find their nodes, make those that are missing, and lock them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import Pairs
from trustgraph.core.dates import now
from trustgraph.core.errors import InputError, UnknownIdError, some_of
from trustgraph.core.remarks import Signature
from trustgraph.store.bans import for_banning, set_bans
from trustgraph.store.columns import whole_numbers
from trustgraph.store.editing.forgotten import Forgotten, names_forgotten, note_back, read_forgotten
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_users, shared_id

# A commit locks targets too, so writers deadlock unless each takes all of its locks first, and in one order. A big
# load takes that risk, as locking all of its targets would cost more than a retry.
_MOST_LOCKED_IN_ORDER = 2000


@dataclass(frozen=True, eq=False)
class Placed:
    """Pairs with two rows of node numbers, for their sources and their targets, and -1 where there is no such node.

    `forgotten` masks the rows from before a user of theirs was forgotten.
    """

    pairs: Pairs
    ends: np.ndarray
    forgotten: np.ndarray


def place(
    tx: Transaction, secret: str, work: Sequence[Pairs], users: Sequence[str] = (), items: Sequence[str] = ()
) -> tuple[list[Placed], Counter[str]]:
    """Also gives how many users and items are new. The other `users` and `items` are locked too, if they are there."""
    gone = read_forgotten(tx, secret, (id for pairs in work for id in pairs.users))
    placed = [Placed(pairs, np.full((2, len(pairs)), -1), names_forgotten(pairs, gone)) for pairs in work]
    new, nodes = Counter[str](), []
    for kind, others in (("user", users), ("item", items)):
        numbers, new[kind] = _find_ends(tx, kind, placed, others)
        nodes += np.unique(numbers[numbers >= 0]).tolist()
    if len(nodes) <= _MOST_LOCKED_IN_ORDER:
        tx.rows("nodes/lock", nodes=sorted(nodes))
    if gone:
        _bring_back(tx, placed, gone)
    return placed, new


def make_nodes(
    tx: Transaction, kind: str, ids: Sequence[str] | np.ndarray, needed: np.ndarray | slice = slice(None)
) -> tuple[np.ndarray, int]:
    """The node number for each id, making the `needed` ones that are missing, and how many those were. Else -1."""
    if not len(ids):
        return whole_numbers([]), 0
    # Making a node locks its id, so here too all writers keep to one order.
    places, distinct = pd.factorize(np.asarray(ids, dtype=object), sort=True)
    distinct = np.array(tx.mapping.stored_ids(distinct, kind), object)
    found = tx.one("nodes/find", kind, ids=distinct.tolist())
    nodes = dict(zip(found["ids"], found["nodes"], strict=True))
    if len(nodes) < len(found["nodes"]):
        raise shared_id(kind, found["ids"])
    missing = [id for id in distinct[np.unique(places[needed])] if id not in nodes]
    for id in (id for id in missing if tx.mapping.has_integer_ids(kind) and isinstance(id, str)):
        raise InputError(f"This graph's {kind}s have integers as ids, so there can be no {kind} {id!r}.")
    if missing and len(tx.mapping.labels(kind)) > 1:
        raise unmade_users(missing)
    if missing:
        made = tx.one("nodes/create", kind, ids=missing)
        nodes.update(zip(made["ids"], made["nodes"], strict=True))
        tx.note(nodes=made["nodes"])
    return whole_numbers([nodes.get(id, -1) for id in distinct])[places], len(missing)


def unmade_users(ids: Sequence[object]) -> UnknownIdError:
    return UnknownIdError(
        f"There is no user {some_of(list(map(str, ids)))}. This graph has several labels of user, so only its owner "
        "knows which to give: make the user first."
    )


def _find_ends(tx: Transaction, kind: str, placed: list[Placed], others: Sequence[str]) -> tuple[np.ndarray, int]:
    """Fill in the ends of this kind. Returns the numbers of those and of the `others`, and how many are new."""
    ids, needed, ends = [np.array(others, object)], [np.zeros(len(others), bool)], [np.empty(len(others), np.int64)]
    for some in placed:
        pairs = some.pairs
        for end, its_kind, its_ids in ((0, "user", pairs.sources), (1, pairs.target_kind, pairs.targets)):
            if its_kind == kind:
                ids.append(its_ids)
                needed.append(_needs_nodes(some))
                ends.append(some.ends[end])
    numbers, new = make_nodes(tx, kind, np.concatenate(ids), np.concatenate(needed))
    for row, found in zip(ends, np.split(numbers, np.cumsum([len(row) for row in ends])), strict=False):
        row[:] = found
    return numbers, new


def _needs_nodes(placed: Placed) -> np.ndarray:
    return ~np.isnan(placed.pairs.values) & ~placed.forgotten


def _bring_back(tx: Transaction, placed: list[Placed], gone: dict[str, Forgotten]) -> None:
    named = {id for some in placed for id in some.pairs[_needs_nodes(some)].users}
    for id in sorted(id for id in named & gone.keys() if not gone[id].back):
        note_back(tx, gone[id])
        ban_again(tx, id, gone[id])


def ban_again(tx: Transaction, id: str, gone: Forgotten) -> None:
    """Give a forgotten user's new node any ban that was kept for them."""
    if gone.is_banned and not gone.back:
        why = Signature(reason="They were banned when they were forgotten.")
        set_bans(tx, for_banning(tx, find_users(tx, [id]), why, gone.banned_until), why, now())
