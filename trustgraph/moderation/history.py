"""One user's history."""

from datetime import datetime
from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from trustgraph.core.dates import to_datetimes
from trustgraph.core.ids import Id, as_id
from trustgraph.store.editing import history as stored
from trustgraph.store.editing.history import Version
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_users, read_nodes
from trustgraph.store.state import Store


class HistoryRow(TypedDict):
    time: datetime | None
    arrived: datetime | None
    what: Literal["trust", "distrust", "retract", "ban", "unban", "revert"]
    source: str
    target: str | None
    weight: float | None
    state: Literal["stands", "ended", "reverted"] | None
    by: str | None
    reason: str | None


COLUMNS = list(HistoryRow.__annotations__)


def history(store: Store, user: Id) -> pd.DataFrame:
    def read(tx: Transaction) -> list[tuple[object, ...]]:
        [node] = find_users(tx, [as_id(user)])
        past = sorted(stored.versions_of(tx.one("history/past_at", node=node)["versions"]), key=lambda some: some.noted)
        versions = [*past, *stored.read_standing_at(tx, node), *stored.read_standing_bans(tx, [node])]
        ids = ids_of(tx, {end for some in versions for end in (some.source, some.target)})
        return [_row(some, ids) for some in versions if {some.source, some.target} <= ids.keys()]

    table = pd.DataFrame(store.ask(read), columns=COLUMNS).astype(dict.fromkeys(("time", "arrived", "weight"), float))
    table = table.sort_values(["time", "arrived", "source", "target"], na_position="first", ignore_index=True)
    return table.assign(**{name: to_datetimes(table[name].to_numpy()) for name in ("time", "arrived")})


def ids_of(tx: Transaction, nodes: set[int]) -> dict[int, str]:
    users = read_nodes(tx, "user", list(nodes))
    return dict(zip(users.numbers.tolist(), users.index.ids, strict=True))


def _row(version: Version, ids: dict[int, str]) -> tuple[object, ...]:
    what, target, weight = version.what, None, None
    if what == "statements":
        what = {1: "trust", -1: "distrust", 0: "retract"}[np.sign(version.weight)]
        target, weight = ids[version.target], abs(version.weight) or None
    state: str | None = "reverted" if version.reverted else "stands" if version.until is None else "ended"
    state = None if what in ("unban", "revert") and not version.reverted else state
    return version.time, version.arrived, what, ids[version.source], target, weight, state, version.by, version.reason
