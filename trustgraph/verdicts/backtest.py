"""Test verdicts on held-out statements, beside counting."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from trustgraph.compute.sparse import pair_keys
from trustgraph.core.progress import task
from trustgraph.inference.graph import SignedGraph
from trustgraph.inference.holdout import Statements, before, hide
from trustgraph.reports.calibration import Calibration, SignQuality, VerdictQuality, WordQuality
from trustgraph.verdicts.anchors import anchors_or_none
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.fitting import calibrate, heard_in, walks_for, with_quorum
from trustgraph.verdicts.rules import after_silencing, chances, verdicts
from trustgraph.verdicts.trials import Trial, by_week, joined, sampled

HIDDEN_SHARE, LATEST_SHARE = 0.2, 0.3
PLAIN_RULE = "some praise and no complaint"
_DECILES = 10


@dataclass(frozen=True, eq=False)
class Backtest:
    """A `fit` on the `known` part of a graph, and its `quality` on the rest, or None with too little to fit on."""

    known: SignedGraph
    anchors: np.ndarray
    fit: Calibration
    quality: VerdictQuality | None


def held_out(
    graph: SignedGraph, split: str, seed: int, walks: int | None = None
) -> tuple[SignedGraph, Iterable[Trial]]:
    """The graph to fit on, and the trials to test on, with about so many `walks`, or all for 0."""
    rng, walks = np.random.default_rng(seed), walks_for(graph) if walks is None else walks
    if split == "random":
        known, hidden = hide(graph, HIDDEN_SHARE, rng)
        return known, [sampled(known, hidden, walks, rng)]
    everything = Statements.of(graph)
    cut = np.nanquantile(everything.times, 1 - LATEST_SHARE, method="higher")
    return before(graph, cut), by_week(graph, everything[everything.times >= cut], walks, rng)


def backtest(
    graph: SignedGraph,
    anchors: np.ndarray | None,
    precision: float,
    split: str,
    seed: int = 0,
    walks: int | None = None,
) -> Backtest:
    """Without `anchors`, they are chosen from what is left to fit on."""
    known, trials = held_out(graph, split, seed, walks)
    anchors = anchors_or_none(known) if anchors is None else anchors
    fit, judge = with_quorum(known, anchors, calibrate(known, anchors, precision, split))
    kept = np.flatnonzero(judge.community.is_introducer)
    trials = (replace(trial, graph=replace(trial.graph, introducers=kept)) for trial in trials)
    return Backtest(
        replace(known, introducers=kept), anchors, fit, _tested(fit, anchors, trials) if fit.fitted else None
    )


def _tested(fit: Calibration, anchors: np.ndarray, trials: Iterable[Trial]) -> VerdictQuality:
    with task("Testing verdicts"):
        rows = joined(
            heard_in(trial, after_silencing(Community(trial.graph, anchors, fit), fit)) | outcomes(number, trial)
            for number, trial in enumerate(trials)
        )
    chance, trusted, weights = chances(rows, fit), rows["trusted"], rows["weights"]
    scored = (
        sign_quality(name, scores, rows, fit.precision)
        for name, scores in (("verdicts", chance), ("counting", rows["counting"]))
    )
    words = verdicts(rows, chance, fit)
    given = {word: words == word for word in ("avoid", "caution", "unknown", "trust")} | {PLAIN_RULE: rows["spotless"]}
    by_word = (
        WordQuality(
            word,
            float(weights @ chosen / weights.sum()),
            _ratio(weights @ (chosen & ~trusted), weights @ chosen),
            _ratio(weights @ (chosen & ~trusted), weights @ ~trusted),
        )
        for word, chosen in given.items()
    )
    counts = int(trusted.sum()), int((~trusted).sum())
    return VerdictQuality(fit.split, *counts, fit.precision, tuple(scored), tuple(by_word))


def outcomes(number: int, trial: Trial) -> dict[str, np.ndarray]:
    """What `sign_quality` needs, and "counting": the target's share of trust, after four for and one against.

    A "spotless" target has some praise and no complaint. A viewer counts anew in each week.
    """
    graph, held = trial.graph, trial.held
    fans, critics = (np.bincount(side.indices, minlength=graph.size) for side in (graph.trust, graph.distrust))
    return {
        "counting": ((fans + 4) / (fans + critics + 5))[held.targets],
        "spotless": ((fans > 0) & (critics == 0))[held.targets],
        "viewers": pair_keys(number, held.sources),
        "trusted": held.trusted,
        "weights": trial.weights,
    }


def sign_quality(name: str, scores: np.ndarray, rows: dict[str, np.ndarray], precision: float) -> SignQuality:
    trusted, weights, order = rows["trusted"], rows["weights"], np.argsort(rows["viewers"], kind="stable")
    viewers = np.split(order, np.flatnonzero(np.diff(rows["viewers"][order])) + 1)
    within = [
        (value, weights[own].mean())
        for own in viewers
        if (value := _auc(scores[own], trusted[own], weights[own])) is not None
    ]
    caught = weights @ (~trusted & (scores <= _threshold(scores, trusted, weights, precision)))
    # Equal scores stay in one bin, so that the order of rows can't matter.
    level = np.unique(scores, return_inverse=True)[1]
    mass = np.bincount(level, weights)
    decile = np.unique(((np.cumsum(mass) - mass / 2) / mass.sum() * _DECILES).astype(int), return_inverse=True)[1][
        level
    ]
    sizes, said, seen = (np.bincount(decile, weights * values) for values in (1, scores, trusted))
    return SignQuality(
        name,
        _auc(scores, trusted, weights),
        _ratio(sum(value * weight for value, weight in within), sum(weight for _, weight in within)),
        _ratio(caught, weights @ ~trusted),
        float(np.abs(said - seen).sum() / sizes.sum()),
        tuple(zip((said / sizes).tolist(), (seen / sizes).tolist(), strict=True)),
    )


def _threshold(scores: np.ndarray, trusted: np.ndarray, weights: np.ndarray, precision: float) -> float:
    """The highest score up to which at least that share of the statements is distrust, or 0."""
    values, level = np.unique(scores, return_inverse=True)
    foes, everyone = (np.cumsum(np.bincount(level, side)) for side in (weights * ~trusted, weights))
    return float(values[foes >= precision * everyone].max(initial=0))


def auc_fraction(level: np.ndarray, trusted: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The weight of the pairs in which a trust ranks above a distrust, and that of all. `level` ranks the scores."""
    friends, foes = (np.bincount(level, weights * side) for side in (trusted, ~trusted))
    return float(friends @ (np.cumsum(foes) - foes / 2)), friends.sum() * foes.sum()


def _auc(scores: np.ndarray, trusted: np.ndarray, weights: np.ndarray) -> float | None:
    return _ratio(*auc_fraction(np.unique(scores, return_inverse=True)[1], trusted, weights))


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom else None
