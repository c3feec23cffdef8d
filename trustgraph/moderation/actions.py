"""Every action of a moderator is carried out here, and logged in its own transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from trustgraph.changes.kinds import ROLES, kind_of
from trustgraph.core.dates import When, now
from trustgraph.core.errors import ConflictError, InputError, UnknownIdError
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import Signature
from trustgraph.inference.methods import BATCH_EDGES
from trustgraph.moderation import reverting
from trustgraph.reports.community import RevertReport
from trustgraph.store import audit
from trustgraph.store.aliases import keep_aliases
from trustgraph.store.audit import Entry
from trustgraph.store.editing import decisions
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_nodes, find_users, nodes_still_there, spelled
from trustgraph.store.roles import set_bans, set_role
from trustgraph.store.state import Store

OPPOSITES = {
    name: next(other for other in ROLES if ROLES[other] == (role, not holds)) for name, (role, holds) in ROLES.items()
}
UNDOABLE = (*ROLES, "revert", "dismiss")


@dataclass(frozen=True)
class Action:
    """`name` is one of `UNDOABLE`, and `ids` are users or, for a withdrawal, items. A revert goes back to a `cutoff`.

    It closes the findings that have this `evidence`, which rests on the ids `in_evidence`, by kind. `seen` is how many
    entries about these ids, or about the case's `others`, the moderator knew of. If there are more, the action is
    refused. If it `is_dated`, its own time has been noted.
    """

    name: str
    ids: Sequence[str]
    signature: Signature
    cutoff: reverting.Cutoff | None = None
    case: str | None = None
    evidence: Sequence[int] = ()
    others: Sequence[str] = ()
    seen: int | None = None
    in_evidence: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_dated: bool = False

    @property
    def kind(self) -> str:
        return kind_of(self.name)

    def earlier(self, tx: Transaction, limit: int) -> tuple[int, list[Entry]]:
        """How many entries there are about the same accounts or items, and the latest."""
        users, items = ([*self.ids, *self.others], []) if self.kind == "user" else (list(self.others), self.ids)
        return audit.search(tx, limit=limit, users=users, items=items, in_case=self.case)


def act(store: Store, action: Action) -> tuple[Entry, int]:
    """The entry names those for whom it was news. Also gives the number of TRUST_INF edges that a ban took away."""
    if action.name == "revert":
        store.refuse_unless_writable()
    entry = store.write_to(action.kind, list(action.ids), lambda tx, _: act_in(tx, store, action))
    return entry, drop_inferred_at(store, list(action.ids) if action.name == "ban" else [])


def act_in(tx: Transaction, store: Store, action: Action) -> Entry:
    """An action that changes nothing and closes no case isn't logged, so that it is safe to send again."""
    action = replace(action, ids=spelled(tx, action.kind, action.ids))
    nodes = find_nodes(tx, action.kind, action.ids)
    # Two moderators take turns on these locks, and the second then sees the first's entry.
    others = [("user", action.others), *action.in_evidence.items()]
    tx.rows("nodes/lock", nodes=sorted({*nodes}.union(*(nodes_still_there(tx, *some) for some in others))))
    if action.seen is not None and (earlier := action.earlier(tx, 1))[0] > action.seen:
        raise ConflictError(f"Meanwhile, {in_words(earlier[1][0])}. Nothing was changed: look again, and then decide.")
    entry = Entry(action.name, **vars(action.signature), case=action.case)
    if action.name in ROLES:
        news = _set_role(tx, action.name, nodes, action.signature, action.is_dated)
    elif action.cutoff:
        reports = (
            reverting.revert(tx, store, node, action.cutoff, action.signature, entry.at) for node in sorted(nodes)
        )
        news = [report.user for report in reports if len(report.statements)]
    else:
        news = list(action.ids)
    entry = replace(entry, **{f"{action.kind}s": news})  # type: ignore[arg-type]
    for kind, ids in action.in_evidence.items():
        keep_aliases(tx, kind, ids)
    return audit.note(tx, entry, action.evidence) if news or len(action.evidence) else entry


def revert_one(
    store: Store, user: Id, since: When, arrived_since: When, dry_run: bool, signature: Signature
) -> RevertReport:
    ids, cutoff = [as_id(user)], reverting.Cutoff.of(since, arrived_since)
    store.refuse_unless_writable()

    def write(tx: Transaction, nodes: list[int]) -> RevertReport:
        tx.rows("nodes/lock", nodes=nodes)
        entry = Entry("revert", **vars(signature))
        report = reverting.revert(tx, store, nodes[0], cutoff, signature, entry.at)
        if len(report.statements):
            audit.note(tx, replace(entry, users=[report.user]))
        return report

    if dry_run:
        return store.read(lambda tx: reverting.revert(tx, store, find_users(tx, ids)[0], cutoff, None, now()))
    return store.write_to("user", ids, write)


def undo(store: Store, id: str, signature: Signature) -> tuple[Entry, Entry]:
    """The new entry, and the one that it undoes. A case that was decided is open again."""

    def write(tx: Transaction) -> tuple[Entry, Entry]:
        tx.rows("state/lock")  # So that two moderators can't both undo it.
        nodes = nodes_of(tx, undoable(tx, id))
        tx.rows("nodes/lock", nodes=sorted(nodes))
        entry = undoable(tx, id)
        if entry.action in ROLES:
            _set_role(tx, OPPOSITES[entry.action], nodes, signature)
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
    rivals = (entry.action, OPPOSITES.get(entry.action)) if entry.action != "dismiss" else ()
    users, items = (audit.still_named(tx, entry, kind) for kind in ("user", "item"))
    for later in audit.search(tx, since=entry.at, users=users, items=items)[1]:
        if later.id != id and later.action in rivals and not later.undone_by:
            raise ConflictError(f"Since then, {in_words(later)}. Undo that first.")
    return entry


def nodes_of(tx: Transaction, entry: Entry) -> list[int]:
    return [
        node for kind in ("user", "item") for node in nodes_still_there(tx, kind, audit.still_named(tx, entry, kind))
    ]


def in_words(entry: Entry) -> str:
    done = "undid a decision" if entry.undoes else f"chose to {entry.action}"
    when = f"{datetime.fromtimestamp(entry.at, UTC):%Y-%m-%d %H:%M} UTC"
    why = f" (“{entry.reason}”)" if entry.reason else ""
    return f"{entry.by or 'somebody'} {done} at {when}{why}"


def drop_inferred_at(store: Store, banned: list[str]) -> int:
    def drop_some(tx: Transaction) -> int:
        dropped = tx.one("roles/bans_drop_inferred", nodes=nodes_still_there(tx, "user", banned), most=BATCH_EDGES)
        tx.note(inferred=dropped["sources"])
        return dropped["removed"]

    removed = 0
    while banned and (some := store.write(drop_some)):
        removed += some
    return removed


def _set_role(tx: Transaction, name: str, nodes: list[int], signature: Signature, is_dated: bool = False) -> list[str]:
    role, holds = ROLES[name]
    if role == "banned":
        news = set_bans(tx, nodes, holds, signature.by, signature.reason)
    else:
        news = set_role(tx, role, nodes, holds)
    if news and not is_dated:
        decisions.stamp(tx, nodes, role, holds)
    return news
