"""Statements to foresee, each with the graph that was known without it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from trustgraph.core.dates import DAY
from trustgraph.inference.graph import SignedGraph
from trustgraph.inference.holdout import Statements, before, without

WEEK = 7 * DAY
_FOLDS = 10
# Trials are cut back to read about this many statements in all, but never to fewer weeks than that.
_STATEMENTS_READ, _LEAST_WEEKS = 5_000_000, 12


@dataclass(frozen=True, eq=False)
class Trial:
    """Each of the `held` statements stands for `weights` of them, where they are a sample."""

    graph: SignedGraph
    held: Statements
    weights: np.ndarray


def by_week(graph: SignedGraph, held: Statements, sources: int, rng: np.random.Generator) -> Iterator[Trial]:
    """Each week's statements, from the graph before that week. On a big graph, a random choice of weeks."""
    held = held[~np.isnan(held.times)]
    start = held.times.min()
    week = (held.times - start) // WEEK
    weeks = np.sort(rng.permutation(np.unique(week))[: _affordable(graph, _LEAST_WEEKS)])
    for number in weeks:
        yield sampled(before(graph, start + number * WEEK), held[week == number], -(-sources // len(weeks)), rng)


def by_fold(graph: SignedGraph, sources: int, rng: np.random.Generator) -> Iterator[Trial]:
    """Tenths of the statements, each from the other nine."""
    everything = Statements.of(graph)
    fold = rng.permutation(len(everything)) % _FOLDS
    folds = min(_affordable(graph, 1) // _FOLDS + 1, _FOLDS, len(everything))
    for number in range(folds):
        held = everything[fold == number]
        yield sampled(without(graph, held), held, -(-sources // folds), rng)


def sampled(graph: SignedGraph, held: Statements, sources: int, rng: np.random.Generator) -> Trial:
    """The statements of about so many sources, or of all for 0. A source costs one walk, so busy ones are favoured."""
    _, owner, counts = np.unique(held.sources, return_inverse=True, return_counts=True)
    chances = np.ones(len(counts)) if not 0 < sources < len(counts) else np.minimum(sources * counts / len(held), 1)
    taken = (rng.random(len(counts)) < chances)[owner]
    return Trial(graph, held[taken], 1 / chances[owner][taken])


def joined(trials: Iterable[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    parts = list(trials)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _affordable(graph: SignedGraph, least: int) -> int:
    return max(_STATEMENTS_READ // max(graph.statements, 1), least)
