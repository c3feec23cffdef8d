"""Ways to rank the users whom someone may come to trust: the methods of inference, and two yardsticks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csc_array, csr_array

from trustgraph.compute.sparse import pair_keys, row_cells, row_of_cells, with_values
from trustgraph.compute.threads import pieces, threaded
from trustgraph.inference import SignedGraph, infer_edges, method_for
from trustgraph.inference.methods import pair_values
from trustgraph.schema.settings import InferenceSettings

LIST_LENGTH = 20
# Opposition reorders this many of a source's best targets.
SHORTLIST = 200
PAGERANK = "personalized PageRank"
DAMPING = 0.85
# Longer walks hold DAMPING ** 31 of the mass, under 1%.
PAGERANK_STEPS = 30
_BLOCK_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Questions:
    """Pairs to score, ordered by source. `askers` are their distinct sources, who each also get a list."""

    askers: np.ndarray
    sources: np.ndarray
    targets: np.ndarray


@dataclass(frozen=True, eq=False)
class Answers:
    """One ranker's score for each pair, and the `pair_keys` of all that it lists."""

    name: str
    scores: np.ndarray
    listed: np.ndarray


def by_inference(graph: SignedGraph, settings: InferenceSettings, questions: Questions) -> Answers:
    lists = infer_edges(graph, replace(settings, top_k=LIST_LENGTH), questions.askers)
    pairs = pair_values(method_for(graph, settings), questions.sources, questions.targets)
    return Answers(settings.method, pairs.weight, pair_keys(lists.source, lists.target))


def by_net_weight(graph: SignedGraph, settings: InferenceSettings, questions: Questions) -> Answers:
    """By weight less opposition."""
    shortlists = infer_edges(graph, replace(settings, top_k=SHORTLIST), questions.askers)
    pairs = pair_values(method_for(graph, settings), questions.sources, questions.targets)
    ranked = shortlists[np.lexsort((shortlists.opposition - shortlists.weight, shortlists.source))]
    lists = ranked[np.arange(len(ranked)) - np.searchsorted(ranked.source, ranked.source) < LIST_LENGTH]
    return Answers(
        f"{settings.method} - opposition", pairs.weight - pairs.opposition, pair_keys(lists.source, lists.target)
    )


def pagerank_step(graph: SignedGraph) -> csc_array:
    trust = graph.trust
    return with_values(trust, DAMPING * trust.data / trust.sum(axis=1)[row_of_cells(trust)], np.float32).T


def pagerank(step: csc_array | csr_array, sources: np.ndarray) -> np.ndarray:
    """Each source's visits to each user, where a walk that is stuck starts again from its source."""
    visits = np.zeros((step.shape[0], len(sources)), np.float32)
    for _ in range(PAGERANK_STEPS + 1):
        visits = step @ visits
        visits[sources, np.arange(len(sources))] += 1
    return visits.T.copy()


def best_strangers(graph: SignedGraph, source: int, scores: np.ndarray) -> np.ndarray:
    return _listed(graph, source, _best(scores, LIST_LENGTH + len(_known(graph, source))))


def by_pagerank(graph: SignedGraph, questions: Questions) -> Answers:
    """By personalized PageRank over TRUST."""
    step = pagerank_step(graph).tocsr()

    def answer(askers: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return [
            (
                row[questions.targets[questions.sources == asker]] / row.sum(dtype=np.float64),
                pair_keys(asker, best_strangers(graph, asker, row)),
            )
            for asker, row in zip(askers, pagerank(step, askers), strict=True)
        ]

    blocks = threaded(answer, pieces(questions.askers, max(_BLOCK_CELLS // graph.size, 1)))
    scores, listed = zip(*(answered for block in blocks for answered in block), strict=True)
    return Answers(PAGERANK, np.concatenate(scores), np.concatenate(listed))


def by_in_degree(graph: SignedGraph, questions: Questions) -> Iterator[Answers]:
    """By how many trust the target, and by that less how many distrust them. These are the same for every source."""
    fans, critics = (np.bincount(side.indices, minlength=graph.size) for side in (graph.trust, graph.distrust))
    for name, scores in (("in-degree", fans), ("in-degree - distrust", fans - critics)):
        order = _best(scores, graph.size)
        listed = [pair_keys(asker, _listed(graph, asker, order)) for asker in questions.askers]
        yield Answers(name, scores[questions.targets], np.concatenate(listed))


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """At least the best `count` of the users with a positive score, best first, with ties by id."""
    floor = np.partition(scores, -count)[-count] if count < len(scores) else 0
    users = np.flatnonzero((scores > 0) & (scores >= floor))
    return users[np.argsort(-scores[users], kind="stable")]


def _known(graph: SignedGraph, source: int) -> np.ndarray:
    return np.concatenate([[source], *(row_cells(side, source)[0] for side in (graph.trust, graph.distrust))])


def _listed(graph: SignedGraph, source: int, order: np.ndarray) -> np.ndarray:
    """The first users in the order of whom the source has said nothing."""
    known = _known(graph, source)
    first = order[: LIST_LENGTH + len(known)]
    return first[~np.isin(first, known)][:LIST_LENGTH]
