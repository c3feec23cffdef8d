"""`LiveGraph`: a statement or a ban counts at once, and its effect on other people's say follows in the background."""

import logging
import threading
import time
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from trustgraph.core.errors import ServerError, TrustGraphError, UnknownIdError
from trustgraph.core.ids import Id, as_text
from trustgraph.core.logs import without_ids
from trustgraph.core.remarks import Signature
from trustgraph.editing import forget
from trustgraph.editing.batches import Edit
from trustgraph.editing.edits import write_edits
from trustgraph.moderation.actions import OPPOSITES, ROLES, Action, act, undo
from trustgraph.recommending.model_file import model_path
from trustgraph.refresh.pipeline import Pipeline
from trustgraph.refresh.watch import INTERVAL_SECONDS, watch
from trustgraph.replica.follower import Doubt, Followed, Follower
from trustgraph.reports.forgetting import ForgetReport
from trustgraph.runtime.alerts import AvoidedUsers
from trustgraph.runtime.cases import Cases
from trustgraph.runtime.heartbeat import Heartbeat
from trustgraph.runtime.lists import Lists
from trustgraph.runtime.memory import Memory
from trustgraph.runtime.publishing import Publisher
from trustgraph.runtime.view import View
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.audit import Entry
from trustgraph.store.gateway import Gateway
from trustgraph.store.state import Store

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_POLL_SECONDS = 0.05
# Callers retry for themselves, and would rather hear soon that Neo4j is down.
_RETRY_SECONDS = 2
_PATIENCE_SECONDS = _LONGEST_REST_SECONDS = 20
_WATCHER_REST = 3
FORGET_WAIT_SECONDS = 120
MOST_ALERTS = 1000


class LiveGraph:
    """Readers take `view` and `lists.now`, and never wait. Any thread may edit.

    `alerts` has when whose community verdict turned to `avoid`, newest first. Here `forget` reaches them.
    """

    def __init__(self, gateway: Gateway, model_file: Path | None = None, watching: bool = True) -> None:
        gateway.retry_seconds = _RETRY_SECONDS
        self._follower, self._heartbeat, self._avoided = Follower(gateway), Heartbeat(gateway), AvoidedUsers()
        self._memory, self._pipeline = Memory(self._follower), Pipeline(self._follower)
        self._publisher = Publisher(self._pipeline, self._memory)
        self.cases = Cases(self._follower, self._memory)
        self.view: View | None = None
        self.lists = Lists(self._follower, model_file or model_path(Store.open(gateway)))
        self.alerts: list[tuple[datetime, str]] = []
        self.alerts_total, self.ready, self._settled_to = 0, False, time.monotonic()
        self._stop, self._amending, self._settling = threading.Event(), threading.Lock(), threading.Lock()
        # Each job, and for how many times its length it rests afterwards.
        jobs = {self._follow: 0, self._keep_settling: 3, self._watch if watching else self._look_at_inferred: 4}
        self._threads = [threading.Thread(target=self._repeat, args=job, daemon=True) for job in jobs.items()]

    def start(self) -> None:
        self._heartbeat.start()
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._stop.set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0) * self.reachable)
        self._heartbeat.stop()
        self.cases.close()

    @property
    def reachable(self) -> bool:
        return self._heartbeat.alive

    @property
    def inference_lag(self) -> float:
        """At least the age in seconds of the oldest change that TRUST_INF lacks."""
        return self._pipeline.lag()

    @property
    def memory_lag(self) -> float:
        """Likewise, of changes whose full effect answers lack."""
        return time.monotonic() - self._settled_to

    @property
    def store(self) -> Store:
        assert self._follower.latest is not None
        return self._follower.latest.store

    def snapshot(self) -> Snapshot:
        """With every edit so far, in full. Right after one, that costs the whole graph."""
        return self._memory.latest()

    def edit(self, edits: Sequence[Edit]) -> list[str]:
        """It returns once Neo4j has the edits, and the next answer reflects them."""
        kinds, users = {edit.kind for edit in edits}, [edit.source for edit in edits]
        return self.written(lambda store: write_edits(store, edits)[0], users, kinds)

    def act(self, action: Action) -> Entry:
        users = list(action.ids) if action.kind == "user" else []
        return self.written(lambda store: act(store, action)[0], users, {action.name})

    def undo(self, id: str, signature: Signature) -> Entry:
        entry, undone = undo(self.store, id, signature)
        return self.written(lambda _: entry, list(undone.users), {OPPOSITES.get(undone.action, "")})

    def written(self, write: Callable[[Store], Result], users: list[str], kinds: Set[str] = frozenset()) -> Result:
        """`kinds` are those of the edits, or the names of the actions."""
        result, rates = write(self.store), bool(self.lists.now and kinds & {"ratings", "events"})
        # After these three, users have no last known say.
        if not self._amend(now := self._follower.current(rates, Doubt.MISSED)) or kinds & {"vet", "unvet", "unban"}:
            self._settle(now)
        self.lists.expect(users, now.replica)
        if self.lists.now and kinds & ROLES.keys():
            self.lists.take_in(self._follower.current(True, Doubt.MISSED).replica)
        return result

    def forget(self, user: Id, signature: Signature, redact: Sequence[str]) -> ForgetReport:
        """It returns once answers hold nothing of the user."""
        try:
            report = forget.forget(Store.open(self._follower.gateway), user, signature, FORGET_WAIT_SECONDS, redact)
        except UnknownIdError:
            if self.view and as_text(user) in self.view.users.index:  # Somebody else has just forgotten them.
                self._settle_all(self._follower.current)
                self.cases.drop()
            raise
        try:
            self._settle_all(self._follower.current)
        except ServerError:
            return replace(report, remains=["this service's memory, until its next scan", *report.remains])
        finally:
            self.cases.drop()
        return report

    def _amend(self, now: Followed) -> bool:
        with self._amending:
            if view := self.view and self.view.after(now):
                self.view = view
            return view is not None

    def _settle(self, now: Followed) -> None:
        with self._settling:
            if self.view and self.view.settled is self._memory.latest():
                return
            view = None
            while view is None:  # Only a scan meanwhile makes it go round again.
                now = self._follower.latest or now
                settled = View.of(now, self._memory.of(now))
                with self._amending:
                    view = settled.after(self._follower.latest or now)
                    self.view = view or self.view
            new = [(datetime.now(UTC), user) for user in self._avoided.newly_avoided(view.settled)]
            self.alerts = [*new, *(alert for alert in self.alerts if alert[1] in view.settled.users)][:MOST_ALERTS]
            self.alerts_total += len(new)

    def _settle_all(self, follow: Callable[[bool], Followed]) -> None:
        started = time.monotonic()
        self.lists.look_for_model()
        self._settle(now := follow(self.lists.saved is not None))
        self.lists.settle(now.replica)
        self._settled_to, self.ready = min(started, now.exact_to), True

    def _follow(self) -> None:
        if now := self._follower.follow():
            self._amend(now)

    def _keep_settling(self) -> None:
        self._settle_all(self._follower.keep_up)
        self.store.trim_log()
        self.cases.keep_up()

    def _watch(self) -> None:
        for report in (
            watch(self._pipeline, self._stop, INTERVAL_SECONDS, "auto", self._publisher.keep_up) if self.ready else ()
        ):
            if report.sources_left:  # Edits are coming in. Somebody waits for each of them, and nobody for a round.
                self._stop.wait(min(_WATCHER_REST * report.seconds, _LONGEST_REST_SECONDS))

    def _look_at_inferred(self) -> None:
        if self.ready:
            self._pipeline.look()
            self._stop.wait(INTERVAL_SECONDS / 5)

    def _repeat(self, job: Callable[[], None], rest: float) -> None:
        trouble = None
        while not self._stop.is_set():
            started, was_ready = time.monotonic(), self.ready
            try:
                job()
                if trouble and job == self._keep_settling:
                    log.info("Following the database again.")
                trouble = None
            except TrustGraphError as error:
                if str(error) != trouble and job == self._keep_settling and not self._stop.is_set():
                    log.warning("%s Answers come from memory meanwhile.", without_ids(error))
                trouble = str(error)
            except Exception:
                log.exception("A background job failed, and is tried again.")
                self._stop.wait(10)
            taken = (time.monotonic() - started) * was_ready * (not trouble)
            self._stop.wait(max(_POLL_SECONDS * (1 + 4 * bool(rest)), min(rest * taken, _LONGEST_REST_SECONDS)))
