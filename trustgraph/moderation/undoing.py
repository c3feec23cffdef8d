"""Undoing an entry of the log, which is logged in its turn."""

from dataclasses import replace

from trustgraph.changes.kinds import ROLES
from trustgraph.core.dates import now
from trustgraph.core.errors import ConflictError, InputError, UnknownIdError
from trustgraph.core.remarks import Signature
from trustgraph.moderation import reverting
from trustgraph.moderation.actions import OPPOSITES, STRIKES, UNDOABLE, Action, change_role, drop_inferred_at, in_words
from trustgraph.store import audit, bans, strikes
from trustgraph.store.audit import Entry
from trustgraph.store.editing import decisions
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import nodes_still_there
from trustgraph.store.state import Store


def undo(store: Store, id: str, signature: Signature) -> tuple[Entry, Entry]:
    """The new entry, and the one that it undoes. A case that was decided is open again."""

    def write(tx: Transaction) -> tuple[Entry, Entry]:
        tx.rows("state/lock")  # So that two moderators can't both undo it.
        nodes = nodes_of(tx, undoable(tx, id))
        tx.rows("nodes/lock", nodes=sorted(nodes))
        entry = undoable(tx, id)
        at = now()
        if entry.action in ("ban", "unban"):
            if bans.set_bans(tx, bans.for_undoing(tx, nodes, entry.action, entry.at, signature), signature, at):
                decisions.stamp(tx, nodes, *ROLES[OPPOSITES[entry.action]])
        elif entry.action in ROLES:
            change_role(tx, Action(OPPOSITES[entry.action], [], signature), nodes, at)
        elif entry.action in STRIKES:
            strikes.undo_strikes(tx, nodes, entry.id, at)
        elif entry.action == "revert":
            store.refuse_unless_writable()
            for node in nodes:
                reverting.unrevert(tx, store, node, entry.at, signature)
        entry = replace(entry, users=audit.still_named(tx, entry, "user"), items=audit.still_named(tx, entry, "item"))
        same = {"users": entry.users, "items": entry.items, "case": entry.case, "detail": entry.action}
        return audit.note(tx, Entry("undo", **vars(signature), **same, undoes=id)), entry  # type: ignore[arg-type]

    new, undone = store.write(write)
    if undone.action == "unban":
        drop_inferred_at(store, list(undone.users))
    return new, undone


def undoable(tx: Transaction, id: str) -> Entry:
    """The entry of this id, unless it can't be undone."""
    if not (found := audit.search(tx, id=id)[1]):
        raise UnknownIdError("The log has no such entry.")
    [entry] = found
    if entry.action not in UNDOABLE:
        raise InputError("That action can't be undone.")
    if entry.undone_by:
        raise ConflictError(f"That has been undone already: {in_words(audit.search(tx, id=entry.undone_by)[1][0])}.")
    if entry.action != "dismiss" and not entry.case and not nodes_of(tx, entry):
        raise ConflictError("All whom that decision named have been deleted or forgotten, so there is nothing to undo.")
    rivals = (entry.action, OPPOSITES.get(entry.action)) if entry.action not in ("dismiss", *STRIKES) else ()
    users, items = (audit.still_named(tx, entry, kind) for kind in ("user", "item"))
    for later in audit.search(tx, since=entry.at, users=users, items=items)[1]:
        if later.id != id and later.action in rivals and not later.undone_by:
            raise ConflictError(f"Since then, {in_words(later)}. Undo that first.")
    return entry


def nodes_of(tx: Transaction, entry: Entry) -> list[int]:
    return [
        node for kind in ("user", "item") for node in nodes_still_there(tx, kind, audit.still_named(tx, entry, kind))
    ]
