"""Every action of a moderator is carried out here, and logged in its own transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from trustgraph.changes.kinds import ROLES, kind_of
from trustgraph.core.dates import When, now
from trustgraph.core.errors import ConflictError, InputError, UnknownIdError, some_of
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import Signature
from trustgraph.inference.methods import BATCH_EDGES
from trustgraph.moderation import reverting
from trustgraph.moderation.history import ids_of
from trustgraph.reports.community import RevertReport
from trustgraph.store import audit, bans, strikes
from trustgraph.store.aliases import keep_aliases
from trustgraph.store.audit import Entry
from trustgraph.store.editing import decisions
from trustgraph.store.editing.forgotten import read_forgotten, set_ban_of_absent
from trustgraph.store.editing.placing import ban_again, make_nodes, unmade_users
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_nodes, find_users, nodes_still_there, spelled
from trustgraph.store.roles import set_role
from trustgraph.store.state import Store

OPPOSITES = {
    name: next(other for other in ROLES if ROLES[other] == (role, not holds)) for name, (role, holds) in ROLES.items()
}
STRIKES = ("strike", "clear")
UNDOABLE = (*ROLES, *STRIKES, "revert", "dismiss")


@dataclass(frozen=True)
class Action:
    """`name` is one of `UNDOABLE`, and `ids` are users or, for a withdrawal, items. A revert goes back to a `cutoff`.

    A ban may end by itself, at the time `until`. A strike is of what one `author` says against one account.
    It closes the findings that have this `evidence`, which rests on the ids `in_evidence`, by kind. `seen` is how many
    entries about these ids or the case's `others`, and for a clearing how many objectors, the moderator knew of. If
    there are more, the action is refused. If it `is_dated`, its own time has been noted.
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
    until: float | None = None
    author: str | None = None

    def __post_init__(self) -> None:
        if (self.name == "strike") != (self.author is not None) or (self.author and len(self.ids) != 1):
            raise InputError("A strike takes one author and one account, and no other action takes an author.")

    @property
    def kind(self) -> str:
        return kind_of(self.name)

    def earlier(self, tx: Transaction, limit: int) -> tuple[int, list[Entry]]:
        """How many entries there are about the same accounts or items, and the latest."""
        users, items = ([*self.ids, *self.others], []) if self.kind == "user" else (list(self.others), self.ids)
        return audit.search(tx, limit=limit, users=users, items=items, in_case=self.case)


class Done(NamedTuple):
    """The `entry` names those for whom an action was news, and isn't `logged` if nothing was.

    `objectors` are those whom it struck, and `awaited` those whom it banned before they arrived. A ban has `removed`
    so many TRUST_INF edges.
    """

    entry: Entry
    logged: bool
    objectors: list[str]
    awaited: list[str]
    removed: int = 0


def act(store: Store, action: Action) -> Done:
    check(store, action)
    if action.name == "strike" and not store.prepared:  # One that is refused leaves even the bookkeeping alone.
        store.read(lambda tx: count_seen(tx, action))
    if action.name != "ban":
        return store.write_to(action.kind, list(action.ids), lambda tx, _: act_in(tx, store, action))
    if not store.is_writable:
        store.read(lambda tx: absent_users(tx, store, action.ids))
    done = (store := store.prepare()).write_making_nodes(lambda tx: act_in(tx, store, action))
    return done._replace(removed=drop_inferred_at(store, list(done.entry.users)))


def check(store: Store, action: Action) -> None:
    if action.name == "revert":
        store.refuse_unless_writable()
    if action.until is not None and action.until <= now():
        raise InputError(
            f"That ban would have ended at {_moment(action.until)}: give an `until` that is still to come."
        )


def act_in(tx: Transaction, store: Store, action: Action) -> Done:
    """An action that changes nothing and closes no case isn't logged, so that it is safe to send again."""
    action = replace(action, ids=spelled(tx, action.kind, action.ids))
    awaited = await_users(tx, store, action.ids) if action.name == "ban" else []
    nodes = find_nodes(tx, action.kind, action.ids)
    # Two moderators take turns on these locks, and the second then sees the first's entry.
    others = [("user", action.others), *action.in_evidence.items()]
    tx.rows("nodes/lock", nodes=sorted({*nodes}.union(*(nodes_still_there(tx, *some) for some in others))))
    objections = objections_of(tx, action, nodes)
    if action.seen is not None:
        _refuse_if_unseen(tx, action, action.seen - len(objections))
    entry, objectors = Entry(action.name, **vars(action.signature), case=action.case), list[str]()
    if action.name in ROLES:
        news = change_role(tx, action, nodes, entry.at)
    elif action.name in STRIKES:
        news, objectors = _strike(tx, action, objections, entry)
    elif action.cutoff:
        reports = (
            reverting.revert(tx, store, node, action.cutoff, action.signature, entry.at) for node in sorted(nodes)
        )
        news = [report.user for report in reports if len(report.statements)]
    else:
        news = list(action.ids)
    entry = replace(entry, **{f"{action.kind}s": news}, detail=action.until and f"until {_moment(action.until)}")  # type: ignore[arg-type]
    for kind, ids in action.in_evidence.items():
        keep_aliases(tx, kind, ids)
    if logged := bool(news or len(action.evidence)):
        audit.note(tx, entry, action.evidence)
    return Done(entry, logged, objectors, awaited)


def absent_users(tx: Transaction, store: Store, ids: Sequence[str]) -> list[str]:
    """Those whom a ban would have to wait for."""
    there = set(
        map(str, tx.one("nodes/find", "user", ids=tx.mapping.stored_ids(ids := spelled(tx, "user", ids)))["ids"])
    )
    if (absent := [id for id in dict.fromkeys(ids) if id not in there]) and not store.is_writable:
        raise UnknownIdError(
            f"There is no user {some_of(absent)}. This graph is attached and not writable, so only its owner makes "
            "accounts: ban one once it is there."
        )
    if absent and len(store.mapping.labels("user")) > 1:
        raise unmade_users(absent)
    return absent


def await_users(tx: Transaction, store: Store, ids: Sequence[str]) -> list[str]:
    """Make the accounts that haven't arrived, to hold their bans. Returns their ids."""
    make_nodes(tx, "user", absent := absent_users(tx, store, ids))
    for id, gone in read_forgotten(tx, store.secret, absent).items():
        ban_again(tx, id, gone)
        set_ban_of_absent(tx, store.secret, id, False)  # From now on the node says whether they are banned.
    return absent


def objections_of(tx: Transaction, action: Action, nodes: list[int]) -> dict[strikes.Pair, bool]:
    """The pairs that a strike or a clearing is about, and whether each is struck already."""
    if action.name not in STRIKES:
        return {}
    [author] = [None] if action.author is None else find_users(tx, [action.author])
    found = {pair: struck for node in nodes for pair, struck in strikes.objectors(tx, node, author).items()}
    if action.author is not None and not found:
        raise InputError(f"{action.author!r} has never objected to {action.ids[0]!r}: name the author first.")
    return found


def _strike(
    tx: Transaction, action: Action, objections: dict[strikes.Pair, bool], entry: Entry
) -> tuple[list[str], list[str]]:
    """The users for the log, and the authors whose objections were in force."""
    new = [pair for pair, is_struck in objections.items() if not is_struck]
    accounts, ids = dict.fromkeys(account for _, account in new), ids_of(tx, {node for pair in new for node in pair})
    strikes.strike(tx, [pair for pair in objections if pair[1] in accounts], entry.id, entry.at)
    authors = sorted({ids[author] for author, _ in new if author in ids})
    return [*(authors if action.name == "strike" else ()), *(ids[node] for node in accounts if node in ids)], authors


def count_seen(tx: Transaction, action: Action) -> int:
    nodes = find_users(tx, action.ids) if action.name in STRIKES else []
    return action.earlier(tx, 0)[0] + len(objections_of(tx, action, nodes))


def _refuse_if_unseen(tx: Transaction, action: Action, seen: int) -> None:
    if (earlier := action.earlier(tx, 1))[0] > seen:
        news = (
            "others have objected or decided"
            if action.name == "clear" or not earlier[1]
            else in_words(earlier[1][0], action.signature)
        )
        raise ConflictError(f"Meanwhile, {news}. Nothing was changed: look again, and then decide.")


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


def in_words(entry: Entry, reader: Signature | None = None) -> str:
    done = "undid a decision" if entry.undoes else f"chose to {entry.action}"
    why = f" (“{entry.reason}”)" if entry.reason else ""
    is_own = reader is not None and (entry.by, entry.token) == (reader.by, reader.token)
    return f"{'you' if is_own else entry.by or 'somebody'} {done} at {_moment(entry.at)}{why}"


def _moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"


def drop_inferred_at(store: Store, banned: list[str]) -> int:
    def drop_some(tx: Transaction) -> int:
        dropped = tx.one("roles/bans_drop_inferred", nodes=nodes_still_there(tx, "user", banned), most=BATCH_EDGES)
        tx.note(inferred=dropped["sources"])
        return dropped["removed"]

    removed = 0
    while banned and (some := store.write(drop_some)):
        removed += some
    return removed


def change_role(tx: Transaction, action: Action, nodes: list[int], at: float) -> list[str]:
    role, holds = ROLES[action.name]
    if role == "banned":
        wanted = bans.for_banning(tx, nodes, action.signature, action.until) if holds else bans.for_unbanning(tx, nodes)
        news = bans.set_bans(tx, wanted, action.signature, at)
    else:
        news = set_role(tx, role, nodes, holds)
    if news and not action.is_dated:
        decisions.stamp(tx, nodes, role, holds)
    return news
