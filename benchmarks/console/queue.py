"""The queue on Bitcoin OTC: with planted cases, and week by week with none."""

from collections import defaultdict

import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from benchmarks.console.planting import findings_of, planted
from trustgraph.cases.findings import KINDS
from trustgraph.cases.queue import Queue
from trustgraph.core.dates import DAY

FIRST, WEEK, LATER = 30, 7 * DAY, 90 * DAY
_NOTHING = np.empty(0, np.int64)


def otc():
    path, names = datasets.paths("bitcoin-otc")["edges"], ["source", "target", "weight", "time"]
    return pd.read_csv(path, names=names, dtype={"source": str, "target": str})


def found_among_the_first(edges, seed):
    """For each planted case: its kind, and whether one of the first cases has a finding of that kind on it."""
    statements, ratings, cases = planted(edges, seed)
    data = tg.Matrices.from_frames(edges=statements, ratings=ratings)
    first = Queue(findings_of(tg.Snapshot(data), data), _NOTHING).cases(page=slice(FIRST))
    shown = {(finding.kind, finding.subject) for case in first for finding in case.findings}
    return [(kind, any((kind, id) in shown for id in ids)) for kind, ids in cases]


def planted_cases(seeds=range(100, 105)):
    """No case has been decided, so the whole backlog competes."""
    edges, rows = otc(), []
    for until in ("2012-06-01", "2013-06-01", "2014-06-01", "2016-02-01"):
        past = edges[edges["time"] < pd.Timestamp(until).timestamp()]
        runs = [found_among_the_first(past, seed) for seed in seeds]
        totals = [sum(found for _, found in run) for run in runs]
        by_kind = [
            f"{sum(found for run in runs for own, found in run if own == kind) / len(runs):.1f}" for kind in KINDS
        ]
        rows.append([until, f"{np.mean(totals):.1f}", min(totals), *by_kind])
    show_table(f"Of 20 planted cases, among the first {FIRST}", ["OTC until", "mean", "least", *KINDS], rows)


def weekly():
    """Each week, a moderator dismisses every case. The rival names as many accounts as the queue's cases lead with."""
    edges, decided, counts, named, hits = otc(), _NOTHING, [], [], defaultdict(list)
    by_kind, distrust = {kind: [] for kind in KINDS}, edges[edges["weight"] < 0]
    for number, end in enumerate(np.arange(pd.Timestamp("2011-07-01").timestamp(), edges["time"].max() - LATER, WEEK)):
        data = tg.Matrices.from_frames(edges=edges[edges["time"] < end])
        cases = Queue(findings_of(tg.Snapshot(data), data), decided).cases()
        decided = np.concatenate([decided, *(finding.evidence for case in cases for finding in case.findings)])
        if number:  # The first week has the backlog.
            week, later = (
                distrust[distrust["time"].between(start, stop)]["target"]
                for start, stop in ((end - WEEK, end), (end, end + LATER))
            )
            counts.append(len(cases))
            for case in cases:
                by_kind[case.kind].append(case.findings[0].subject in later.to_numpy())
                hits["the queue"].append(by_kind[case.kind][-1])
            ranked = week.value_counts().index
            hits["most distrusted this week"] += ranked[: len(cases)].isin(later).tolist()
            hits["the same, each only once"] += (new := ranked[~ranked.isin(named)][: len(cases)]).isin(later).tolist()
            named += new.tolist()
    print(f"\nCases a week: median {np.median(counts):.0f}, mean {np.mean(counts):.1f}, most {max(counts)}.")
    lists = hits | {f"the queue: {kind}": found for kind, found in by_kind.items() if found}
    rows = [(name, len(found), f"{np.mean(found):.0%}") for name, found in lists.items()]
    show_table(f"OTC over {len(counts)} weeks", ["list", "accounts", "distrusted again within 90 days"], rows)
