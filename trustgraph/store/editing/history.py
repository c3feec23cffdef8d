"""Past versions of pairs: what our writes have replaced or retracted, and ended bans and reverts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from trustgraph.core.dates import rounded
from trustgraph.schema.links import Links
from trustgraph.store.columns import numbers, read_node_columns
from trustgraph.store.gateway import Transaction

MOST_VERSIONS = 100
# No ref holds this.
_STRIKES = "\0"


@dataclass(frozen=True)
class Version:
    """One edit of a pair. `what` is "statements", "ratings" or "strike", or else "ban", "unban" or "revert".

    Those lead from a user to themselves. A ban `ends` by itself at that time, and a strike is of the log's `entry`.

    A statement's `weight` is signed, and 0 is a retraction. `time` is the edit's own, and `arrived` when it was
    written. It stood `until` the next one's time, and was `noted` as past when that arrived, which gives the order.
    A past rating has the weight 1 and its `rating`, and serves only to know a replay by.
    `number` is its relationship's, while it is stored as it stands here.
    """

    source: int
    target: int
    what: str
    weight: float = 1.0
    time: float | None = None
    arrived: float | None = None
    by: str | None = None
    reason: str | None = None
    until: float | None = None
    noted: float = 0.0
    reverted: bool = False
    reverted_at: float | None = None
    rating: float | None = None
    ref: str | None = None
    verified: bool = False
    ends: float | None = None
    entry: str | None = None
    number: int | None = field(default=None, compare=False)

    def changed(self, **changes: Any) -> "Version":
        return replace(self, number=None, **changes)

    @property
    def subject(self) -> "Subject":
        return self.source, self.target, _STRIKES if self.what == "strike" else self.ref or ""

    @property
    def value(self) -> float | None:
        """The signed weight or the rating, and None for a retraction."""
        if self.rating is not None:
            return self.rating
        return self.weight or None

    @property
    def is_open(self) -> bool:
        """A retraction that nothing has followed."""
        return self.weight == 0 and self.until is None

    @property
    def counts_from(self) -> float:
        return next((time for time in (self.time, self.arrived) if time is not None), -np.inf)

    def stood_at(self, time: float) -> bool:
        """One with no time is the oldest. One that was reverted stood from its arrival, whatever time it claimed."""
        start = (self.arrived if self.reverted else self.time) or -np.inf
        return start <= time < (np.inf if self.until is None else self.until)


# The node numbers of a pair's ends, and the ref. Versions with the same subject replace each other.
Subject = tuple[int, int, str]
# The oldest first.
Past = dict[Subject, list[Version]]


def versions_of(rows: Iterable[list[Any]], **known: Any) -> list[Version]:
    found = [Version(source, target, **values | known, number=number) for number, source, target, values in rows]
    return [
        version if version.time is None else replace(version, time=float(rounded(version.time))) for version in found
    ]


def by_subject(versions: Iterable[Version]) -> Past:
    past = defaultdict(list)
    # A retraction is noted together with what it ends.
    for version in sorted(versions, key=lambda version: (version.noted, version.weight == 0)):
        past[version.subject].append(version)
    return dict(past)


def read_past(tx: Transaction, sources: Sequence[int], targets: Sequence[int] | None = None) -> Past:
    return by_subject(
        versions_of(read_node_columns(tx, "history/past_read", "user", sources, targets=targets)["versions"])
    )


def read_standing(tx: Transaction, kind: str, links: list[int]) -> list[Version]:
    """Relationships of "trust" or "distrust" as versions. One whose weight can't be read is left out.

    Those of one pair and ref are one statement, as everywhere: their weights add up, and it has the newest time.
    """
    rows = tx.one("history/standing_versions", kind, links=links)["versions"] if links else []
    readable = (
        row for row, weight in zip(rows, numbers([row[3]["weight"] for row in rows]), strict=True) if weight > 0
    )
    sign = -1.0 if kind == "distrust" else 1.0
    return [
        max(parallel, key=lambda one: -np.inf if one.time is None else one.time).changed(
            weight=sign * sum(one.weight for one in parallel), verified=any(one.verified for one in parallel)
        )
        for parallel in by_subject(versions_of(readable, what="statements")).values()
    ]


def dated_ratings(links: Links) -> list[Version]:
    links = links[np.isfinite(links.value) & ~np.isnan(links.time)]
    rows = zip(*(column.tolist() for column in (links.source, links.target, links.value, links.time)), strict=True)
    return [Version(user, item, "ratings", time=time, rating=rating) for user, item, rating, time in rows]


def read_standing_at(tx: Transaction, user: int) -> list[Version]:
    """The statements by and about a user."""
    links = {kind: tx.one("links/at", kind, node=user)["links"] for kind in ("trust", "distrust")}
    return [version for kind in links for version in read_standing(tx, kind, links[kind])]


def read_standing_bans(tx: Transaction, users: list[int]) -> list[Version]:
    return versions_of(tx.one("roles/bans_standing", nodes=users)["versions"], what="ban")


def write_past(tx: Transaction, stored: Past, wanted: Past) -> None:
    """Give each of the `wanted` pairs just those versions."""
    wanted = {pair: _bounded(versions) for pair, versions in wanted.items()}
    staying = {version.number for versions in wanted.values() for version in versions}
    if surplus := [old.number for pair in wanted for old in stored.get(pair, ()) if old.number not in staying]:
        tx.rows("links/delete", links=surplus)
    if new := [version for versions in wanted.values() for version in versions if version.number is None]:
        unset = {"source": None, "target": None}
        rows = [[some.source, some.target, vars(some) | unset | {"verified": some.verified or None}] for some in new]
        tx.rows("history/past_create", versions=rows)
        tx.note(statements=[version.source for version in new if version.what != "ratings"])


def add_past(tx: Transaction, versions: list[Version]) -> None:
    if versions:
        stored = read_past(tx, list({one.source for one in versions}), list({one.target for one in versions}))
        write_past(tx, stored, {key: [*stored.get(key, ()), *new] for key, new in by_subject(versions).items()})


def _bounded(versions: list[Version]) -> list[Version]:
    """What stood for the shortest time goes first, so a flood of edits can't push out what a revert needs."""
    while len(versions) > MOST_VERSIONS:
        briefest = int(np.diff([version.arrived or 0 for version in versions]).argmin())
        versions = versions[:briefest] + versions[briefest + 1 :]
    return versions
