"""All that a moderator sees of one account, at the cost of its own statements."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, TypedDict

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import row_cells
from trustgraph.core.sentences import Sentence
from trustgraph.reports.answers import Answer, Verdict
from trustgraph.reports.community import UserReport, Witness
from trustgraph.snapshot.reporting import user_report, why_established, why_heard
from trustgraph.snapshot.snapshot import Snapshot

_NEIGHBOURS, _MOST_PERIODS = 8, 24
_PERIODS = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}


class Described(Witness):
    verdict: Verdict
    established: bool
    banned: bool


class Neighbour(TypedDict):
    """One of the weightiest statements about the account, or by it."""

    user: str
    verdict: Verdict
    sign: Literal[1, -1]
    direction: Literal["about", "by"]


class Period(TypedDict):
    """How many of today's vouchers and objectors came in one period."""

    start: datetime
    vouchers: int
    objectors: int


@dataclass(frozen=True, eq=False)
class Account:
    report: UserReport
    answer: Answer
    why_established: Sentence
    why_heard: Sentence
    vouchers: Annotated[pd.DataFrame, Described]
    objectors: Annotated[pd.DataFrame, Described]
    trusts: int
    distrusts: int
    neighbours: Annotated[pd.DataFrame, Neighbour]
    timeline: Annotated[pd.DataFrame, Period]
    period: str


def account(snapshot: Snapshot, user: str) -> Account:
    index, judge = snapshot.users, snapshot.state.judge
    position = index.position(user)
    report = user_report(judge, index.ids, position, None, None, snapshot.state.names)
    about = [described(snapshot, table) for table in (report.vouchers, report.objectors)]
    said = [row_cells(side, position)[0] for side in (judge.graph.trust, judge.graph.distrust)]
    said = [some[np.argsort(-judge.community.standing[some], kind="stable")] for some in said]
    by = [described(snapshot, pd.DataFrame({"user": index.ids[some[:_NEIGHBOURS]]})) for some in said]
    return Account(
        report,
        snapshot.state.answers([None], [report.user])[0],
        why_established(judge, index.ids, position),
        why_heard(judge, index.ids, position),
        about[0],
        about[1],
        len(said[0]),
        len(said[1]),
        pd.concat([_some_of_each(*about).assign(direction="about"), _some_of_each(*by).assign(direction="by")]),
        *_timeline(*about),
    )


def described(snapshot: Snapshot, table: pd.DataFrame) -> pd.DataFrame:
    """With the verdict of each row's user, and whether they are established, or banned."""
    judge, at = snapshot.state.judge, snapshot.users.find(table["user"].to_numpy(object))
    established = np.append(judge.community.established, False)[at]
    return table.assign(verdict=judge.rule(at).verdict, established=established, banned=judge.is_banned[at])


def _some_of_each(trust: pd.DataFrame, distrust: pd.DataFrame) -> pd.DataFrame:
    """Half of each sign, unless one has too few."""
    hostile = min(len(distrust), max(_NEIGHBOURS // 2, _NEIGHBOURS - len(trust)))
    both = pd.concat([distrust[:hostile].assign(sign=-1), trust[: _NEIGHBOURS - hostile].assign(sign=1)])
    return both[["user", "verdict", "sign"]]


def _timeline(vouchers: pd.DataFrame, objectors: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """In the shortest periods of which there aren't too many."""
    sides = {"vouchers": vouchers, "objectors": objectors}
    times = {name: table["time"].dropna().dt.tz_localize(None) for name, table in sides.items()}
    if not len(both := pd.concat(times.values())):
        return pd.DataFrame(columns=["start", *sides]), "day"
    spans = {unit: (both.min().to_period(unit), both.max().to_period(unit)) for unit in _PERIODS}
    unit = next((unit for unit, (first, last) in spans.items() if (last - first).n < _MOST_PERIODS), "Y")
    periods = pd.period_range(*spans[unit])[-_MOST_PERIODS:]
    counts = {name: own.dt.to_period(unit).value_counts().reindex(periods, fill_value=0) for name, own in times.items()}
    return pd.DataFrame(
        {"start": periods.start_time.tz_localize("UTC")} | {name: own.to_numpy() for name, own in counts.items()}
    ), _PERIODS[unit]
