"""What is left of forgotten users: a keyed digest of the id, by which a replay of their rows is known."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import Pairs
from trustgraph.core.dates import now
from trustgraph.core.ids import composed
from trustgraph.store.gateway import Transaction

_MOST_UNSTORED_TIMES = 1000


@dataclass(frozen=True)
class Forgotten:
    """They were forgotten `at` that time. They are `back` once a later edit has named them.

    `early_times` are those of their rows that lay ahead then, as from a clock that is fast. With `rows_kept`, the graph
    was attached, so that their statements stayed, and none is refused.
    """

    digest: str
    at: float
    banned: bool = False
    back: bool = False
    early_times: Sequence[float] = ()
    rows_kept: bool = False
    banned_until: float | None = None

    @property
    def is_banned(self) -> bool:
        return self.banned and (self.banned_until is None or self.banned_until > now())

    def with_ban_of(self, other: "Forgotten") -> "Forgotten":
        """With the longer of the two bans."""
        longer = max(self, other, key=lambda one: (one.is_banned, one.banned_until or math.inf))
        return replace(self, banned=longer.banned, banned_until=longer.banned_until)

    def refuses(self, times: np.ndarray) -> np.ndarray:
        """A row with no time is taken for an old one, until they are back."""
        return (times <= self.at) | np.isin(times, self.early_times) | (np.isnan(times) & (not self.back))

    def after(self, earlier: "Forgotten | None") -> "Forgotten":
        """With what still holds of the last time. A ban that they haven't come back to stays noted."""
        if earlier is None:
            return self
        return replace(
            self if earlier.back else self.with_ban_of(earlier),
            early_times=sorted({*self.early_times, *(time for time in earlier.early_times if time > self.at)}),
            rows_kept=self.rows_kept and earlier.rows_kept,
        )


def read_forgotten(tx: Transaction, secret: str, ids: Iterable[str]) -> dict[str, Forgotten]:
    """Those among these users whose old rows are refused."""
    if not tx.one("history/forgotten_count")["users"]:
        return {}
    named = {digest_of(secret, id): id for id in ids}
    return {named[digest]: user for digest, user in read_by_digest(tx, list(named)).items() if not user.rows_kept}


def read_by_digest(tx: Transaction, digests: list[str] | None = None) -> dict[str, Forgotten]:
    """These, or all."""
    rows = tx.rows("history/forgotten_read", None, {"everyone": digests is None}, digests=digests)
    return {row["user"]["digest"]: Forgotten(**row["user"]) for row in rows}


def names_forgotten(pairs: Pairs, users: Mapping[str, Forgotten]) -> np.ndarray:
    """The rows from before a user of theirs was forgotten. What a sync removes, or a revert restores, is no such."""
    refused = np.zeros(len(pairs), bool)
    for end in pairs.user_ends if users and not pairs.restores else ():
        named = np.flatnonzero(pd.Index(end).isin(list(users)))
        for id, rows in pd.Series(named).groupby(end[named]):
            refused[rows] |= users[id].refuses(pairs.times[rows])
    return refused & ~(np.isnan(pairs.values) & np.isnan(pairs.times))


def note_forgotten(tx: Transaction, user: Forgotten) -> None:
    store_forgotten(tx, [user.after(read_by_digest(tx, [user.digest]).get(user.digest))])


def note_back(tx: Transaction, user: Forgotten) -> None:
    tx.rows("history/forgotten_set", users=[{"digest": user.digest, "back": True}])


def note_early_times(tx: Transaction, times: Mapping[str, Iterable[float]]) -> None:
    """By the ids of locked users, whom `forget` may yet have to know these edits by."""
    users = [[id, sorted(some)] for id, some in zip(tx.mapping.stored_ids(times), times.values(), strict=True)]
    tx.rows("history/early_times_note", users=users, now=now(), most=_MOST_UNSTORED_TIMES)


def store_forgotten(tx: Transaction, users: Iterable[Forgotten]) -> None:
    tx.rows("history/forgotten_set", users=[vars(user) | {"early_times": list(user.early_times)} for user in users])


def digest_of(secret: str, id: str) -> str:
    return hashlib.blake2b(composed(id).encode(), key=secret.encode(), digest_size=16).hexdigest()


def set_ban_of_absent(tx: Transaction, secret: str, id: str, banned: bool) -> bool:
    """Whether somebody who has no node now was forgotten. If so, they come back with a ban for good, or with none."""
    if not (gone := read_by_digest(tx, [digest := digest_of(secret, id)]).get(digest)):
        return False
    store_forgotten(tx, [replace(gone, banned=banned, banned_until=None, back=gone.back and not banned)])
    return True
