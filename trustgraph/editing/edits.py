"""Changes, written to the database. A batch shares one transaction."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from trustgraph.changes.applying import apply
from trustgraph.changes.kinds import Change, Link, RoleChange, Statement, kind_of
from trustgraph.changes.pairs import LINK_KINDS, Pairs
from trustgraph.core.dates import now
from trustgraph.moderation.actions import Action, act_in, await_users, drop_inferred_at
from trustgraph.reports.loading import SKIPPED, LoadReport, PairChanges
from trustgraph.store import audit
from trustgraph.store.editing import decisions
from trustgraph.store.editing.forgotten import Forgotten, note_early_times, read_forgotten, store_forgotten
from trustgraph.store.editing.links import write_placed
from trustgraph.store.editing.placing import Placed, place
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_nodes, nodes_still_there, spelled
from trustgraph.store.state import Store
from trustgraph.tables.rows import RowCounts


def write_edit(store: Store, link: Link) -> LoadReport:
    [outcome], new = write_edits(store, [link])
    changes = {link.kind: PairChanges(**{outcome: 1} if outcome else {})}
    counts = RowCounts(**{f"{link.kind[:-1]}_rows": 1}, self_loops=int(not outcome))
    statements, ratings, events = map(changes.get, LINK_KINDS)
    return LoadReport(statements, ratings, events, new["user"], new["item"], counts)


def write_edits(store: Store, changes: Sequence[Change]) -> tuple[list[str], Counter[str]]:
    """The outcomes, as `apply` gives them, and how many users and items are new."""
    if any(isinstance(change, Link) for change in changes):
        store.refuse_unless_writable()
    store = store.prepare()

    def write(tx: Transaction) -> tuple[list[str], Counter[str]]:
        database, named = _Database(tx, store), _as_stored(tx, changes)
        outcomes = apply(named, database, now())
        _note_unstored_times(tx, named, outcomes)
        for change, outcome in zip(named, outcomes, strict=True):
            if isinstance(change, Statement) and change.moderator and outcome == "removed":
                audit.note(tx, audit.Entry("retract", **vars(change.moderator), users=[change.user, change.target]))
        return outcomes, database.new

    outcomes, new = store.write_making_nodes(write)
    stored = [change for change, outcome in zip(changes, outcomes, strict=True) if outcome not in SKIPPED]
    bans = {change.id: change.holds for change in stored if isinstance(change, RoleChange) and change.role == "banned"}
    drop_inferred_at(store, [user for user, holds in bans.items() if holds])
    return outcomes, new


class _Database:
    """The `Target` of one transaction."""

    def __init__(self, tx: Transaction, store: Store) -> None:
        self._tx, self._store, self.new = tx, store, Counter[str]()
        self._nodes: dict[str, dict[str, int]] = {"user": {}, "item": {}}

    def prepare(self, work: Sequence[Pairs], roles: Sequence[RoleChange]) -> list[np.ndarray]:
        users, items = ([role.id for role in roles if kind_of(role.action) == kind] for kind in ("user", "item"))
        placed, self.new = place(self._tx, self._store.secret, work, users, items)
        for some in placed:
            self._nodes["user"].update(zip(some.pairs.sources, some.ends[0], strict=True))
            self._nodes[some.pairs.target_kind].update(zip(some.pairs.targets, some.ends[1], strict=True))
        return [some.forgotten for some in placed]

    def write_pairs(self, pairs: Pairs) -> np.ndarray:
        users, targets = self._nodes["user"], self._nodes[pairs.target_kind]
        ends = np.array([[users[id] for id in pairs.sources], [targets[id] for id in pairs.targets]])
        return write_placed(self._tx, self._store, Placed(pairs, ends, np.zeros(len(pairs), bool)))

    def write_role(self, change: RoleChange, fresh: bool) -> str:
        tx, kind = self._tx, kind_of(change.action)
        gone = read_forgotten(tx, self._store.secret, [change.id]).get(change.id) if kind == "user" else None
        is_absent = gone is not None and not nodes_still_there(tx, "user", [change.id])
        if gone and change.time is not None and gone.refuses(np.array(change.time)):
            return "forgotten"
        if is_absent and change.action != "ban":
            return "forgotten"
        if change.until is not None and change.until <= now():
            return "older"
        if gone and is_absent and not gone.back and change.time is None:
            return self._keep_ban(gone, change)
        if change.time is not None:
            if change.action == "ban":
                await_users(tx, self._store, [change.id])
            [node] = find_nodes(tx, kind, [change.id])
            if outcome := decisions.admit(tx, node, change.role, change.holds, change.time, fresh):
                return outcome
        action = Action(
            change.action, [change.id], change.signature, is_dated=change.time is not None, until=change.until
        )
        if not act_in(tx, self._store, action).logged:
            return "unchanged"
        return "added" if change.holds else "removed"

    def _keep_ban(self, gone: Forgotten, change: RoleChange) -> str:
        """With no time it may be a replay, so it goes with the digest, and neither the id nor the reason is stored."""
        banned = gone.with_ban_of(replace(gone, banned=True, banned_until=change.until))
        if banned == gone:
            return "unchanged"
        store_forgotten(self._tx, [banned])
        audit.note(self._tx, audit.Entry("ban", **vars(replace(change.signature, reason=None)), forgotten=1))
        return "added"


def _as_stored(tx: Transaction, changes: Sequence[Change]) -> list[Change]:
    """With each id as the graph spells it."""

    def kinds_by_field(change: Change) -> dict[str, str]:
        if isinstance(change, Link):
            return {"user": "user", "target": change.target_kind}
        return {"id": kind_of(change.action)}

    named = defaultdict(set)
    for change in changes:
        for field, kind in kinds_by_field(change).items():
            named[kind].add(getattr(change, field))
    stored = {kind: dict(zip(ids, spelled(tx, kind, ids), strict=True)) for kind, ids in named.items()}

    def respelled(change: Change) -> Change:
        ids: dict[str, Any] = {
            name: stored[kind][getattr(change, name)] for name, kind in kinds_by_field(change).items()
        }
        return replace(change, **ids)

    return list(map(respelled, changes))


def _note_unstored_times(tx: Transaction, changes: list[Change], outcomes: list[str]) -> None:
    """`forget` finds the early times of all other changes on their relationships."""
    times, arrival = defaultdict(set), now()
    for change, outcome in zip(changes, outcomes, strict=True):
        if change.time is None or change.time <= arrival:
            continue
        if isinstance(change, RoleChange):
            if kind_of(change.action) == "user":
                times[change.id].add(change.time)
        elif outcome in ("", "unchanged", "older"):
            times[change.user].add(change.time)
            if isinstance(change, Statement):
                times[change.target].add(change.time)
    if times:
        note_early_times(tx, times)
