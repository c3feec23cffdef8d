"""The two engines. Each rewrites a batch of sources, and clears their stale marks, in one transaction."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from trustgraph.core.edges import InferredEdges
from trustgraph.core.errors import InputError, QueryError
from trustgraph.core.methods import METHODS
from trustgraph.core.reports import Changes
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.threads import threaded
from trustgraph.inference.differences import EXACT, Differences, differences
from trustgraph.inference.graph import Method, visit_bounds
from trustgraph.inference.methods import BATCH_EDGES, batches, edges_by_batch, most_edges
from trustgraph.operations.refresh.plan import Plan
from trustgraph.operations.refresh.written import Written
from trustgraph.store.cypher_engine import CypherEngine, GraphChangedError
from trustgraph.store.gateway import Transaction, in_halves
from trustgraph.store.inferred import create_inferred, read_inferred, update_inferred
from trustgraph.store.lease import Lease
from trustgraph.store.ledger import settle
from trustgraph.store.links import delete_links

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


def choose_engine(plan: Plan, engine: str, scheduler: str | None) -> str:
    graph = plan.survey.graph
    # Cypher would take unreadable weights as they stand.
    if plan.survey.faults.lines() or not METHODS[plan.settings.method].cypher:
        return "sparse"
    if engine != "auto":
        return engine
    # By the whole graph, not by this round's share: where the kernel is compiled anyway, it is always the faster.
    small = graph.size + graph.trust.nnz + graph.distrust.nnz > AUTO_TINY
    small &= visit_bounds(graph, plan.method.max_hops).sum() <= AUTO_VISITS
    small &= np.diff(graph.trust.indptr + graph.distrust.indptr).max(initial=0) <= _AUTO_STATEMENTS
    return "cypher" if small and scheduler is None else "sparse"


def edge_bounds(plan: Plan) -> np.ndarray:
    """The most edges that the rewriting of each of the plan's sources can read or write."""
    return np.maximum(plan.survey.ledger.stored[plan.sources], most_edges(plan.survey.graph, plan.settings))


def rewrite_sparse(
    lease: Lease, plan: Plan, tolerance: float, scheduler: str | None, written: Written, ready: InferredEdges
) -> Rewrites:
    """Compute ahead while two sessions write. `ready` has all the edges of some sources, in their order."""
    bounds, is_ready = edge_bounds(plan), np.isin(plan.sources, ready.source)
    jobs, ready_jobs = (batches(plan.sources[some], bounds[some]) for some in (~is_ready, is_ready))
    at_hand = ((job, ready[slice(*np.searchsorted(ready.source, [job[0], job[-1] + 1]))]) for job in ready_jobs)

    def write(job: tuple[np.ndarray, InferredEdges]) -> Rewritten:
        return Rewritten(len(job[0]), _write_computed(lease, plan, tolerance, *job, written))

    with closing(edges_by_batch(plan.method, jobs, scheduler)) as computed:
        yield from threaded(write, chain(zip(jobs, computed, strict=True), at_hand), _SESSIONS)


def cypher_parameters(settings: InferenceSettings, method: Method, tolerance: float) -> dict[str, Any]:
    return vars(settings) | method.cypher_parameters() | {"tolerance": max(tolerance, EXACT)}


def rewrite_in_cypher(lease: Lease, plan: Plan, tolerance: float, may_hand_over: bool) -> Rewrites:
    """Likewise, computing inside the database."""
    users, graph = plan.survey.users, plan.survey.graph.faded(plan.settings.half_life).in_force
    parameters = cypher_parameters(plan.settings, plan.method, tolerance)
    engine = CypherEngine.of(plan.settings, parameters, users, graph.trust, graph.distrust, graph.dropped)
    costs = visit_bounds(graph, plan.method.max_hops)
    costs[plan.sources] += edge_bounds(plan) * (_VISITS_PER_BATCH // BATCH_EDGES)

    def rewrite(sources: np.ndarray, tx: Transaction) -> Changes:
        changes, counts = engine.rewrite(tx, sources)
        lease.fence(tx)
        settle(tx, users, sources, counts)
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
        return _write_computed(lease, plan, tolerance, sources, plan.method.edges(sources), Written())

    def write(sources: np.ndarray) -> Rewritten:
        if not may_hand_over:
            return Rewritten(len(sources), sum(in_halves(in_cypher, sources), Changes()))
        try:
            return Rewritten(len(sources), in_cypher(sources))
        except QueryError as error:
            if not (error.out_of_memory or error.timed_out):
                raise
        return Rewritten(len(sources), in_kernel(sources), handed_over=True)

    yield from threaded(write, batches(plan.sources, costs[plan.sources], _VISITS_PER_BATCH), _SESSIONS)


def _write_computed(
    lease: Lease, plan: Plan, tolerance: float, sources: np.ndarray, edges: InferredEdges, written: Written
) -> Changes:
    def write(some: np.ndarray) -> Changes:
        own = edges[(some[0] <= edges.source) & (edges.source <= some[-1])]
        stored, needed = _write_batch(lease, plan, tolerance, some, own)
        written.note(plan.survey.users, some, stored, needed)
        return needed.changes

    return sum(in_halves(write, sources), Changes())


def _write_batch(
    lease: Lease, plan: Plan, tolerance: float, sources: np.ndarray, edges: InferredEdges
) -> tuple[InferredEdges, Differences]:
    users = plan.survey.users
    counts = np.bincount(np.searchsorted(sources, edges.source), minlength=len(sources))

    def write(tx: Transaction) -> tuple[InferredEdges, Differences]:
        stored, links = read_inferred(tx, users, sources)
        needed = differences(stored, edges, tolerance)
        delete_links(tx, links[needed.surplus])
        update_inferred(tx, links[needed.outdated], needed.corrected)
        create_inferred(tx, users, needed.missing)
        # Users are locked only from here on, so our two sessions can't deadlock.
        lease.fence(tx)
        settle(tx, users, sources, counts)
        return stored, needed

    return lease.write_unfenced(write, len(edges) + int(plan.survey.ledger.stored[sources].sum()))
