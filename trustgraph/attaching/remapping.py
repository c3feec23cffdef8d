"""Change the mapping. What was worked out under the old one goes, and what people decided stays."""

from dataclasses import dataclass
from functools import partial

from trustgraph.compute.threads import pieces
from trustgraph.core.progress import task
from trustgraph.inference.methods import BATCH_EDGES
from trustgraph.recommending.model_file import model_path, model_saved_at
from trustgraph.schema.mapping import Mapping
from trustgraph.store import traces
from trustgraph.store.gateway import Transaction, in_halves
from trustgraph.store.lease import Lease
from trustgraph.store.state import Store, set_mapping, set_state
from trustgraph.store.topics import shelves


@dataclass(frozen=True)
class _Outdated:
    """What a new mapping makes wrong. Other `statements` do that to the calibration, and to the times of the stored."""

    traces: list[traces.Trace]
    statements: bool
    model: bool

    @classmethod
    def by(cls, mapping: Mapping, store: Store) -> "_Outdated":
        statements = _statements(mapping) != _statements(store.mapping)
        model = statements or _ratings(mapping) != _ratings(store.mapping)
        found = []
        if statements and store.settings:
            found.append(traces.INFERRED)
        if statements:
            found += traces.FINDINGS, traces.INTRODUCERS
        if statements and store.calibration and not store.calibration.named_anchors:
            found.append(traces.ANCHORS)
        if model and store.wrote_lists:
            found.append(traces.RECOMMENDED)
        return cls(found, statements, model and model_saved_at(store) is not None)


def outdated_by(mapping: Mapping, store: Store) -> dict[str, int]:
    """How many of each thing `remap` would remove."""
    outdated = _Outdated.by(mapping, store)
    counts = {trace.what: len(store.read(partial(traces.find, trace=trace))) for trace in outdated.traces}
    counts |= {
        "calibration": int(outdated.statements and bool(store.calibration)),
        "trained model": int(outdated.model),
    }
    return {what: count for what, count in counts.items() if count}


def remap(lease: Lease, mapping: Mapping | None) -> dict[str, int]:
    """None is trustgraph's own names. The mapping is stored late, so a call that was cut short can be made again."""
    store, new = lease.store, mapping or Mapping()
    outdated, removed = _Outdated.by(new, store), outdated_by(new, store)
    old_shelves, new_shelves = shelves(store.mapping), shelves(new)

    def switch(tx: Transaction) -> None:
        if outdated.statements:
            set_state(tx, calibration=None, verdicts_at=None, refreshed_at=None, scanned_at=None)
            set_state(tx, ring_at=None, faction_at=None, resolution=None)
        set_mapping(tx, mapping)

    with task("Removing what the old mapping gave"):
        if outdated.traces:  # If this is cut short, a watcher must look at everyone to find what is missing.
            lease.write(lambda tx: tx.note(everything=True))
        for trace in outdated.traces:
            remove_trace(lease, trace)
        if outdated.model:
            model_path(store).unlink(missing_ok=True)
        for what, shelf in old_shelves.items():
            if shelf != new_shelves[what]:
                _move_history(lease, what, None, shelf)
        lease.write(switch)
        for what, shelf in new_shelves.items():
            _move_history(lease, what, shelf, None)
    return removed


def remove_trace(lease: Lease, trace: traces.Trace) -> None:
    for batch in pieces(lease.store.read(partial(traces.find, trace=trace)), BATCH_EDGES):
        in_halves(lambda some: lease.write(lambda tx: traces.remove(tx, trace, some), len(some)), batch)


def _statements(mapping: Mapping) -> tuple[object, ...]:
    """All that decides which statements are read, and as what."""
    carriers = (frozenset(mapping.carriers(sign)) for sign in ("trust", "distrust"))
    return frozenset(mapping.labels("user")), mapping.user_id, *carriers, frozenset(mapping.where.items())


def _ratings(mapping: Mapping) -> tuple[object, ...]:
    return mapping.item_label, mapping.item_id, *mapping.carriers("ratings"), *mapping.carriers("events")


def _move_history(lease: Lease, what: str, old: str | None, new: str | None) -> None:
    def move_some(tx: Transaction) -> int:
        moved: int = tx.one("attach/history_shelve", what=what, old=old, new=new, most=BATCH_EDGES)["moved"]
        tx.note(everything=moved > 0)
        return moved

    while lease.write(move_some, BATCH_EDGES) == BATCH_EDGES:
        pass
