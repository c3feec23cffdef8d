"""Shills, drawn by rule, against default settings. Each attack comes in a whole new fit, and through `add`."""

from dataclasses import replace

import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from trustgraph.core.dates import DAY
from trustgraph.evaluation.ladder.attacks import exposure
from trustgraph.models.recommender.learned import Lists

VIEWERS = 1000


def shills(count):
    return [f"shill {number:03}" for number in range(count)]


def rows(data, users, item, rating=5, days=0):
    """At the data's end, or spread over its last `days`."""
    table, times = pd.DataFrame({"user": users, "item": item, "rating": rating}), data.times_of("ratings")
    if np.isnan(times).all():
        return table
    return table.assign(time=np.nanmax(times) - np.linspace(0, days * DAY, len(table)))


def joined(data, **frames):
    """The data with more rows, about pairs that it lacks."""
    news = tg.Matrices.from_frames(**frames)
    old, new = (part.on(data.users.merged(news.users), data.items.merged(news.items)) for part in (data, news))
    times = old.times | {name: cells + old.times.get(name, 0) for name, cells in new.times.items() if cells.nnz}
    return replace(
        old, times=times, **{name: getattr(old, name) + getattr(new, name) for name in ("ratings", "events", "trust")}
    )


def both_ways(model, data, edges=None, **news):
    yield "fit", tg.Recommender().fit(joined(data, edges=edges, **news))
    if edges is not None:
        model = model.fold_in(replace(joined(data, edges=edges), focus=tuple(edges["source"].unique())), inplace=False)
    yield "add", model.add(tg.Matrices.from_frames(**news), inplace=False)


def drawn(data, seed):
    """An item with three to five ratings, and the viewers."""
    rng, sizes = np.random.default_rng(seed), np.bincount(data.ratings.indices, minlength=len(data.items))
    return rng.choice(data.items.ids[(sizes >= 3) & (sizes <= 5)]), rng.permutation(data.users.ids)[:VIEWERS], rng


def ciao(seeds=range(100, 103)):
    data, found = datasets.matrices("ciaodvd"), []
    model = tg.Recommender().fit(data)
    for seed in seeds:
        item, viewers, _ = drawn(data, seed)
        attacks = {f"{count} rate": {"ratings": rows(data, shills(count), item)} for count in (3, 10, 200)}
        attacks |= {
            f"{count} click": {"events": rows(data, shills(count), item).drop(columns="rating")} for count in (3, 200)
        }
        attacks["20 rate, over a year"] = {"ratings": rows(data, shills(20), item, days=365)}
        aged = pd.concat(
            [rows(data, shills(20), "cover", 3).eval(f"time = time - {365 * DAY}"), rows(data, shills(20), item)]
        )
        attacks["20 wait a year, and rate"] = {"ratings": aged}
        for name, news in attacks.items():
            for way, after in both_ways(model, data, **news):
                found.append((name, way, exposure(after, viewers, item, 10)[0], after.report.protection.budget))
    table = (
        pd.DataFrame(found, columns=["attack", "way", "lists", "budget"]).groupby(["attack", "way"], sort=False).max()
    )
    show_table(
        "CiaoDVD: the share of lists that hold the item, at worst",
        ["attack", "way", *table],
        table.reset_index().to_numpy().tolist(),
    )
    favourites = model.stars(data.items.ids).query("raters >= 20").nlargest(5, "stars")
    falls = []
    for item, stars in favourites[["item", "stars"]].to_numpy():
        ways = both_ways(model, data, ratings=rows(data, shills(200), item, 1))
        falls.append([item, stars, *(after.stars(item)["stars"].item() for _, after in ways)])
    show_table("200 new accounts give a favourite one star", ["item", "stars", "in a fit", "through add"], falls)


def epinions(seeds=range(100, 102)):
    data, found = datasets.matrices("epinions-665k"), []
    model = tg.Recommender().fit(data)
    introducers = data.users.ids[Lists.of(model.state).own_voice == 1]
    for seed in seeds:
        item, viewers, rng = drawn(data, seed)
        edges = pd.DataFrame(
            [(one, shill) for one in rng.choice(introducers, 2, replace=False) for shill in shills(200)]
        )
        edges = edges.set_axis(["source", "target"], axis=1)
        for way, after in both_ways(model, data, edges, ratings=rows(data, shills(200), item)):
            (_, predicted), (lists, now) = (exposure(one, viewers, item, 10) for one in (model, after))
            stars = after.stars(item)["stars"].item() - model.stars(item)["stars"].item()
            found.append([item, way, lists, stars, now - predicted])
    show_table(
        "Epinions 665K: 200 shills whom two introducers trust",
        ["item", "way", "lists", "stars added", "added to predictions"],
        found,
    )
