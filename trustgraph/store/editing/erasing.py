"""Taking one user out of the graph and the audit log. Nobody else's record changes, unless it is chosen."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trustgraph.core.dates import now, rounded
from trustgraph.core.errors import QueryError
from trustgraph.core.ids import composed
from trustgraph.core.remarks import Signature
from trustgraph.store import audit, bans, feed
from trustgraph.store.aliases import read_aliases
from trustgraph.store.editing.forgotten import Forgotten, digest_of, note_forgotten
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import Lease
from trustgraph.store.nodes import nodes_still_there
from trustgraph.store.state import Store
from trustgraph.store.traces import removal_from_a_user

FORGOTTEN = "[forgotten]"
EDGES_AT_ONCE = 20_000
_REFUSALS = 20


@dataclass(frozen=True)
class Erasure:
    """The edges `removed`, by type, whether the node is `deleted`, and whether its user is `banned`, and until when."""

    removed: Counter[str]
    deleted: bool
    banned: bool
    banned_until: float | None = None


def foresee(tx: Transaction, store: Store, user: str) -> Erasure:
    """What `erase` would do to a user who is there."""
    whom = _parameters(store, user)
    node = tx.one("history/forget_read", **whom)
    return Erasure(
        _by_type(tx.rows("history/forget_count", **whom)), not node["foreign"], node["banned"], node["banned_until"]
    )


def erase(
    lease: Lease, user: str, at_the_end: Callable[[Transaction], object] = lambda tx: None, ban: bool = False
) -> Erasure:
    """It needs the lease, or a round under way could write the user's edges and bookkeeping again.

    `at_the_end` shares the last transaction. With `ban`, they are banned for good before anything goes.
    """
    store, whom = lease.store, _parameters(lease.store, user)

    def remove_some(tx: Transaction) -> tuple[Erasure, bool]:
        """Also whether that was all."""
        tx.rows("history/forget_lock", **whom)
        if ban:
            wanted = bans.for_banning(tx, nodes_still_there(tx, "user", [user]), Signature(), None)
            bans.set_bans(tx, wanted, Signature(), now())
        at, node = now(), tx.one("history/forget_read", **whom)
        if not node:  # A commit whose answer was lost has done it all.
            return Erasure(Counter(), True, False), True
        rows = tx.rows("history/forget_edges", **whom, most=EDGES_AT_ONCE, now=at)
        for row in rows:
            tx.note(**{"inferred" if row["type"] == "TRUST_INF" else "statements": row["sources"]})
        tx.note(**dict.fromkeys(("nodes", "statements", "ratings"), (node["number"],)), roles=True, forgot=True)
        early = [*node["early_times"], *(time for row in rows for times in row["early_times"] for time in times)]
        gone = Forgotten(
            digest_of(store.secret, user),
            at,
            banned=node["banned"] and not node["foreign"],  # A node that is kept keeps its ban itself.
            early_times=sorted({time for time in rounded(early).tolist() if time > at}),
            rows_kept=store.attached,
            banned_until=node["banned_until"],
        )
        note_forgotten(tx, gone)
        some = Erasure(_by_type(rows), not node["foreign"], node["banned"], node["banned_until"])
        if some.removed.total() == EDGES_AT_ONCE:
            return some, False
        # The node goes with its last edges, so that no edit lands in between. Its alias is read while it is there.
        alias = read_aliases(tx)["user"].of(user)
        told = feed.told_of(tx, user)
        last = tx.one("history/forget_user", None, {"ours": removal_from_a_user("user")}, **whom, **node)
        if some.deleted and not last["deleted"]:
            return some, False
        feed.drop_user(tx, user, told)
        _take_out_of_log(tx, user, alias)
        at_the_end(tx)
        return some, True

    store.index_forgotten()
    removed, refusals = Counter[str](), 0
    while True:
        try:
            some, is_done = lease.write(remove_some, EDGES_AT_ONCE)
        except QueryError as error:
            # Neo4j adds edges to a hub without its lock, and then refuses to delete it.
            refusals += 1
            if not error.code.endswith("ConstraintValidationFailed") or refusals == _REFUSALS:
                raise
            continue
        removed += some.removed
        if is_done:
            return replace(some, removed=removed)


def find_mentions(tx: Transaction, user: str) -> list[audit.Entry]:
    """The entries that outlast this user, and have their exact id as the author or as a word of the reason."""
    alias, spellings = read_aliases(tx)["user"].of(user), {user, composed(user)} - {""}
    found = {entry.id: entry for text in spellings for entry in audit.search(tx, text=text)[1]}
    return [
        entry
        for entry in sorted(found.values(), key=lambda entry: -entry.at)
        if entry.by in spellings or (without_id(entry.reason, user) != entry.reason and not _is_only_on(entry, alias))
    ]


def redact(tx: Transaction, user: str, ids: Sequence[str]) -> None:
    """A token's name stays, or a moderator could wipe their own by forgetting an account of that name."""
    for entry in (entry for id in ids for entry in audit.search(tx, id=id)[1]):
        by = FORGOTTEN if entry.by in (user, composed(user)) else entry.by
        audit.rewrite(tx, entry, by, without_id(entry.reason, user))


def without_id(text: str | None, user: str) -> str | None:
    if not (text and user):
        return text
    return re.sub(rf"(?<!\w)({re.escape(user)}|{re.escape(composed(user))})(?!\w)", FORGOTTEN, text)


def _take_out_of_log(tx: Transaction, user: str, alias: str) -> None:
    changes = {
        entry.id: {
            "reason": None if _is_only_on(entry, alias) else entry.reason,
            "users": [other for other in entry.aliases["user"] if other != alias],
            "forgotten": entry.forgotten + 1,
            # A case's id is a digest of that of one of its accounts.
            "case": None,
        }
        for entry in audit.search(tx, users=[user])[1]
    }
    tx.rows("audit/rewrite", changes=changes)


def _is_only_on(entry: audit.Entry, alias: str) -> bool:
    return list(entry.aliases["user"]) == [alias]


def _parameters(store: Store, user: str) -> dict[str, Any]:
    return {"user": store.mapping.stored_ids([user])[0], "owned": not store.attached, "lists": store.wrote_lists}


def _by_type(rows: list[dict[str, Any]]) -> Counter[str]:
    return Counter({row["type"]: row["removed"] for row in rows})
