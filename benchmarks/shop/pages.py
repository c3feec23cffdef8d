"""What a page shows: lists after a dislike, variety, and the order of an item's reviews."""

from dataclasses import replace

import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from trustgraph.compute.sparse import keep_cells, row_cells, row_of_cells
from trustgraph.evaluation.metrics import coverage, ndcg
from trustgraph.evaluation.splits import random_split, time_split
from trustgraph.inference.graph import SignedGraph

DRAWS, VIEWERS, ITEMS_EACH = 30, 300, 5


def shared_places(model, data):
    """Two new users give the same five well-known items one star and five. Visitors' items don't count."""
    rng, known = np.random.default_rng(0), data.items.ids[np.argsort(-np.bincount(data.ratings.indices))[:300]]
    rows = [
        (f"{stars} {draw}", item, stars)
        for draw in range(DRAWS)
        for item in rng.choice(known, 5, replace=False)
        for stars in (1, 5)
    ]
    model = model.add(
        tg.Matrices.from_frames(ratings=pd.DataFrame(rows, columns=["user", "item", "rating"])), inplace=False
    )
    lists = model.recommend([*dict.fromkeys(row[0] for row in rows)]).groupby("user")["item"].agg(set)
    visitors = set(model.recommend([None], on_unknown="popular")["item"])
    return [len(lists[f"1 {draw}"] & lists[f"5 {draw}"] - visitors) for draw in range(DRAWS)]


def lists():
    ciao, epinions, rows = datasets.matrices("ciaodvd"), datasets.matrices("epinions-665k"), []
    splits = {
        "CiaoDVD at random": random_split(ciao),
        "CiaoDVD by time": time_split(ciao),
        "Epinions 665K": random_split(epinions),
    }
    for name, split in splits.items():
        model, relevant = tg.Recommender().fit(tg.with_inferred(split.train)), split.relevant()
        users, shared = np.flatnonzero(np.diff(relevant.indptr)), shared_places(model, split.train)
        for variety in (0, 0.25, 0.5, 1):
            listed = model.top_positions(users, 10, variety=variety)[0]
            commonest = np.sort(np.bincount(listed[listed >= 0]))[-5:].mean() / len(users)
            figures = ndcg(listed, relevant[users]).mean(), coverage(listed, len(model.items)), commonest
            rows.append([name, variety, *map(float, figures), f"{np.mean(shared):.1f}, {max(shared)}"])
    header = [
        "data",
        "variety",
        "NDCG@10",
        "coverage",
        "lists with a top-five item",
        "places shared after 1 and 5 stars: mean, most",
    ]
    show_table("Lists", header, rows)


def reviewers():
    """A tenth of the trust is hidden. Where do the hidden friends come, among an item's other raters?"""
    data, rng = datasets.matrices("epinions-core"), np.random.default_rng(0)
    is_hidden = rng.random(data.trust.nnz) < 0.1
    hidden, train = keep_cells(data.trust, is_hidden), replace(data, trust=keep_cells(data.trust, ~is_hidden))
    model, places = tg.Recommender().fit(train := tg.with_inferred(train)), []
    shares, trusters = (
        SignedGraph.of(train).shares().T.tocsr(),
        np.bincount(train.trust.indices, minlength=len(data.users)),
    )
    for viewer in rng.permutation(np.unique(row_of_cells(hidden)))[:VIEWERS]:
        friends = row_cells(hidden, viewer)[0]
        theirs = np.unique(data.ratings[friends].indices)
        rivals = {"trusters": trusters, "personalized PageRank": _pagerank(shares, viewer)}
        rivals["TRUST_INF, then trusters"] = train.inferred[[viewer]].toarray()[0] * 1e9 + trusters
        for item in data.items.ids[rng.permutation(theirs)[:ITEMS_EACH]]:
            table = model.reviewers(item, data.users.ids[viewer]).query("why not in ['own', 'friend', 'foe']")
            raters = data.users.positions(table["user"])
            orders = {
                "reviewers": raters,
                "reviewers, for a visitor": data.users.positions(model.reviewers(item)["user"]),
            }
            orders |= {name: raters[np.argsort(-score[raters], kind="stable")] for name, score in rivals.items()}
            for name, order in orders.items():
                if len(found := np.flatnonzero(np.isin(order[np.isin(order, raters)], friends))):
                    places.append((name, 1 / (found[0] + 1), found[0] < 3, len(raters)))
    means = (
        pd.DataFrame(places, columns=["order", "mean reciprocal rank", "among the first three", "raters"])
        .groupby("order", sort=False)
        .mean()
    )
    show_table(
        "The first hidden friend among an item's raters, on the signed Epinions core",
        ["order", *means],
        means.reset_index().to_numpy().tolist(),
    )


def _pagerank(shares, viewer):
    visits = arriving = np.eye(1, shares.shape[0], viewer)[0]
    for _ in range(30):
        visits = visits + (arriving := 0.85 * (shares @ arriving))
    return visits
