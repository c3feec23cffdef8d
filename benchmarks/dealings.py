"""What verified dealings can do on Bitcoin OTC, and what a million of them cost.

python -m benchmarks.dealings [cases] [load]
"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from trustgraph.editing import bulk
from trustgraph.snapshot.editing import after_striking
from trustgraph.verdicts.rules import WARNINGS

DRAWS, MOST_FAKES, ROWS = 40, 400, 1_000_000
SELLERS = {"2 to 4": (2, 4), "5 to 11": (5, 11), "12 to 49": (12, 49), "50 or more": (50, np.inf)}


class Market:
    def __init__(self):
        self.view = tg.Snapshot(datasets.matrices("bitcoin-otc")).calibrated()
        graph, self.ids = self.view.state.graph, self.view.users.ids
        self.words = self.view.state.judge.everyone["verdict"].to_numpy()
        self.fans, critics = (np.bincount(side.indices, minlength=graph.size) for side in (graph.trust, graph.distrust))
        self.spotless, self.now = (critics == 0) & (self.fans > 0), np.nanmax(graph.times_of("trust")) + 1

    def after(self, sources, targets, weight, verified=True, ref="1", view=None):
        rows = pd.DataFrame({"source": sources, "target": targets}).assign(weight=weight, time=self.now)
        return (view or self.view).edited(statements=rows.assign(ref=ref, verified=verified))

    def robbed(self, seller, count, verified=True):
        return self.after([f"buyer {number}" for number in range(count)], seller, -10, verified)

    def sellers(self, least, most, rng):
        fit = (self.words == "trust") & self.spotless & (self.fans >= least) & (self.fans <= most)
        return rng.permutation(self.ids[fit])[:DRAWS]


def word(view, user):
    return view.state.answers([None], [user])[0].verdict


def complaints_part(market, rng):
    rows = []
    for name, trusters in SELLERS.items():
        outcomes = []
        for seller in market.sellers(*trusters, rng):
            sunk = market.robbed(seller, 50)
            cleared = after_striking(sunk.state, [(f"buyer {number}", seller) for number in range(50)], struck=True)
            low, high = 0, MOST_FAKES
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if word(market.robbed(seller, middle), seller) == "avoid" else (middle, high)
            outcomes.append(
                [
                    word(market.robbed(seller, 1), seller) == "trust",
                    word(market.robbed(seller, 6), seller) in WARNINGS,
                    word(sunk, seller) == "avoid",
                    word(market.robbed(seller, 50, verified=False), seller) == "trust",
                    word(tg.Snapshot.of(cleared), seller) == "trust",
                    high,
                ]
            )
        *shares, needed = np.array(outcomes).T
        rows.append([name, len(needed), *map(np.mean, shares), int(np.median(needed)), int(needed.max())])
    header = [
        "1 verified: trust",
        "6: warned of",
        "50: avoid",
        "50 unverified: trust",
        "50, cleared: trust",
        "to avoid: median",
        "most",
    ]
    show_table(
        "Spotless sellers with `trust`, and complaints from new accounts", ["trusters", "sellers", *header], rows
    )


def one_account_part(market, rng):
    rows, was_established = [], market.view.state.judge.community.established
    for weight in (-10, 10):
        worst = np.zeros(3, int)
        for others in (market.ids, market.ids[market.spotless]) * (DRAWS // 2):
            later = market.after("newcomer", rng.permutation(others)[:400], weight)
            judge, at = later.state.judge, later.users.find(market.ids)
            words = judge.everyone["verdict"].to_numpy()[at]
            warned = (np.isin(words, WARNINGS) & market.spotless).sum()
            established = judge.community.established.sum() - was_established.sum()
            worst = np.maximum(worst, [warned, ((words == "trust") & (market.words != "trust")).sum(), established])
        rows.append([weight, *worst])
    header = ["weight", "spotless warned of", "given trust", "established"]
    show_table("One new account with 400 verified dealings, at the worst", header, rows)


def relenting_part(market, rng):
    members, warned = market.ids[market.view.state.judge.community.say > 0], []
    for _ in range(DRAWS):
        two = rng.choice(members, 2, replace=False)
        harsh = market.after(two, "newcomer", -10, verified=False)
        later = market.after(two, "newcomer", 1, verified=False, ref="2", view=harsh)
        warned.append([word(view, "newcomer") in WARNINGS for view in (harsh, later)])
    show_table("Two members with a say rate a newcomer: warned of", ["-10", "and then +1"], [np.mean(warned, axis=0)])


def cases_part():
    market, rng = Market(), np.random.default_rng(0)
    for part in (complaints_part, one_account_part, relenting_part):
        part(market, rng)


def million(dealt):
    """Distinct pairs, or else dealings of which a fifth share their pair, and a third have words."""
    rng, users = np.random.default_rng(0), 150_000
    pairs = rng.permutation(
        np.unique(rng.integers(users, size=2 * ROWS) * users + rng.zipf(1.3, 2 * ROWS) * 7919 % users)
    )
    pairs = pairs[pairs // users != pairs % users][:ROWS]
    pairs = np.append(pairs[: ROWS * 9 // 10], pairs[: ROWS // 10]) if dealt else pairs
    table = pd.DataFrame({"source": pairs // users, "target": pairs % users})
    table = table.assign(weight=rng.choice([-5, 1, 2, 3], ROWS), time=rng.integers(1.6e9, 1.7e9, ROWS))
    words = [f"Order {number} came late, and the box was open." if number % 3 == 0 else "" for number in range(ROWS)]
    refs = [f"order-{number}" for number in range(ROWS)]
    return table.assign(ref=refs, reason=words, verified=rng.random(ROWS) < 0.9) if dealt else table


def load_part():
    rows = []
    for way, least in (("the bulk importer", bulk.LEAST_ROWS), ("transactions", 2 * ROWS)):
        bulk.LEAST_ROWS, seconds = least, []
        for dealt in (False, True):
            with tempfile.TemporaryDirectory() as folder, own_graph(Path(folder)) as graph:
                million(dealt).to_csv(file := Path(folder) / "edges.csv", index=False)
                started = time.perf_counter()
                assert graph.load(file).statements.added == ROWS
                seconds.append(time.perf_counter() - started)
        rows.append([way, *seconds, seconds[1] / seconds[0]])
    show_table("Seconds to load a million rows", ["through", "plain statements", "dealings", "ratio"], rows)


@contextmanager
def own_graph(folder):
    os.environ["TRUSTGRAPH_HOME"] = str(folder / "home")
    os.environ.pop("NEO4J_URI", None)
    try:
        with tg.connect() as graph:
            yield graph
    finally:
        tg.EmbeddedServer(folder / "home").stop()


if __name__ == "__main__":
    parts = {"cases": cases_part, "load": load_part}
    for name in sys.argv[1:] or parts:
        parts[name]()
