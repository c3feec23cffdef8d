"""The feed: a row for each stored verdict that has turned, written in the same transaction, under the lease.

The bookkeeping node has a checksum of all that the feed has told. If the users' verdicts stop adding up to it, as after
a rename or a deletion in Cypher, no row could set a reader right. Then the feed starts afresh, and so must its readers.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from trustgraph.core.dates import to_datetimes
from trustgraph.core.errors import FeedGapError
from trustgraph.reports.feed import Turn
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import Lease
from trustgraph.store.state import Store, set_state

MOST_ROWS = 100_000
_CHECKSUM_RANGE, _ROWS_AT_ONCE = 2**48, 20_000


class Page(NamedTuple):
    """Some `turns`, and the number to go on from. If it has `everyone`, they are all verdicts but `unknown`."""

    turns: pd.DataFrame
    next: int
    everyone: bool


def read_feed(store: Store, after: int, limit: int = MOST_ROWS, everyone: bool = False) -> Page:
    """A new reader, who is at 0, gets everyone once the first rows have gone."""
    last = store.again().feed.number
    store.gateway.last_write()  # A commit shows bit by bit. After this, all of it shows.
    if not everyone:
        if after == last > 0:
            return Page(_table([]), last, False)
        rows = store.read(lambda tx: tx.one("feed/rows", None, {"order": "ASC"}, after=after, last=last, limit=limit))[
            "rows"
        ]
        if rows and [row[0] for row in rows] == [after, *(row[1] for row in rows[:-1])]:
            return Page(_table(rows), rows[-1][1], False)
        if after:
            raise FeedGapError(
                f"The feed doesn't go on from {after}, as its rows have gone, or the graph was restored, or an account "
                "was renamed or deleted in Cypher: ask for everyone, and go on from the number that comes with them."
            )
    # A verdict that turns meanwhile comes again as a row, which does no harm.
    told = sorted(zip(*store.read(_told), strict=True))
    return Page(_table((0, last, None, user, "unknown", verdict) for user, verdict in told), last, True)


def latest_turns(store: Store, limit: int) -> pd.DataFrame:
    """The newest first."""
    rows = store.ask(lambda tx: tx.one("feed/rows", None, {"order": "DESC"}, after=0, last=2**62, limit=limit))["rows"]
    return _table(rows)


def turns_by_edits(store: Store, since: float, until: float | None) -> pd.DataFrame:
    """By user, their verdict `before` edits first turned it in this span, that `after` the last, and when that was.

    A refresh tells of all edits since the one before it, so the first may be as old as `edited_since`.
    """
    rows = store.ask(lambda tx: tx.one("feed/rows_by_edits", since=since, until=until))["rows"]
    table = _table(rows).assign(edited_since=[row[0] for row in rows])
    return table.groupby("user").agg({"before": "first", "after": "last", "at": "last", "edited_since": "first"})


def append(tx: Transaction, turns: list[list[str]], edited_since: float | None) -> None:
    """Each turn is a user, the word before and the word after.

    Edits since that Unix time have caused them. It is None for the first verdicts, and for a new calibration's.
    """
    if turns:
        users, before, after = zip(*turns, strict=True)
        numbers = tx.one("feed/advance", rows=len(turns), avoids=after.count("avoid"))
        tx.rows("feed/append", turns=turns, edited_since=edited_since, **numbers)
        if (surplus := _add(tx, checksum(users, after) - checksum(users, before)) - MOST_ROWS) > 0:
            tx.rows("feed/trim", rows=surplus)


def told_of(tx: Transaction, user: str) -> int:
    """Their part of the checksum."""
    return checksum(*_told(tx, user))


def drop_user(tx: Transaction, user: str, told: int) -> None:
    _add(tx, -told)
    tx.rows("feed/blank", user=user)


def restart_if_astray(lease: Lease) -> None:
    told = checksum(*lease.store.read(_told))
    if told == lease.store.again().feed.checksum:
        return

    def restart(tx: Transaction) -> None:
        tx.rows("feed/advance", rows=1, avoids=0)
        set_state(tx, feed_checksum=told)

    while lease.write(lambda tx: tx.one("feed/trim", rows=_ROWS_AT_ONCE)["removed"], _ROWS_AT_ONCE):
        pass
    lease.write(restart)


def checksum(users: Iterable[str], verdicts: Iterable[str]) -> int:
    told = [f"{verdict} {user}" for user, verdict in zip(users, verdicts, strict=True) if verdict != "unknown"]
    return int(pd.util.hash_array(np.array(told, object), categorize=False).sum()) % _CHECKSUM_RANGE


def _add(tx: Transaction, amount: int) -> int:
    """To the checksum. Returns how many rows the feed has."""
    return tx.one("feed/checksum_add", amount=amount % _CHECKSUM_RANGE, range=_CHECKSUM_RANGE)["rows"]


def _told(tx: Transaction, user: str | None = None) -> tuple[list[str], list[str]]:
    found = tx.one("feed/verdicts", None, {"one": user is not None}, user=tx.mapping.stored_ids([user or ""])[0])
    return found["users"], found["verdicts"]


def _table(rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    """Each row begins with the number that it follows. Those of forgotten users are blank."""
    turns = [row[1:] for row in rows if row[3] is not None]
    table = pd.DataFrame(turns, columns=list(Turn.__annotations__)).astype({"number": np.int64})
    return table.assign(at=to_datetimes(table["at"].to_numpy(float)))
