"""Another topic of the same database, in memory. Nothing stored changes."""

from dataclasses import replace
from typing import Any

from trustgraph.core.errors import InputError
from trustgraph.core.progress import task
from trustgraph.replica.reading import read_whole
from trustgraph.replica.replica import Replica
from trustgraph.runtime.runtime import Runtime
from trustgraph.schema.mapping import topic_in_words
from trustgraph.snapshot.calibrating import calibrated
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.gateway import Transaction
from trustgraph.store.roles import read_roles
from trustgraph.store.topics import shelves, topics_seen
from trustgraph.views.states import state_of


def snapshot_on(runtime: Runtime, where: dict[str, Any]) -> Snapshot:
    """As it would be after `attach` with this topic and, if the stored one is calibrated, after `calibrate`."""
    store = runtime.store()
    if (mapping := replace(store.mapping, where=where)) == store.mapping:
        return runtime.snapshot()
    fit, trial = store.calibration, replace(store, mapping=mapping, calibration=None)

    def read(tx: Transaction) -> Replica:
        whole, faults = read_whole(tx, lists=False, notes=True, shelf=shelves(mapping)["statements"])
        if where and not whole.weights["trust"].nnz + whole.weights["distrust"].nnz:
            raise InputError(f"No statement has {topic_in_words(where)}{topics_seen(tx)}.")
        roles = read_roles(tx)
        worked_out = ["introducers", *(["anchors"] if fit and not fit.named_anchors else [])]
        holders = roles.holders | {role: roles.holders[role][:0] for role in worked_out}
        return Replica(whole, replace(roles, holders=holders), faults)

    with task("Reading statements"):
        replica = trial.ask(read)
    replica.faults.warn()
    state = state_of(replica, trial)
    return Snapshot.of(calibrated(state, fit.precision) if fit else state)
