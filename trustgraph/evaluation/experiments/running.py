"""The first paper's section 5, on any data: three figures and the run without S."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from trustgraph.compute.cluster import spread
from trustgraph.compute.sparse import empty_csr
from trustgraph.compute.threads import one_blas_thread
from trustgraph.core.checks import Seed, Switch, checked, whole
from trustgraph.core.errors import InputError
from trustgraph.core.progress import task
from trustgraph.evaluation.experiments.design import COMPARED, FULL, HALF, PROPOSED, QUICK, WITHOUT_S, Design, Settings
from trustgraph.evaluation.experiments.journal import Journal, fingerprint, key
from trustgraph.evaluation.experiments.report import ExperimentReport, summarise
from trustgraph.evaluation.experiments.trial import IGNORES_EDGES, USES_INFERRED, Setup, Trial, run_trial
from trustgraph.inference import with_inferred
from trustgraph.models.base import require_matrices
from trustgraph.models.catalog import model_class
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings

logger = logging.getLogger(__name__)

FEWEST_RATINGS = 20


@dataclass(frozen=True)
class Point:
    """One run's part of one point of a figure. The trial's settings are those that the study fixes."""

    study: str
    value: float
    label: str
    trial: Trial


def experiment(
    data: Matrices,
    folder: str | Path | None = None,
    *,
    models: str | Iterable[str] | None = None,
    runs: int | None = None,
    quick: bool = False,
    seed: int = 0,
    inference: InferenceSettings | None = None,
    scheduler: str | None = None,
) -> ExperimentReport:
    """Repeat the studies of Rafailidis and Crestani: error by the share of ratings, by that of edges, and by
    parameter.

    Each run draws its own split, and chooses each model's settings on a part of its training ratings. It infers
    trust from the edges that it keeps, so `data.inferred` is never read.

    Args:
        data: The ratings, events and statements.
        folder: Where to write tables, plots and a journal, from which a second call resumes. A folder that holds
            anything else is refused.
        models: Names of models. By default they are the paper's nine, and biases.
        runs: How many runs. By default there are five.
        quick: Two runs, with fewer points, default settings and at most 2,000 test ratings.
        seed: The seed of every random choice.
        inference: How to infer trust. By default it is the paper's way.
        scheduler: The address of a Dask scheduler to compute on.

    Returns:
        The means with their p-values, and each run.

    Raises:
        InputError: If an argument can't be used.
    """
    require_matrices(data)
    data.require_shared_users()
    plan = QUICK if checked("quick", quick, Switch) else FULL
    runs, seed = checked("runs", plan.runs if runs is None else runs, whole(ge=1, le=1000)), checked("seed", seed, Seed)
    names = _model_names(models)
    if data.ratings.nnz < FEWEST_RATINGS:
        raise InputError(f"An experiment needs at least {FEWEST_RATINGS} ratings, and the data has {data.ratings.nnz}.")
    inference = InferenceSettings().updated(paper=True) if inference is None else inference
    if not isinstance(inference, InferenceSettings):
        raise InputError(f"inference must be an InferenceSettings, not {inference!r}.")
    folder = None if folder is None else Path(folder)
    try:
        journal = Journal(folder, fingerprint(data, plan=asdict(plan), seed=seed, inference=asdict(inference)))
    except OSError as error:
        raise _unwritable(folder, error) from error

    data = replace(data, events=empty_csr(data.events.shape), inferred=empty_csr(data.trust.shape))
    if set(names) & set(USES_INFERRED):
        data = with_inferred(data, inference)
    setup = Setup(data, inference, seed, plan.most_tested)
    points = [point for run in range(runs) for point in _points(plan, names, run)]
    searches = [_candidates(plan, point) for point in points]
    _run_missing("Choosing settings", [trial for search in searches for trial in search], setup, journal, scheduler)
    trials = [_chosen(point, search, journal) for point, search in zip(points, searches, strict=True)]
    _run_missing("Testing models", trials, setup, journal, scheduler)

    table = pd.DataFrame(
        {"study": point.study, "value": point.value, "model": point.label, "run": trial.run} | asdict(journal[trial])
        for point, trial in zip(points, trials, strict=True)
    ).astype({"mae": float, "rmse": float, "growth": float})
    results = summarise(table)
    try:
        return ExperimentReport(results, table, _write(results, table, folder) if folder else [])
    except OSError as error:
        raise _unwritable(folder, error) from error


def _model_names(models: str | Iterable[str] | None) -> list[str]:
    given = COMPARED if models is None else [models] if isinstance(models, str) else list(models)
    if not given:
        raise InputError("Name at least one model.")
    return list(dict.fromkeys(model_class(name).name for name in given))


def _points(plan: Design, models: list[str], run: int) -> Iterator[Point]:
    for share in plan.rating_shares:
        for model in models:
            yield Point("ratings", share, model, Trial(run, model, {}, share))
    for share in plan.edge_shares:
        for model in models:
            yield Point("edges", share, model, Trial(run, model, {}, HALF, 1.0 if model in IGNORES_EDGES else share))
    if PROPOSED in models:
        for name, values in plan.parameters.items():
            for value in values:
                yield Point(name, value, PROPOSED, Trial(run, PROPOSED, {name: value}, HALF))
        yield Point("similarity", HALF, PROPOSED, Trial(run, PROPOSED, {}, HALF))
        yield Point("similarity", HALF, WITHOUT_S, Trial(run, PROPOSED, {"similarity": False}, HALF))


def _candidates(plan: Design, point: Point) -> list[Trial]:
    """The validation trials among which a point's settings are chosen.

    Shares above a half reuse the search at a half, whose ratings are all among their training ratings.
    """
    trial = point.trial
    search = Trial(trial.run, trial.model, {}, min(trial.rating_share, HALF), validating=True)
    if point.study in plan.parameters:
        # The other parameters stay as printed, and only the number of steps is chosen. That depends on the rate.
        return [] if point.study == "learning_rate" else [search]
    return [replace(search, settings=settings | trial.settings) for settings in plan.grids.get(trial.model, [])]


def _chosen(point: Point, candidates: list[Trial], journal: Journal) -> Trial:
    fitted = [candidate for candidate in candidates if journal[candidate].failure is None]
    if not fitted:
        return point.trial
    best = min(fitted, key=lambda candidate: journal[candidate].rmse or 0.0)
    # What a model chose for itself, such as its number of steps, holds only for that many ratings.
    settings: Settings = journal[best].settings if best.rating_share == point.trial.rating_share else best.settings
    return replace(point.trial, settings=settings | point.trial.settings)


def _run_missing(name: str, trials: list[Trial], setup: Setup, journal: Journal, scheduler: str | None) -> None:
    distinct = list({key(trial): trial for trial in trials}.values())
    missing = [trial for trial in distinct if trial not in journal]
    if len(missing) < len(distinct):
        logger.info("%s: %d of %d fits were done before.", name, len(distinct) - len(missing), len(distinct))
    if not missing:
        return
    with task(name, len(missing)) as advance, one_blas_thread():
        for outcome, trial in zip(spread(run_trial, setup, missing, scheduler), missing, strict=True):
            journal[trial] = outcome
            advance(1)


def _write(results: pd.DataFrame, runs: pd.DataFrame, folder: Path) -> list[Path]:
    paths = [folder / "results.csv", folder / "runs.csv"]
    results.to_csv(paths[0], index=False)
    runs.assign(settings=runs["settings"].map(json.dumps)).to_csv(paths[1], index=False)
    if find_spec("matplotlib") is None:
        logger.warning("No plots were drawn: they need the `plot` extra. Run `pip install matplotlib` and this again.")
        return paths
    from trustgraph.evaluation.experiments.figures import draw_figures

    return paths + draw_figures(results, folder)


def _unwritable(folder: Path | None, error: OSError) -> InputError:
    return InputError(f"The folder {folder} can't be written to: {error.strerror}.")
