"""The Recommender's accuracy by time and at random, and the time of its fit."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import datasets, synthetic
from benchmarks.common import show_table
from benchmarks.release.sides import NOW, released
from trustgraph import Matrices, read_rows, with_inferred
from trustgraph.core.sparse import row_of_cells
from trustgraph.evaluation.metrics import ndcg, paired_difference, rmse
from trustgraph.evaluation.splits import random_split
from trustgraph.models.base import seen, seen_at
from trustgraph.models.baselines.popularity import MostRatedLately
from trustgraph.models.holdout import hold_out_between, time_at

# Recency was designed on the ratings before the first of these.
CUTS = (0.7, 0.75, 0.8, 0.85, 0.9)


def plain(data):
    names = ("ratings", "events", "trust", "inferred", "distrust", "times")
    return {"users": list(data.users), "items": list(data.items)} | {name: getattr(data, name) for name in names}


def _listed_for(split):
    return np.flatnonzero(np.diff(split.relevant().indptr))


def _tested(side, splits):
    """For each split, each user's NDCG@10, and the RMSE."""
    cases = [(plain(s.train), _listed_for(s), (row_of_cells(s.test), s.test.indices)) for s in splits]
    return [
        (ndcg(lists, split.relevant()[_listed_for(split)]), rmse(ratings - split.test.data))
        for split, (lists, ratings) in zip(splits, side.work("fit_and_answer", cases), strict=True)
    ]


def _interval(before, after, users):
    step = paired_difference(before, after, users)
    return f"{step.low:+.4f} to {step.high:+.4f}"


def by_time():
    data = with_inferred(datasets.matrices("ciaodvd"))
    times = seen_at(data)
    splits = [hold_out_between(data, time_at(times, cut), time_at(times, cut + 0.1)) for cut in CUTS]
    users = list(map(_listed_for, splits))
    tested = {side.name: _tested(side, splits) for side in (NOW, released())}
    gains = {name: [lists for lists, _ in parts] for name, parts in tested.items()}
    gains["most rated lately"] = [
        ndcg(MostRatedLately().fit(split.train).top_positions(some, 10)[0], split.relevant()[some])
        for split, some in zip(splits, users, strict=True)
    ]
    known = np.concatenate([np.diff(seen(s.train).indptr)[some] > 0 for s, some in zip(splits, users, strict=True)])
    cut, rows = np.repeat(CUTS, list(map(len, users))), []
    for group, members in (("known", known), ("all", np.full(len(known), True))):
        for label, at in (*((f"{share:.0%}", cut == share) for share in CUTS), ("all cuts", True)):
            whose, ours, *others = (np.concatenate(parts)[members & at] for parts in (users, *gains.values()))
            figures = [float(values.mean()) for values in (ours, *others)]
            rows.append([group, label, len(whose), *figures, *(_interval(other, ours, whose) for other in others)])
    header = ["users", "cut", "lists", *gains, *(f"less {name} (95%)" for name in list(gains)[1:])]
    show_table("NDCG@10 on CiaoDVD, on the tenth that follows each cut", header, rows)
    errors = [[name, float(np.mean([error for _, error in parts]))] for name, parts in tested.items()]
    show_table("RMSE on the same", ["model", "mean over the cuts"], errors)


def at_random():
    splits = {}
    for name in ("filmtrust", "ciaodvd", "epinions-core", "epinions-665k"):
        data = with_inferred(datasets.matrices(name))
        splits[name] = split = random_split(data)
        if name == "ciaodvd":
            splits["ciaodvd, times left in"] = replace(split, train=replace(split.train, times=data.times))
    rows, sides = [], [_tested(side, list(splits.values())) for side in (NOW, released())]
    for name, (lists, error), (old_lists, old_error) in zip(splits, *sides, strict=True):
        step = _interval(old_lists, lists, np.arange(len(lists)))
        rows.append([name, lists.mean(), old_lists.mean(), lists.mean() / old_lists.mean(), step, error, old_error])
    header = ["data", "NDCG@10", "0.1.0", "ratio", "difference (95%)", "RMSE", "0.1.0"]
    show_table("A fifth held out at random", header, rows)


def fit_time():
    with tempfile.TemporaryDirectory() as folder:
        small, big = (
            plain(with_inferred(Matrices.from_rows(read_rows(**synthetic.write(Path(folder), scale)))))
            for scale in (0.001, 1.0)
        )
    ours, theirs = (side.work("time_fit", small, big) for side in (NOW, released()))
    row = [f"{ours:.0f} s", f"{theirs:.0f} s", f"{ours / theirs:.2f}"]
    show_table("`fit` with its search, at the paper's size (synthetic)", ["this tree", "0.1.0", "ratio"], [row])
