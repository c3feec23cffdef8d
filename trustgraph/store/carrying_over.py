"""What a restore must not undo: revoked tokens and forgotten users. It carries them from the old data to the new."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from trustgraph.core.words import counted
from trustgraph.store import audit
from trustgraph.store.editing.erasing import FORGOTTEN, erase
from trustgraph.store.editing.forgotten import Forgotten, digest_of, read_by_digest, store_forgotten
from trustgraph.store.gateway import Gateway, Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.nodes import read_nodes
from trustgraph.store.state import Store, set_state

_LASTING = ("forget", "revoke token")
_NAMED = 3


@dataclass(frozen=True)
class Decisions:
    """What has been decided in one `database`. `secret` is the key of the digests by which it knows the `forgotten`."""

    database: str
    secret: str = field(repr=False)
    forgotten: Mapping[str, Forgotten]
    revoked: list[dict[str, Any]]
    entries: list[audit.Entry]

    def __bool__(self) -> bool:
        return bool(self.forgotten or self.revoked or self.entries)


@dataclass(frozen=True)
class Carried:
    """How many tokens were `revoked` and users `forgotten` again, the decisions `undone`, and what isn't known."""

    revoked: int = 0
    forgotten: int = 0
    undone: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def followed_by(self, later: "Carried") -> "Carried":
        warnings = list(dict.fromkeys([*self.warnings, *later.warnings]))
        return Carried(self.revoked + later.revoked, self.forgotten + later.forgotten, later.undone, warnings)


def read_decisions(gateway: Gateway) -> Decisions:
    store = Store.open(gateway)

    def read(tx: Transaction) -> Decisions:
        revoked = [row["token"] for row in tx.rows("audit/tokens_read") if "revoked_at" in row["token"]]
        database = tx.one("server/database_id")["id"]
        return Decisions(database, store.secret, read_by_digest(tx), revoked, audit.search(tx)[1])

    return store.read(read)


def carry_over(old: Decisions, gateway: Gateway) -> Carried:
    """Into a restored database that nobody else can reach yet. It may be run again, for what has been decided since."""
    store = Store.open(gateway).prepare()
    restored = read_decisions(gateway)
    revoked = store.write(partial(_revoke, tokens=old.revoked))
    forgotten, warnings = 0, list[str]()
    if old.database == restored.database:
        forgotten, warnings = _forget_again(store, old, restored)
        store.again().write(partial(_carry_bans, old=old))
        store.again().write(partial(_carry_log, entries=old.entries))
    elif old.forgotten:
        warnings.append(
            "The backup is of another database, whose ids may mean other people, so nobody was forgotten in it: "
            f"if it holds any of the {counted(len(old.forgotten), 'user')} whom you have forgotten, forget them again."
        )
    kept = {entry.id for entry in restored.entries}
    undone = [entry for entry in old.entries[::-1] if entry.id not in kept and entry.action not in _LASTING]
    return Carried(revoked, forgotten, list(map(_in_words, undone)), warnings)


def end_sessions(gateway: Gateway) -> None:
    """A backup may hold sign-ins that have ended since."""
    Store.open(gateway).write(lambda tx: tx.rows("audit/sessions_end", digest=None))


def _revoke(tx: Transaction, tokens: list[dict[str, Any]]) -> int:
    """Returns how many were in force. The rest are stored too, or restoring a later backup would bring them back."""
    in_force = {row["token"]["digest"] for row in tx.rows("audit/tokens_read") if "revoked_at" not in row["token"]}
    for token in tokens:
        tx.rows("audit/tokens_carry", token=token)
    return sum(token["digest"] in in_force for token in tokens)


def _forget_again(store: Store, old: Decisions, restored: Decisions) -> tuple[int, list[str]]:
    """How many users were erased, and warnings."""
    known = restored.forgotten
    later = {key: gone for key, gone in old.forgotten.items() if key not in known or known[key].at < gone.at}
    if not later:
        return 0, []

    def prepare(tx: Transaction) -> None:
        # Whoever held the lease at the backup isn't here. A backup from before our first write has no key of its own.
        set_state(tx, lease_expires=0, secret=restored.secret if known else old.secret)

    store.write(prepare)
    users = store.read(partial(read_nodes, kind="user"))
    ids = dict.fromkeys([*users.index.ids, *(id for id in users.unusable.values() if isinstance(id, str))])
    present = [id for id in ids if digest_of(old.secret, id) in later]
    with hold_lease(store.again()) as lease:
        for id in present:
            erase(lease, id)

        def note(tx: Transaction) -> None:
            here = read_by_digest(tx)
            store_forgotten(tx, (_as_first_noted(gone, here.get(key)) for key, gone in later.items()))

        if lease.store.secret == old.secret:
            lease.write(note)
    if not (absent := len(later.keys() - {digest_of(old.secret, id) for id in present})):
        return len(present), []
    return len(present), [
        f"The backup lacks {counted(absent, 'user')} forgotten since. If any had another id when it was made, "
        "forget them under that id."
    ]


def _carry_bans(tx: Transaction, old: Decisions) -> None:
    """A ban may have been kept for somebody who was forgotten already when the backup was made."""
    here = read_by_digest(tx, [key for key, gone in old.forgotten.items() if gone.is_banned and not gone.back])
    store_forgotten(tx, (replace(gone.with_ban_of(old.forgotten[key]), back=False) for key, gone in here.items()))


def _as_first_noted(gone: Forgotten, here: Forgotten | None) -> Forgotten:
    """With the time at which they were forgotten, and not that of the restore, so that later rows can be sent again."""
    return replace(gone.with_ban_of(here or gone), back=False)


def _carry_log(tx: Transaction, entries: list[audit.Entry]) -> None:
    """The entries of what carries over, and the authors and reasons that `forget` has changed."""
    restored = {entry.id: entry for entry in audit.search(tx)[1]}
    for entry in entries:
        if own := restored.get(entry.id):
            if _redactions(entry) > _redactions(own):
                audit.rewrite(tx, own, entry.by, entry.reason)
        elif entry.action in _LASTING:
            audit.note(tx, entry)


def _redactions(entry: audit.Entry) -> int:
    return f"{entry.by} {entry.reason}".count(FORGOTTEN)


def _in_words(entry: audit.Entry) -> str:
    named = [*entry.users, *entry.items]
    whom = ", ".join(named[:_NAMED]) + (f" and {len(named) - _NAMED:,} more" if len(named) > _NAMED else "")
    what = " ".join(filter(None, [entry.action, entry.detail, whom or (FORGOTTEN if entry.forgotten else "")]))
    why = f" ({entry.reason})" if entry.reason else ""
    return f"{datetime.fromtimestamp(entry.at, UTC):%Y-%m-%d %H:%M} UTC, by {entry.by or 'somebody'}: {what}{why}"
