"""The community's view of one user, now and over time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from trustgraph.core.dates import DAY, to_datetimes
from trustgraph.core.findings import UserReport
from trustgraph.inference.graph import SIGNS
from trustgraph.pages.findings import report_page
from trustgraph.verdicts.judge import Judge

_DAYS = 7


def user_report(judge: Judge, user: int, as_of: float | None, judge_at: Callable[[float], Judge]) -> UserReport:
    ids, community, graph = judge.users.ids, judge.community, judge.graph
    tables, said = [], []
    for sign in SIGNS:
        side = getattr(graph, sign)
        cells = np.flatnonzero(side.indices == user)
        speakers = np.searchsorted(side.indptr, cells, side="right") - 1
        said.append(graph.times_of(sign)[cells])
        columns = {"user": ids[speakers], "say": community.say[speakers], "weight": side.data[cells]}
        table = pd.DataFrame(columns | {"time": to_datetimes(said[-1])})
        tables.append(table.iloc[np.argsort(-community.standing[speakers], kind="stable")].reset_index(drop=True))
    rows = []
    for time in _moments(np.concatenate(said), np.nanmax(community.testimony.time, initial=-np.inf)):
        _, *view = judge_at(time).standing_of(np.array([user])).iloc[0]
        rows.append((time, *view, *(int((~(times > time)).sum()) for times in said)))
    history = pd.DataFrame(rows, columns=["time", "standing", "verdict", "chance", "vouchers", "objectors"])
    standing = float(community.standing[user])
    return UserReport(
        ids[user],
        *judge.assess(np.array([-1]), np.array([user]), ids[[user]])[0],
        standing,
        int((community.standing > standing).sum()) + 1,
        len(ids),
        user in community.anchors,
        user in graph.banned,
        None if as_of is None else to_datetimes(np.array([as_of]))[0],
        tables[0],
        tables[1],
        history.assign(time=to_datetimes(history["time"].to_numpy(float))),
        report_page,
    )


def _moments(said: np.ndarray, newest: float) -> np.ndarray:
    """Midnights after some of the statements, and some spread evenly up to the graph's newest one."""
    said = said[~np.isnan(said)]
    if not len(said):
        return said
    moments = (
        np.quantile(said, np.linspace(0, 1, _DAYS), method="lower"),
        np.linspace(said.min(), max(newest, said.max()), _DAYS),
    )
    return np.unique(np.ceil(np.concatenate(moments) / DAY)) * DAY
