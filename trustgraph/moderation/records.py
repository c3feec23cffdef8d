"""The queue and the audit log, for callers in Python."""

from typing import Any

import numpy as np
import pandas as pd

from trustgraph.cases.queue import Queue
from trustgraph.core.checks import checked, whole
from trustgraph.core.dates import When, to_datetimes
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import remark
from trustgraph.store import audit
from trustgraph.store.state import Store
from trustgraph.tables.times import one_time

_LOG_COLUMNS = ["at", "action", "by", "token", "users", "items", "detail", "reason", "id", "undone_by"]


def cases(queue: Queue, limit: int) -> pd.DataFrame:
    found = queue.cases(page=slice(checked("limit", limit, whole(ge=0)) or None))
    rows = [
        (case.id, case.kind, case.harm, list(case.roles), case.items, case.why, case.suspects, case.backlog)
        for case in found
    ]
    return pd.DataFrame(rows, columns=["case", "kind", "harm", "users", "items", "why", "suspects", "backlog"])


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
