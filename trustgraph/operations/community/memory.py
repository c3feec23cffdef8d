"""The snapshot that a live client keeps between calls."""

import threading
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from trustgraph.core.edges import InferredEdges
from trustgraph.core.errors import ServerUnavailableError
from trustgraph.core.explanations import Explanation
from trustgraph.core.ids import Id, as_id
from trustgraph.core.methods import METHODS
from trustgraph.core.progress import task
from trustgraph.core.settings import InferenceSettings
from trustgraph.inference import SignedGraph
from trustgraph.operations.community.snapshot import Snapshot, completed, statements_only
from trustgraph.operations.explain.pairs import explain
from trustgraph.operations.explain.pictures import circle_picture
from trustgraph.operations.explain.viewpoint import LocalViewpoint
from trustgraph.operations.refresh.survey import read_graph
from trustgraph.pages import render
from trustgraph.store.gateway import Gateway, Transaction
from trustgraph.store.inferred import read_inferred
from trustgraph.store.links import read_early_notes
from trustgraph.store.nodes import Nodes, find_users, spelled
from trustgraph.store.roles import read_anchors, read_bans, read_vetted
from trustgraph.store.state import Store
from trustgraph.store.versions import Version, Versions


@dataclass(frozen=True, eq=False)
class _Kept:
    """`version` was taken before the read, so a write during it makes this stale."""

    version: Version
    snapshot: Snapshot
    users: Nodes


class Memory:
    """Each call asks the server whether anybody has written since, and reads the graph again if so."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._versions, self._reading = gateway, Versions(), threading.Lock()
        self._kept: _Kept | None = None

    def snapshot(self) -> Snapshot:
        return self._current(self._gateway).snapshot

    def explain(self, source: Id, target: Id) -> Explanation:
        """From the snapshot if it is fresh, and else from the source's surroundings, which needs no scan."""
        source, target, store = as_id(source), as_id(target), Store.open(self._gateway)
        settings, kept = store.settings or InferenceSettings(), self._fresh(self._gateway)
        if not kept and METHODS[settings.method].local:
            return completed(store.ask(partial(_explain_locally, settings, source, target)), self._later)
        store.ask(lambda tx: find_users(tx, [source, target]))
        whole = kept or self._current(self._gateway)
        stored = store.ask(lambda tx: _stored_edges(tx, whole.users, whole.users.index.position(source)))
        return whole.snapshot._explain(source, target, lambda: stored)

    def trusted_html(self, user: Id) -> str:
        store = Store.open(self._gateway)
        settings = store.settings or InferenceSettings()
        if not METHODS[settings.method].local:
            return self.snapshot().trusted_html(user)
        return render(store.ask(lambda tx: circle_picture(LocalViewpoint(tx, settings, as_id(user)))))

    def _later(self) -> Snapshot:
        with self._gateway.even_if_closed() as gateway:
            return self._current(gateway).snapshot

    def _fresh(self, gateway: Gateway) -> _Kept | None:
        kept = self._kept
        return kept if kept and kept.version == self._version(gateway) else None

    def _current(self, gateway: Gateway) -> _Kept:
        if kept := self._fresh(gateway):
            return kept
        with self._reading:
            version = self._version(gateway)
            if not self._kept or self._kept.version != version:
                store = Store.open(gateway)
                with task("Reading statements"):
                    self._kept = _Kept(version, *store.read(partial(_read, store)))
            return self._kept

    def _version(self, gateway: Gateway) -> Version:
        try:
            return self._versions.current(gateway)
        except ServerUnavailableError:
            Store.open(gateway)  # This waits for a lost server to come back.
            return self._versions.current(gateway)


def _read(store: Store, tx: Transaction) -> tuple[Snapshot, Nodes]:
    users, graph = read_graph(tx, dated=True)
    return snapshot_of(store, tx, users, graph), users


def snapshot_of(store: Store, tx: Transaction, users: Nodes, graph: SignedGraph) -> Snapshot:
    """These statements, with what the operator has stored."""
    ids = users.index.ids
    return Snapshot(
        statements_only(users.index, replace(graph, vetted=read_vetted(tx, users))),
        settings=store.settings,
        anchors=ids[read_anchors(tx, users)],
        calibration=store.calibration,
        _banned_at={ids[user]: time for user, time in read_bans(tx, users).items()},
        _early=read_early_notes(tx, "statements", users, users),
    )


def _explain_locally(settings: InferenceSettings, source: str, target: str, tx: Transaction) -> Explanation:
    view = LocalViewpoint(tx, settings, source)
    return explain(view, spelled(tx, "user", [target])[0], lambda: _stored_edges(tx, view.users, view.source))


def _stored_edges(tx: Transaction, users: Nodes, source: int) -> InferredEdges:
    return read_inferred(tx, users, np.array([source]))[0]
