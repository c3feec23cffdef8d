"""What an action would change, worked out on a view. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypedDict

import numpy as np
import pandas as pd

from trustgraph.changes.kinds import ROLES, RoleChange, kind_of
from trustgraph.core.dates import now
from trustgraph.core.ids import IdIndex
from trustgraph.core.remarks import Signature
from trustgraph.moderation import reverting
from trustgraph.moderation.actions import (
    OPPOSITES,
    STRIKES,
    Action,
    absent_users,
    check,
    objections_of,
)
from trustgraph.moderation.history import ids_of
from trustgraph.moderation.undoing import nodes_of, undoable
from trustgraph.reports.community import RevertReport, VerdictChange
from trustgraph.snapshot.editing import after_forgetting, after_restoring, after_striking, applied
from trustgraph.snapshot.state import GraphState
from trustgraph.store import bans, strikes
from trustgraph.store.audit import Entry
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_nodes, spelled
from trustgraph.store.roles import read_roles
from trustgraph.store.state import Store
from trustgraph.verdicts.reach import ruled_unlike
from trustgraph.verdicts.rules import WELL_BACKED, WORST_FIRST
from trustgraph.views.view import Supposed, View

_EARLIER_SHOWN = 5


class StatementChange(TypedDict):
    source: str
    target: str
    before: float
    after: float
    ref: str | None


@dataclass(frozen=True, eq=False)
class Preview:
    """`news` are the ids for which the action would be news, and `said` counts those users' statements.

    `verdicts` are everyone else's, and `statements` a revert's. `established` is how many others would gain that, and
    how many lose it. `seen` counts the log's entries about the same accounts, of which `earlier` has the latest,
    and the objectors that a strike or a clearing is about. Of those, the `objectors` go out of force, or come back. Of
    the `news` of a ban, the `awaited` have no account yet, and the `banned_already` get a reason or a later end.
    The `anchors` and the `well_backed` among the `news` are those against whom a moderator should think twice.
    """

    news: list[str]
    said: int
    verdicts: Annotated[pd.DataFrame, VerdictChange]
    statements: Annotated[pd.DataFrame, StatementChange]
    established: tuple[int, int]
    seen: int = 0
    earlier: Sequence[Entry] = ()
    objectors: Sequence[str] = ()
    awaited: Sequence[str] = ()
    banned_already: Sequence[str] = ()
    anchors: Sequence[str] = ()
    well_backed: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class _Change:
    """What the action of this `name` does to the users in the `news`. `objections` are pairs of ids."""

    name: str
    news: list[str]
    reverts: Sequence[RevertReport] = ()
    objections: Sequence[tuple[str, str]] = ()


def preview(store: Store, view: View, action: Action) -> Preview:
    """The action may also be "forget"."""

    def read(tx: Transaction) -> tuple[_Change, dict[str, Any]]:
        awaited = absent_users(tx, store, action.ids) if action.name == "ban" else []
        nodes = find_nodes(tx, action.kind, [id for id in spelled(tx, action.kind, action.ids) if id not in awaited])
        objections, (seen, earlier) = objections_of(tx, action, nodes), action.earlier(tx, _EARLIER_SHOWN)
        more: dict[str, Any] = {"seen": seen + len(objections), "earlier": earlier}
        if action.name == "ban":
            news = list(bans.for_banning(tx, nodes, action.signature, action.until))
            more |= {"awaited": awaited, "banned_already": _ids(tx, "user", list(bans.bans_in_force(tx, nodes)))}
            # A preview comes before its reason, and any new reason is news.
            return _Change("ban", [*_ids(tx, "user", news if action.signature.reason else nodes), *awaited]), more
        if action.name in STRIKES:
            return _of_objections(tx, action.name, [pair for pair, struck in objections.items() if not struck]), more
        if cutoff := action.cutoff:
            return _of_reverts([reverting.revert(tx, store, node, cutoff, None, now()) for node in nodes]), more
        return _of_roles(tx, action.name, nodes), more

    check(store, action)
    change, more = store.read(read)
    return replace(_effects(store, view, change), **more)


def preview_of_undo(store: Store, view: View, id: str) -> tuple[Entry, Preview]:
    def read(tx: Transaction) -> tuple[Entry, _Change]:
        entry = undoable(tx, id)
        nodes, name = nodes_of(tx, entry), OPPOSITES.get(entry.action, entry.action)
        if name == "revert":
            return entry, _of_reverts([reverting.unrevert(tx, store, node, entry.at, None) for node in nodes])
        if name in STRIKES:
            return entry, _of_objections(tx, "unstrike", strikes.freed_by_undoing(tx, nodes, entry.id))
        if name in ("ban", "unban"):
            wanted = bans.for_undoing(tx, nodes, entry.action, entry.at, Signature())
            nodes = [node for node, ban in wanted.items() if (ban is None) == (name == "unban")]
        return entry, _of_roles(tx, name, nodes)

    entry, change = store.read(read)
    return entry, _effects(store, view, change)


def _ids(tx: Transaction, kind: str, nodes: list[int]) -> list[str]:
    return list(map(str, tx.one("nodes/ids", kind, nodes=nodes)["ids"]))


def _of_roles(tx: Transaction, name: str, nodes: list[int]) -> _Change:
    role, holds = ROLES.get(name, ("", None))
    if role:
        holders = set(read_roles(tx, nodes).holders[role].tolist())
        nodes = [node for node in nodes if (node in holders) != holds]
    return _Change(name, _ids(tx, kind_of(name), nodes))


def _of_reverts(reports: list[RevertReport]) -> _Change:
    reports = [report for report in reports if len(report.statements)]
    return _Change("revert", [report.user for report in reports], reverts=reports)


def _of_objections(tx: Transaction, name: str, pairs: list[strikes.Pair]) -> _Change:
    ids = ids_of(tx, {node for pair in pairs for node in pair})
    objections = [(ids[author], ids[account]) for author, account in pairs if author in ids and account in ids]
    return _Change(name, list(dict.fromkeys(account for _, account in objections)), objections=objections)


def _effects(store: Store, view: View, change: _Change) -> Preview:
    name, columns = change.name, list(StatementChange.__annotations__)
    tables = [report.statements.assign(source=report.user)[columns] for report in change.reverts]
    news = [] if kind_of(name) == "item" or name == "dismiss" else change.news
    index, before, after = _supposed(store, view, change, users := _known(view.users.index, news))
    part = view.now.replica.part(np.unique(view.users.numbers[users]))[1]
    users, others = _known(index, news), ruled_unlike(after, before, len(index)) if len(users) else users
    if not (name in ("unban", "revert") or change.objections):
        others = others[~np.isin(others, users)]
    then, will_be = before.witnesses.by_user, after.rule(others).verdict
    was, standing = before.rule(others).verdict, then["standing"][others]
    moved = np.flatnonzero(was != will_be)
    moved = moved[np.lexsort((-standing[moved], list(map(WORST_FIRST.index, will_be[moved]))))]
    gain = after.witnesses.by_user["established"][others].astype(int) - then["established"][others]
    is_anchor, backing = then["is_anchor"][users], before.rule(users).hearing.amounts["words for"]
    return Preview(
        change.news,
        said=part.statements,
        verdicts=pd.DataFrame({"user": index.ids[others[moved]], "before": was[moved], "after": will_be[moved]}),
        statements=pd.concat(tables) if tables else pd.DataFrame(columns=columns),
        established=(int((gain > 0).sum()), int((gain < 0).sum())),
        objectors=sorted({author for author, _ in change.objections}),
        anchors=index.ids[users[is_anchor]].tolist(),
        well_backed=index.ids[users[~is_anchor & (backing >= WELL_BACKED)]].tolist(),
    )


def _known(index: IdIndex, ids: Sequence[str]) -> np.ndarray:
    found = index.match(ids)
    return found[found >= 0]


def _supposed(store: Store, view: View, change: _Change, users: np.ndarray) -> Supposed:
    if not len(users):
        return Supposed(view.users.index, view.judge, view.judge)
    named = [author for author, _ in change.objections]
    named += [target for report in change.reverts for target in report.said_afterwards().targets]
    speakers, ids = np.append(users, _known(view.users.index, named)), view.users.index.ids[users]
    spoken_of = users if change.name in ("ban", "forget") else users[:0]
    return view.supposing(speakers, spoken_of, lambda state: _after(store, state, change, state.users.find(ids)))


def _after(store: Store, state: GraphState, change: _Change, users: np.ndarray) -> GraphState:
    if change.name == "forget":
        return after_forgetting(state, users, statements_stay=store.attached)
    if change.name in ROLES:
        return applied(state, [RoleChange(change.name, user) for user in state.users.ids[users]])
    if change.objections:
        return after_striking(state, change.objections, struck=change.name in STRIKES)
    for report in change.reverts:
        state = after_restoring(state, report.said_afterwards())
    return state
