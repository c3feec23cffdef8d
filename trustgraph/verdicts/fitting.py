"""Fit chances to the graph's own past."""

from dataclasses import replace

import numpy as np
import scipy
from scipy.special import expit, log_expit

from trustgraph.compute.sparse import cells_at, keep_cells, row_of_cells
from trustgraph.core.dates import is_dated, now
from trustgraph.core.progress import task
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.inference.holdout import Statements
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import OF_COMMUNITY, OF_VIEWER, Amounts, Witnesses
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.rules import chances, grounds, has_real_objection, level
from trustgraph.verdicts.trials import Trial, by_fold, by_week, joined

LEAST_OF_EACH_SIGN = 30
# Walks for one fit: this many over the number of statements, within bounds.
_WALK_BUDGET, _WALKS = 2_000_000_000, (1000, 20_000)
_RIDGE = 1.0
# In a precision, the surest warnings make up for the others, which could be of targets that are likely fine.
_THRESHOLDS = (0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
# A ground's precision must hold with a confidence of 95%.
_STANDARD_ERRORS = 1.645
# A speaker's statements count in full from this repute up, so that fakes behind a fooled member can't swamp a fit.
_FULL_REPUTE, _LEAST_STANDING = 0.05, 0.005
# One speaker's statements in one trial count for no more than so many, so that a flood can't either.
_MOST_LESSONS = 50


def with_standing(graph: SignedGraph, anchors: np.ndarray) -> SignedGraph:
    """Only what is verified or said by speakers with standing, and not struck. Even the split goes by these alone."""
    community = Community(graph, anchors)
    heard = (community.standing >= _LEAST_STANDING) | community.is_vetted
    trust, distrust = (heard[row_of_cells(getattr(graph, sign))] | graph.marked("verified", sign) for sign in SIGNS)
    distrust &= ~graph.marked("struck", "distrust")
    return replace(graph, trust=keep_cells(graph.trust, trust), distrust=keep_cells(graph.distrust, distrust))


def walks_for(graph: SignedGraph) -> int:
    return int(np.clip(_WALK_BUDGET // max(graph.trust.nnz, 1), *_WALKS))


def heard_in(trial: Trial, community: Community) -> Amounts:
    """The evidence on each held statement, with its outcome under "trusted" and its weight under "weights"."""
    held = trial.held
    amounts = Witnesses.of(community).amounts(held.sources, held.targets)
    return amounts | {"trusted": held.trusted, "weights": trial.weights, "speaker": held.sources}


def calibrate(graph: SignedGraph, anchors: np.ndarray, precision: float, split: str | None = None) -> Calibration:
    """The second pass needs a fit, so the fit hears the first. Each week of the past has its own quorum."""
    graph, anchors = _in_order_of_standing(with_standing(graph, anchors), anchors)
    community, everything, rng = Community(graph, anchors), Statements.of(graph), np.random.default_rng(0)
    scale, cap = community.scale, community.testimony.cap
    split = split or ("time" if is_dated(everything.times) else "random")
    unfitted = Calibration(scale, cap, {}, {}, {}, precision, 0, split, now())
    if not _enough(everything.trusted):
        return unfitted

    def lessons(trial: Trial) -> Amounts:
        speakers = trial.held.sources
        heed = np.minimum(community.repute[speakers] / _FULL_REPUTE, 1)
        if "verified" in graph.marks:
            heed = np.maximum(heed, cells_at(graph.marks["verified"], speakers, trial.held.targets) > 0)
        heed *= np.minimum(_MOST_LESSONS / np.bincount(speakers)[speakers], 1)
        return heard_in(trial, Community(trial.graph, anchors, unfitted)) | {"weights": trial.weights * heed}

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
    opposed, chance = has_real_objection(rows), chances(rows, fit)

    def earned(holds: np.ndarray) -> float:
        for most in _THRESHOLDS:
            if _least_precision(rows, opposed & holds & (chance < most)) >= precision:
                return most
        return 0.0

    return replace(fit, avoid_at={ground: earned(holds) for ground, holds in grounds(rows).items()})


def with_quorum(graph: SignedGraph, anchors: np.ndarray, fit: Calibration) -> tuple[Calibration, Judge]:
    """The fit with the quorum that the anchors alone can meet, and the judge whose introducers are to be kept."""
    judge = Judge(graph, anchors, fit)
    return replace(fit, quorum=judge.community.quorum), judge


def _least_precision(rows: Amounts, warned: np.ndarray) -> float:
    """Wilson's lower bound. Each speaker counts once, as a long list of mutes shows only one person's taste."""
    speakers, own, said = np.unique(rows["speaker"][warned], return_inverse=True, return_counts=True)
    if not len(speakers):
        return 0.0
    right = min((np.bincount(own, ~rows["trusted"][warned]) / said).mean(), 1)
    doubt = _STANDARD_ERRORS**2 / len(speakers)
    return float((right + doubt / 2 - np.sqrt(doubt * right * (1 - right) + doubt**2 / 4)) / (1 + doubt))


def _in_order_of_standing(graph: SignedGraph, anchors: np.ndarray) -> tuple[SignedGraph, np.ndarray]:
    """Samples go by position, and so would else depend on how ids are spelled."""
    standing = Community(graph, anchors).standing
    keys = [side @ standing for side in (graph.distrust, graph.distrust.T, graph.trust)]
    places = np.argsort(np.lexsort(np.round([*keys, standing], 9)))
    return graph.renumbered(places), np.sort(places[anchors])


def _enough(trusted: np.ndarray) -> bool:
    return min(trusted.sum(), (~trusted).sum()) >= LEAST_OF_EACH_SIGN


def _logistic(amounts: Amounts, signs: dict[str, int], trusted: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """Signs are fixed, so that support never lowers a chance. A free fit can rank one viewer's targets backwards."""
    names = ["base", *signs]
    design = np.column_stack([level(amounts, name) for name in names]) * np.where(trusted, 1, -1)[:, None]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        margins = design @ coefficients
        value = _RIDGE * coefficients @ coefficients / 2 - weights @ log_expit(margins)
        return value, _RIDGE * coefficients - (weights * expit(-margins)) @ design

    bounds = [(None, None), *((0, None) if sign > 0 else (None, 0) for sign in signs.values())]
    best = scipy.optimize.minimize(
        loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12}
    )
    return dict(zip(names, best.x.tolist(), strict=True))
