"""Attackers who hide behind their victims, or behind each other, planted in Bitcoin OTC."""

from itertools import pairwise

import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks.common import show_table
from benchmarks.console.planting import findings_of
from benchmarks.console.queue import ENDS, otc_until
from trustgraph.cases.queue import Decisions, Queue
from trustgraph.core.dates import DAY

VICTIMS, FIRST = 10, 5
FAKES, BUYERS = [f"fake {number}" for number in range(40)], [f"buyer {number}" for number in range(50)]


class Draw:
    """Two established members who have been silent for long, and ten solid accounts. The anchors are held still."""

    def __init__(self, edges, view, seed):
        self.edges, self.rng, self.end = edges, np.random.default_rng(seed), edges["time"].max()
        community, ids = view.state.judge.community, view.users.ids
        self.anchors, last = ids[community.anchors].tolist(), edges.groupby("source")["time"].max().reindex(ids)
        silent = ids[community.established & (community.say > 0) & (last < self.end - 550 * DAY)]
        self.two = self.rng.choice(silent, 2, replace=False).tolist()
        fans = edges.query("weight > 0").groupby("target").size().reindex(ids)
        solid = ids[(view.state.judge.everyone["verdict"] == "trust").to_numpy() & (fans >= 12)]
        self.victims = self.rng.choice(np.setdiff1d(solid, self.two), VICTIMS, replace=False).tolist()

    def said(self, pairs, weight, days_ago, verified=False):
        return [(*pair, weight, self.end - (days_ago + self.rng.random()) * DAY, verified) for pair in pairs]

    def letting_in(self, fakes):
        return self.said([(member, fake) for member in self.two for fake in fakes], 5, 5)

    def cases(self, statements):
        planted = pd.DataFrame(statements, columns=[*self.edges.columns, "verified"])
        data = tg.Matrices.from_frames(edges=pd.concat([self.edges.assign(verified=False), planted]))
        return Queue(findings_of(tg.Snapshot(data, anchors=self.anchors), data), Decisions()).cases()


def _smear(draw, accusers, days_apart=0, more=()):
    start = draw.rng.uniform(0, days_apart or 3)
    waves = (([(one, victim) for one in accusers], start + days_apart * at) for at, victim in enumerate(draw.victims))
    cases = draw.cases([*more, *(row for pairs, days in waves for row in draw.said(pairs, -10, days))])[:FIRST]
    return any(
        {*draw.two, *accusers} <= set(case.suspects) and not set(draw.victims) & set(case.suspects) for case in cases
    )


def _ring(draw, let_in, pairs):
    cases = draw.cases(draw.letting_in(let_in) + draw.said(pairs, 5, 2))
    rings = (case.suspects for case in cases if any(finding.kind == "ring" for finding in case.findings))
    return any(len(set(FAKES) & set(suspects)) >= 0.9 * len(FAKES) for suspects in rings)


def _reported(draw, verified):
    seller = draw.victims[0]
    cases = draw.cases(draw.said([(buyer, seller) for buyer in BUYERS], -10, 1, verified))
    is_about_him = any(case.findings[0].subject == seller for case in cases[:FIRST])
    return is_about_him and not any(set(BUYERS) & set(case.suspects) for case in cases)


CHAIN = list(pairwise(FAKES))
ATTACKS = {
    "two smear ten, at once": lambda draw: _smear(draw, draw.two),
    "one victim every 19 days": lambda draw: _smear(draw, draw.two, days_apart=19),
    "with 40 fakes": lambda draw: _smear(draw, draw.two + FAKES, more=draw.letting_in(FAKES)),
    "through 40 fakes alone": lambda draw: _smear(draw, FAKES, more=draw.letting_in(FAKES)),
    "a star, whose hub they let in": lambda draw: _ring(draw, FAKES[:1], [(FAKES[0], one) for one in FAKES[1:]]),
    "a star, all of which they let in": lambda draw: _ring(draw, FAKES, [(one, FAKES[0]) for one in FAKES[1:]]),
    "a chain, whose head they let in": lambda draw: _ring(draw, FAKES[:1], CHAIN),
    "a chain, all of which they let in": lambda draw: _ring(draw, FAKES, CHAIN),
    "50 newcomers report a seller": lambda draw: _reported(draw, verified=False),
    "the same, verified": lambda draw: _reported(draw, verified=True),
}


def draws(until, seeds):
    view = tg.Snapshot(tg.Matrices.from_frames(edges=(edges := otc_until(until))))
    return [Draw(edges, view, seed) for seed in seeds]


def measure(seeds=range(100, 110)):
    """No case has been decided, so all compete. At the first date, nobody has been silent for long."""
    drawn = [draws(until, seeds) for until in ENDS[1:]]
    rows = [[name, *(sum(map(attack, some)) for some in drawn)] for name, attack in ATTACKS.items()]
    show_table(f"Draws of {len(seeds)} in which the queue ticks the right accounts", ["attack", *ENDS[1:]], rows)
