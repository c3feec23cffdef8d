"""What an action would change, worked out on a snapshot. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, TypedDict

import numpy as np
import pandas as pd

from trustgraph.changes.kinds import ROLES, RoleChange, kind_of
from trustgraph.changes.pairs import Pairs
from trustgraph.core.dates import now, to_seconds
from trustgraph.moderation import reverting
from trustgraph.moderation.actions import OPPOSITES, Action, nodes_of, undoable
from trustgraph.reports.answers import Verdict
from trustgraph.reports.community import RevertReport
from trustgraph.snapshot.editing import after_forgetting, applied
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.snapshot.state import GraphState
from trustgraph.store.audit import Entry
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_nodes
from trustgraph.store.roles import read_roles
from trustgraph.store.state import Store

_EARLIER_SHOWN = 5
_WORST_FIRST = ("avoid", "caution", "unknown", "trust")


class VerdictChange(TypedDict):
    user: str
    before: Verdict
    after: Verdict


class StatementChange(TypedDict):
    source: str
    target: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Preview:
    """`news` are the ids for which the action would be news, and `said` counts those users' statements.

    `verdicts` are everyone else's, and `statements` a revert's. `established` is how many others would gain that, and
    how many lose it. `seen` counts the log's entries about the same accounts, of which `earlier` has the latest.
    """

    news: list[str]
    said: int
    verdicts: Annotated[pd.DataFrame, VerdictChange]
    statements: Annotated[pd.DataFrame, StatementChange]
    established: tuple[int, int]
    seen: int = 0
    earlier: Sequence[Entry] = ()


def preview(store: Store, snapshot: Snapshot, action: Action) -> Preview:
    """The action may also be "forget"."""

    def read(tx: Transaction) -> tuple[list[str], list[RevertReport], tuple[int, list[Entry]]]:
        nodes, cutoff = find_nodes(tx, action.kind, action.ids), action.cutoff
        reverts = [reverting.revert(tx, store, node, cutoff, None, now()) for node in nodes] if cutoff else []
        return _news(tx, action.name, nodes, reverts), reverts, action.earlier(tx, _EARLIER_SHOWN)

    if action.cutoff:
        store.refuse_unless_writable()
    news, reverts, (seen, earlier) = store.read(read)
    return replace(_effects(store, snapshot, action.name, news, reverts), seen=seen, earlier=earlier)


def preview_of_undo(store: Store, snapshot: Snapshot, id: str) -> tuple[Entry, Preview]:
    def read(tx: Transaction) -> tuple[Entry, list[str], list[RevertReport]]:
        entry = undoable(tx, id)
        nodes, is_revert = nodes_of(tx, entry), entry.action == "revert"
        reverts = [reverting.unrevert(tx, store, node, entry.at, None) for node in nodes] if is_revert else []
        return entry, _news(tx, OPPOSITES.get(entry.action, entry.action), nodes, reverts), reverts

    entry, news, reverts = store.read(read)
    return entry, _effects(store, snapshot, OPPOSITES.get(entry.action, entry.action), news, reverts)


def _news(tx: Transaction, name: str, nodes: list[int], reverts: list[RevertReport]) -> list[str]:
    if name == "revert":
        return [report.user for report in reverts if len(report.statements)]
    role, holds = ROLES.get(name, ("", None))
    if role:
        holders = set(read_roles(tx, nodes).holders[role].tolist())
        nodes = [node for node in nodes if (node in holders) != holds]
    return list(map(str, tx.one("nodes/ids", kind_of(name), nodes=nodes)["ids"]))


def _effects(store: Store, snapshot: Snapshot, name: str, news: list[str], reverts: list[RevertReport]) -> Preview:
    tables = [report.statements.assign(source=report.user) for report in reverts if len(report.statements)]
    statements = pd.concat(tables) if tables else pd.DataFrame(columns=["source", "target", "before", "after", "time"])
    index, graph, before = snapshot.users, snapshot.state.graph, snapshot.state.judge
    users = index.match([] if kind_of(name) == "item" or name == "dismiss" else news)
    users = users[users >= 0]
    after = _after(store, snapshot.state, name, users, statements).judge if len(users) else before
    others = ~np.isin(np.arange(len(index)), users) | (name in ("unban", "revert"))
    was, will_be = (judge.everyone["verdict"].to_numpy() for judge in (before, after))
    moved = np.flatnonzero((was != will_be) & others)
    moved = moved[np.lexsort((-before.community.standing[moved], list(map(_WORST_FIRST.index, will_be[moved]))))]
    gain = (after.community.established.astype(int) - before.community.established)[others]
    return Preview(
        news,
        said=int(np.diff(graph.trust.indptr + graph.distrust.indptr)[users].sum()),
        verdicts=pd.DataFrame({"user": index.ids[moved], "before": was[moved], "after": will_be[moved]}),
        statements=statements[["source", "target", "before", "after"]],
        established=(int((gain > 0).sum()), int((gain < 0).sum())),
    )


def _after(store: Store, state: GraphState, name: str, users: np.ndarray, statements: pd.DataFrame) -> GraphState:
    """Anchors that nobody has stored are held still, as choosing them again would double the cost."""
    state = replace(state, anchors=np.union1d(state.anchors, state.judge.community.anchors))
    if name == "forget":
        return after_forgetting(state, users, statements_stay=store.attached)
    if name in ROLES:
        return applied(state, [RoleChange(name, user) for user in state.users.ids[users]])
    known = statements[state.users.match(statements["target"].tolist()) >= 0]
    sources, targets = (known[end].to_numpy(object) for end in ("source", "target"))
    weights, times = known["after"].replace(0, np.nan).to_numpy(), to_seconds(known["time"])
    return applied(state, [], Pairs("statements", sources, targets, weights, times, overrules=True, restores=True))
