"""The community's view of one user, now and over time."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from trustgraph.core.dates import DAY, to_datetimes
from trustgraph.core.names import Names
from trustgraph.core.sentences import Sentence, User, listed
from trustgraph.inference.graph import SIGNS
from trustgraph.pages.findings import report_page
from trustgraph.reports.community import UserReport
from trustgraph.verdicts.admission import CREDIBLE
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.reasons import answers

_DAYS = 7


def user_report(
    judge: Judge,
    ids: np.ndarray,
    user: int,
    as_of: float | None,
    judge_at: Callable[[float], Judge] | None,
    names: Names,
) -> UserReport:
    """Each moment of the history costs a whole graph, and without `judge_at` there are none."""
    community, graph, alone = judge.community, judge.graph, np.array([user])
    about, counts, tables, said = community.testimony.about(alone)[0], judge.rule(alone).hearing.counts, [], []
    witness, trusts = community.testimony.speaker[about], community.testimony.trusts(about)
    for sign in SIGNS:
        side, heard = getattr(graph, sign), trusts == (sign == "trust")
        cells = np.flatnonzero(side.indices == user)
        speakers = np.searchsorted(side.indptr, cells, side="right") - 1
        say = np.bincount(witness[heard], counts[heard], graph.size)[speakers].astype(float)
        said.append(graph.times_of(sign)[cells])
        columns = {"user": ids[speakers], "say": say, "weight": side.data[cells], "time": to_datetimes(said[-1])}
        order = np.lexsort((-community.standing[speakers], -say))
        tables.append(pd.DataFrame(columns).iloc[order].reset_index(drop=True))
    rows, moments = [], _moments(np.concatenate(said), np.nanmax(community.testimony.time, initial=-np.inf))
    for time, past in zip(moments, map(judge_at, moments), strict=True) if judge_at else ():
        ruling = past.rule(alone)
        sizes = (int((~(times > time)).sum()) for times in said)
        rows.append((time, past.community.standing[user], ruling.verdict[0], ruling.chance[0], *sizes))
    history = pd.DataFrame(rows, columns=["time", "standing", "verdict", "chance", "vouchers", "objectors"])
    standing, [answer] = float(community.standing[user]), answers(judge, ids, np.array([-1]), alone, [ids[user]])
    return UserReport(
        user=ids[user],
        verdict=answer.verdict,
        chance=answer.chance,
        view=answer.view,
        reason=answer.reason,
        standing=standing,
        rank=int((community.standing > standing).sum()) + 1,
        users=len(ids),
        anchor=bool(community.is_anchor[user]),
        banned=user in graph.banned,
        vetted=user in graph.vetted,
        established=bool(community.established[user]),
        why_established="".join(why_established(judge, ids, user)),
        introducer=bool(community.is_introducer[user]),
        lenders=tuple(ids[_by_standing(judge, community.voices.lenders_of(user))]),
        why_heard="".join(why_heard(judge, ids, user)),
        credibility=float(community.credibility[user]),
        say=float(community.say[user]),
        as_of=None if as_of is None else to_datetimes(np.array([as_of]))[0],
        vouchers=tables[0],
        objectors=tables[1],
        history=history.assign(time=to_datetimes(history["time"].to_numpy(float))),
        _draw=partial(report_page, names=names),
    )


def why_established(judge: Judge, ids: np.ndarray, user: int) -> Sentence:
    community, testimony, name = judge.community, judge.community.testimony, User(ids[user])
    if user in judge.graph.banned:
        return name, " is banned, and so is not established."
    if community.is_anchor[user] or community.is_vetted[user]:
        return name, f" is established, as {'an anchor' if community.is_anchor[user] else 'a vetted account'}."
    about = testimony.about(np.array([user]))[0]
    trusters = testimony.speaker[about[testimony.trusts(about)]]
    counting = trusters[community.established[trusters] & (community.credibility[trusters] >= CREDIBLE)]
    who = listed(ids[_by_standing(judge, counting)])
    if community.established[user]:
        return name, " is established by the trust of ", *who, "."
    has = (" has only that of ", *who) if who else (" has none",)
    return (
        name,
        " is not established: that takes the trust of two established, credible accounts, and ",
        name,
        *has,
        ".",
    )


def why_heard(judge: Judge, ids: np.ndarray, user: int) -> Sentence:
    community, name = judge.community, User(ids[user])
    if community.is_introducer[user]:
        return name, " is an introducer, with a voice of their own that they lend to those whom they trust."
    if not community.credibility[user]:
        return name, f" has no voice, as they are {'banned' if user in judge.graph.banned else 'discredited'}."
    if community.is_vetted[user]:
        return name, " has a voice of their own, as a vetted account."
    if len(lenders := _by_standing(judge, community.voices.lenders_of(user))):
        return (
            name,
            " borrows a third of a voice from ",
            "each of " if len(lenders) > 1 else "",
            *listed(ids[lenders]),
            ".",
        )
    lacking = "no introducer trusts them" if community.established[user] else "they aren't established"
    return name, f" has no voice, as {lacking}."


def _by_standing(judge: Judge, users: np.ndarray) -> np.ndarray:
    return users[np.argsort(-judge.community.standing[users], kind="stable")]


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
