"""`LiveGraph`: what the service keeps current, and the edits that go through it."""

import time
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from trustgraph.changes.kinds import ROLES, Change, Link
from trustgraph.compute import heap
from trustgraph.core.errors import ServerError, UnknownIdError
from trustgraph.core.ids import Id, as_text
from trustgraph.core.remarks import Signature
from trustgraph.editing import forget
from trustgraph.editing.edits import write_edits
from trustgraph.moderation.actions import OPPOSITES, Action, act
from trustgraph.moderation.undoing import undo
from trustgraph.recommending.model_file import model_path
from trustgraph.refresh.watch import INTERVAL_SECONDS
from trustgraph.replica.follower import Doubt, Followed
from trustgraph.reports.forgetting import ForgetReport
from trustgraph.runtime import derived
from trustgraph.runtime.alerts import WarnedAnchors
from trustgraph.runtime.cases import Cases
from trustgraph.runtime.heartbeat import Heartbeat
from trustgraph.runtime.lists import Lists
from trustgraph.runtime.runtime import Runtime
from trustgraph.runtime.scheduler import Job, Scheduler
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.audit import Entry
from trustgraph.store.gateway import Gateway
from trustgraph.store.state import Store
from trustgraph.views.view import View

Result = TypeVar("Result")

# Callers retry for themselves, and would rather hear soon that Neo4j is down.
_RETRY_SECONDS = 2
_PATIENCE_SECONDS = 20
FORGET_WAIT_SECONDS = 120


class LiveGraph:
    """Readers take `view` and `lists.now`, and never wait. Any thread may edit."""

    def __init__(self, gateway: Gateway, model_file: Path | None = None, watching: bool = True) -> None:
        gateway.retry_seconds = _RETRY_SECONDS
        self._runtime = runtime = Runtime(gateway)
        self._follower, self._heartbeat, self._anchors = runtime.follower, Heartbeat(gateway), WarnedAnchors()
        self.cases, self.lists = Cases(runtime), Lists(runtime.follower, model_file or model_path(runtime.store()))
        self.views, runtime.views.is_served = runtime.views, True
        self.ready, self._whole_to, self._lull = False, time.monotonic(), derived.Lull(derived.PASS_UNDER_EDITS)
        self._scheduler = Scheduler(
            Job(self._follow, derived.FOLLOWING),
            Job(self._keep_up, derived.FULL_PASS, tells=True),
            Job(self._watch if watching else self._look_at_inferred, derived.INFERENCE_LAG),
        )

    def start(self) -> None:
        self._heartbeat.start()
        self._scheduler.start()

    def close(self) -> None:
        self._scheduler.close(_PATIENCE_SECONDS if self.reachable else 0)
        self._heartbeat.stop()
        self.cases.close()

    @property
    def view(self) -> View | None:
        return self.views.latest

    def current_view(self) -> View:
        """As far as the follower has come."""
        return self._view_of(self._follower.latest or self._follower.current())

    @property
    def reachable(self) -> bool:
        return self._heartbeat.alive

    @property
    def inference_lag(self) -> float:
        """At least the age in seconds of the oldest change that TRUST_INF lacks."""
        return self._runtime.pipeline.lag()

    @property
    def memory_lag(self) -> float:
        """Likewise, of changes whose full effect answers lack."""
        return time.monotonic() - self._whole_to

    @property
    def store(self) -> Store:
        assert self._follower.latest is not None
        return self._follower.latest.store

    def snapshot(self) -> Snapshot:
        """With every edit so far, in full. Right after one, that costs the whole graph."""
        return self._runtime.latest_snapshot()

    def edit(self, changes: Sequence[Change]) -> list[str]:
        """It returns once Neo4j has the changes, and the next answer reflects them."""
        kinds = {change.kind if isinstance(change, Link) else change.action for change in changes}
        users = [change.user if isinstance(change, Link) else change.id for change in changes]
        return self.written(lambda store: write_edits(store, changes)[0], users, kinds)

    def act(self, action: Action) -> Entry:
        users = list(action.ids) if action.kind == "user" else []
        return self.written(lambda store: act(store, action).entry, users, {action.name})

    def undo(self, id: str, signature: Signature) -> Entry:
        entry, undone = undo(self.store, id, signature)
        return self.written(lambda _: entry, list(undone.users), {OPPOSITES.get(undone.action, undone.action)})

    def written(self, write: Callable[[Store], Result], users: list[str], kinds: Set[str] = frozenset()) -> Result:
        """`kinds` are those of the edits, or the names of the actions."""
        store = self.store.again() if self.store.attached else self.store  # Its terms may just have changed.
        result, rates = write(store), bool(self.lists.now and kinds & {"ratings", "events"})
        self._view_of(now := self._follower.current(rates, Doubt.MISSED))
        self.lists.expect(users, now.replica)
        if self.lists.now and kinds & ROLES.keys():
            self.lists.take_in(self._follower.current(True, Doubt.MISSED).replica)
        return result

    def forget(self, user: Id, signature: Signature, redact: Sequence[str], ban: bool) -> ForgetReport:
        """It returns once answers hold nothing of the user."""
        try:
            report = forget.forget(
                self._runtime.store(), self.current_view, user, signature, FORGET_WAIT_SECONDS, redact, ban
            )
        except UnknownIdError:
            if self.view and as_text(user) in self.view.users.index:  # Somebody else has just forgotten them.
                self._catch_up(self._follower.current)
                self.cases.drop()
            raise
        try:
            self._catch_up(self._follower.current)
        except ServerError:
            return replace(report, remains=["this service's memory, until its next scan", *report.remains])
        finally:
            self.cases.drop()
        return report

    def _view_of(self, now: Followed) -> View:
        return self.views.at(now, even_if_worn=True)

    def _catch_up(self, follow: Callable[[bool], Followed]) -> None:
        """All answers go by the graph as it is. If the view can follow, the full pass is left to the background."""
        started = time.monotonic()
        self.lists.look_for_model()
        now = follow(self.lists.saved is not None)
        self._answer_by(self._view_of, now, started)

    def _rebuild_all(self) -> None:
        started, model = time.monotonic(), self.lists.saved
        self.lists.look_for_model()
        now = self._follower.keep_up(self.lists.saved is not None)
        if model is not self.lists.saved or not self._pass_can_wait(now):
            self._answer_by(self.views.after_pass, now, started)

    def _answer_by(self, view_of: Callable[[Followed], View], now: Followed, started: float) -> None:
        passing, passed = time.monotonic(), self.view and self.view.passed
        self._anchors.look_at(view_of(now))
        self.lists.rebuild(now.replica)
        self._whole_to, self.ready = min(started, now.exact_to), True
        self._lull.note_work(now.replica.judged, time.monotonic() - passing)
        if self.view and self.view.passed != passed:
            heap.hand_back()

    def _pass_can_wait(self, now: Followed) -> bool:
        """Verdicts have followed, and lists and explanations lack no change of roles or settings."""
        view = self.views.follow(now)
        if (
            not view
            or view.is_worn
            or view.named is None
            or now.store.settings not in (None, view.snapshot.state.settings)
        ):
            return False
        return not self._lull.has_come(now.replica.judged)

    def _follow(self) -> None:
        if now := self._follower.follow():
            self.views.follow(now)

    def _keep_up(self) -> None:
        if not self.ready:
            self._catch_up(self._follower.keep_up)
        self._rebuild_all()
        self.store.trim_log()
        self.cases.keep_up()

    def _watch(self) -> None:
        stop = self._scheduler.stop
        for report in self._runtime.watch(stop, INTERVAL_SECONDS, "auto") if self.ready else ():
            if report.sources_left:  # Edits are coming in. Somebody waits for each of them, and nobody for a round.
                stop.wait(derived.INFERRED_TRUST.rest_after(report.seconds))

    def _look_at_inferred(self) -> None:
        if self.ready:
            self._runtime.pipeline.look()
            self._scheduler.stop.wait(INTERVAL_SECONDS / 5)
