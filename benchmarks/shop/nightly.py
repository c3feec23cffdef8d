"""A refit with `start`: what it does to a classifier on the item factors, and its time."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from benchmarks.recommender_peers import ImplicitALS
from trustgraph.compute.sparse import keep_cells
from trustgraph.evaluation.ladder.results import outcome
from trustgraph.evaluation.splits import random_split

NIGHTS = 10


def classifier():
    """It tells CiaoDVD's commonest genre from the rest, and is trained once. Each night brings 23 more ratings."""
    data, rng = datasets.matrices("ciaodvd"), np.random.default_rng(0)
    genres = pd.read_csv(datasets.paths("ciaodvd")["ratings"], header=None, dtype=str).groupby(1)[2].first()
    arrival = rng.permutation(data.ratings.nnz) // 23
    nights = [replace(data, ratings=keep_cells(data.ratings, arrival >= late)) for late in range(NIGHTS, -1, -1)]
    model = tg.Recommender().fit(nights[0])
    factors, is_genre = model.item_factors, genres == genres.mode()[0]
    taught, tested = np.array_split(rng.permutation(factors.index), 2)
    scale = 1 / factors.to_numpy().std()
    ranker = LogisticRegression(max_iter=2000).fit(scale * factors.loc[taught], is_genre[taught])

    def auc(fitted):
        own = fitted.item_factors.reindex(tested).dropna()
        return roc_auc_score(is_genre[own.index], ranker.decision_function(scale * own))

    rows = [["the first fit", auc(model)], ["one night, with no start", auc(tg.Recommender().fit(nights[1]))]]
    for night, today in enumerate(nights[1:], start=1):
        model = tg.Recommender().fit(today, start=model)
        if night in (1, NIGHTS):
            rows.append([f"night {night}, with start", auc(model)])
    show_table("A classifier on the item factors", ["factors of", "AUC"], rows)


def refit():
    split = random_split(tg.with_inferred(datasets.matrices("epinions-665k")))
    today = split.train
    yesterday = replace(
        today, ratings=keep_cells(today.ratings, np.random.default_rng(0).random(today.ratings.nnz) > 0.01)
    )
    last = tg.Recommender().fit(yesterday)
    als = {
        "factors": last.settings["factors"],
        "iterations": last.settings["sweeps"],
        "alpha": 100,
        "regularization": 600,
    }
    fits = {
        "start=": lambda: tg.Recommender().fit(today, start=last),
        "settings given": lambda: tg.Recommender(**last.report.settings).fit(today),
        ImplicitALS.name: lambda: ImplicitALS(given=als | {"cells": "all"}).fit(today),
    }
    rows = []
    for name, fit in fits.items():
        seconds = []
        for _ in range(2):
            started, model = time.perf_counter(), fit()
            seconds.append(time.perf_counter() - started)
        rows.append([name, f"{min(seconds):.2f} s", float(outcome(model, split, list_users=5000).lists["ndcg"].mean())])
    show_table("Four fifths of Epinions 665K, after 1% more ratings", ["fit", "time", "NDCG@10, of 5,000 users"], rows)
