"""One user's history, and the complaints that stand against them."""

import math
from datetime import datetime
from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from trustgraph.core.dates import now, to_datetimes
from trustgraph.core.ids import Id, as_id
from trustgraph.reports.community import Complaint
from trustgraph.store import audit
from trustgraph.store.editing import history as stored
from trustgraph.store.editing.history import Version
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_users, read_nodes
from trustgraph.store.state import Store
from trustgraph.store.strikes import read_strikes


class HistoryRow(TypedDict):
    time: datetime | None
    arrived: datetime | None
    what: Literal["trust", "distrust", "retract", "ban", "unban", "revert", "strike"]
    source: str
    target: str | None
    weight: float | None
    state: Literal["stands", "ended", "reverted"] | None
    by: str | None
    reason: str | None
    ref: str | None
    verified: bool
    until: datetime | None


def history(store: Store, user: Id) -> pd.DataFrame:
    def read(tx: Transaction) -> list[tuple[object, ...]]:
        [node] = find_users(tx, [as_id(user)])
        past = sorted(stored.versions_of(tx.one("history/past_at", node=node)["versions"]), key=lambda some: some.noted)
        versions = [*past, *stored.read_standing_at(tx, node), *stored.read_standing_bans(tx, [node])]
        versions = _with_signatures(tx, [*versions, *read_strikes(tx, [node])])
        ids = ids_of(tx, {end for some in versions for end in (some.source, some.target)})
        return [_row(some, ids) for some in versions if {some.source, some.target} <= ids.keys()]

    table = _table(store.ask(read), HistoryRow)
    return table.sort_values(["time", "arrived", "source", "target", "ref"], na_position="first", ignore_index=True)


def reasons_for_ban(rows: pd.DataFrame) -> pd.DataFrame:
    """Of a history with the newest first, the bans since the last unban, each reason once."""
    own = rows[rows["what"].isin(["ban", "unban"])]
    return own[(own["what"] == "unban").cumsum() == 0].drop_duplicates(["by", "reason"])


def complaints(store: Store, user: str, as_of: float | None = None) -> pd.DataFrame:
    """Each statement of distrust that stands against a user, or that stood `as_of` a time. The newest comes first."""

    def read(tx: Transaction) -> list[tuple[object, ...]]:
        [node] = find_users(tx, [user])
        found = [*stored.read_standing(tx, "distrust", tx.one("links/at", "distrust", node=node)["links"])]
        found += read_strikes(tx, [node])
        if as_of is not None:
            past = stored.versions_of(tx.one("history/past_at", node=node)["versions"])
            found = [one for one in (*found, *past) if one.stood_at(as_of)]
        struck = {one.source for one in found if one.target == node and one.what == "strike"}
        found = [one for one in found if one.target == node and one.what == "statements" and one.weight < 0]
        ids = ids_of(tx, {one.source for one in found})
        return [
            (ids[one.source], -one.weight, one.time, one.ref, one.reason, one.verified, one.source in struck)
            for one in found
            if one.source in ids
        ]

    table = _table(store.ask(read), Complaint).astype({"struck": bool})
    return table.sort_values(["time", "user", "ref"], ascending=[False, True, True], ignore_index=True)


def _table(rows: list[tuple[object, ...]], shape: type) -> pd.DataFrame:
    """A missing text is None, which unlike NaN is false."""
    table = pd.DataFrame(rows, columns=list(shape.__annotations__), dtype=object).astype(
        {"weight": float, "verified": bool}
    )
    times = table.columns.intersection(["time", "arrived", "until"])
    return table.assign(**{name: to_datetimes(table[name].to_numpy(float)) for name in times})


def _with_signatures(tx: Transaction, versions: list[Version]) -> list[Version]:
    """Only the log has a strike's author and reason, so that `forget` finds them in one place."""
    keys = {version.entry for version in versions if version.entry}
    found = {key: {"by": entry.by, "reason": entry.reason} for key in keys for entry in audit.search(tx, id=key)[1]}
    return [version.changed(**found[version.entry]) if version.entry in found else version for version in versions]


def ids_of(tx: Transaction, nodes: set[int]) -> dict[int, str]:
    users = read_nodes(tx, "user", list(nodes))
    return dict(zip(users.numbers.tolist(), users.index.ids, strict=True))


def _row(version: Version, ids: dict[int, str]) -> tuple[object, ...]:
    what, target, weight = version.what, None, None
    if what == "statements":
        what = {1: "trust", -1: "distrust", 0: "retract"}[np.sign(version.weight)]
        target, weight = ids[version.target], abs(version.weight) or None
    elif what == "strike":
        target = ids[version.target]
    has_ended = version.until is not None or (version.ends or math.inf) <= now()
    state: str | None = "reverted" if version.reverted else "ended" if has_ended else "stands"
    state = None if what in ("unban", "revert") and not version.reverted else state
    said = version.by, version.reason, version.ref, version.verified, version.ends
    return version.time, version.arrived, what, ids[version.source], target, weight, state, *said
