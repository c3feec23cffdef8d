"""What one bad friend can do to a user's list. Each attack is made alone, on a copy of the graph."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, permutations, product

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from trustgraph.compute.sparse import csr_from, row_cells
from trustgraph.compute.threads import threaded
from trustgraph.core.progress import task
from trustgraph.evaluation.inference_quality.rankers import (
    LIST_LENGTH,
    PAGERANK,
    best_strangers,
    pagerank,
    pagerank_step,
)
from trustgraph.evaluation.inference_quality.report import AttackResult, EvictionResult, PushResult
from trustgraph.inference import SignedGraph, method_for
from trustgraph.schema.settings import InferenceSettings

LEAST_FRIENDS = 5
SIZES = (5, 20, 100)
# The fakes come first in the order of ids, as an attacker would name them to win ties.
_FAKES = max(SIZES)
# So many fakes give this share of their trust to the accounts that are ranked about there.
_PUSHERS, _PUSHED_SHARES, _PUSHED_RANKS = (1, 8, 85), (1.0, 0.1, 0.01), (50, 200)

# Gives a source's list in a graph, and the weights of those on it.
Ranker = Callable[[SignedGraph, int], tuple[np.ndarray, np.ndarray]]
Edges = list[tuple[int, int]]


def _star(size: int) -> tuple[Edges, range]:
    return [edge for fake in range(1, size) for edge in ((0, fake), (fake, 0))], range(size)


def _clique(size: int) -> tuple[Edges, range]:
    return list(permutations(range(size), 2)), range(size)


def _layers(size: int) -> tuple[Edges, range]:
    """Five layers in a ring, each trusting all of the next."""
    layers = [range(layer * size // 5, (layer + 1) * size // 5) for layer in range(5)]
    edges = [edge for pair in pairwise([*layers, layers[0]]) for edge in product(*pair)]
    return edges, layers[0]


# Each gives the trust among so many fakes, and those whom a friend who is taken over trusts.
WIRINGS = {"star": _star, "clique": _clique, "layers": _layers}


def attack(
    graph: SignedGraph, methods: list[InferenceSettings], count: int, rng: np.random.Generator
) -> tuple[int, tuple[AttackResult, ...], tuple[EvictionResult, ...], tuple[PushResult, ...]]:
    """Attack so many random sources, each through a random friend. Returns how many there were, and the results."""
    graph = graph.faded(methods[0].half_life)
    sources = rng.permutation(np.flatnonzero(np.diff(graph.trust.indptr) >= LEAST_FRIENDS))[:count]
    victims = [(source + _FAKES, rng.choice(row_cells(graph.trust, source)[0]) + _FAKES) for source in sources]
    rankers: dict[str, Ranker] = {
        settings.method: partial(_inferred, replace(settings, top_k=LIST_LENGTH, half_life=0)) for settings in methods
    }
    rankers[PAGERANK] = _pageranked
    [flow] = (replace(settings, top_k=LIST_LENGTH, half_life=0) for settings in methods if settings.method == "flow")
    wider = SignedGraph(_after_fakes(graph.trust), _after_fakes(graph.distrust))

    def outcomes(victim: tuple[int, int]) -> list[tuple[tuple, tuple[float, ...]]]:
        return [
            *_with_fakes(wider, rankers, *victim),
            *_evicting(wider, rankers, *victim),
            *_pushing(wider, flow, *victim),
        ]

    found = defaultdict(list)
    with task("Attacking", len(victims)) as advance:
        for results in threaded(outcomes, victims):
            for key, figures in results:
                found[key].append(figures)
            advance(1)
    attacks, evictions, pushes = [], [], []
    for (name, how, *fakes), rows in found.items():
        places, weights = np.array(rows).T
        mean, high = float(places.mean()), float(np.quantile(places, 0.95))
        if how == "pushing":
            pushes.append(PushResult(fakes[0], fakes[1], fakes[2], mean, high))
        elif fakes:
            attacks.append(AttackResult(name, how, fakes[0], fakes[1], mean, high, float(weights.mean())))
        else:
            evictions.append(EvictionResult(name, how, mean, high))
    return len(victims), tuple(attacks), tuple(sorted(evictions, key=lambda row: row.by, reverse=True)), tuple(pushes)


def _with_fakes(graph: SignedGraph, rankers: dict[str, Ranker], source: int, friend: int) -> Iterator[tuple]:
    """A friend who is taken over trusts only fakes. One who is fooled adds one, as strongly as anyone they trust."""
    heavy, (trusted, weights) = graph.trust.data.max(), row_cells(graph.trust, friend)
    for how, size, wiring in product(("taken over", "fooled"), SIZES, WIRINGS):
        edges, entries = WIRINGS[wiring](size)
        starts, ends = np.array(edges).T
        among = csr_from(starts, ends, np.full(len(edges), heavy), (_FAKES, graph.size))
        if how == "fooled":
            attacked = _saying(
                graph, friend, [0, *trusted], [max(weights, default=heavy), *weights], keep_distrust=True
            )
        else:
            attacked = _saying(graph, friend, list(entries), [heavy] * len(entries))
        attacked = replace(attacked, trust=vstack([among, attacked.trust[_FAKES:]], format="csr"))
        for name, ranker in rankers.items():
            listed, scores = ranker(attacked, source)
            fake = listed < _FAKES
            yield (name, how, size, wiring), (fake.sum(), scores[fake].sum() / (scores.sum() or 1))


def _evicting(graph: SignedGraph, rankers: dict[str, Ranker], source: int, friend: int) -> Iterator[tuple]:
    """Against the list that a silent friend leaves. The friend speaks of all on it, or of its last 10 or 5."""
    heavy = graph.trust.data.max()
    for name, ranker in rankers.items():
        honest = ranker(_saying(graph, friend, [], []), source)[0]
        for by, weight in (("trusting", heavy), ("distrusting", -heavy)):
            tries = (np.sort(honest[-last:]) for last in (LIST_LENGTH, 10, 5))
            lists = (ranker(_saying(graph, friend, aimed, [weight] * len(aimed)), source)[0] for aimed in tries)
            yield (name, by), (max(len(np.setdiff1d(honest, listed)) for listed in lists), 0)


def _pushing(graph: SignedGraph, flow: InferenceSettings, source: int, friend: int) -> Iterator[tuple]:
    """The friend trusts only fakes, who vouch for faint honest accounts. Weak praise might be charged to others."""
    heavy, idle = graph.trust.data.max(), _FAKES - 1
    ranked = _inferred(replace(flow, top_k=0), _saying(graph, friend, [], []), source)[0]
    for size in _PUSHERS:
        fronted = _saying(graph, friend, range(size), [heavy] * size)
        for share, rank in product(_PUSHED_SHARES, _PUSHED_RANKS):
            faint = ranked[rank - LIST_LENGTH // 2 :][:LIST_LENGTH]
            praise = np.zeros(graph.size)
            praise[faint], praise[idle] = share / LIST_LENGTH, 1 - share
            rows = csr_array(np.arange(_FAKES)[:, None] < size) @ csr_array(praise[None])
            attacked = replace(fronted, trust=vstack([rows, fronted.trust[_FAKES:]], format="csr"))
            pushed = np.isin(_inferred(flow, attacked, source)[0], faint).sum()
            yield ("flow", "pushing", size, share, rank), (pushed, 0)


def _inferred(settings: InferenceSettings, graph: SignedGraph, source: int) -> tuple[np.ndarray, np.ndarray]:
    edges = method_for(graph, settings).edges(np.array([source]))
    return edges.target, edges.weight


def _pageranked(graph: SignedGraph, source: int) -> tuple[np.ndarray, np.ndarray]:
    visits = pagerank(pagerank_step(graph), np.array([source]))[0]
    listed = best_strangers(graph, source, visits)
    return listed, visits[listed]


def _after_fakes(side: csr_array) -> csr_array:
    starts = np.concatenate([np.zeros(_FAKES, side.indptr.dtype), side.indptr])
    return csr_array((side.data, side.indices + _FAKES, starts), shape=(len(starts) - 1,) * 2)


def _saying(
    graph: SignedGraph, user: int, targets: ArrayLike, weights: ArrayLike, keep_distrust: bool = False
) -> SignedGraph:
    """The graph with these statements in place of the user's own. A negative weight is distrust."""
    targets, weights = np.asarray(targets, np.int32), np.asarray(weights, np.float64)

    def side(matrix: csr_array, sign: int) -> csr_array:
        said = weights * sign > 0
        row = csr_from(np.zeros(said.sum()), targets[said], weights[said] * sign, (1, graph.size))
        return vstack([matrix[:user], row, matrix[user + 1 :]], format="csr")

    return SignedGraph(side(graph.trust, 1), graph.distrust if keep_distrust else side(graph.distrust, -1))
