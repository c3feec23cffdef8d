"""The audit log: one node for each action of a moderator, written in the action's own transaction."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trustgraph.core.dates import now
from trustgraph.store.columns import whole_numbers
from trustgraph.store.gateway import Transaction

FORGOTTEN = "[forgotten]"
ALL = 2**30
_FILTERS = ("id", "in_case", "action", "by", "since", "users", "text")


@dataclass(frozen=True)
class Entry:
    """Who did what to which `users` or `items`, when and why. `token` names the service's token that was used.

    `case` is the case that it decided, and `forgotten` counts the users who have been taken out of it. `detail` is
    what else it was about, such as a token's name.
    """

    action: str
    by: str | None = None
    token: str | None = None
    reason: str | None = None
    users: Sequence[str] = ()
    items: Sequence[str] = ()
    case: str | None = None
    detail: str | None = None
    forgotten: int = 0
    undoes: str | None = None
    undone_by: str | None = None
    at: float = field(default_factory=now)
    id: str = field(default_factory=lambda: secrets.token_hex(8))


def note(tx: Transaction, entry: Entry, evidence: Sequence[int] = ()) -> Entry:
    """`evidence` is that of the findings which it closes."""
    lists = {"users": list(entry.users), "items": list(entry.items), "evidence": list(map(int, evidence))}
    tx.rows("audit/note", entry=vars(entry) | lists)
    return entry


def search(
    tx: Transaction, offset: int = 0, limit: int = ALL, items: Sequence[str] = (), **filters: Any
) -> tuple[int, list[Entry]]:
    """How many entries match, and a page of them.

    With `users`, they are those that name one of them or of the `items`, or that decided the case `in_case`.
    """
    found = tx.one("audit/search", offset=offset, limit=limit, items=list(items), **dict.fromkeys(_FILTERS) | filters)
    return found["total"], [Entry(**{key: row[key] for key in row.keys() - {"evidence"}}) for row in found["entries"]]


def count_entries(tx: Transaction) -> int:
    return tx.one("audit/count")["entries"]


def read_decided(tx: Transaction) -> np.ndarray:
    return whole_numbers(tx.one("audit/decided")["evidence"])


def without_user(text: str | None, user: str) -> str | None:
    return text and re.sub(rf"(?<!\w){re.escape(user)}(?!\w)", FORGOTTEN, text, flags=re.IGNORECASE)


def forget_in_log(tx: Transaction, user: str) -> None:
    """A token's name stays, or a moderator could wipe their own by forgetting an account of that name."""
    changes = {}
    for entry in search(tx, text=user)[1] if user else ():
        only_about_them = list(entry.users) == [user] and entry.action != "forget"
        changes[entry.id] = {
            "reason": None if only_about_them else without_user(entry.reason, user),
            "by": FORGOTTEN if entry.by == user else entry.by,
            "users": [other for other in entry.users if other != user],
            "forgotten": entry.forgotten + (user in entry.users),
            # A case's id is a digest of that of one of its accounts.
            "case": None if user in entry.users else entry.case,
        }
    tx.rows("audit/rewrite", changes=changes)
