"""Go back to trustgraph's own names, or leave a database as it was before."""

from functools import partial

from trustgraph.attaching.remapping import remap, remove_trace
from trustgraph.core.errors import InputError, ServerError
from trustgraph.core.progress import task
from trustgraph.replica.file import clear_replica_file
from trustgraph.reports.attachment import DetachReport
from trustgraph.store import traces
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.state import Store
from trustgraph.store.trigger import inspect_trigger, remove_trigger

_UNSEEN_TRIGGER = "This login can't call apoc.trigger.list, so it can't see whether there is a trigger."


def detach(store: Store, purge: bool, dry_run: bool, wait: float) -> DetachReport:
    if purge:
        return _purge(store, dry_run, wait)
    if dry_run:
        raise InputError("Only a purge has a dry run.")
    if not store.attached:
        raise InputError("This graph isn't attached.")
    with hold_lease(store, wait) as lease:
        return DetachReport(purged=False, removed=remap(lease, None))


def _purge(store: Store, dry_run: bool, wait: float) -> DetachReport:
    """The bookkeeping node goes after all that it describes, so a purge that was cut short can be run again."""
    ours = traces.traces(store.wrote_lists)
    found = {trace.what: len(store.read(partial(traces.find, trace=trace))) for trace in (*ours, traces.STATE)}
    found |= {f"{what} {name}": 1 for what, name in store.read(traces.find_schema)}
    found = {what: count for what, count in found.items() if count}
    installed, unseen = inspect_trigger(store).installed, None
    if installed is None:
        unseen = _UNSEEN_TRIGGER if dry_run else _remove_unseen_trigger(store)
    if installed:
        found["trigger"] = 1
        if not dry_run:  # Before the lease, as a broken trigger lets nothing be written.
            remove_trigger(store)
    if found and not dry_run:
        with hold_lease(store, wait) as lease, task("Removing"):
            for trace in (*ours, traces.STATE):
                remove_trace(lease, trace)
        for what, name in store.read(traces.find_schema):
            store.write(partial(_drop, what=what, name=name))
    if not dry_run:
        clear_replica_file(store)
    return DetachReport(True, found, dry_run, attached=dry_run and store.attached, unseen=unseen)


def _remove_unseen_trigger(store: Store) -> str:
    try:
        remove_trigger(store)
    except ServerError:
        return f"{_UNSEEN_TRIGGER} If there is, it stays: have an administrator run `trustgraph trigger --remove`."
    return f"{_UNSEEN_TRIGGER} If there was, APOC has been told to drop it."


def _drop(tx: Transaction, what: str, name: str) -> None:
    tx.rows("attach/traces_drop", None, {"what": what}, name=name)
