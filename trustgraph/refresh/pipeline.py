"""The one pipeline behind infer, refresh, watch and repair: follow, plan, lease, mark, compute, write."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from trustgraph.compute.threads import pieces
from trustgraph.core.checks import Count, Seconds, Switch, checked_fields
from trustgraph.core.progress import task
from trustgraph.inference.methods import MAX_EDGES, refuse_too_many_edges
from trustgraph.refresh.backlog import Backlog
from trustgraph.refresh.engines import check_engine, choose_engine, rewrite_in_cypher, rewrite_sparse
from trustgraph.refresh.inference_state import InferenceState
from trustgraph.refresh.plan import Plan, plan_round
from trustgraph.replica.follower import Doubt, Followed, Follower
from trustgraph.reports.inference import Changes, InferenceReport
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store import bans, refresh_marks
from trustgraph.store.gateway import Transaction, in_halves
from trustgraph.store.inferred import count_inferred
from trustgraph.store.lease import WAIT_SECONDS, Lease, hold_lease
from trustgraph.store.migrations import OLD_DEFAULTS
from trustgraph.store.stamps import voiding
from trustgraph.store.state import Store, set_settings

BATCH_USERS = 5000
# A watcher looks for news after so many sources, which take about half a second.
SOURCES_AT_ONCE = 1000


class StoppedError(Exception):
    """A round was asked to stop. What it left undone stays marked for the next one."""


@checked_fields(frozen=True)
class Request:
    """What a round is asked to do. `everything` redoes every source, and `repair` these besides the changed ones.

    Without `scan`, it goes by the log even where that lacks hand-written changes. A round that is `watching` ends
    early when there is news, and leaves the sources with the least impact to later ones.
    """

    everything: Switch = False
    changes: Mapping[str, Any] = field(default_factory=dict)
    repair: frozenset[str] = frozenset()
    scan: Switch = True
    engine: str = "auto"
    scheduler: str | None = None
    wait: Seconds = WAIT_SECONDS
    max_edges: Count | None = None
    stop: threading.Event | None = None
    watching: Switch = False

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


@dataclass(frozen=True, eq=False)
class _Round:
    """What a round goes by, and what the next one goes on from.

    `engine` is the one asked for and the one chosen, and `token` names the lease's term as it then was.
    """

    followed: Followed
    state: InferenceState
    engine: tuple[str, str]
    backlog: Backlog
    token: str | None


class Pipeline:
    """Runs rounds on one database. After the first, a round looks only at the users whom the log names."""

    def __init__(self, follower: Follower) -> None:
        self.follower, self._planning, self._inferred_to = follower, threading.Lock(), time.monotonic()
        self._last: _Round | None = None
        self._looked_at: object = None

    def store(self) -> Store:
        """The database as it is now: another process may have attached it or changed its settings."""
        return Store.open(self.follower.gateway)

    def run(self, request: Request) -> InferenceReport:
        started, store = time.perf_counter(), self.store()
        request.settings(store)  # Bad settings are refused before any wait.
        changes, redone, handed_over = Changes(), 0, 0
        bans.end_expired(store)

        # Looking needs no lease, so a round with nothing to do writes nothing at all.
        planned = None if store.holder else self._plan(store, request)
        if planned and _is_idle(*planned, store) and store.has_stamped("inferred", planned[0].followed.stamps):
            this, plan = planned
        else:
            # Until the bookkeeping node is made, or brought up to date, the log can't vouch for what was read.
            planned, store = planned if store.prepared else None, store.prepare()
            store.constrain_ids()
            with hold_lease(store, request.wait) as lease:
                if planned is None or lease.previous_token != planned[0].token:
                    planned = self._plan(replace(lease.store, token=lease.previous_token), request)
                (this, plan), self._last = planned, None
                changes, redone, handed_over = self._carry_out(lease, this, plan, request)
                this = replace(this, token=lease.token)
        self._last, settings = this, plan.state.settings
        if not this.backlog:
            self._inferred_to = this.followed.exact_to
        return InferenceReport(
            None if not redone else "sparse" if handed_over == redone else this.engine[1],
            settings,
            plan.changed,
            redone,
            **vars(changes),
            edges=store.read(count_inferred),
            seconds=time.perf_counter() - started,
            handed_over=handed_over,
            upgraded=store.on_old_defaults and settings.method != OLD_DEFAULTS.method,
            unreadable=plan.state.replica.faults.lines(),
            sources_left=int(np.count_nonzero(this.backlog.impact)),
        )

    @contextmanager
    def lease(self, wait: float) -> Iterator[Lease]:
        """For writes that leave the marks alone, so the next round still goes on from the last."""
        with hold_lease(self.store(), wait) as lease:
            if self._last and self._last.token == lease.previous_token:
                self._last = replace(self._last, token=lease.token)
            yield lease

    def look(self) -> None:
        """Find out, for `lag`, whether another writer has kept up. It writes nothing."""
        now = self.follower.latest
        if not now or (now.version, now.replica.serial) == self._looked_at or now.store.holder:
            return
        this, plan = self._plan(store := self.store(), Request(scan=False))
        self._looked_at = now.version, now.replica.serial
        if _is_idle(this, plan, store):
            self._last, self._inferred_to = this, this.followed.exact_to
        elif self._last and this.state.replica.since(self._last.state.replica) is None:
            self._last = None  # It may hold somebody who has been forgotten.

    def lag(self) -> float:
        """At least the age in seconds of the oldest change that TRUST_INF lacks, as far as the follower has come."""
        last, now = self._last, self.follower.latest
        if last and now and now.replica is last.state.replica and not (now.doubt or last.backlog):
            self._inferred_to = now.exact_to
            return 0.0
        return time.monotonic() - max(self._inferred_to, (now and now.store.inferred_to) or -math.inf)

    def _plan(self, store: Store, request: Request) -> tuple[_Round, Plan]:
        with self._planning:
            last, settings = self._last, request.settings(store)
            # Another writer may have taken in hand-written changes, which a round from an older replica would undo.
            alone = last is not None and last.token == store.token
            if request.everything or request.repair:
                now = self.follower.scan()
            else:
                now = self.follower.current(despite=Doubt.UNLOGGED if alone and not request.scan else Doubt.NONE)
            if not (last and last.followed.era == now.era and last.state.settings == settings):
                last, state = None, InferenceState.of(now.replica, settings)
            else:
                sparse = request.engine == "sparse" or last.engine == (request.engine, "sparse")
                state = last.state.after(now.replica, may_amend=sparse and not request.scheduler)
            if last and last.state.method is state.method and last.engine[0] == request.engine:
                engine = last.engine[1]  # Choosing costs a pass over the graph, and a watcher asks every second.
            else:
                engine = choose_engine(state, request.engine, request.scheduler)
            backlog = last.backlog.on(state.users) if last else Backlog(state.users)
            also: Any = request.everything or not store.inferred_by(settings)
            if request.repair:
                also = also | np.isin(np.arange(len(state.users)), state.users.index.find(list(request.repair)))
            plan = plan_round(
                replace(store, mapping=now.store.mapping), state, also, last.state if last else None, backlog, alone
            )
            refuse_too_many_edges(state.method, plan.sources, state.most_edges, request.limit(store))
            return _Round(now, state, (request.engine, engine), backlog, store.token), plan

    def _carry_out(self, lease: Lease, this: _Round, plan: Plan, request: Request) -> tuple[Changes, int, int]:
        """Each step is durable before the next begins, so that a crash anywhere leaves enough marked."""
        state, users, backlog, tolerance = (
            this.state,
            this.state.users,
            this.backlog,
            request.tolerance(lease.store),
        )

        def in_batches(rows: np.ndarray, work: Callable[[Transaction, Any], None]) -> None:
            for batch in pieces(rows, BATCH_USERS):
                _check_stop(request)
                in_halves(lambda part: lease.write(lambda tx: work(tx, part), len(part)), batch)

        with task("Marking"):
            in_batches(plan.unmarked, lambda tx, sources: refresh_marks.mark_stale(tx, users, sources))
            if not lease.store.inferred_by(state.settings) or request.max_edges:
                lease.write(lambda tx: set_settings(tx, state.settings, request.max_edges or lease.store.max_edges))
            in_batches(plan.fingerprinted, lambda tx, origins: refresh_marks.mark_pending(tx, users, origins))
        changes = Changes(
            removed=sum(lease.write(partial(refresh_marks.clear_stray, node=node)) for node in plan.strays)
        )
        backlog.drop(plan.done)
        backlog.add(plan.sources, plan.impact, plan.origins, plan.fingerprints, this.followed.exact_to)
        backlog.stored[plan.sources] = plan.stored

        redone = handed_over = 0
        with task("Inferring trust", int(np.count_nonzero(backlog.impact))) as advance:
            while len(sources := backlog.take(SOURCES_AT_ONCE if request.watching else None)):
                work = lease, state, sources, np.maximum(backlog.stored[sources], state.most_edges), tolerance
                in_cypher = this.engine[1] == "cypher"
                rewrites = (
                    rewrite_in_cypher(*work, request.engine == "auto")
                    if in_cypher
                    else rewrite_sparse(*work, request.scheduler)
                )
                with closing(rewrites):
                    for batch in rewrites:
                        changes, redone = changes + batch.changes, redone + batch.sources
                        if batch.handed_over:
                            handed_over += batch.sources
                        advance(batch.sources)
                        _check_stop(request)
                if request.watching and self.follower.keep_up().replica.judged != state.replica.judged:
                    break
        finished, exact_to = backlog.finished()
        in_batches(
            finished, lambda tx, origins: refresh_marks.note_fingerprints(tx, users, origins, backlog.fingerprints)
        )
        backlog.drop(finished)
        stamp = voiding("inferred") if backlog else this.followed.stamps.on("inferred")
        behind = exact_to and round(1000 * (time.monotonic() - exact_to))
        lease.write(lambda tx: tx.rows("state/refreshed", milliseconds=behind, stamp=stamp))
        return changes, redone, handed_over


def _is_idle(this: _Round, plan: Plan, store: Store) -> bool:
    nothing_to_do = plan.is_empty and not this.backlog and store.inferred_by(plan.state.settings)
    return nothing_to_do and store.again().token == this.token


def _check_stop(request: Request) -> None:
    if request.stop is not None and request.stop.is_set():
        raise StoppedError
