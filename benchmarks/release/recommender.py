"""The Recommender's accuracy at random, and the time of its fit."""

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
