"""How long the large moves take to reach TRUST_INF, while `trustgraph watch` meets ten edits a second."""

import subprocess
import threading
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.changes.answers import edits_of
from benchmarks.common import start_command
from benchmarks.speed.results import duration
from trustgraph.inference.graph import affected

PROBES, LARGE, SAMPLED_SOURCES, PATIENCE_SECONDS = 80, 0.05, 3000, 240
WEIGHTS = """
UNWIND $pairs AS pair
OPTIONAL MATCH (:User {id: pair[0]})-[edge:TRUST_INF]->(:User {id: pair[1]})
RETURN edge.weight
"""


@dataclass(frozen=True)
class Move:
    source: str
    target: str
    before: float
    after: float

    def shows_in(self, stored):
        """Other edits move the weight a little too, or take the edge away."""
        return stored is None or abs(stored - self.after) < abs(stored - self.before)


def large_move(before, after, editor, rng):
    """A random one of the weights that move by 5% or more between two snapshots, if any does."""
    ids = before.users.ids
    sources = np.flatnonzero(affected(after.state.method, ids == editor))
    sources = np.sort(rng.permutation(sources)[:SAMPLED_SOURCES])
    old, new = (pd.DataFrame(vars(view.state.method.edges(sources))) for view in (before, after))
    both = old.merge(new, on=["source", "target"])
    moved = both[abs(both["weight_y"] / both["weight_x"] - 1) >= LARGE]
    for row in moved.sample(min(len(moved), 1), random_state=rng).itertuples():
        return Move(ids[row.source], ids[row.target], row.weight_x, row.weight_y)
    return None


def probes_for(view, edits):
    rng, moves, done = np.random.default_rng(0), {}, 0
    for number in np.linspace(10, len(edits) - 1, min(PROBES, len(edits) // 50)).astype(int).tolist():
        before = view.edited(statements=list({edit[:2]: edit for edit in edits[done:number]}.values()))
        view, done = before.edited(statements=[edits[number]]), number + 1
        if move := large_move(before, view, edits[number][0], rng):
            moves[number] = move
    return moves


def lag(site, results, minutes):
    site.graph.refresh()
    edits = edits_of(site.graph.snapshot().state.matrices(), round(600 * minutes), 8)
    moves, waiting, lags = probes_for(site.graph.snapshot(), edits), {}, {}
    watcher = start_command(site.server.home, "watch", stdout=subprocess.PIPE)
    try:
        watcher.stdout.readline()
        threading.Thread(target=watcher.stdout.read, daemon=True).start()  # A full pipe would halt it.
        started, number = time.monotonic(), 0
        while number < len(edits) or (waiting and number < len(edits) + 10 * PATIENCE_SECONDS):
            if number < len(edits):
                source, target, weight = edits[number]
                (site.graph.distrust if weight < 0 else site.graph.trust)(source, target, abs(weight))
                waiting |= {number: time.monotonic()} if number in moves else {}
            pairs = [[moves[probe].source, moves[probe].target] for probe in waiting]
            for probe, (stored,) in zip(list(waiting), site.run(WEIGHTS, pairs=pairs) if pairs else [], strict=True):
                if moves[probe].shows_in(stored):
                    lags[probe] = time.monotonic() - waiting.pop(probe)
            number += 1
            if number == len(edits):
                results.row("edits a second, as sent", f"{number / (time.monotonic() - started):.1f}")
            time.sleep(max(started + number / 10 - time.monotonic(), 0))
    finally:
        watcher.kill()
        watcher.wait()
    found = np.array([lags.get(probe, np.inf) for probe in moves])
    results.row(f"lag of {len(found)} weights that move by 5% or more", duration(np.median(found)))
    results.row("the same, 90th percentile", duration(np.quantile(found, 0.9, method="lower")))
    thirds = (duration(np.median(some)) for some in np.array_split(found, 3))
    results.row(f"the median in each third of {minutes:g} minutes", ", ".join(thirds))
