"""Changes of a graph in memory, and what they do to its inferred trust."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trustgraph.changes.applying import apply
from trustgraph.changes.early import EarlyNote
from trustgraph.changes.kinds import Change, RoleChange
from trustgraph.changes.pairs import Pairs, keys_of
from trustgraph.changes.rules import Precedents, Standing, needed_writes
from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.core.dates import now
from trustgraph.core.ids import IdIndex
from trustgraph.inference import SignedGraph, method_for
from trustgraph.inference.differences import differences
from trustgraph.inference.fingerprints import fingerprints
from trustgraph.inference.graph import SIGNS, Method, affected
from trustgraph.inference.methods import batches, edges_by_batch, most_edges
from trustgraph.reports.inference import Changes
from trustgraph.reports.loading import OUTCOMES
from trustgraph.schema.links import BAN, Spans, Terms, bans_as_spans, slots_of
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.state import GraphState
from trustgraph.snapshot.terms import terms_of, with_marks
from trustgraph.tables.rows import Rows


def applied(state: GraphState, changes: Sequence[Change], table: Pairs | None = None) -> GraphState:
    """As the database would be after these. A state holds no ratings, no items, and nothing to know a replay by.

    Nor does it hold refs, so a dealing counts as a new one.
    """
    memory = _Memory(state)
    apply(changes, memory, memory.stamp, table)
    return memory.with_roles()


def statements_in(rows: Rows, state: GraphState) -> Pairs:
    """As edits: one with no time is stamped, and then always stands."""
    assert rows.statements is not None
    pairs = Pairs.of("statements", rows.statements, {"user": np.asarray(rows.users, object)})
    return replace(pairs, times=np.nan_to_num(pairs.times, nan=state.as_of or now()), overrules=np.isnan(pairs.times))


def after_forgetting(state: GraphState, users: np.ndarray, statements_stay: bool) -> GraphState:
    """These positions stay, so that the two states can be compared."""
    vetted, introducers = (np.setdiff1d(holders, users) for holders in (state.graph.vetted, state.graph.introducers))
    struck = state.graph.marks.get("struck")
    graph = replace(state.graph, vetted=vetted, introducers=introducers)
    if struck is not None:
        theirs = np.isin(row_of_cells(struck), users) | np.isin(struck.indices, users)
        graph = replace(graph, marks={**graph.marks, "struck": keep_cells(struck, ~theirs)})
    if not statements_stay:
        stays, sides = ~np.isin(np.arange(graph.size), users), (graph.trust, graph.distrust)
        trust, distrust = (keep_cells(side, stays[row_of_cells(side)] & stays[side.indices]) for side in sides)
        graph = replace(graph, trust=trust, distrust=distrust)
    return replace(state, graph=graph, anchors=np.setdiff1d(state.anchors, users))


def after_striking(state: GraphState, objections: Sequence[tuple[str, str]], struck: bool) -> GraphState:
    keys = keys_of(*(state.users.match(list(end)) for end in zip(*objections, strict=True)))
    return replace(state, graph=with_marks(state.graph, "struck", keys[keys >= 0], struck))


def after_restoring(state: GraphState, said: Pairs) -> GraphState:
    """Each of these pairs has just the statements that are given for it."""
    terms = _as_terms(state, said)
    terms = terms[(terms.source >= 0) & (terms.target >= 0)]
    return state.with_terms(np.unique(terms.pairs), terms[~np.isnan(terms.value)])


def _as_terms(state: GraphState, pairs: Pairs) -> Terms:
    ends = state.users.match(pairs.sources), state.users.match(pairs.targets)
    verified = np.zeros(len(pairs), bool) if pairs.verified is None else pairs.verified
    return Terms(*ends, pairs.values, pairs.times, verified, slots_of(pairs.all_refs))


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
        state = self._state
        if pairs.kind != "statements":
            return np.full(len(pairs), OUTCOMES.index("unchanged"))
        given = _as_terms(state, pairs)
        keys = keys_of(given.source, given.target)
        old = terms_of(state.graph, state.spans, known := np.unique(keys[keys >= 0]))
        rows, stored = replace(pairs, refs=given.slot).places_of(keys, old.pairs, old.slot), {}
        for sign, factor in zip(SIGNS, (1, -1), strict=True):
            own = old[has := (rows >= 0) & (factor * old.value > 0)]
            stored[sign] = Standing(rows[has], abs(own.value), own.time, np.full(has.sum(), "", object), own.verified)
        unworded = replace(pairs, reasons=None)
        needed = needed_writes(unworded, stored, pairs.notes_among(state.early), Precedents.none(pairs), now())
        # A retraction leaves no relationship to hold a note.
        subjects = list(zip(pairs.sources, pairs.targets, pairs.all_refs, strict=True)) if needed.notes else []
        notes = {
            subjects[row]: EarlyNote() if np.isnan(pairs.values[row]) else note for row, note in needed.notes.items()
        }
        if needed.touched.any():
            new = given[needed.touched & ~np.isnan(pairs.values)]
            state = state.with_terms(known, Terms.joined([new, old[~np.append(needed.touched, False)[rows]]]))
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
        new, spans = np.setdiff1d(banned, state.graph.banned), state.spans
        lifted = (spans.what == BAN) & (spans.until > self.stamp) & ~np.isin(spans.source, banned)
        spans = Spans.joined([spans[~lifted], bans_as_spans(new, np.full(len(new), self.stamp))])
        return replace(state, graph=replace(state.graph, banned=banned, vetted=vetted), spans=spans)


def inferred_changes(
    old: SignedGraph, new: SignedGraph, users: IdIndex, settings: InferenceSettings
) -> tuple[int, Changes]:
    """How many sources' edges differ between two graphs of these users, and how."""
    methods = [method_for(graph, settings) for graph in (old, new)]
    before, after = (
        fingerprints(graph, users.ids, settings, method.max_hops)
        for graph, method in zip((old, new), methods, strict=True)
    )
    return edge_changes(
        methods,
        np.flatnonzero(affected(methods[1], before != after)),
        most_edges(new.size, settings),
        settings.tolerance,
    )


def edge_changes(methods: Sequence[Method], asked: np.ndarray, most: int, tolerance: float) -> tuple[int, Changes]:
    """The same between two methods, for some sources who have at `most` so many edges each."""
    jobs, sources, changes = batches(asked, most), 0, Changes()
    for was, now_is in zip(*(edges_by_batch(method, jobs) for method in methods), strict=True):
        found = differences(was, now_is, tolerance)
        sources += len(found.sources(was))
        changes += found.changes
    return sources, changes
