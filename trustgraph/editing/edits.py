"""Single edits, alone or many at once. All are checked before the first write, and share one transaction."""

import sys
from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from trustgraph.changes.pairs import LINK_KINDS
from trustgraph.core.dates import When
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import Signature, signed
from trustgraph.editing.batches import Edit, write_batch
from trustgraph.moderation.actions import drop_inferred_at
from trustgraph.reports.loading import SKIPPED, LoadReport, PairChanges
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store
from trustgraph.tables.rows import MAX_WEIGHT, RowCounts
from trustgraph.tables.times import one_time


def statement(source: Id, target: Id, weight: float, sign: int, time: When, by: str | None) -> Edit:
    """It replaces the pair's earlier one. Weight 0 retracts, and makes no user."""
    if not _is_number(weight) or not 0 <= weight <= MAX_WEIGHT:
        raise InputError(f"The weight must be a finite positive number, or 0 to retract, not {weight!r}.")
    return _dated("statements", source, target, sign * weight or np.nan, time, by)


def rating(user: Id, item: Id, value: float, time: When) -> Edit:
    if not _is_number(value):
        raise InputError(f"The rating must be a finite number, not {value!r}.")
    return _dated("ratings", user, item, value, time)


def no_rating(user: Id, item: Id, time: When) -> Edit:
    return _dated("ratings", user, item, np.nan, time)


def event(user: Id, item: Id, time: When) -> Edit:
    """A pair counts as one like however often it happens, so one that is stored keeps its count and its time."""
    return _dated("events", user, item, 1, time)


def role(kind: str, id: Id, signature: Signature, time: When = None) -> Edit:
    return Edit(kind, as_id(id), time=_own_time(time), signature=signature)


def _own_time(time: When) -> float | None:
    return None if time is None else one_time(time)


def _dated(kind: str, source: Id, target: Id, value: float, time: When, by: str | None = None) -> Edit:
    return Edit(kind, as_id(source), as_id(target), float(value), _own_time(time), signed(by, None))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(value) <= sys.float_info.max  # type: ignore[operator]


def write_edit(store: Store, edit: Edit) -> LoadReport:
    [outcome], new = write_edits(store, [edit])
    changes = {edit.kind: PairChanges(**{outcome: 1} if outcome else {})}
    counts = RowCounts(**{f"{edit.kind[:-1]}_rows": 1}, self_loops=int(not outcome))
    statements, ratings, events = map(changes.get, LINK_KINDS)
    return LoadReport(statements, ratings, events, new["user"], new["item"], counts)


def write_edits(store: Store, edits: Sequence[Edit]) -> tuple[list[str], Counter[str]]:
    """Each edit's outcome, which is empty for a statement about oneself, and how many users and items are new."""
    if any(edit.kind in LINK_KINDS for edit in edits):
        store.refuse_unless_writable()
    store = store.prepare()
    unique = store.constrain_ids()

    def write(tx: Transaction) -> tuple[list[str], Counter[str]]:
        if not unique:  # Then two writers could each make a node for one id.
            tx.rows("state/lock")
        return write_batch(tx, store, edits)

    outcomes, new = store.write(write)
    stored = [edit for edit, outcome in zip(edits, outcomes, strict=True) if outcome not in SKIPPED]
    bans = {edit.source: edit.kind == "ban" for edit in stored if edit.kind in ("ban", "unban")}
    drop_inferred_at(store, [user for user, holds in bans.items() if holds])
    return outcomes, new
