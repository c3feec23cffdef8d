"""`apply`: the one way in which changes reach a graph, in the database or in memory. It knows of neither.

A batch that is applied again leaves the same graph.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from trustgraph.changes.kinds import Change, Event, Link, RoleChange, Statement, Subject
from trustgraph.changes.pairs import LINK_KINDS, Pairs
from trustgraph.reports.loading import OUTCOMES

_NEWS = ("added", "replaced", "removed")


class Target(Protocol):
    """A graph that takes changes."""

    def prepare(self, work: Sequence[Pairs], roles: Sequence[RoleChange]) -> list[np.ndarray]:
        """Make the users and items that all of this needs. Gives masks of the rows that name a forgotten user."""

    def write_pairs(self, pairs: Pairs) -> np.ndarray:
        """Write what `rules.needed_writes` says, for distinct pairs. Gives their places among `OUTCOMES`."""

    def write_role(self, change: RoleChange, fresh: bool) -> str:
        """Gives one of `OUTCOMES`. `fresh` is as in `Pairs`."""


def apply(changes: Sequence[Change], target: Target, stamp: float, table: Pairs | None = None) -> list[str]:
    """Each change's outcome, which is empty for a statement about oneself. `stamp` is the time of those with none.

    A `table` has many changes of distinct pairs at once. It comes first, then each pair's changes in their order, and
    roles last.
    """
    links: dict[str, dict[int, Link]] = {kind: {} for kind in LINK_KINDS}
    roles: dict[int, RoleChange] = {}
    for at, change in enumerate(changes):
        if isinstance(change, Link):
            links[change.kind][at] = change
        else:
            roles[at] = change
    groups = [group for group in links.values() if group]
    work, tables = [_as_pairs(list(group.values()), stamp) for group in groups], [] if table is None else [table]
    forgotten = target.prepare([*work, *tables], list(roles.values()))
    if table is not None:
        target.write_pairs(table[~forgotten[-1]])

    batch = _Batch(target, len(changes))
    for group, pairs, refused in zip(groups, work, forgotten, strict=False):
        batch.write_links(group, pairs, refused)
    for at, change in roles.items():
        batch.write_role(at, change)
    return batch.outcomes


def _as_pairs(links: list[Link], stamp: float) -> Pairs:
    users, targets, values, times = np.array([(one.user, one.target, one.value, one.time) for one in links], object).T
    stamped, are_events = np.isnan(times.astype(float)), isinstance(links[0], Event)
    columns = users, targets, values.astype(float), np.where(stamped, stamp, times.astype(float))
    pairs = Pairs(links[0].kind, *columns, overrules=stamped | are_events, keeps=are_events)
    if not (evidence := [(one.ref, one.reason, one.verified) for one in links if isinstance(one, Statement)]):
        return pairs
    refs, reasons, verified = np.array(evidence, object).T
    return replace(pairs, refs=refs, reasons=reasons, verified=verified.astype(bool))


class _Batch:
    """It remembers which subjects the batch has stamped, and which it has changed."""

    def __init__(self, target: Target, size: int) -> None:
        self._target, self.outcomes = target, [""] * size
        self._stamped: set[Subject] = set()
        self._changed: set[Subject] = set()

    def write_links(self, by_place: dict[int, Link], pairs: Pairs, forgotten: np.ndarray) -> None:
        """Links of one kind, which are also the rows of `pairs`. A pair's next one waits for the next turn."""
        places, links = list(by_place), list(by_place.values())
        turns, seen = defaultdict(list), Counter[Subject]()
        for row, link in enumerate(links):
            if forgotten[row]:
                self._note(places[row], link, "forgotten")
            elif not (isinstance(link, Statement) and link.user == link.target):
                seen[link.subject] += 1
                turns[seen[link.subject], link.by or ""].append(row)
        for (_, by), due in sorted(turns.items()):
            rows = []
            for row in sorted(due, key=lambda row: links[row].user):
                if self._is_outdated(links[row]):
                    self._note(places[row], links[row], "older")
                else:
                    rows.append(row)
            if rows:
                fresh = np.array([links[row].subject in self._changed for row in rows])
                found = self._target.write_pairs(replace(pairs[np.array(rows)], fresh=fresh, by=by or None))
                for row, outcome in zip(rows, found, strict=True):
                    self._note(places[row], links[row], OUTCOMES[outcome])

    def write_role(self, at: int, change: RoleChange) -> None:
        if self._is_outdated(change):
            self._note(at, change, "older")
        else:
            self._note(at, change, self._target.write_role(change, fresh=change.subject in self._changed))

    def _note(self, at: int, change: Change, outcome: str) -> None:
        self.outcomes[at] = outcome
        if change.time is None and outcome != "forgotten":
            self._stamped.add(change.subject)
        if outcome in _NEWS:
            self._changed.add(change.subject)

    def _is_outdated(self, change: Change) -> bool:
        """A stamp is newer than any time. Going by the clock would end otherwise once that time has passed."""
        return change.time is not None and change.subject in self._stamped and not isinstance(change, Event)
