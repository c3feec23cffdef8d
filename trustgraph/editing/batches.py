"""A batch of edits, inside its transaction. Sent again, it leaves the same graph."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from trustgraph.changes.pairs import LINK_KINDS, Pairs
from trustgraph.core.dates import now
from trustgraph.core.remarks import Signature
from trustgraph.moderation.actions import ROLES, Action, act_in, kind_of
from trustgraph.reports.loading import OUTCOMES, SKIPPED
from trustgraph.store.editing import decisions
from trustgraph.store.editing.forgotten import note_early_times, read_forgotten
from trustgraph.store.editing.links import write_placed
from trustgraph.store.editing.placing import Placed, place
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_nodes, nodes_still_there, spelled
from trustgraph.store.state import Store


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

    @property
    def subject(self) -> tuple[str, str, str]:
        """Edits with the same subject replace each other."""
        return ROLES[self.kind][0] if self.kind in ROLES else self.kind, self.source, self.target


class _Progress:
    """What the batch has done so far, by subject."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.outcomes = [""] * len(edits)
        self._edits = edits
        self._stamped: set[tuple[str, str, str]] = set()
        self._changed: set[tuple[str, str, str]] = set()

    def note(self, at: int, outcome: str, is_news: bool) -> None:
        self.outcomes[at], edit = outcome, self._edits[at]
        if edit.time is None:
            self._stamped.add(edit.subject)
        if is_news:
            self._changed.add(edit.subject)

    def is_fresh(self, edit: Edit) -> bool:
        """A batch that has brought news of a subject is no replay, so its last word on that stands."""
        return edit.subject in self._changed

    def is_outdated(self, edit: Edit) -> bool:
        """A stamp is newer than any time. Going by the clock would end otherwise once that time has passed."""
        return edit.time is not None and edit.subject in self._stamped and edit.kind != "events"


def write_batch(tx: Transaction, store: Store, edits: Sequence[Edit]) -> tuple[list[str], Counter[str]]:
    edits = _as_stored(tx, edits)
    by_kind = {kind: [at for at, edit in enumerate(edits) if edit.kind == kind] for kind in LINK_KINDS}
    by_kind = {kind: places for kind, places in by_kind.items() if places}
    roles = [at for at, edit in enumerate(edits) if edit.kind in ROLES]
    users, items = ([edits[at].source for at in roles if kind_of(edits[at].kind) == kind] for kind in ("user", "item"))
    work = [_pairs([edits[at] for at in places]) for places in by_kind.values()]
    placed, new = place(tx, store.secret, work, users, items)

    progress = _Progress(edits)
    for places, some in zip(by_kind.values(), placed, strict=True):
        _write_links(tx, store, [edits[at] for at in places], places, some, progress)
    for at in roles:
        progress.note(at, *_write_role(tx, store, edits[at], progress))
    _note_unstored_times(tx, edits, progress.outcomes)
    return progress.outcomes, new


def _as_stored(tx: Transaction, edits: Sequence[Edit]) -> list[Edit]:
    def kinds(edit: Edit) -> tuple[str, str]:
        return kind_of(edit.kind), "user" if edit.kind == "statements" else "item"

    named = {(kind, id) for edit in edits for kind, id in zip(kinds(edit), (edit.source, edit.target), strict=True)}
    ids = {kind: [id for its_kind, id in named if its_kind == kind] for kind in ("user", "item")}
    stored = {kind: dict(zip(some, spelled(tx, kind, some), strict=True)) for kind, some in ids.items()}
    return [replace(e, source=stored[kinds(e)[0]][e.source], target=stored[kinds(e)[1]][e.target]) for e in edits]


def _pairs(edits: list[Edit]) -> Pairs:
    kind = edits[0].kind
    sources, targets, values, times = np.array([(e.source, e.target, e.value, e.time) for e in edits], object).T
    stamped = np.isnan(times.astype(float))
    columns = sources, targets, values.astype(float), np.where(stamped, now(), times.astype(float))
    return Pairs(kind, *columns, overrules=stamped | (kind == "events"), keeps=kind == "events")


def _write_links(
    tx: Transaction, store: Store, edits: list[Edit], places: list[int], placed: Placed, progress: _Progress
) -> None:
    """Edits of one kind, which have these `places` in the batch. A pair's next edit waits for the next turn."""
    turns, seen = defaultdict(list), Counter[tuple[str, str, str]]()
    for row, edit in enumerate(edits):
        if placed.forgotten[row]:
            progress.note(places[row], "forgotten", is_news=False)
        elif edit.kind != "statements" or edit.source != edit.target:
            seen[edit.subject] += 1
            turns[seen[edit.subject], edit.signature.by or ""].append(row)
    for (_, by), due in sorted(turns.items()):
        for row in (row for row in due if progress.is_outdated(edits[row])):
            progress.note(places[row], "older", is_news=False)
        if rows := sorted((row for row in due if not progress.outcomes[places[row]]), key=lambda r: edits[r].source):
            turn, fresh = placed[np.array(rows)], np.array([progress.is_fresh(edits[row]) for row in rows])
            found = write_placed(tx, store, replace(turn, pairs=replace(turn.pairs, fresh=fresh, by=by or None)))
            for row, outcome in zip(rows, map(OUTCOMES.__getitem__, found), strict=True):
                progress.note(places[row], outcome, is_news=outcome not in (*SKIPPED, "unchanged"))


def _write_role(tx: Transaction, store: Store, edit: Edit, progress: _Progress) -> tuple[str, bool]:
    """The outcome, and whether the edit was news."""
    (role, holds), kind = ROLES[edit.kind], kind_of(edit.kind)
    if kind == "user" and _is_of_a_forgotten_user(tx, store, edit):
        return "forgotten", False
    if edit.time is not None:
        [node] = find_nodes(tx, kind, [edit.source])
        if progress.is_outdated(edit):
            return "older", False
        if outcome := decisions.admit(tx, node, role, holds, edit.time, progress.is_fresh(edit)):
            return outcome, False
    entry = act_in(tx, store, Action(edit.kind, [edit.source], edit.signature, is_dated=edit.time is not None))
    if not (entry.users or entry.items):
        return "unchanged", False
    return "added" if holds else "removed", True


def _is_of_a_forgotten_user(tx: Transaction, store: Store, edit: Edit) -> bool:
    if not (user := read_forgotten(tx, store.secret, [edit.source]).get(edit.source)):
        return False
    if edit.time is not None and user.refuses(np.array(edit.time)):
        return True
    return not nodes_still_there(tx, "user", [edit.source])


def _note_unstored_times(tx: Transaction, edits: list[Edit], outcomes: list[str]) -> None:
    """`forget` finds the early times of all other edits on their relationships."""
    times, arrival = defaultdict(set), now()
    for edit, outcome in zip(edits, outcomes, strict=True):
        is_unstored = edit.kind in ROLES or outcome in ("", "unchanged", "older")
        if is_unstored and kind_of(edit.kind) == "user" and edit.time is not None and edit.time > arrival:
            times[edit.source].add(edit.time)
            if edit.kind == "statements":
                times[edit.target].add(edit.time)
    if times:
        note_early_times(tx, times)
