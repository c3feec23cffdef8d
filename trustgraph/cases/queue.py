"""The cases that findings make, once decisions, bans and withdrawals are taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse.csgraph import connected_components

from trustgraph.cases.case import Case
from trustgraph.cases.findings import ITEM, KINDS, NOBODY, Finding, Kind
from trustgraph.cases.search import Findings
from trustgraph.compute.sparse import csr_from
from trustgraph.core.dates import DAY

# A decided finding comes back once its new evidence is this share of the old.
NEWS = 0.2
BACKLOG_AGE = 30 * DAY


@dataclass(frozen=True, eq=False)
class Decisions:
    """What moderators have done. Bans and withdrawals stored `served` as their evidence, and others `settled`.

    A ban that runs out has settled its case, but not one that a moderator ended, as for the `unbanned`.
    """

    settled: np.ndarray = field(default_factory=lambda: NOBODY)
    served: np.ndarray = field(default_factory=lambda: NOBODY)
    banned: Sequence[str] = ()
    unbanned: Sequence[str] = ()
    withdrawn: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Outcome:
    """What deciding some parties does: the `evidence` to store, from the findings that it `touches`.

    It `closes` some findings, and leaves `users_left` and `items_left` to be decided.
    """

    evidence: np.ndarray
    touches: list[Finding]
    closes: list[Finding]
    users_left: list[str]
    items_left: list[str]


class Queue:
    """Today's cases and then the backlog, each with the most harmful first. It costs little."""

    def __init__(self, found: Findings, decisions: Decisions) -> None:
        self._found, count = found, len(found.findings)
        self._is_out = _charges_against(found, decisions.banned, decisions.withdrawn)
        self._is_left, self._came_back = _undecided(found, decisions, self._is_out)
        self._open = np.bincount(found.charges[0], self._is_left, count) > 0
        # Closed findings make cases of their own, to be read, and never join open ones.
        findings, users = found.links
        size, hubs = count + 2 * len(found.users), count + 2 * users + self._open[findings]
        links = csr_from(findings, hubs, np.ones(len(users)), (size, size))
        self._group = np.unique(connected_components(links, directed=False)[1][:count], return_inverse=True)[1]
        # Many small findings shouldn't outrank one that is grave.
        self._harms = np.sqrt(np.bincount(self._group, found.harms**2))
        is_recent = np.fmax(found.times, -np.inf) >= found.present - BACKLOG_AGE
        self._is_backlog = np.bincount(self._group, is_recent) == 0
        groups, leads = np.unique(self._group[self._open], return_index=True)
        self._groups = groups[np.lexsort((leads, -self._harms[groups], self._is_backlog[groups]))]

    def count(self, kind: Kind | None = None, backlog: bool | None = None) -> int:
        return len(self._listed(kind, backlog))

    def cases(self, kind: Kind | None = None, page: slice = slice(None), backlog: bool | None = None) -> list[Case]:
        """The open ones. With a `kind`, those that have such a finding."""
        return [self._case(group) for group in self._listed(kind, backlog)[page]]

    def case(self, id: str) -> Case | None:
        """Also one that is closed, for as long as its evidence is there."""
        at = np.flatnonzero(self._found.addresses == id)
        return self._case(self._group[at[self._open[at].argmax()]]) if len(at) else None

    def cases_of(self, user: str) -> list[Case]:
        findings, users = self._found.members
        return self._among(findings[users == self._found.users.match([user])[0]])

    def cases_of_item(self, item: str) -> list[Case]:
        return self._among((self._found.subjects == item) & (self._found.kinds == KINDS.index("pushed")))

    def rest_of(self, case: Case) -> list[Case]:
        """The open cases that have any finding of one from an earlier queue."""
        return self._among(np.isin(self._found.addresses, case.addresses))

    def following(self, case: Case, skipped: int, kind: Kind | None, backlog: bool) -> tuple[Case, int] | None:
        """The first other case after the `skipped` ones, or else the first of those, and its place in the list."""
        groups = self._listed(kind, backlog)
        others = np.flatnonzero(~np.isin(groups, self._group[np.isin(self._found.addresses, case.addresses)]))
        if not len(others):
            return None
        place = int(others[(others >= skipped).argmax()])
        return self._case(groups[place]), place

    def deciding(self, cases: Sequence[Case], users: Sequence[str], items: Sequence[str]) -> Outcome:
        found = self._found
        owners, parties = found.charges
        in_cases = np.isin(found.addresses, [id for case in cases for id in case.addresses]) & self._open
        decided, count = in_cases[owners] & _charges_against(found, users, items) & ~self._is_out, len(in_cases)
        touched, left = np.bincount(owners, decided, count) > 0, in_cases[owners] & self._is_left & ~decided
        closed = touched & (np.bincount(owners, left, count) == 0)
        return Outcome(
            np.union1d(found.evidence.digests[decided[found.charge]], found.reminders[touched[owners]]),
            touches=[found.findings[at] for at in np.flatnonzero(touched)],
            closes=[found.findings[at] for at in np.flatnonzero(closed)],
            users_left=list(dict.fromkeys(found.users.ids[parties[left & (parties != ITEM)]])),
            items_left=list(dict.fromkeys(found.subjects[owners[left & (parties == ITEM)]])),
        )

    def _among(self, findings: np.ndarray) -> list[Case]:
        return [self._case(group) for group in self._groups[np.isin(self._groups, self._group[findings])]]

    def _listed(self, kind: Kind | None, backlog: bool | None) -> np.ndarray:
        groups = self._groups if backlog is None else self._groups[self._is_backlog[self._groups] == backlog]
        return groups[np.isin(groups, self._group[self._found.kinds == KINDS.index(kind)])] if kind else groups

    def _case(self, group: int) -> Case:
        found, own = self._found, np.flatnonzero(self._group == group)
        owners, parties = found.charges
        spans = map(slice, np.searchsorted(owners, own), np.searchsorted(owners, own, side="right"))
        undecided = {
            found.findings[at]: parties[span][self._is_left[span]] for at, span in zip(own, spans, strict=True)
        }
        facts = float(self._harms[group]), bool(self._came_back[own].any()), bool(self._is_backlog[group])
        return Case(found.addresses[own].tolist(), undecided, *facts, found.users)


def _are_among(ids: np.ndarray, some: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(set(some).__contains__, ids), bool, len(ids))


def _named(found: Findings, users: np.ndarray, ids: Sequence[str]) -> np.ndarray:
    return np.isin(users, found.users.match(list(ids))) & (users != ITEM)


def _charges_against(found: Findings, users: Sequence[str], items: Sequence[str]) -> np.ndarray:
    """By charge, whether its party is one of these."""
    owners, parties = found.charges
    return _named(found, parties, users) | (parties == ITEM) & _are_among(found.subjects, items)[owners]


def _undecided(found: Findings, decisions: Decisions, is_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By charge, whether it is left to decide; and by finding, whether it has come back.

    A party whom a moderator saw and left is always open. One who came after a decision waits for enough news.
    """
    (digests, parties, authors), owners, count = found.evidence, found.charges[0], len(found.findings)
    served = np.isin(digests, decisions.served) & (parties != ITEM) & ~_named(found, parties, decisions.unbanned)
    # An item's digests are its raters', inverted. A rater who is found innocent is no evidence against it.
    is_old = np.isin(digests, decisions.settled) | served | (parties == ITEM) & np.isin(~digests, decisions.settled)
    is_new = ~is_old & ~_named(found, authors, decisions.banned)
    old, new = (np.bincount(found.charge, mask, len(owners)) for mask in (is_old, is_new))
    was_seen = np.isin(found.reminders, decisions.settled) | np.isin(found.reminders, decisions.served)
    was_left = was_seen & (old == 0)
    all_old, all_new = np.bincount(owners, old, count), np.bincount(owners, new * ~was_left, count)
    has_news = all_new >= np.maximum(NEWS * all_old, 1)
    is_left = ~is_out & (new >= np.maximum(NEWS * old, 1)) & (was_left | has_news[owners])
    return is_left, has_news & (all_old > 0) & (np.bincount(owners, is_left, count) > 0)
