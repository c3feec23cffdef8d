"""The audit log: one node for each action of a moderator, written in the action's own transaction."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trustgraph.core.dates import now
from trustgraph.store.aliases import keep_aliases, read_aliases
from trustgraph.store.columns import whole_numbers
from trustgraph.store.gateway import Transaction

ALL = 2**30
_FILTERS = ("id", "in_case", "action", "by", "since", "text")


@dataclass(frozen=True)
class Entry:
    """Who did what to which `users` or `items`, when and why. `token` names the service's token that was used.

    `case` is the case that it decided, and `forgotten` counts the users who have been taken out of it. `detail` is
    what else it was about, such as a token's name. One that has been read has the `aliases` that it stores, by kind.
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
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)


def note(tx: Transaction, entry: Entry, evidence: Sequence[int] = ()) -> Entry:
    """`evidence` is that of the findings which it closes."""
    users, items = keep_aliases(tx, "user", entry.users), keep_aliases(tx, "item", entry.items)
    stored = {name: value for name, value in vars(entry).items() if name != "aliases"}
    tx.rows("audit/note", entry=stored | {"users": users, "items": items, "evidence": list(map(int, evidence))})
    return entry


def search(
    tx: Transaction,
    offset: int = 0,
    limit: int = ALL,
    users: Sequence[str] | None = None,
    items: Sequence[str] = (),
    **filters: Any,
) -> tuple[int, list[Entry]]:
    """How many entries match, and a page of them, with today's ids.

    With `users`, they are those that name one of them or of the `items`, or that decided the case `in_case`.
    """
    known = read_aliases(tx)
    found = tx.one(
        "audit/search",
        offset=offset,
        limit=limit,
        users=None if users is None else list(map(known["user"].of, users)),
        items=list(map(known["item"].of, items)),
        **{f"{kind}_ids": aliases.renamed for kind, aliases in known.items()},
        **dict.fromkeys(_FILTERS) | filters,
    )

    def entry(row: dict[str, Any]) -> Entry:
        aliases = {kind: row[f"{kind}s"] for kind in known}
        row |= {f"{kind}s": list(map(known[kind].shown, aliases[kind])) for kind in known}
        return Entry(**{key: row[key] for key in row.keys() - {"evidence"}}, aliases=aliases)

    return found["total"], list(map(entry, found["entries"]))


def still_named(tx: Transaction, entry: Entry, kind: str) -> list[str]:
    """Today's ids of a stored entry's users or items, without those whose id has passed to somebody else."""
    return [id for id in map(read_aliases(tx)[kind].holder, entry.aliases[kind]) if id is not None]


def count_entries(tx: Transaction) -> int:
    return tx.one("audit/count")["entries"]


def read_decided(tx: Transaction) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The evidence of other decisions; that of bans and withdrawals; and who was unbanned since their last ban."""
    settled, served, unbanned = list[int](), list[int](), set[str]()
    for action, evidence, users in tx.one("audit/decided")["decisions"]:
        if action == "unban":
            unbanned.update(users)
            continue
        (served if action in ("ban", "withdraw") else settled).extend(evidence)
        unbanned.difference_update(users if action == "ban" else ())
    holders = map(read_aliases(tx)["user"].holder, unbanned) if unbanned else ()
    return whole_numbers(settled), whole_numbers(served), [id for id in holders if id is not None]


def rewrite(tx: Transaction, entry: Entry, by: str | None, reason: str | None) -> None:
    """Change a stored entry's author and reason, with their copies in its users' histories."""
    tx.rows("audit/rewrite", changes={entry.id: {"by": by, "reason": reason}})
    ids, before = tx.mapping.stored_ids(still_named(tx, entry, "user")), [entry.by or "", entry.reason or ""]
    tx.rows("audit/rewrite_copies", ids=ids, before=before, by=by, reason=reason)
