"""The replica as a `Snapshot`."""

import threading
from functools import partial

import numpy as np
import pandas as pd

from trustgraph.core.ids import Id, as_id
from trustgraph.pages import render
from trustgraph.replica.follower import Followed, Follower
from trustgraph.reports.explanations import Explanation
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.explain.pairs import explain
from trustgraph.snapshot.explain.pictures import circle_picture
from trustgraph.snapshot.explain.viewpoint import LocalViewpoint
from trustgraph.snapshot.snapshot import Snapshot, completed, statements_only
from trustgraph.store.editing.links import early_by_ids
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred
from trustgraph.store.nodes import Nodes, find_users, spelled
from trustgraph.store.state import Store


class Memory:
    """It keeps a snapshot, with all that has been worked out for it, until a change can move a verdict."""

    def __init__(self, follower: Follower) -> None:
        self._follower, self._lock = follower, threading.Lock()
        self._kept: tuple[object, Snapshot] | None = None

    def snapshot(self) -> Snapshot:
        kept, now = self._kept, self._follower.current()
        snapshot = self.of(now)
        if self._kept is not kept:
            now.replica.faults.warn()
        return snapshot

    def latest(self) -> Snapshot:
        """As far as the follower has come."""
        return self.of(self._follower.latest or self._follower.current())

    def of(self, now: Followed) -> Snapshot:
        with self._lock:
            key = now.replica.judged, now.store.settings, now.store.calibration
            if not self._kept or self._kept[0] != key:
                self._kept = key, _snapshot_of(now)
            return self._kept[1]

    def explain(self, source: Id, target: Id) -> Explanation:
        """From the replica if that needs no scan, and else from the source's surroundings."""
        source, target, store = as_id(source), as_id(target), Store.open(self._follower.gateway)
        settings, now = store.settings or InferenceSettings(), self._follower.follow()
        if (not now or now.doubt) and METHODS[settings.method].local:
            return completed(store.ask(partial(_explain_locally, settings, source, target)), self._later)
        store.ask(lambda tx: find_users(tx, [source, target]))
        users = (now := self._follower.current()).replica.users
        stored = store.ask(lambda tx: _stored_edges(tx, users, users.index.position(source)))
        return self.of(now)._explain(source, target, lambda: stored)

    def trusted_html(self, user: Id) -> str:
        store = Store.open(self._follower.gateway)
        settings = store.settings or InferenceSettings()
        if not METHODS[settings.method].local:
            return self.snapshot().trusted_html(user)
        return render(store.ask(lambda tx: circle_picture(LocalViewpoint(tx, settings, as_id(user)))))

    def _later(self) -> Snapshot:
        with self._follower.gateway.even_if_closed() as gateway:
            return self.of((self._follower if gateway is self._follower.gateway else Follower(gateway)).current())


def _snapshot_of(now: Followed) -> Snapshot:
    replica, users, notes = now.replica, now.replica.users, now.replica.whole.notes
    ids, graph, past = users.index.ids, replica.graph, notes["past"]
    past = past[(users.find(past.source) >= 0) & (users.find(past.target) >= 0)]
    return Snapshot(
        statements_only(users.index, graph),
        settings=now.store.settings,
        anchors=ids[replica.roles.among("anchors", users)],
        calibration=now.store.calibration,
        _banned_at={ids[user]: replica.roles.banned_at[users.numbers[user]] for user in graph.banned},
        _early=early_by_ids(notes["early"], users, users),
        _past=pd.DataFrame(vars(past) | {end: ids[users.find(getattr(past, end))] for end in ("source", "target")}),
    )


def _explain_locally(settings: InferenceSettings, source: str, target: str, tx: Transaction) -> Explanation:
    view = LocalViewpoint(tx, settings, source)
    return explain(view, spelled(tx, "user", [target])[0], lambda: _stored_edges(tx, view.users, view.source))


def _stored_edges(tx: Transaction, users: Nodes, source: int) -> InferredEdges:
    return read_inferred(tx, users, np.array([source]))[0]
