"""Fit chances to the graph's own past."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.core.dates import is_dated, now
from trustgraph.core.progress import task
from trustgraph.inference.graph import SignedGraph
from trustgraph.inference.holdout import Statements
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import OF_COMMUNITY, OF_VIEWER, Amounts, Witnesses
from trustgraph.verdicts.rules import chances, has_real_objection, levels
from trustgraph.verdicts.trials import Trial, by_fold, by_week, joined

LEAST_OF_EACH_SIGN = 30
# Walks for one fit: this many over the number of statements, within bounds.
_WALK_BUDGET, _WALKS = 2_000_000_000, (1000, 20_000)
_RIDGE = 1.0
# In a precision, the surest warnings make up for the others, which could be of targets that are likely fine.
_HIGHEST_AVOIDED = 0.7
# A speaker's statements count in full from this say up, so that fakes behind a fooled member can't swamp a fit.
_FULL_SAY, _LEAST_STANDING = 0.05, 0.005
# One speaker's statements in one trial count for no more than so many, so that a flood can't either.
_MOST_LESSONS = 50


def with_standing(graph: SignedGraph, anchors: np.ndarray) -> SignedGraph:
    """Only the statements of speakers with standing. Even the split goes by these alone."""
    community = Community(graph, anchors)
    heard = (community.standing >= _LEAST_STANDING) | community.is_vetted
    trust, distrust = (keep_cells(side, heard[row_of_cells(side)]) for side in (graph.trust, graph.distrust))
    return replace(graph, trust=trust, distrust=distrust)


def walks_for(graph: SignedGraph) -> int:
    return int(np.clip(_WALK_BUDGET // max(graph.trust.nnz, 1), *_WALKS))


def heard_in(trial: Trial, community: Community) -> Amounts:
    """The evidence on each held statement, with its outcome under "trusted" and its weight under "weights"."""
    held = trial.held
    amounts = Witnesses(community).amounts(held.sources, held.targets)
    return amounts | {"trusted": held.trusted, "weights": trial.weights}


def calibrate(graph: SignedGraph, anchors: np.ndarray, precision: float, split: str | None = None) -> Calibration:
    """The second pass needs a fit, so the fit hears the first."""
    graph = with_standing(graph, anchors)
    community, everything, rng = Community(graph, anchors), Statements.of(graph), np.random.default_rng(0)
    scale, cap = community.scale, community.testimony.cap
    split = split or ("time" if is_dated(everything.times) else "random")
    unfitted = Calibration(scale, cap, {}, {}, 0.0, precision, 0, split, now())
    if not _enough(everything.trusted):
        return unfitted

    def lessons(trial: Trial) -> Amounts:
        speakers = trial.held.sources
        heed = np.minimum(community.say[speakers] / _FULL_SAY, 1)
        heed *= np.minimum(_MOST_LESSONS / np.bincount(speakers)[speakers], 1)
        return heard_in(trial, Community(trial.graph, anchors, scale, cap)) | {"weights": trial.weights * heed}

    by_time = split == "time" and not np.isnan(everything.times).all()
    trials = by_week(graph, everything, walks_for(graph), rng) if by_time else by_fold(graph, walks_for(graph), rng)
    with task("Calibrating"):
        rows = joined(map(lessons, trials))
    trusted, weights = rows["trusted"], rows["weights"]
    if not _enough(trusted):
        return unfitted
    fit = replace(
        unfitted,
        personal=_logistic(rows, OF_COMMUNITY | OF_VIEWER, trusted, weights * rows["speaks"]),
        community=_logistic(rows, OF_COMMUNITY, trusted, weights),
        statements=len(trusted),
    )
    opposed = has_real_objection(rows)
    avoid_at = threshold(chances(rows, fit)[opposed], trusted[opposed], weights[opposed], precision)
    return replace(fit, avoid_at=min(avoid_at, _HIGHEST_AVOIDED))


def threshold(scores: np.ndarray, trusted: np.ndarray, weights: np.ndarray, precision: float) -> float:
    """The highest score up to which at least that share of the statements is distrust, or 0."""
    values, level = np.unique(scores, return_inverse=True)
    foes, everyone = (np.cumsum(np.bincount(level, side)) for side in (weights * ~trusted, weights))
    return float(values[foes >= precision * everyone].max(initial=0))


def _enough(trusted: np.ndarray) -> bool:
    return min(trusted.sum(), (~trusted).sum()) >= LEAST_OF_EACH_SIGN


def _logistic(amounts: Amounts, signs: dict[str, int], trusted: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """Signs are fixed, so that support never lowers a chance. A free fit can rank one viewer's targets backwards."""
    names = ["base", *signs]
    design = levels(amounts, signs) * np.where(trusted, 1, -1)[:, None]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        margins = design @ coefficients
        value = _RIDGE * coefficients @ coefficients / 2 - weights @ log_expit(margins)
        return value, _RIDGE * coefficients - (weights * expit(-margins)) @ design

    bounds = [(None, None), *((0, None) if sign > 0 else (None, 0) for sign in signs.values())]
    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12})
    return dict(zip(names, best.x.tolist(), strict=True))
