"""Is the inferred trust any good? Hide some statements, and see how well each method finds them again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from trustgraph.core.checks import Seed, checked, number, whole
from trustgraph.core.errors import InputError
from trustgraph.core.matrices import Matrices
from trustgraph.core.methods import METHODS
from trustgraph.core.progress import task
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.sparse import keep_cells, pair_keys, row_of_cells
from trustgraph.evaluation.inference_quality.rankers import (
    LIST_LENGTH,
    Answers,
    Questions,
    by_in_degree,
    by_inference,
    by_pagerank,
)
from trustgraph.inference import SignedGraph

HIDDEN_SHARE = 0.1
SAMPLE = 2000
RESAMPLES = 200


@dataclass(frozen=True)
class RankerQuality:
    """One way to rank. A margin is half a 95% interval, and None stands for what the data can't measure.

    `recall` is the mean over sources of the share of their hidden trust that is in their list. `auc` is the chance
    that a hidden trust scores above a hidden distrust. `coverage` is the share of hidden pairs whose score is not 0.
    """

    name: str
    recall: float | None
    recall_margin: float | None
    auc: float | None
    auc_margin: float | None
    coverage: float


@dataclass(frozen=True)
class InferenceQuality:
    """`sources` were measured, out of the `eligible` who lost a statement and still trust somebody."""

    rankers: tuple[RankerQuality, ...]
    sources: int
    eligible: int
    hidden_trust: int
    hidden_distrust: int
    hidden_share: float
    seed: int
    settings: InferenceSettings

    def lines(self) -> list[str]:
        who = "all" if self.sources == self.eligible else f"a sample of {self.sources:,} of the"
        rows = [("ranked by", f"recall@{LIST_LENGTH}", "sign AUC", "coverage")]
        for row in self.rankers:
            measures = _figure(row.recall, row.recall_margin), _figure(row.auc, row.auc_margin)
            rows.append((row.name, *measures, f"{row.coverage:.0%}"))
        return [
            f"Hid {self.hidden_share * 100:g}% of the statements, with seed {self.seed}.",
            f"Measured on {who} {self.eligible:,} users who lost one and still trust somebody: "
            f"{self.hidden_trust:,} hidden trust, {self.hidden_distrust:,} hidden distrust.",
            *(f"{name:<22}  {recall:<13}  {auc:<13}  {coverage:>8}" for name, recall, auc, coverage in rows),
        ]


def _figure(value: float | None, margin: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if margin is None else f"{value:.3f} ± {margin:.3f}"


def evaluate_inference(
    data: Matrices,
    settings: InferenceSettings | None = None,
    *,
    hidden_share: float = HIDDEN_SHARE,
    sample: int = SAMPLE,
    seed: int = 0,
) -> InferenceQuality:
    """Hide a share of the statements, and measure both methods and the yardsticks on at most `sample` sources.

    `sample` 0 takes every source. `settings` default to the data's own; their `method` and `top_k` play no part.
    """
    settings = settings or data.settings or InferenceSettings()
    hidden_share = checked("hidden_share", hidden_share, number(gt=0, le=0.9))
    sample, seed = checked("sample", sample, whole(ge=0)), checked("seed", seed, Seed)
    rng = np.random.default_rng(seed)
    graph, hidden, trusted = hide(SignedGraph(data.trust, data.distrust), hidden_share, rng)
    sources, targets = np.divmod(hidden, 2**32)
    eligible = np.intersect1d(sources, graph.sources())
    if not len(eligible):
        raise InputError("There are too few statements to measure: nobody who lost one still trusts somebody.")
    askers = np.sort(rng.permutation(eligible)[: sample or None])
    asked = np.isin(sources, askers)
    questions, trusted = Questions(askers, sources[asked], targets[asked]), trusted[asked]

    answers: list[Answers] = []
    with task("Ranking", len(METHODS) + 1) as advance:
        for method in METHODS:
            answers += by_inference(graph, replace(settings, method=method), questions)
            advance(1)
        answers += [by_pagerank(graph, questions), *by_in_degree(graph, questions)]
        advance(1)
    rankers = tuple(judge(questions, trusted, answer, seed) for answer in answers)
    counts = len(askers), len(eligible), int(trusted.sum()), int((~trusted).sum())
    return InferenceQuality(rankers, *counts, hidden_share, seed, settings)


def hide(graph: SignedGraph, share: float, rng: np.random.Generator) -> tuple[SignedGraph, np.ndarray, np.ndarray]:
    """The graph without a random share of its pairs, their sorted `pair_keys`, and which of them were trusted.

    A pair with both signs loses both, and counts as distrusted.
    """
    trust, distrust = (pair_keys(row_of_cells(side), side.indices) for side in (graph.trust, graph.distrust))
    pairs = np.union1d(trust, distrust)
    hidden = np.sort(rng.permutation(pairs)[: max(round(share * len(pairs)), 1)])
    rest = keep_cells(graph.trust, ~np.isin(trust, hidden)), keep_cells(graph.distrust, ~np.isin(distrust, hidden))
    return SignedGraph(*rest), hidden, ~np.isin(hidden, distrust)


def judge(questions: Questions, trusted: np.ndarray, answers: Answers, seed: int) -> RankerQuality:
    """One ranker's measures. Each is a function of how many times each source counts, so that it can be resampled."""
    owner = np.searchsorted(questions.askers, questions.sources)
    found = np.isin(pair_keys(questions.sources, questions.targets), answers.listed) & trusted
    wanted = np.bincount(owner, trusted)
    shares = np.bincount(owner, found) / np.maximum(wanted, 1)
    level = np.unique(answers.scores, return_inverse=True)[1]

    def recall(times: np.ndarray) -> tuple[float, float]:
        return float(times @ shares), float(times @ (wanted > 0))

    def auc(times: np.ndarray) -> tuple[float, float]:
        friends, foes = (np.bincount(level, times[owner] * side) for side in (trusted, ~trusted))
        return float(friends @ (np.cumsum(foes) - foes / 2)), friends.sum() * foes.sum()

    count = len(questions.askers)
    coverage = float(np.mean(answers.scores != 0))
    return RankerQuality(answers.name, *_estimate(recall, count, seed), *_estimate(auc, count, seed), coverage)


def _estimate(
    fraction: Callable[[np.ndarray], tuple[float, float]], sources: int, seed: int
) -> tuple[float | None, float | None]:
    """A fraction's value and its margin. One source's pairs aren't independent, so whole sources are resampled."""
    above, below = fraction(np.ones(sources))
    if not below:
        return None, None
    rng = np.random.default_rng(seed)
    draws = (np.bincount(rng.integers(sources, size=sources), minlength=sources) for _ in range(RESAMPLES))
    values = [top / bottom for top, bottom in map(fraction, draws) if bottom]
    return float(above / below), float(1.96 * np.std(values)) if sources > 1 else None
