"""The two values that answers come from, and what edits make of them."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trustgraph.core.logs import without_ids
from trustgraph.core.matrices import Matrices
from trustgraph.models.base import Model
from trustgraph.models.recommender.model import Recommender
from trustgraph.operations.community.editing import with_pairs
from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.operations.live.mirror import Edit, pairs_among
from trustgraph.operations.serving import Current, caught_up

log = logging.getLogger(__name__)

# Too many to interpret, so the kernel is compiled at the start, and not on the day that a small graph outgrows that.
_COMPILING_PAIRS = 1000
_ROLES = {"bans": "banned", "vetting": "vetted", "withdrawals": "withdrawn"}


def edited_snapshot(snapshot: Snapshot, edits: list[Edit]) -> Snapshot:
    if statements := pairs_among(edits, "statements"):
        snapshot = snapshot._with_statements(statements)
    for kind, begin, end in (("bans", "ban", "unban"), ("vetting", "vet", "unvet")):
        # Somebody may have forgotten a user meanwhile.
        if roles := {edit.source: edit.value for edit in edits if edit.kind == kind and edit.source in snapshot.users}:
            changes: dict[str, Any] = {begin: [u for u in roles if roles[u]], end: [u for u in roles if not roles[u]]}
            snapshot = snapshot.edited(**changes)
    # All that is worked out on first use, so that no answer waits for it.
    if len(snapshot.users):
        anyone = np.zeros(_COMPILING_PAIRS, np.int32)
        snapshot._method.pairs(anyone, anyone)
        snapshot._judge.rule(anyone[:1], anyone[:1])
    _ = snapshot._judge
    return snapshot


@dataclass(frozen=True, eq=False)
class Lists:
    """After each scan, `now` is caught up from the `saved` model, so copies of the service can't drift apart."""

    saved: Model
    data: Matrices
    now: Current | None = None


def edited_lists(lists: Lists, edits: list[Edit]) -> Lists:
    data = lists.data
    for kind in ("statements", "ratings", "events"):
        if pairs := pairs_among(edits, kind):
            data = with_pairs(data, pairs)
    for edit in (edit for edit in edits if edit.kind in _ROLES):
        index, role = data.items if edit.kind == "withdrawals" else data.users, _ROLES[edit.kind]
        named = {index.ids[at] for at in index.match([edit.source]) if at >= 0}
        holders: Any = tuple(sorted({*getattr(data, role), *named} if edit.value else set(getattr(data, role)) - named))
        data = replace(data, **{role: holders})
    try:
        now = _caught_up(lists, data, edits)
        # pandas builds an index's table on first use, which threads can't share.
        for index in (data.users, data.items, now.model.users, now.model.items):
            index.find(index.ids[:1])
        busiest = data.users.ids[np.argsort(np.diff(data.ratings.indptr + data.events.indptr))[-1:]]
        now.model.listed([*busiest, None], 1, None, None, "popular")
    except Exception as error:  # The edits are stored all the same, and verdicts don't need the model.
        log.warning("%s No lists are served meanwhile.", without_ids(error))
        return Lists(lists.saved, data)
    return Lists(lists.saved, data, now)


def _caught_up(lists: Lists, data: Matrices, edits: list[Edit]) -> Current:
    """A user's part in lists rests on their own rows alone, so between scans only those in an edit are folded in."""
    # A model that was fitted on events takes its idea of a good rating from everyone's.
    if lists.now is None or not isinstance(lists.now.model, Recommender) or not lists.saved.predicts:
        return caught_up(lists.saved, data, logging.DEBUG)
    named = [edit.source for edit in edits if edit.kind != "withdrawals"] + [
        edit.target for edit in edits if edit.kind == "statements"
    ]
    rows = data.users.match(named)
    near = data._own_rows(rows[rows >= 0])
    lost = np.array(lists.now.lost_items, object)
    model = lists.now.model.fold_in(near, inplace=False)._withdrawing(data.withdrawn)
    return Current(model, data, [], list(lost[data.items.match(lost) < 0]))
