"""Hold out some statements, and see how well each method finds them again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from trustgraph.compute.sparse import pair_keys
from trustgraph.core.checks import Seed, checked, number, whole
from trustgraph.core.dates import DAY, is_dated
from trustgraph.core.errors import InputError
from trustgraph.core.progress import task
from trustgraph.evaluation.inference_quality.attacks import attack
from trustgraph.evaluation.inference_quality.rankers import (
    Answers,
    Questions,
    by_in_degree,
    by_inference,
    by_net_weight,
    by_pagerank,
)
from trustgraph.evaluation.inference_quality.report import InferenceQuality, RankerQuality
from trustgraph.evaluation.inference_quality.verdict_attacks import attack_verdicts
from trustgraph.inference import SignedGraph
from trustgraph.inference.holdout import Statements, before, hide
from trustgraph.reports.calibration import PRECISION
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.verdicts.backtest import auc_fraction, backtest

HIDDEN_SHARE = 0.1
SAMPLE = 2000
ATTACKED = 50
RESAMPLES = 200
# Each cut has this share of the dated statements before it, and is tested on the days up to the next, or this many.
CUTS, HORIZON_DAYS = (0.5, 0.6, 0.7, 0.8, 0.9), 60
HALF_LIVES = (30.0, 90.0, 365.0)


@dataclass(frozen=True, eq=False)
class _Trial:
    """A graph, and held-out statements of some of the `eligible` sources."""

    graph: SignedGraph
    held: Statements
    eligible: int


def evaluate_inference(
    data: Matrices,
    settings: InferenceSettings | None = None,
    *,
    split: str | None = None,
    hidden_share: float = HIDDEN_SHARE,
    sample: int = SAMPLE,
    attacked: int = ATTACKED,
    seed: int = 0,
) -> InferenceQuality:
    """Test each method of inference, and verdicts, on statements that are hidden from them. Then attack them.

    Args:
        data: The ratings, events and statements.
        settings: By default they are the data's own. Other methods start from them, and `top_k` plays no part.
        split: "time" tests on later statements, and "random" hides some. By default it is "time" for dated data.
        hidden_share: The share that "random" hides.
        sample: The most users to measure, or 0 for all.
        attacked: How many users to attack, or 0 for none.
        seed: The seed of every random choice.

    Returns:
        Each method's recall and sign AUC beside simple rankers, and what the attacks gained.

    Raises:
        InputError: If an argument can't be used.
    """
    settings = settings or data.settings or InferenceSettings()
    hidden_share = checked("hidden_share", hidden_share, number(gt=0, le=0.9))
    sample, attacked = checked("sample", sample, whole(ge=0)), checked("attacked", attacked, whole(ge=0))
    seed, split = checked("seed", seed, Seed), checked("split", split, Literal["time", "random"] | None)
    graph, rng = replace(SignedGraph.of(data).in_force, dropped=0.0), np.random.default_rng(seed)
    split = split or ("time" if is_dated(Statements.of(graph).times) else "random")
    cuts = list(_by_time(graph)) if split == "time" else [hide(graph, hidden_share, rng)]
    trials = [trial for cut in cuts if (trial := _sampled(*cut, -(-sample // len(cuts)), rng)).eligible]
    if not trials:
        raise InputError("There are too few statements to measure: nobody with a held-out one trusts somebody else.")
    methods = [settings.updated(method=name) for name in METHODS]
    fading = [replace(settings, half_life=days) for days in HALF_LIVES if split == "time"]
    with task("Ranking", len(trials)) as advance:
        answers = []
        for trial in trials:
            answers.append(list(_answers(trial, methods, fading)))
            advance(1)
    rankers = tuple(_judge(trials, by_trial, seed) for by_trial in zip(*answers, strict=True))
    trusted = np.concatenate([trial.held.trusted for trial in trials])
    sources = sum(len(np.unique(trial.held.sources)) for trial in trials)
    counts = sources, sum(trial.eligible for trial in trials), int(trusted.sum()), int((~trusted).sum())
    attacks = attack(graph, methods, attacked, np.random.default_rng([seed, 1]))
    test = backtest(graph, None, PRECISION, split, seed, None if sample else 0)
    verdicts = test.quality, attack_verdicts(test.known, test.anchors, test.fit, attacked, seed)
    return InferenceQuality(rankers, *counts, hidden_share, seed, settings, split, *attacks, *verdicts)


def _by_time(graph: SignedGraph) -> Iterator[tuple[SignedGraph, Statements]]:
    everything = Statements.of(graph)
    if np.isnan(everything.times).all():
        raise InputError("These statements have no times to split by: use the random split.")
    starts = np.unique(np.nanquantile(everything.times, CUTS, method="higher"))
    for start, following in zip(starts, [*starts[1:], np.inf], strict=True):
        end = min(following, start + HORIZON_DAYS * DAY)
        yield before(graph, start), everything[(start <= everything.times) & (everything.times < end)]


def _sampled(graph: SignedGraph, held: Statements, sample: int, rng: np.random.Generator) -> _Trial:
    eligible = np.intersect1d(held.sources, graph.sources())
    return _Trial(graph, held[np.isin(held.sources, rng.permutation(eligible)[: sample or None])], len(eligible))


def _answers(trial: _Trial, methods: list[InferenceSettings], fading: list[InferenceSettings]) -> Iterator[Answers]:
    graph, questions = trial.graph, Questions(np.unique(trial.held.sources), trial.held.sources, trial.held.targets)
    for settings in methods:
        yield by_inference(graph, settings, questions)
        yield by_net_weight(graph, settings, questions)
    yield by_pagerank(graph, questions)
    yield from by_in_degree(graph, questions)
    for settings in fading:
        for answers in (
            by_inference(graph, settings, questions),
            by_pagerank(graph.faded(settings.half_life), questions),
        ):
            yield replace(answers, name=f"{answers.name}, half-life {settings.half_life:g}")


def _judge(trials: list[_Trial], answers: tuple[Answers, ...], seed: int) -> RankerQuality:
    """One ranker's measures. Each is a function of how many times each source counts, so that it can be resampled."""
    held = [trial.held for trial in trials]
    trusted, scores = np.concatenate([some.trusted for some in held]), np.concatenate([one.scores for one in answers])
    lists = np.concatenate([pair_keys(number, some.sources) for number, some in enumerate(held)])
    listed = [
        np.isin(pair_keys(some.sources, some.targets), one.listed) for some, one in zip(held, answers, strict=True)
    ]
    owner, level = (np.unique(values, return_inverse=True)[1] for values in (lists, scores))
    wanted = np.bincount(owner, trusted)
    shares = np.bincount(owner, np.concatenate(listed) & trusted) / np.maximum(wanted, 1)

    def recall(times: np.ndarray) -> tuple[float, float]:
        return float(times @ shares), float(times @ (wanted > 0))

    def auc(times: np.ndarray) -> tuple[float, float]:
        return auc_fraction(level, trusted, times[owner])

    measures = (*_estimate(recall, len(wanted), seed), *_estimate(auc, len(wanted), seed))
    return RankerQuality(answers[0].name, *measures, float(np.mean(scores != 0)))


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
