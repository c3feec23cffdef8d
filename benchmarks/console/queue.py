"""The queue on Bitcoin OTC: with planted cases, and week by week with none."""

import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from benchmarks.console.planting import findings_of, planted
from trustgraph.cases.findings import SOME_HARM
from trustgraph.cases.queue import Decisions, Queue
from trustgraph.core.dates import DAY

FIRST, WEEK, LATER = 30, 7 * DAY, 90 * DAY
ENDS = ("2012-06-01", "2013-06-01", "2014-06-01", "2016-02-01")
KINDS = ("avoid", "ring", "pile_on", "changed", "pushed")
_NOTHING = np.empty(0, np.int64)


def otc():
    path, names = datasets.paths("bitcoin-otc")["edges"], ["source", "target", "weight", "time"]
    return pd.read_csv(path, names=names, dtype={"source": str, "target": str})


def otc_until(date):
    return (edges := otc())[edges["time"] < pd.Timestamp(date).timestamp()]


def found_among_the_first(edges, seed):
    """For each planted case: its kind, and whether one of the first cases has a finding of that kind on it."""
    statements, ratings, cases = planted(edges, seed)
    data = tg.Matrices.from_frames(edges=statements, ratings=ratings)
    first = Queue(findings_of(tg.Snapshot(data), data), Decisions()).cases(page=slice(FIRST))
    shown = {(finding.kind, finding.subject) for case in first for finding in case.findings}
    return [(kind, any((kind, id) in shown for id in ids)) for kind, ids in cases]


def planted_cases(seeds=range(100, 105)):
    """No case has been decided, so the whole backlog competes."""
    rows = []
    for until in ENDS:
        past = otc_until(until)
        runs = [found_among_the_first(past, seed) for seed in seeds]
        totals = [sum(found for _, found in run) for run in runs]
        by_kind = [
            f"{sum(found for run in runs for own, found in run if own == kind) / len(runs):.1f}" for kind in KINDS
        ]
        rows.append([until, f"{np.mean(totals):.1f}", min(totals), *by_kind])
    show_table(f"Of 20 planted cases, among the first {FIRST}", ["OTC until", "mean", "least", *KINDS], rows)


def weekly():
    """Each week, a moderator dismisses every case. Both lists name as many accounts: one for each of today's cases."""
    edges, decided, weeks = otc(), _NOTHING, []
    distrust = edges[edges["weight"] < 0]
    for end in np.arange(pd.Timestamp("2011-07-01").timestamp(), edges["time"].max() - LATER, WEEK):
        data = tg.Matrices.from_frames(edges=edges[edges["time"] < end])
        cases = Queue(findings_of(tg.Snapshot(data), data), Decisions(decided)).cases()
        decided = np.concatenate([decided, *(one.evidence.digests for case in cases for one in case.findings)])
        week, later = (
            distrust[distrust["time"].between(*span)]["target"] for span in ((end - WEEK, end), (end, end + LATER))
        )
        todays = [case for case in cases if not case.backlog]
        ours, theirs = pd.Index([case.findings[0].subject for case in todays]), week.value_counts().index
        marked = sum(case.harm >= SOME_HARM for case in todays)
        weeks.append((len(cases), marked, list(zip(ours.isin(later), theirs.isin(later), strict=False))))
    # The first week has all that came before.
    halves, rows = {"first": weeks[1 : len(weeks) // 2], "second": weeks[len(weeks) // 2 :]}, []
    for name, half in halves.items():
        counts = [count for count, *_ in half]
        print(f"Cases a week, {name} half: median {np.median(counts)}, mean {np.mean(counts):.1f}, most {max(counts)}.")
        lengths = {"the first": lambda _: 1, "the first three": lambda _: 3, "those marked as harmful": int}
        for which, length in (lengths | {"all": lambda _: None}).items():
            hits = np.array([pair for _, marked, pairs in half for pair in pairs[: length(marked)]])
            rows.append((name, which, len(hits), *(f"{share:.0%}" for share in hits.mean(axis=0))))
    header = ["half", "cases of each week", "accounts", "the queue", "most distrusted this week"]
    show_table("Accounts on OTC that are distrusted again within 90 days", header, rows)
