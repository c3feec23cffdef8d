"""What the graph holds, and whether its inferred trust and stored verdicts are fresh. It only reads."""

import time

import numpy as np

from trustgraph.recommending.model_file import model_saved_at
from trustgraph.refresh.inference_state import InferenceState
from trustgraph.refresh.plan import Plan, plan_round
from trustgraph.replica.follower import Followed
from trustgraph.reports.status import Status
from trustgraph.runtime.runtime import Runtime
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.columns import count_links, count_nodes
from trustgraph.store.inferred import count_inferred
from trustgraph.store.nodes import item_link_faults
from trustgraph.store.state import Store
from trustgraph.store.trigger import inspect_trigger


def pending(now: Followed) -> Plan:
    """What a refresh would do, by a look at every user."""
    store = now.store
    return plan_round(
        store,
        InferenceState.of(now.replica, store.settings or InferenceSettings()),
        not store.inferred_by(store.settings),
    )


def status(runtime: Runtime, database: str) -> Status:
    now, verdicts = runtime.follower.scan(), runtime.publisher
    store, replica, plan = now.store, now.replica, pending(now)
    graph, faults, of_items = replica.graph, replica.faults, store.read(item_link_faults)
    ratings, events = store.read(lambda tx: [count_links(tx, kind) for kind in ("ratings", "events")])
    edges_are_fresh, stale_verdicts = store.settings is not None and plan.is_empty, verdicts.count_stale(now)
    trigger = inspect_trigger(store)
    return Status(
        fresh=edges_are_fresh and not (stale_verdicts or faults.lines() or of_items.lines()),
        lag=_lag(store, edges_are_fresh, not stale_verdicts),
        database=database,
        refreshed_at=store.refreshed_at,
        users_changed=plan.changed,
        stale_sources=len(plan.sources) + len(plan.strays),
        users=len(replica.users),
        items=store.read(lambda tx: count_nodes(tx, "item")),
        trust=graph.trust.nnz,
        distrust=graph.distrust.nnz,
        ratings=ratings,
        events=events,
        inferred=store.read(count_inferred),
        self_loops=faults.self_loops,
        parallel_edges=faults.parallel,
        pairs_with_both_signs=graph.trust.multiply(graph.distrust.astype(bool)).nnz,
        unreadable_weights=faults.values + of_items.values,
        unreadable_ids=faults.ids,
        unreadable_examples=faults.lines() + of_items.lines(),
        settings=store.settings,
        mapping=store.mapping if store.attached else None,
        lease_holder=store.holder,
        calibrated_at=store.calibration.made_at if store.calibration else None,
        calibration_outdated=bool(store.calibration and store.calibration.outdated),
        anchors=len(np.setdiff1d(replica.roles.among("anchors", replica.users), graph.banned)),
        warned_anchors=runtime.views.after_pass(now).warned_anchors,
        banned=len(graph.banned),
        model_saved_at=model_saved_at(store),
        stale_verdicts=stale_verdicts,
        trigger=trigger.problem is None,
        trigger_problem=trigger.problem,
    )


def _lag(store: Store, edges_are_fresh: bool, verdicts_are_fresh: bool) -> float | None:
    now = time.monotonic()
    edges_to = now if edges_are_fresh else store.inferred_to
    verdicts_to = now if verdicts_are_fresh else store.verdicts_to
    if edges_to is None or verdicts_to is None:
        return None
    return now - min(edges_to, verdicts_to)
