"""Go back to trustgraph's own names, or leave a database as it was before."""

from functools import partial

from trustgraph.core.errors import InputError
from trustgraph.core.progress import task
from trustgraph.operations.remapping import remap, remove_trace
from trustgraph.reports.attachment import DetachReport
from trustgraph.store import traces
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.state import Store
from trustgraph.store.trigger import is_installed, set_trigger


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
    found = {what: count for what, count in (found | {"trigger": int(is_installed(store))}).items() if count}
    if found and not dry_run:
        with hold_lease(store, wait) as lease, task("Removing"):
            if "trigger" in found:
                set_trigger(lease.store, False)
            for trace in (*ours, traces.STATE):
                remove_trace(lease, trace)
        for what, name in store.read(traces.find_schema):
            store.write(partial(_drop, what=what, name=name))
    return DetachReport(True, found, dry_run, attached=dry_run and store.attached)


def _drop(tx: Transaction, what: str, name: str) -> None:
    tx.rows("attach/traces_drop", None, {"what": what}, name=name)
