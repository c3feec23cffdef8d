"""`Runtime`: all that one process keeps of one database. The client, the watcher and the service each stand on one."""

import threading
from collections.abc import Callable, Iterator

from trustgraph.cases.queue import Decisions, Queue
from trustgraph.cases.search import Findings
from trustgraph.core.progress import task
from trustgraph.models.base import Model
from trustgraph.models.catalog import load_model
from trustgraph.recommending.model_file import model_path, model_stamp
from trustgraph.recommending.serving import Current, caught_up
from trustgraph.refresh.pipeline import Pipeline
from trustgraph.refresh.watch import watch
from trustgraph.replica.follower import Doubt, Followed, Follower
from trustgraph.reports.inference import InferenceReport
from trustgraph.runtime import derived
from trustgraph.runtime.derived import Derived
from trustgraph.runtime.publishing import Publisher
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store import audit, bans
from trustgraph.store.aliases import read_aliases
from trustgraph.store.columns import count_nodes
from trustgraph.store.gateway import Gateway
from trustgraph.store.roles import read_withdrawn
from trustgraph.store.state import Store
from trustgraph.views.saved import SavedPasses
from trustgraph.views.states import state_of
from trustgraph.views.view import View
from trustgraph.views.views import Views


class Runtime:
    """The `follower` keeps the replica, and the rest is derived as `derived.py` lists. Any thread may call."""

    def __init__(self, gateway: Gateway) -> None:
        self.follower = Follower(gateway)
        self.pipeline = Pipeline(self.follower)
        self.views = Views(self.snapshot_of, SavedPasses(self.follower))
        self.publisher = Publisher(self.pipeline, self.views)
        self._findings, self._queue = Derived[Findings](derived.FINDINGS), Derived[Queue](derived.QUEUE)
        self._snapshot, self._lists = (
            Derived[Snapshot](derived.SNAPSHOT),
            Derived[tuple[object, Current]](derived.LISTS),
        )

    def store(self) -> Store:
        """The database as it is now: another process may have attached it or changed its settings."""
        return self.pipeline.store()

    def snapshot(self) -> Snapshot:
        """With every write from before this call."""
        return self.current()[1]

    def current(self, for_storing: bool = False) -> tuple[Followed, Snapshot]:
        """The same, and what it was made from."""
        if for_storing:
            bans.end_expired(self.store())
        now = self.follower.current()
        if not self._snapshot.is_fresh(now):
            now.replica.faults.warn()
        return now, self.snapshot_of(now)

    def view(self) -> View:
        """Verdicts with every write from before this call. A full pass that somebody has had made is taken up."""
        now = self.follower.current()
        if not self.views.latest or self.views.latest.now.replica.judged != now.replica.judged:
            now.replica.faults.warn()
        snapshot = self._snapshot.latest if self._snapshot.is_fresh(now) else None
        return self.views.after_pass(now) if snapshot and snapshot.state.is_judged else self.views.at(now)

    def latest_snapshot(self) -> Snapshot:
        """As far as the follower has come."""
        return self.snapshot_of(self.follower.latest or self.follower.current())

    def snapshot_of(self, now: Followed) -> Snapshot:
        return self._snapshot.of(now, lambda: Snapshot.of(state_of(now.replica, now.store)))

    def model(self, given: Model | None) -> Current:
        """This one or the database's own, caught up with everyone, so that who asks can't matter."""
        path = None if given else model_path(self.store())
        stamp, fit = path and model_stamp(path), given and given.state
        if not (given or stamp):
            load_model(str(path))  # It says what is missing, before the graph is read.
        now = self.follower.current(lists=True)

        def catch_up() -> tuple[object, Current]:
            # The fit is kept too, so that no other can come to have its address.
            return fit, caught_up(given or load_model(str(path)), now.replica.matrices())

        return self._lists.of(now, catch_up, stamp, id(fit))[1]

    def with_items(self, despite: Doubt) -> Followed:
        """With ratings too, if there are any items."""
        return self.follower.current(self.store().read(lambda tx: count_nodes(tx, "item")) > 0, despite)

    def search_for_cases(self, despite: Doubt = Doubt.NONE) -> None:
        now = self.with_items(despite)

        def search() -> Findings:
            state = self.snapshot_of(now).state
            with task("Looking for cases"):
                data = now.replica.matrices() if now.replica.has_lists else state.matrices()
                return Findings(state.judge, data, now.store.read(read_aliases))

        self._findings.of(now, search, now.replica.has_lists)

    def current_queue(self) -> Queue:
        while True:  # Only a `forget` between the two makes it go round again.
            self.search_for_cases()
            if queue := self.queue():
                return queue

    def queue(self) -> Queue | None:
        """The open cases of the last search, after all decisions and bans so far. None if a search is needed first."""
        now, findings = self.follower.latest, self._findings.latest
        if not (now and findings):
            return None
        users = now.replica.users
        inputs = findings, now.store.read(audit.count_entries)
        is_checked = self._queue.is_fresh(now, *inputs) or findings.users is users.index
        if not is_checked and (users.index.find(findings.users.ids) < 0).any():
            return None  # Another process has forgotten somebody.

        def open_cases() -> Queue:
            settled, served, unbanned = now.store.read(audit.read_decided)
            banned = users.index.ids[now.replica.roles.among("banned", users)].tolist()
            withdrawn = now.store.read(read_withdrawn)
            return Queue(findings, Decisions(settled, served, banned, unbanned, withdrawn))

        return self._queue.of(now, open_cases, *inputs)

    def drop_cases(self) -> None:
        self._findings.drop()
        self._queue.drop()

    def watch(
        self,
        stop: threading.Event,
        interval: float,
        engine: str,
        add_to: Callable[[InferenceReport], InferenceReport] = lambda report: report,
    ) -> Iterator[InferenceReport]:
        """Keep TRUST_INF, the stored verdicts and the feed fresh, for as long as the caller iterates."""
        return watch(self.pipeline, stop, interval, engine, lambda report: add_to(self.publisher.keep_up(report)))
