"""`LiveGraph`: edits go to Neo4j and then to memory, and a follower brings in everyone else's."""

import logging
import threading
import time
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from trustgraph.core.dates import When
from trustgraph.core.errors import InputError, ModelError, ServerError, TrustGraphError, UnknownIdError
from trustgraph.core.findings import BanReport, VetReport, WithdrawalReport
from trustgraph.core.ids import Id, as_id, composed
from trustgraph.core.logs import without_ids
from trustgraph.core.reports import ForgetReport, PairChanges
from trustgraph.core.tables.times import one_time
from trustgraph.models.base import Model
from trustgraph.models.catalog import load_model
from trustgraph.operations import forget, load
from trustgraph.operations.community.governing import set_bans, set_vetted
from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.operations.live.alerts import Alerts
from trustgraph.operations.live.mirror import Edit, Mirror
from trustgraph.operations.live.processes import RETRY_SECONDS, Child, read_on_request, watch_until_told
from trustgraph.operations.live.pulse import Pulse
from trustgraph.operations.live.views import Lists, edited_lists, edited_snapshot
from trustgraph.operations.model_file import model_path, model_stamp
from trustgraph.operations.recommendations import set_withdrawn
from trustgraph.store.gateway import Gateway
from trustgraph.store.state import Store

log = logging.getLogger(__name__)

_POLL_SECONDS, _RECENT_SECONDS = 0.25, 0.5
# After a reading, the follower rests for so many times its length, to leave Neo4j to others.
_REST = 2
# Neo4j doesn't document that its bookmark moves with every write.
_LONGEST_TRUST_SECONDS = 300
_WATCHER_PATIENCE_SECONDS = 20
# Somebody waits for each answer, and nobody for a round.
_WATCHER_NICENESS = 10
FORGET_WAIT_SECONDS = 120
# An edit's report, and what is done once the next answer reflects it.
Stored = tuple[Any, Future[None]]


class LiveGraph:
    """Make one user's edits from one thread, so that they reach memory in the order in which Neo4j took them."""

    def __init__(self, gateway: Gateway, model_file: Path | None = None, watching: bool = True) -> None:
        if gateway.again is None:
            raise InputError("The service needs the address of Neo4j, and can't use a driver of yours.")
        self._gateway, gateway.retry_seconds = gateway, RETRY_SECONDS
        store = self._store()
        self._model_file = model_file or model_path(store)
        self._model: tuple[Any, Model | None] = None, None
        self.snapshots: Mirror[Snapshot] = Mirror(edited_snapshot)
        self.lists: Mirror[Lists] = Mirror(edited_lists)
        self.alerts, self._pulse = Alerts(), Pulse(gateway)
        self._reader = Child(read_on_request, gateway.again)
        self._watcher = Child(watch_until_told, gateway.again, _WATCHER_NICENESS) if watching else None
        self._stop, self._reading = threading.Event(), threading.Lock()
        self._follower = threading.Thread(target=self._follow, name="trustgraph-follower", daemon=True)
        self._version: Any = None
        self.ready = self._fresh = False
        # The monotonic times up to which memory, and TRUST_INF, are known to have every write.
        self._read_at = self._rested_at = self._followed_to = self._inferred_to = time.monotonic()

    def start(self) -> None:
        self._follower.start()
        self._pulse.start()

    def close(self) -> None:
        self._stop.set()
        self._reader.stop(0)
        if self._watcher:
            self._watcher.stop(_WATCHER_PATIENCE_SECONDS if self.reachable else 0)
        self._follower.join(_WATCHER_PATIENCE_SECONDS if self.reachable else 0)
        self._pulse.stop()
        self.snapshots.close()
        self.lists.close()

    @property
    def reachable(self) -> bool:
        return self._pulse.alive

    @property
    def inference_lag(self) -> float:
        """At least the age in seconds of the oldest change that TRUST_INF lacks."""
        return 0.0 if self._fresh else time.monotonic() - self._inferred_to

    @property
    def memory_lag(self) -> float:
        """Likewise, of other writers' changes that answers lack."""
        return time.monotonic() - self._followed_to

    def state(self, source: Id, target: Id, weight: float, when: When) -> Stored:
        """A negative weight is distrust, and 0 retracts."""
        report = load.state(self._recent_store(), source, target, abs(weight), -1 if weight < 0 else 1, when)
        changes = report.statements or PairChanges()
        if not changes.older:
            edit = Edit("statements", as_id(source), as_id(target), weight or np.nan, one_time(when))
            self.snapshots.add(edit)
            self.lists.add(edit)
        return changes, self.snapshots.caught_up()

    def rate(self, user: Id, item: Id, rating: float, when: When) -> Stored:
        changes = load.rate(self._recent_store(), user, item, rating, when).ratings or PairChanges()
        return self._listed(
            changes, not changes.older, Edit("ratings", as_id(user), as_id(item), rating, one_time(when))
        )

    def unrate(self, user: Id, item: Id) -> Stored:
        changes = load.unrate(self._recent_store(), user, item, None).ratings or PairChanges()
        self.lists.add(Edit("ratings", as_id(user), as_id(item), np.nan, np.nan))
        return changes, self.lists.caught_up()

    def interact(self, user: Id, item: Id, when: When) -> Stored:
        changes = load.interact(self._recent_store(), user, item, when).events or PairChanges()
        return self._listed(changes, bool(changes.added), Edit("events", as_id(user), as_id(item), 1, one_time(when)))

    def _listed(self, changes: PairChanges, is_news: bool, edit: Edit) -> Stored:
        if is_news:
            self.lists.add(edit)
        listed = self.lists.caught_up()
        if self._met(edit.source):
            self.snapshots.caught_up().result()
        return changes, listed

    def set_withdrawn(self, item: Id, withdrawn: bool) -> tuple[WithdrawalReport, Future[None]]:
        report = set_withdrawn(self._store(), [item], withdrawn)
        self.lists.add(Edit("withdrawals", as_id(item), "", withdrawn, np.nan))
        return report, self.lists.caught_up()

    def set_ban(self, user: Id, banned: bool) -> tuple[BanReport, Future[None]]:
        return set_bans(self._store(), [user], banned), self._with_role(Edit("bans", as_id(user), "", banned, np.nan))

    def set_vetted(self, user: Id, vetted: bool) -> tuple[VetReport, Future[None]]:
        report = set_vetted(self._store(), [user], vetted)
        return report, self._with_role(Edit("vetting", as_id(user), "", vetted, np.nan))

    def _with_role(self, edit: Edit) -> Future[None]:
        self._met(edit.source)
        self.snapshots.add(edit)
        self.lists.add(edit)
        judged = self.snapshots.caught_up()
        self.lists.caught_up().result()
        return judged

    def forget(self, user: Id) -> ForgetReport:
        """Any thread may call this. It returns once memory holds nothing of the user."""
        try:
            report = forget.forget(self._store(), user, FORGET_WAIT_SECONDS)
        except UnknownIdError:
            if self._knows(user):  # Somebody else has just forgotten them.
                self.read()
            raise
        try:
            self.read()
        except ServerError:
            return replace(report, remains=["this service's memory, until its next scan", *report.remains])
        return report

    def _knows(self, user: Id) -> bool:
        return self.snapshots.value is not None and user in self.snapshots.value.users

    def _met(self, user: Id) -> bool:
        """Whether a user whom Neo4j has is new to memory. A statement about oneself makes them, and nothing else."""
        if new := not self._knows(user):
            self.snapshots.add(Edit("statements", as_id(user), as_id(user), 1, np.nan))
        return new

    def lists_for(self, user: str | None) -> Future[None] | None:
        """What a user's list must wait for. Folding in is slow, so a statement waits until its source asks."""
        lacking = self.lists.lacking()
        waits = user is not None and any(composed(user) in map(composed, (e.source, e.target)) for e in lacking)
        return self.lists.caught_up() if waits else None

    def read(self) -> None:
        """Bring memory up to date."""
        with self._reading:
            started, version = time.monotonic(), self._current_version()
            model = self._load_model(version[1])
            if model is None:  # A restore sets the model aside, and its lists shouldn't last through a scan.
                self.lists.rebased(None, started).result()
            try:
                reading = self._reader.ask(model is not None)
                self.snapshots.rebased(reading.snapshot, started).result()
                self.alerts.note(self.snapshots.value or reading.snapshot)
                if model:
                    self.lists.rebased(Lists(model, reading.data), started).result()
            finally:
                self._rested_at = time.monotonic() + _REST * (time.monotonic() - started)
            self._version, self._read_at, self._followed_to, self._fresh = version, started, started, reading.fresh
            self._inferred_to = max(self._inferred_to, started * reading.fresh)
            if not self.ready:  # The first reading was slow for starting up.
                self.ready, self._rested_at = True, started

    def _store(self) -> Store:
        started, store = time.monotonic(), Store.open(self._gateway)
        self._opened = started, store
        return store

    def _recent_store(self) -> Store:
        """The follower opens one at each look while edits come, which spares each of those a transaction."""
        opened_at, store = self._opened
        # Edits leave marks from the moment that a first inference stores its settings.
        return store if store.settings and time.monotonic() < opened_at + _RECENT_SECONDS else self._store()

    def _current_version(self) -> tuple[frozenset[str], Any]:
        return self._gateway.last_write(), model_stamp(self._model_file)

    def _load_model(self, stamp: Any) -> Model | None:
        known, model = self._model
        if stamp != known or model is None:
            try:
                model = stamp and load_model(self._model_file)
            except ModelError as error:
                model = None
                if stamp != known:
                    log.warning("%s No lists are served meanwhile.", error)
            self._model = stamp, model
        return model

    def _follow(self) -> None:
        trouble = None
        while not self._stop.is_set():
            try:
                self._look()
                if trouble and self._version:
                    trouble = None
                    log.info("Following the database again.")
            except TrustGraphError as error:
                if str(error) != trouble and not self._stop.is_set():
                    log.warning("%s Answers come from memory meanwhile.", without_ids(error))
                # What comes back may be a restored backup.
                trouble, self._version, self._fresh = str(error), None, False
                self._gateway.forget_writes()
            except Exception:
                log.exception("The follower failed, and tries again.")
                self._stop.wait(10)
            self._stop.wait(_POLL_SECONDS)

    def _look(self) -> None:
        if self._watcher and self.ready:
            self._watcher.keep_running()
        now, version = time.monotonic(), self._current_version()
        if version == self._version and now < self._read_at + _LONGEST_TRUST_SECONDS:
            self._followed_to, self._inferred_to = now, now if self._fresh else self._inferred_to
            return
        self._fresh = False
        if (age := self._store().scan_age) is not None:
            self._inferred_to = max(self._inferred_to, now - age)
        if now >= self._rested_at:
            self.read()
