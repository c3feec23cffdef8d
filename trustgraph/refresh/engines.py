"""The two engines. Each rewrites a batch of sources, and clears their stale marks, in one transaction."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from trustgraph.compute.growing import cells_by_row
from trustgraph.compute.threads import threaded
from trustgraph.core.errors import InputError, QueryError
from trustgraph.inference.differences import EXACT, differences
from trustgraph.inference.graph import Method, visit_bounds
from trustgraph.inference.methods import BATCH_EDGES, batches, edges_by_batch
from trustgraph.refresh.inference_state import InferenceState
from trustgraph.reports.inference import Changes
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.cypher_engine import CypherEngine, GraphChangedError
from trustgraph.store.editing.links import delete_links
from trustgraph.store.gateway import Transaction, in_halves
from trustgraph.store.inferred import create_inferred, read_inferred, update_inferred
from trustgraph.store.lease import Lease
from trustgraph.store.nodes import Nodes
from trustgraph.store.refresh_marks import mark_done

ENGINES = ("auto", "cypher", "sparse")
# With so few users and statements a walk's kernel is interpreted, and is done before Neo4j has planned the query.
AUTO_TINY = 200
# Cypher gets through this bound in a few seconds, which is less than the kernel takes to compile on first use.
AUTO_VISITS = 3_000_000
# In the time that it takes to write one edge, Cypher visits about this many. The bound on visits is loose on a big
# graph, so a batch may have many times more.
_VISITS_PER_EDGE, _VISITS_PER_BATCH = 20, 10_000_000
# One session builds its batch while the other commits. A third would only wait for the lease's lock.
_SESSIONS = 2
# Even a small round is cut, so that computing and writing overlap. The least cost keeps a batch within a log's entry.
_LEAST_BATCHES, _SMALLEST_BATCH, _LEAST_COST = 4, 1500, 4

# Cypher looks users up in lists as long as one user's statements, which costs their square.
_AUTO_STATEMENTS = 2000


@dataclass(frozen=True)
class Rewritten:
    """One batch. `handed_over` is true if it was too much for Cypher, and the kernel did it."""

    sources: int
    changes: Changes
    handed_over: bool = False


Rewrites = Generator[Rewritten, None, None]


def check_engine(engine: str, scheduler: str | None) -> None:
    if engine not in ENGINES:
        raise InputError(f"engine must be auto, cypher or sparse, not {engine!r}.")
    if engine == "cypher" and scheduler is not None:
        raise InputError("A scheduler spreads the sparse engine's work, so it can't go with the cypher engine.")


def choose_engine(state: InferenceState, engine: str, scheduler: str | None) -> str:
    graph = state.graph
    # Cypher would take unreadable weights as they stand.
    if graph is None or state.replica.faults.lines() or not METHODS[state.settings.method].cypher:
        return "sparse"
    if engine != "auto":
        return engine
    # By the whole graph, not by this round's share: where the kernel is compiled anyway, it is always the faster.
    small = graph.size + graph.statements > AUTO_TINY
    small = small and graph.trust.nnz <= AUTO_VISITS
    small = small and visit_bounds(graph, state.method.max_hops).sum() <= AUTO_VISITS
    small &= np.diff(graph.trust.indptr + graph.distrust.indptr).max(initial=0) <= _AUTO_STATEMENTS
    return "cypher" if small and scheduler is None else "sparse"


def rewrite_sparse(
    lease: Lease,
    state: InferenceState,
    sources: np.ndarray,
    bounds: np.ndarray,
    tolerance: float,
    scheduler: str | None,
) -> Rewrites:
    """Compute ahead while two sessions write. `bounds` are the most edges that each source can read or write."""
    costs = np.maximum(bounds, _LEAST_COST)
    jobs = batches(sources, costs, int(np.clip(costs.sum() // _LEAST_BATCHES, _SMALLEST_BATCH, BATCH_EDGES)))

    def write(job: tuple[np.ndarray, InferredEdges]) -> Rewritten:
        return Rewritten(
            len(job[0]),
            _write_computed(lease, state.users, tolerance, *job, bounds[np.searchsorted(sources, job[0])]),
        )

    with closing(edges_by_batch(state.method, jobs, scheduler)) as computed:
        yield from threaded(write, zip(jobs, computed, strict=True), _SESSIONS)


def cypher_parameters(settings: InferenceSettings, method: Method, tolerance: float) -> dict[str, Any]:
    return vars(settings) | method.cypher_parameters() | {"tolerance": max(tolerance, EXACT)}


def rewrite_in_cypher(
    lease: Lease,
    state: InferenceState,
    all_sources: np.ndarray,
    bounds: np.ndarray,
    tolerance: float,
    may_hand_over: bool,
) -> Rewrites:
    """Likewise, computing inside the database."""
    assert state.graph is not None
    users, settings, method = state.users, state.settings, cast("Method", state.method)
    graph, parameters = state.graph.faded(settings.half_life).in_force, cypher_parameters(settings, method, tolerance)
    engine = CypherEngine.of(settings, parameters, users, graph.trust, graph.distrust, graph.dropped)
    costs = visit_bounds(graph, method.max_hops)
    costs[all_sources] += np.maximum(bounds, _LEAST_COST) * (_VISITS_PER_BATCH // BATCH_EDGES)

    def rewrite(sources: np.ndarray, tx: Transaction) -> Changes:
        changes, counts = engine.rewrite(tx, sources)
        lease.fence(tx)
        mark_done(tx, users, sources, counts)
        tx.note(inferred=users.numbers[sources] if changes != Changes() else ())
        return changes

    def in_cypher(sources: np.ndarray) -> Changes:
        try:
            return lease.write_unfenced(partial(rewrite, sources), int(costs[sources].sum()) // _VISITS_PER_EDGE)
        except (GraphChangedError, QueryError) as error:
            # A weight that turned unreadable meanwhile shows as an error of type or of arithmetic.
            if isinstance(error, QueryError) and not error.code.endswith(("TypeError", "ArithmeticError")):
                raise
        # An edit that the query saw might be undone before the next scan, and would then stay in the result.
        return in_kernel(sources)

    def in_kernel(sources: np.ndarray) -> Changes:
        return _write_computed(
            lease, users, tolerance, sources, method.edges(sources), bounds[np.searchsorted(all_sources, sources)]
        )

    def write(sources: np.ndarray) -> Rewritten:
        if not may_hand_over:
            return Rewritten(len(sources), sum(in_halves(in_cypher, sources), Changes()))
        try:
            return Rewritten(len(sources), in_cypher(sources))
        except QueryError as error:
            if not (error.out_of_memory or error.timed_out):
                raise
        return Rewritten(len(sources), in_kernel(sources), handed_over=True)

    yield from threaded(write, batches(all_sources, costs[all_sources], _VISITS_PER_BATCH), _SESSIONS)


def _write_computed(
    lease: Lease, users: Nodes, tolerance: float, sources: np.ndarray, edges: InferredEdges, bounds: np.ndarray
) -> Changes:
    def write(some: np.ndarray, tx: Transaction) -> Changes:
        own = edges[(some[0] <= edges.source) & (edges.source <= some[-1])]
        stored, links = read_inferred(tx, users, some)
        needed = differences(stored, own, tolerance)
        delete_links(tx, links[needed.surplus])
        update_inferred(tx, links[needed.outdated], needed.corrected)
        create_inferred(tx, users, needed.missing)
        # Users are locked only from here on, so our two sessions can't deadlock.
        lease.fence(tx)
        mark_done(tx, users, some, cells_by_row(some, own.source))
        tx.note(inferred=users.numbers[needed.sources(stored)])
        return needed.changes

    most = 2 * int(bounds.sum())
    return sum(in_halves(lambda some: lease.write_unfenced(partial(write, some), most), sources), Changes())
