"""One fit and its errors. A trial depends on nothing but itself and the setup, so it can run anywhere."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import empty_csr, keep_cells
from trustgraph.core.errors import DivergedError, ModelError
from trustgraph.evaluation.experiments.design import Settings
from trustgraph.evaluation.metrics import errors, mae, rmse
from trustgraph.inference import with_inferred
from trustgraph.models.base import Model
from trustgraph.models.catalog import make_model
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings

USES_INFERRED = ("mrwrf", "recommender", "trustneighbours")
IGNORES_EDGES = ("biases", "nmf", "popularity")
VALIDATION_SHARE = 0.2
_RATINGS, _TRUST, _DISTRUST, _MODEL = range(4)


@dataclass(frozen=True)
class Setup:
    """What all trials share. `data.inferred` comes from all of the edges, by `inference`."""

    data: Matrices
    inference: InferenceSettings
    seed: int
    most_tested: int | None


@dataclass(frozen=True)
class Trial:
    """Fit `model` on a share of one run's ratings and edges, and test it on the other ratings.

    With `validating`, it is tested on a fifth of its share instead, and never meets the other ratings.
    """

    run: int
    model: str
    settings: Settings
    rating_share: float
    edge_share: float = 1.0
    validating: bool = False


@dataclass(frozen=True)
class TrialResult:
    """`settings` has those that the model chose too. `growth` is (trust + inferred) / trust, where inferred is used."""

    settings: Settings
    mae: float | None = None
    rmse: float | None = None
    growth: float | None = None
    failure: str | None = None


def run_trial(setup: Setup, trial: Trial) -> TrialResult:
    train, test = trial_data(setup, trial)
    try:
        model = _fitted(trial, train, int(_random(setup, trial, _MODEL).integers(2**63)))
        missed = errors(model, test)
    except ModelError as error:
        return TrialResult(trial.settings, failure=str(error))
    growth = 1 + train.inferred.nnz / train.trust.nnz if trial.model in USES_INFERRED and train.trust.nnz else None
    return TrialResult(model.report.settings, mae(missed), rmse(missed), growth)


def trial_data(setup: Setup, trial: Trial) -> tuple[Matrices, csr_array]:
    """The training data and the test ratings. Within a run, a smaller share is part of each larger one."""
    data = setup.data
    places = _random(setup, trial, _RATINGS).permutation(data.ratings.nnz)
    first, last = round(trial.rating_share * len(places)), len(places)
    if trial.validating:
        first, last = round(first * (1 - VALIDATION_SHARE)), first
    if setup.most_tested:
        last = min(last, first + setup.most_tested)
    train = replace(data, ratings=keep_cells(data.ratings, places < first))
    if trial.edge_share < 1:
        trust, distrust = (
            keep_cells(
                edges, _random(setup, trial, stream).permutation(edges.nnz) < round(trial.edge_share * edges.nnz)
            )
            for edges, stream in ((data.trust, _TRUST), (data.distrust, _DISTRUST))
        )
        train = replace(train, trust=trust, distrust=distrust, inferred=empty_csr(trust.shape))
        if trial.model in USES_INFERRED:
            train = with_inferred(train, setup.inference)
    return train, keep_cells(data.ratings, (first <= places) & (places < last))


def _fitted(trial: Trial, train: Matrices, seed: int) -> Model:
    """The fitted model. A learning rate that diverges is cut to a tenth, up to twice, unless it is being studied."""
    model = make_model(trial.model, seed=seed, **trial.settings)
    for _ in range(0 if list(trial.settings) == ["learning_rate"] else 2):
        try:
            return model.fit(train)
        except DivergedError:
            slower = {"learning_rate": model.settings["learning_rate"] / 10, "steps": None}
            model = make_model(trial.model, seed=seed, **model.settings | slower)
    return model.fit(train)


def _random(setup: Setup, trial: Trial, stream: int) -> np.random.Generator:
    return np.random.default_rng([setup.seed, trial.run, stream])
