"""Single edits, alone or many at once. All are checked before the first write, and share one transaction."""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from trustgraph.core.dates import When
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import Signature, signed
from trustgraph.operations.moderation.actions import ROLES, Action, act_in, drop_inferred_at
from trustgraph.reports.loading import OUTCOMES, LoadReport, PairChanges
from trustgraph.store.editing.links import make_nodes, write_pairs
from trustgraph.store.editing.pairs import LINK_KINDS, Pairs
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import spelled
from trustgraph.store.state import Store
from trustgraph.tables.rows import MAX_WEIGHT, RowCounts
from trustgraph.tables.times import one_time


@dataclass(frozen=True)
class Edit:
    """`kind` is "statements", "ratings" or "events", where NaN retracts, and an edit with no `time` is stamped.

    Or it is a moderator's action on the `source`, such as "ban".
    """

    kind: str
    source: str
    target: str = ""
    value: float = 1.0
    time: float | None = None
    signature: Signature = field(default_factory=Signature)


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


def role(kind: str, id: Id, signature: Signature) -> Edit:
    return Edit(kind, as_id(id), signature=signature)


def _dated(kind: str, source: Id, target: Id, value: float, time: When, by: str | None = None) -> Edit:
    return Edit(
        kind, as_id(source), as_id(target), float(value), None if time is None else one_time(time), signed(by, None)
    )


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
        named, outcomes, new = _as_stored(tx, edits), [""] * len(edits), Counter[str]()
        for places in _turns(named):
            found, users, items = write_pairs(tx, store, _pairs([named[place] for place in places]))
            new.update(user=users, item=items)
            for place, outcome in zip(places, found.tolist(), strict=True):
                outcomes[place] = OUTCOMES[outcome]
        for place, edit in enumerate(named):
            if edit.kind not in LINK_KINDS:
                outcomes[place] = _write_role(tx, store, edit)
            elif _is_about_oneself(edit) and not np.isnan(edit.value):
                new["user"] += make_nodes(tx, "user", [edit.source])[1]
        return outcomes, new

    written = store.write(write)
    bans = {edit.source: edit.kind == "ban" for edit in edits if edit.kind in ("ban", "unban")}
    drop_inferred_at(store, [user for user, holds in bans.items() if holds])
    return written


def _as_stored(tx: Transaction, edits: Sequence[Edit]) -> list[Edit]:
    def kinds(edit: Edit) -> tuple[str, str]:
        return "item" if edit.kind in (
            "withdraw",
            "reinstate",
        ) else "user", "user" if edit.kind == "statements" else "item"

    named = {(kind, id) for edit in edits for kind, id in zip(kinds(edit), (edit.source, edit.target), strict=True)}
    ids = {kind: [id for its_kind, id in named if its_kind == kind] for kind in ("user", "item")}
    stored = {kind: dict(zip(some, spelled(tx, kind, some), strict=True)) for kind, some in ids.items()}
    return [replace(e, source=stored[kinds(e)[0]][e.source], target=stored[kinds(e)[1]][e.target]) for e in edits]


def _is_about_oneself(edit: Edit) -> bool:
    return edit.kind == "statements" and edit.source == edit.target


def _turns(edits: list[Edit]) -> list[list[int]]:
    """The places of edits that can be written together. A pair's next edit waits for the next turn."""
    turns, seen = defaultdict(list), Counter[tuple[str, str, str]]()
    for place, edit in enumerate(edits):
        if edit.kind in LINK_KINDS and not _is_about_oneself(edit):
            seen[pair := (edit.kind, edit.source, edit.target)] += 1
            turns[seen[pair], edit.kind, edit.signature.by or ""].append(place)
    return [sorted(turns[turn], key=lambda place: edits[place].source) for turn in sorted(turns)]


def _pairs(edits: list[Edit]) -> Pairs:
    kind, stamp = edits[0].kind, one_time(None)
    sources, targets, values, times = np.array([(e.source, e.target, e.value, e.time) for e in edits], object).T
    stamped = np.isnan(times.astype(float))
    columns = sources, targets, values.astype(float), np.where(stamped, stamp, times.astype(float))
    return Pairs(
        kind, *columns, overrules=stamped | (kind == "events"), keeps=kind == "events", by=edits[0].signature.by
    )


def _write_role(tx: Transaction, store: Store, edit: Edit) -> str:
    entry = act_in(tx, store, Action(edit.kind, [edit.source], edit.signature))
    return "unchanged" if not (entry.users or entry.items) else "added" if ROLES[edit.kind][1] else "removed"
