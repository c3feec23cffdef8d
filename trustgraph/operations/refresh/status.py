"""What the graph holds, and whether its inferred trust is fresh. It only reads."""

import numpy as np

from trustgraph.core.progress import task
from trustgraph.core.reports import Status
from trustgraph.core.settings import InferenceSettings
from trustgraph.operations.model_file import model_saved_at
from trustgraph.operations.refresh.plan import plan_round
from trustgraph.operations.refresh.survey import scan
from trustgraph.store.columns import count_links, count_nodes
from trustgraph.store.nodes import item_link_faults
from trustgraph.store.roles import read_anchors
from trustgraph.store.state import Store


def status(store: Store, database: str) -> Status:
    settings = store.settings or InferenceSettings()
    with task("Reading statements"):
        survey = store.read(lambda tx: scan(tx, settings.half_life > 0))
    plan = plan_round(survey, settings, also=not store.inferred_by(store.settings))
    graph, faults, of_items = survey.graph, survey.faults, store.read(item_link_faults)
    ratings, events = store.read(lambda tx: [count_links(tx, kind) for kind in ("ratings", "events")])
    return Status(
        fresh=store.settings is not None and plan.is_empty and not (faults.lines() or of_items.lines()),
        lag=0.0 if store.settings and plan.is_empty else store.scan_age,
        database=database,
        refreshed_at=store.refreshed_at,
        users_changed=len(plan.changed),
        stale_sources=len(plan.sources) + len(survey.strays),
        users=len(survey.users),
        items=store.read(lambda tx: count_nodes(tx, "item")),
        trust=graph.trust.nnz,
        distrust=graph.distrust.nnz,
        ratings=ratings,
        events=events,
        inferred=int(survey.ledger.stored.sum()),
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
        anchors=len(np.setdiff1d(store.read(lambda tx: read_anchors(tx, survey.users)), graph.banned)),
        banned=len(graph.banned),
        model_saved_at=model_saved_at(store),
    )
