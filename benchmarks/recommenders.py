"""The default Recommender against its peers, its own no-trust model, a refit and the clock.

    pip install -r benchmarks/requirements-recommenders.txt
    python -m benchmarks.recommenders [rmse] [lists] [by-time] [attacks] [ladder] [fold-in] [time]

Each peer's settings are chosen on the validation split that the Recommender cuts from the same training data.
"""

import sys
import time
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import datasets
from benchmarks.common import show_table
from benchmarks.recommender_peers import (
    EASE,
    CornacSoRec,
    ImplicitALS,
    MostLiked,
    NeighbourVote,
    Peer,
    RP3beta,
    SurpriseSVD,
)
from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.compute.threads import thread_count
from trustgraph.evaluation import evaluate
from trustgraph.evaluation.ladder.attacks import attacked
from trustgraph.evaluation.ladder.results import REPORTED_GROUPS, in_group, outcome
from trustgraph.evaluation.metrics import errors, paired_difference, rmse
from trustgraph.evaluation.splits import k_fold, new_user_split, random_split
from trustgraph.inference import with_inferred
from trustgraph.models.baselines import Biases, Popularity
from trustgraph.models.baselines.popularity import MostRatedLately
from trustgraph.models.history import seen_at
from trustgraph.models.holdout import hold_out_between, time_at
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.raters import BUDGETS
from trustgraph.models.recommender.validation import validation_splits
from trustgraph.models.recommender.votes import counts

EPINIONS = "epinions-665k"
RATED = ("filmtrust", "ciaodvd", "epinions-core", EPINIONS)
ALL, FEW, NONE = REPORTED_GROUPS


def grid(**choices):
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


RATING_GRIDS = {
    Biases: grid(user_ridge=[3, 6], item_ridge=[3, 6, 12]),
    SurpriseSVD: grid(n_factors=[10, 100], reg_all=[0.02, 0.1], lr_all=[0.005, 0.01]),
    CornacSoRec: grid(k=[10], max_iter=[30], learning_rate=[0.001, 0.003, 0.01], lambda_c=[0.1, 1]),
}
LIST_GRIDS = {
    ImplicitALS: [
        {"factors": 128, "iterations": 15, "alpha": alpha, "regularization": ridge, "cells": cells}
        for alpha, ridge in [(30, 150), (100, 600), (300, 2400), (100, 1500)]
        for cells in ["all", "liked"]
    ],
    NeighbourVote: grid(neighbours=[80, 200, 800], shrink=[5, 30, 120], cells=["liked"]),
    EASE: grid(most=[8000], ridge=[100, 300, 1000], cells=["liked"]),
    RP3beta: grid(alpha=[0.3, 0.6], beta=[0, 0.2, 0.4], cells=["liked"]),
}
# Recency was designed on the ratings before the first of these.
CUTS = (0.7, 0.75, 0.8, 0.85, 0.9)
ATTACK_ROUNDS = 3


@cache
def graph(name):
    return with_inferred(datasets.matrices(name))


@cache
def folds(name):
    return k_fold(graph(name))


@cache
def fitted(name, fold):
    return Recommender().fit(folds(name)[fold].train)


def made(peer, settings):
    return peer(given=settings) if issubclass(peer, Peer) else peer(**settings)


def validation(train):
    return validation_splits(train, seed=0)[0]


def spelled(settings):
    return ", ".join(f"{name} {value}" for name, value in settings.items())


def show_grids(grids, chosen):
    rows = []
    for peer, points in grids.items():
        values = {name: "/".join(map(str, dict.fromkeys(point[name] for point in points))) for name in points[0]}
        picks = "; ".join(f"{case}: {spelled(settings)}" for (owner, case), settings in chosen.items() if owner is peer)
        rows.append([peer.name, f"{len(points)} of {spelled(values)}", picks])
    show_table("The peers' grids", ["peer", "grid", "chosen"], rows)


def mean_ndcg(result, group):
    return float(result.lists["ndcg"][in_group(result.lists, group)].mean())


def rmse_part():
    rows, chosen = [], {}
    for name in ("filmtrust", EPINIONS):
        held, peers = validation(folds(name)[0].train), []
        for peer, points in RATING_GRIDS.items():
            misses = [rmse(errors(made(peer, point).fit(held.train), held.test)) for point in points]
            best = chosen[peer, name] = points[np.argmin(misses)]
            peers.append(np.mean([rmse(errors(made(peer, best).fit(part.train), part.test)) for part in folds(name)]))
        ours = np.mean([rmse(errors(fitted(name, fold), part.test)) for fold, part in enumerate(folds(name))])
        rows.append([name, ours, *peers])
    show_table("5-fold RMSE", ["data", "Recommender", *(peer.name for peer in RATING_GRIDS)], rows)
    show_grids(RATING_GRIDS, chosen)


def lists_part():
    split, groups = folds(EPINIONS)[0], (ALL, FEW)
    held, chosen, peers = validation(split.train), {}, {group: [] for group in groups}
    for peer, points in LIST_GRIDS.items():
        tried, tested = [outcome(made(peer, point).fit(held.train), held, list_users=8000) for point in points], {}
        for group in groups:
            best = int(np.argmax([mean_ndcg(result, group) for result in tried]))
            if best not in tested:
                tested[best] = outcome(made(peer, points[best]).fit(split.train), split)
            chosen[peer, group] = points[best]
            peers[group].append(tested[best])
    ours, rows = outcome(fitted(EPINIONS, 0), split), []
    for group in groups:
        rows.append(_versus(group, ours, peers[group], max(peers[group], key=lambda p: mean_ndcg(p, group))))
    header = ["users", "count", "Recommender", *(peer.name for peer in LIST_GRIDS), "ratio (95%)"]
    show_table("NDCG@10 on Epinions 665K, first fold", header, rows)
    show_grids(LIST_GRIDS, chosen)

    newcomers = new_user_split(graph(EPINIONS))
    results = [outcome(model.fit(newcomers.train), newcomers) for model in (Recommender(), Popularity(), MostLiked())]
    has_edges = counts(newcomers.train.trust)[results[0].lists["user"]] > 0
    ours, *plain = (replace(result, lists=result.lists[has_edges]) for result in results)
    header = ["users", "count", "Recommender", "popularity", MostLiked.name, "ratio to popularity (95%)"]
    show_table("NDCG@10 on Epinions 665K, new users who trust someone", header, [_versus(NONE, ours, plain, plain[0])])


def by_time_part():
    data, rows, chosen = graph("ciaodvd"), [], {}
    times, grids = seen_at(data), {peer: LIST_GRIDS[peer] for peer in (EASE, RP3beta)}
    splits = [hold_out_between(data, time_at(times, cut), time_at(times, cut + 0.1)) for cut in CUTS]
    held = validation_splits(splits[0].train, seed=0, by_time=True)[-1]
    for peer, points in grids.items():
        chosen[peer, "all"] = max(
            points, key=lambda point: mean_ndcg(outcome(made(peer, point).fit(held.train), held), ALL)
        )
    models = [Recommender(), MostRatedLately(), *(made(peer, chosen[peer, "all"]) for peer in grids)]
    lists = [pd.concat([outcome(model.fit(split.train), split).lists for split in splits]) for model in models]
    for group, least in (("with earlier ratings", 1), ("all", 0)):
        ours, lately, *peers = (table[table["known"] >= least] for table in lists)
        step = paired_difference(*(table["ndcg"].to_numpy() for table in (lately, ours)), ours["user"].to_numpy())
        means = [float(table["ndcg"].mean()) for table in (ours, lately, *peers)]
        rows.append([group, len(ours), *means, f"{step.low:+.4f} to {step.high:+.4f}"])
    header = ["users", "lists", "Recommender", "most rated lately", *(peer.name for peer in grids), "less lately (95%)"]
    show_table("NDCG@10 on CiaoDVD, on the tenth that follows each cut", header, rows)
    show_grids(grids, chosen)


def attacks_part():
    for name in (EPINIONS, "ciaodvd"):
        data = graph(name)
        models = {"Recommender": Recommender().fit(data)}
        models["protect=False"] = Recommender(**models["Recommender"].report.settings | {"protect": False}).fit(data)
        if models["Recommender"].report.settings["budget"] > BUDGETS[0]:
            models[f"budget={BUDGETS[0]}"] = Recommender(budget=BUDGETS[0]).fit(data)
        table = attacked({label: (model, data) for label, model in models.items()}, ATTACK_ROUNDS, 10, 0)
        show_table(f"Attacks on {name}", list(table), table.to_numpy().tolist())


def _versus(group, ours, others, rival):
    members = in_group(ours.lists, group)
    before, after = (result.lists["ndcg"].to_numpy()[members] for result in (rival, ours))
    ratio = after.mean() / before.mean()
    # To first order, the ratio errs by the mean of after − ratio × before, over the mean of before.
    margin = paired_difference(ratio * before, after, np.arange(len(after))).high / before.mean()
    figures = [mean_ndcg(result, group) for result in (ours, *others)]
    return [group, f"{len(after):,}", *figures, f"{ratio:.3f} ± {margin:.3f}"]


def ladder_part():
    rows = []
    for name, split in product(RATED, ("random", "new-user")):
        ladder = evaluate(graph(name), split=split)
        for step in ladder.overall.itertuples():
            if split == "random" or step.group == NONE:
                rungs = ladder.table.query("group == @step.group and measure == @step.measure")["value"]
                interval = "same" if step.low == step.high else f"{step.low:+.4f} to {step.high:+.4f}"
                rows.append([name, split, f"{step.group} ({step.users:,})", step.measure, *rungs, interval])
    header = ["data", "split", "users", "measure", *ladder.table["rung"].unique(), "all edges − no trust"]
    show_table("The ladder", header, rows)


def fold_in_part():
    split = folds(EPINIONS)[0]
    train = split.train
    late = np.random.default_rng(0).random(len(train.users)) < 0.1
    earlier = replace(
        train,
        ratings=keep_cells(train.ratings, ~late[row_of_cells(train.ratings)]),
        trust=keep_cells(train.trust, ~late[row_of_cells(train.trust)] & ~late[train.trust.indices]),
    )
    folded = Recommender().fit(with_inferred(earlier)).fold_in(replace(train, focus=tuple(train.users.ids[late])))
    theirs = replace(split, pairs=keep_cells(split.pairs, late[row_of_cells(split.pairs)]))
    theirs = replace(theirs, test=keep_cells(split.test, late[row_of_cells(split.test)]))
    ours, refit = outcome(folded, theirs), outcome(fitted(EPINIONS, 0), theirs)
    rows = [_versus(group, ours, [refit], refit) for group in (ALL, FEW)]
    header = ["users", "count", "fold_in", "refit", "ratio (95%)"]
    show_table("NDCG@10 on Epinions 665K, for a tenth of the users, held out with their edges", header, rows)


def time_part():
    def seconds(model):
        start = time.perf_counter()
        model.fit(train)
        return time.perf_counter() - start

    Recommender().fit(graph("filmtrust"))  # Compiles the kernels.
    train, searching = random_split(graph(EPINIONS)).train, Recommender()
    factors, sweeps = searching.settings["factors"], searching.settings["sweeps"]
    searched = seconds(searching)
    given = min(seconds(Recommender(**searching.report.settings)) for _ in range(2))
    peer = made(
        ImplicitALS, {"factors": factors, "iterations": sweeps, "alpha": 100, "regularization": 600, "cells": "all"}
    )
    theirs = min(seconds(peer) for _ in range(2))
    rows = [
        [case, f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}"]
        for case, ours in (("settings given", given), ("with the search", searched))
    ]
    title = f"Time of fit on four fifths of Epinions 665K: {factors} factors, {sweeps} sweeps, {thread_count()} threads"
    show_table(title, ["fit", "Recommender", ImplicitALS.name, "ratio"], rows)


PARTS = {
    "rmse": rmse_part,
    "lists": lists_part,
    "by-time": by_time_part,
    "attacks": attacks_part,
    "ladder": ladder_part,
    "fold-in": fold_in_part,
    "time": time_part,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
