"""The queue and the audit log, for callers in Python."""

from typing import Any

import numpy as np
import pandas as pd

from trustgraph.cases.queue import Findings, Queue
from trustgraph.core.checks import checked, whole
from trustgraph.core.dates import When, to_datetimes
from trustgraph.core.ids import Id, as_id
from trustgraph.core.progress import task
from trustgraph.core.remarks import remark
from trustgraph.replica.follower import Doubt, Followed, Follower
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store import audit
from trustgraph.store.aliases import read_aliases
from trustgraph.store.columns import count_nodes
from trustgraph.store.state import Store
from trustgraph.tables.times import one_time

_LOG_COLUMNS = ["at", "action", "by", "token", "users", "items", "detail", "reason", "id", "undone_by"]


def with_ratings(follower: Follower, despite: Doubt = Doubt.NONE) -> Followed:
    """A graph with no items is spared the read."""
    return follower.current(Store.open(follower.gateway).read(lambda tx: count_nodes(tx, "item")) > 0, despite)


def findings_of(now: Followed, snapshot: Snapshot) -> Findings:
    with task("Looking for cases"):
        data = now.replica.matrices() if now.replica.has_lists else snapshot._data()
        return Findings(snapshot._judge, snapshot._rings, data, now.store.read(read_aliases))


def cases(now: Followed, snapshot: Snapshot, limit: int) -> pd.DataFrame:
    limit = checked("limit", limit, whole(ge=0))
    found = Queue(findings_of(now, snapshot), now.store.read(audit.read_decided)).cases(page=slice(limit or None))
    rows = [(case.id, case.kind, case.harm, list(case.roles), case.items, case.why) for case in found]
    return pd.DataFrame(rows, columns=["case", "kind", "harm", "users", "items", "why"])


def log_filters(
    containing: str | None, user: Id | None, by: str | None, action: str | None, since: When
) -> dict[str, Any]:
    return {
        "text": remark("containing", containing),
        "users": None if user is None else [as_id(user)],
        "by": remark("by", by),
        "action": remark("action", action),
        "since": None if since is None else one_time(since),
    }


def audit_log(store: Store, filters: dict[str, Any], limit: int) -> pd.DataFrame:
    limit = checked("limit", limit, whole(ge=0, lt=audit.ALL)) or audit.ALL
    table = pd.DataFrame(
        map(vars, store.ask(lambda tx: audit.search(tx, limit=limit, **filters))[1]), columns=_LOG_COLUMNS
    )
    return table.assign(at=to_datetimes(table["at"].to_numpy(np.float64)))
