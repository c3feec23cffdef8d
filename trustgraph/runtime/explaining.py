"""Explanations from the replica if that needs no scan, and else from the source's surroundings."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from trustgraph.core.ids import Id, as_id
from trustgraph.pages import render
from trustgraph.reports.answers import Answer
from trustgraph.reports.explanations import Explanation
from trustgraph.runtime.local_viewpoint import LocalViewpoint
from trustgraph.runtime.runtime import Runtime
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.explain.completing import completed
from trustgraph.snapshot.explain.pairs import explain
from trustgraph.snapshot.explain.pictures import circle_picture
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred
from trustgraph.store.nodes import Nodes, find_users, spelled
from trustgraph.store.properties import names_in

Result = TypeVar("Result")


def explain_pair(runtime: Runtime, source: Id, target: Id) -> Explanation:
    source, target, store = as_id(source), as_id(target), runtime.store()
    settings, now = store.settings or InferenceSettings(), runtime.follower.at_hand()
    if (not now or now.doubt) and METHODS[settings.method].local:
        why = store.ask(partial(_explain_locally, settings, source, target))
        return completed(
            why,
            lambda: _later(runtime, lambda own: own.snapshot_of(own.follower.current()).state),
            lambda: _later(runtime, lambda own: own.view().answers([why.source], [why.target])[0]),
        )
    store.ask(lambda tx: find_users(tx, [source, target]))
    users = (now := runtime.follower.current()).replica.users
    stored = store.ask(lambda tx: _stored_edges(tx, users, users.index.position(source)))
    state = runtime.snapshot_of(now).state
    why = explain(state.viewpoint(source), target, lambda: stored)

    def verdict() -> Answer:
        """It may be asked for long afterwards, and must still be of the graph that was explained."""
        view = runtime.views.at(now)
        is_of_then = view.now.replica.judged == now.replica.judged and view.now.store.calibration == state.calibration
        return (view if is_of_then else state).answers([why.source], [why.target])[0]

    return completed(why, lambda: state, verdict)


def trusted_html(runtime: Runtime, user: Id) -> str:
    store = runtime.store()
    settings = store.settings or InferenceSettings()
    if not METHODS[settings.method].local:
        return runtime.snapshot().trusted_html(user)
    return render(
        store.ask(lambda tx: circle_picture(LocalViewpoint(tx, settings, as_id(user)))), names=names_in(store)
    )


def _later(runtime: Runtime, ask: Callable[[Runtime], Result]) -> Result:
    """The caller may have closed their client by now."""
    with runtime.follower.gateway.even_if_closed() as gateway:
        return ask(runtime if gateway is runtime.follower.gateway else Runtime(gateway))


def _explain_locally(settings: InferenceSettings, source: str, target: str, tx: Transaction) -> Explanation:
    view = LocalViewpoint(tx, settings, source)
    return explain(view, spelled(tx, "user", [target])[0], lambda: _stored_edges(tx, view.users, view.source))


def _stored_edges(tx: Transaction, users: Nodes, source: int) -> InferredEdges:
    return read_inferred(tx, users, np.array([source]))[0]
