"""Changes of a graph in memory, and what they do to its inferred trust."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trustgraph.changes.applying import apply
from trustgraph.changes.early import EarlyNote
from trustgraph.changes.kinds import Change, RoleChange
from trustgraph.changes.pairs import Pairs
from trustgraph.changes.rules import Precedents, Standing, needed_writes
from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.core.dates import now, to_seconds
from trustgraph.core.ids import IdIndex
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.differences import differences
from trustgraph.inference.fingerprints import fingerprints
from trustgraph.inference.graph import SIGNS, affected
from trustgraph.inference.methods import batches, edges_by_batch, most_edges
from trustgraph.reports.inference import Changes
from trustgraph.reports.loading import OUTCOMES
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.state import GraphState
from trustgraph.tables.rows import Rows


def applied(state: GraphState, changes: Sequence[Change], table: Pairs | None = None) -> GraphState:
    """As the database would be after these. A state holds no ratings, no items, and nothing to know a replay by."""
    memory = _Memory(state)
    apply(changes, memory, memory.stamp, table)
    return memory.with_roles()


def statements_in(rows: Rows, state: GraphState) -> Pairs:
    """As edits: one with no time is stamped, and then always stands."""
    table = rows.statements
    assert table is not None
    sources, targets = (np.asarray(rows.users, object)[table.iloc[:, end].cat.codes] for end in (0, 1))
    weights = table.iloc[:, 2].to_numpy()
    given = to_seconds(table["time"]) if "time" in table else np.full(len(table), np.nan)
    values, times = np.where(weights == 0, np.nan, weights), np.nan_to_num(given, nan=state.as_of or now())
    return Pairs("statements", sources, targets, values, times, overrules=np.isnan(given))


def after_forgetting(state: GraphState, users: np.ndarray, statements_stay: bool) -> GraphState:
    """These positions stay, so that the two states can be compared."""
    vetted, introducers = (np.setdiff1d(holders, users) for holders in (state.graph.vetted, state.graph.introducers))
    graph = replace(state.graph, vetted=vetted, introducers=introducers)
    if not statements_stay:
        stays, sides = ~np.isin(np.arange(graph.size), users), (graph.trust, graph.distrust)
        trust, distrust = (keep_cells(side, stays[row_of_cells(side)] & stays[side.indices]) for side in sides)
        graph = replace(graph, trust=trust, distrust=distrust)
    return replace(state, graph=graph, anchors=np.setdiff1d(state.anchors, users))


class _Memory:
    """A `Target`. Roles are gathered, and set in one step at the end."""

    def __init__(self, state: GraphState) -> None:
        self._state, self.stamp = state, state.as_of or now()
        self._holders = {role: set(state.users.ids[getattr(state.graph, role)]) for role in ("banned", "vetted")}

    def prepare(self, work: Sequence[Pairs], roles: Sequence[RoleChange]) -> list[np.ndarray]:
        for pairs in work:
            if pairs.kind == "statements":
                self._state = self._state.with_users(list(pairs[~np.isnan(pairs.values)].users))
        self._state.users.positions([change.id for change in roles if change.role in self._holders])
        return [np.zeros(len(pairs), bool) for pairs in work]

    def write_pairs(self, pairs: Pairs) -> np.ndarray:
        state, stored = self._state, {}
        if pairs.kind != "statements":
            return np.full(len(pairs), OUTCOMES.index("unchanged"))
        for sign in SIGNS:
            weights, times = state.statements_of(sign, pairs.sources, pairs.targets)
            has = np.flatnonzero(~np.isnan(weights))
            stored[sign] = Standing(has, weights[has], times[has])
        needed = needed_writes(pairs, stored, pairs.notes_among(state.early), Precedents.none(pairs), now())
        # A retraction leaves no relationship to hold a note.
        notes = {
            (pairs.sources[pair], pairs.targets[pair]): EarlyNote() if np.isnan(pairs.values[pair]) else note
            for pair, note in needed.notes.items()
        }
        new = pairs[needed.touched]
        state = state.with_statements(new.sources, new.targets, new.values, new.times)
        self._state = replace(state, early={**state.early, **notes})
        return needed.outcomes

    def write_role(self, change: RoleChange, fresh: bool) -> str:
        if change.role not in self._holders:
            return "unchanged"
        users, holders = self._state.users, self._holders[change.role]
        user = users.ids[users.position(change.id)]
        if (user in holders) == change.holds:
            return "unchanged"
        holders ^= {user}
        return "added" if change.holds else "removed"

    def with_roles(self) -> GraphState:
        state, users = self._state, self._state.users
        banned, vetted = (np.sort(users.find(list(holders))) for holders in self._holders.values())
        stamps = dict.fromkeys(users.ids[np.setdiff1d(banned, state.graph.banned)], self.stamp)
        graph = replace(state.graph, banned=banned, vetted=vetted)
        return replace(state, graph=graph, banned_at={**state.banned_at, **stamps})


def inferred_changes(
    old: SignedGraph, new: SignedGraph, users: IdIndex, settings: InferenceSettings
) -> tuple[int, Changes]:
    """How many sources' edges differ between two graphs of these users, and how."""
    methods = [method_for(graph, settings) for graph in (old, new)]
    before, after = (
        fingerprints(graph, users.ids, settings, method.max_hops)
        for graph, method in zip((old, new), methods, strict=True)
    )
    jobs = batches(np.flatnonzero(affected(methods[1], before != after)), most_edges(new.size, settings))
    sources, changes = 0, Changes()
    for was, now_is in zip(*(edges_by_batch(method, jobs) for method in methods), strict=True):
        found = differences(was, now_is, settings.tolerance)
        sources += len(found.sources(was))
        changes += found.changes
    return sources, changes
