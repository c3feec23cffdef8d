"""The one pipeline behind infer, refresh, watch and repair: lease, choose sources, mark, compute, write."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import field
from functools import partial
from typing import Any

import numpy as np

from trustgraph.core.checks import Count, Seconds, Switch, checked_fields
from trustgraph.core.progress import task
from trustgraph.core.reports import Changes, InferenceReport
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.threads import pieces
from trustgraph.inference.methods import BATCH_EDGES, MAX_EDGES, refuse_too_many_edges
from trustgraph.operations.refresh.engines import check_engine, choose_engine, rewrite_in_cypher, rewrite_sparse
from trustgraph.operations.refresh.plan import Plan, plan_round
from trustgraph.operations.refresh.survey import Survey, follow_marks, scan
from trustgraph.operations.refresh.written import Written
from trustgraph.store import ledger
from trustgraph.store.gateway import Gateway, Transaction, in_halves
from trustgraph.store.inferred import count_inferred
from trustgraph.store.lease import WAIT_SECONDS, Lease, hold_lease
from trustgraph.store.state import OLD_DEFAULTS, Store, set_settings


class StoppedError(Exception):
    """A round was asked to stop. What it left undone stays marked for the next one."""


@checked_fields(frozen=True)
class Request:
    """What a round is asked to do. `everything` redoes every source, and `repair` these besides the changed ones."""

    everything: Switch = False
    changes: Mapping[str, Any] = field(default_factory=dict)
    repair: frozenset[str] = frozenset()
    scan: Switch = True
    engine: str = "auto"
    scheduler: str | None = None
    wait: Seconds = WAIT_SECONDS
    max_edges: Count | None = None
    stop: threading.Event | None = None
    for_verdicts: Switch = False
    written: Written = field(default_factory=Written)

    def __post_init__(self) -> None:
        check_engine(self.engine, self.scheduler)

    def limit(self, store: Store) -> int:
        return self.max_edges or store.max_edges or MAX_EDGES

    def settings(self, store: Store) -> InferenceSettings:
        return store.next_settings.updated(**self.changes)

    def tolerance(self, store: Store) -> float:
        """Weights may lag behind edits, but never behind a change of settings."""
        settings = self.settings(store)
        return settings.tolerance if store.inferred_by(settings) else 0.0


class Pipeline:
    """Runs rounds on one database, and remembers the last one's graph for `scan=False`."""

    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        # Valid only while the lease's token is this one: any other term may have moved the fingerprints.
        self._known: tuple[str | None, Survey] | None = None

    @property
    def survey(self) -> Survey | None:
        """The last round's, if it ended well. Then one with `scan=False` need not scan."""
        return self._known[1] if self._known else None

    def store(self) -> Store:
        """The database as it is now: another process may have attached it or changed its settings."""
        return Store.open(self.gateway)

    def run(self, request: Request) -> InferenceReport:
        started = time.perf_counter()
        store, plan = self.store(), None
        request.settings(store)  # Bad settings are refused before any wait.
        known, self._known = self._known, None
        engine, changes, handed_over, token = None, Changes(), 0, store.token

        # Looking needs no lease, so a round with nothing to do writes nothing at all.
        if not store.holder:
            plan = self._plan(store, request, known[1] if known and known[0] == token else None)
        if plan is None or not plan.is_empty or not store.inferred_by(plan.settings) or store.again().token != token:
            store.constrain_ids()
            with hold_lease(store, request.wait) as lease:
                if plan is None or lease.previous_token != token:
                    plan = self._plan(lease.store, request, None)
                with request.written.during(lease, plan):
                    engine, changes, handed_over = _carry_out(lease, plan, request)
                milliseconds = round(1000 * (time.perf_counter() - started)) if request.scan else None
                lease.write(lambda tx: tx.rows("state_refreshed", milliseconds=milliseconds))
                token = lease.token

        self._known = token, plan.survey.settled(plan.fingerprints)
        return InferenceReport(
            engine,
            plan.settings,
            len(plan.changed),
            len(plan.sources),
            **vars(changes),
            edges=store.read(count_inferred),
            seconds=time.perf_counter() - started,
            handed_over=handed_over,
            upgraded=store.on_old_defaults and plan.settings.method != OLD_DEFAULTS.method,
            unreadable=plan.survey.faults.lines(),
        )

    def _plan(self, store: Store, request: Request, known: Survey | None) -> Plan:
        settings = request.settings(store)
        read = scan if request.scan or known is None else partial(follow_marks, known=known)
        dated = settings.half_life > 0 or request.for_verdicts
        with task("Reading statements"):
            survey = store.read(lambda tx: read(tx, dated))
        also = np.full(len(survey.users) + 1, request.everything or not store.inferred_by(settings))
        also[survey.users.index.find(list(request.repair))] = True  # One who has gone lands on the spare place.
        plan = plan_round(survey, settings, also[:-1])
        refuse_too_many_edges(survey.graph, plan.settings, request.limit(store), plan.sources)
        return plan


def _carry_out(lease: Lease, plan: Plan, request: Request) -> tuple[str | None, Changes, int]:
    """Each step is durable before the next begins, so that a crash anywhere leaves enough marked."""
    users, marks = plan.survey.users, list(plan.survey.marks.items())
    engine = choose_engine(plan, request.engine, request.scheduler) if len(plan.sources) else None
    tolerance = request.tolerance(lease.store)
    plan, ready = request.written.narrowed(plan, tolerance, partial(_check_stop, request))

    def in_batches(rows: Any, work: Callable[[Transaction, Any], None]) -> None:
        for batch in pieces(rows, BATCH_EDGES):
            _check_stop(request)
            in_halves(lambda part: lease.write(lambda tx: work(tx, part), len(part)), batch)

    with task("Marking"):
        unmarked = plan.sources[plan.survey.ledger.kept[plan.sources] != ledger.STALE]
        in_batches(unmarked, lambda tx, sources: ledger.mark_stale(tx, users, sources))
        if not lease.store.inferred_by(plan.settings) or request.max_edges:
            limit = request.max_edges or lease.store.max_edges
            lease.write(lambda tx: set_settings(tx, plan.settings, limit))
        in_batches(plan.changed, lambda tx, changed: ledger.note_fingerprints(tx, users, changed, plan.fingerprints))
        in_batches(marks, ledger.clear_marks)
    changes = Changes(removed=sum(lease.write(partial(ledger.clear_stray, node=node)) for node in plan.survey.strays))

    handed_over = 0
    if len(plan.sources):
        rewrites = (
            rewrite_in_cypher(lease, plan, tolerance, may_hand_over=request.engine == "auto")
            if engine == "cypher"
            else rewrite_sparse(lease, plan, tolerance, request.scheduler, request.written, ready)
        )
        with task("Inferring trust", len(plan.sources)) as advance, closing(rewrites):
            for batch in rewrites:
                changes += batch.changes
                handed_over += batch.sources * batch.handed_over
                advance(batch.sources)
                _check_stop(request)
    return "sparse" if 0 < handed_over == len(plan.sources) else engine, changes, handed_over


def _check_stop(request: Request) -> None:
    if request.stop is not None and request.stop.is_set():
        raise StoppedError
