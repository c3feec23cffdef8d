import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from scipy.stats import ttest_rel
from typer.testing import CliRunner

from tests.cluster import local_cluster
from tests.models.planted import planted
from tests.models.small_graphs import small_data
from trustgraph.cli.commands.experiment import experiment as command
from trustgraph.compute.sparse import pair_keys, row_of_cells, with_values
from trustgraph.core.errors import InputError
from trustgraph.core.progress import listening, silent
from trustgraph.evaluation.experiments import running as experiments
from trustgraph.evaluation.experiments.design import COMPARED, Design, grid
from trustgraph.evaluation.experiments.running import experiment
from trustgraph.evaluation.experiments.trial import Setup, Trial, run_trial, trial_data
from trustgraph.inference import with_inferred
from trustgraph.models.baselines import mrwrf
from trustgraph.schema.settings import InferenceSettings

DATA = planted(users=80, items=40, ratings_per_user=8, friends=4)
SETUP = Setup(with_inferred(DATA), InferenceSettings(), seed=0, most_tested=None)
SMALL = Design(
    runs=3,
    rating_shares=(0.3, 0.5, 0.8),
    edge_shares=(0.5, 1.0),
    parameters={"alpha": (0.1, 0.9), "ridge": (0.1,), "learning_rate": (1e-4, 10.0)},
    grids={"biases": grid(item_ridge=(0.01, 5.0, 1000.0)), "mrwrf": grid(alpha=(0.5, 5.0))},
)
MODELS = ["biases", "mrwrf"]


@pytest.fixture(autouse=True, scope="module")
def small_plan():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experiments, "FULL", SMALL)
        patch.setattr(mrwrf, "MOST_STEPS", 250)
        patch.setattr(mrwrf, "UNVALIDATED_STEPS", 20)
        yield


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return experiment(DATA, tmp_path_factory.mktemp("experiment"), models=MODELS)


@pytest.fixture
def no_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)


def cells(matrix):
    return set(pair_keys(row_of_cells(matrix), matrix.indices))


def test_no_test_rating_reaches_training_or_the_choice_of_settings():
    search_train, validation = trial_data(SETUP, Trial(0, "nmf", {}, 0.5, validating=True))
    assert not cells(search_train.ratings) & cells(validation)
    for share in (0.5, 0.9):
        train, test = trial_data(SETUP, Trial(0, "nmf", {}, share))
        assert train.ratings.nnz == round(share * DATA.ratings.nnz)
        assert cells(test) == cells(DATA.ratings) - cells(train.ratings)
        assert cells(search_train.ratings) | cells(validation) <= cells(train.ratings)
    assert cells(trial_data(SETUP, Trial(1, "nmf", {}, 0.9))[1]) != cells(test)


def test_trust_is_inferred_again_from_the_edges_that_a_run_keeps():
    train, _ = trial_data(SETUP, Trial(0, "mrwrf", {}, 0.5, edge_share=0.4))
    assert (train.trust.nnz, train.distrust.nnz) == (round(0.4 * DATA.trust.nnz), round(0.4 * DATA.distrust.nnz))
    assert cells(train.inferred) == cells(with_inferred(train).inferred) != cells(SETUP.data.inferred)


def test_settings_are_those_with_the_least_validation_error(report):
    for row in report.runs.query("model == 'biases' and study == 'ratings'").itertuples():
        share = min(row.value, 0.5)
        best = min(
            SMALL.grids["biases"],
            key=lambda settings: run_trial(SETUP, Trial(row.run, "biases", settings, share, validating=True)).rmse,
        )
        assert row.settings["item_ridge"] == best["item_ridge"]
        assert row.rmse == run_trial(SETUP, Trial(row.run, "biases", best, row.value)).rmse


def test_results_are_means_with_paired_t_tests(report):
    at = "study == 'ratings' and value == 0.8 and model == @model"
    ours, theirs = (report.runs.query(at, local_dict={"model": model}) for model in ("mrwrf", "biases"))
    [row] = report.results.query(at, local_dict={"model": "biases"}).itertuples()
    assert (row.mae, row.rmse) == pytest.approx((theirs["mae"].mean(), theirs["rmse"].mean()))
    assert row.p_rmse == pytest.approx(ttest_rel(ours["rmse"], theirs["rmse"]).pvalue)
    assert len(ours) == 3 and (ours["growth"] > 1).all()


def test_each_study_varies_what_it_names(report):
    for name in SMALL.parameters:
        rows = report.runs.query("study == @name")
        assert [settings[name] for settings in rows["settings"]] == rows["value"].tolist()
    switches = report.runs.query("study == 'similarity' and run == 0")["settings"]
    assert [settings["similarity"] for settings in switches] == [True, False]


def test_a_rate_that_diverges_is_reported_where_it_is_studied_and_cut_elsewhere(report):
    assert report.results.query("study == 'learning_rate'")["rmse"].isna().tolist() == [False, True]
    assert "The model mrwrf diverges on this data at learning_rate 10; try 1." in report.lines()
    assert run_trial(SETUP, Trial(0, "mrwrf", {"alpha": 1e4}, 0.5)).settings["learning_rate"] < 1e-4


def test_tables_and_plots_are_written(report):
    results, runs, *plots = report.files
    pd.testing.assert_frame_equal(pd.read_csv(results), report.results, check_dtype=False)
    assert pd.read_csv(runs)["settings"].map(json.loads).tolist() == report.runs["settings"].tolist()
    assert [plot.read_bytes()[:4] for plot in plots] == [b"\x89PNG"] * 3


def test_an_interrupted_experiment_resumes_to_the_same_table(report, tmp_path, no_matplotlib, caplog):
    lines = (report.files[0].parent / "trials.jsonl").read_text().splitlines()
    (tmp_path / "trials.jsonl").write_text("\n".join(lines[:-10])[:-25])
    totals = []
    with listening(lambda name, total: totals.append((name, total)) or silent(name, total)):
        resumed = experiment(DATA, tmp_path, models=MODELS)
        experiment(DATA, tmp_path, models=MODELS)
    assert [(name, total) for name, total in totals if name.startswith(("Choosing", "Testing"))] == [
        ("Testing models", 11)
    ]
    pd.testing.assert_frame_equal(resumed.results, report.results)
    assert [path.name for path in resumed.files] == ["results.csv", "runs.csv"]
    assert "they need the `plot` extra" in caplog.text


@pytest.mark.parametrize(
    "change",
    [
        {"data": replace(DATA, ratings=with_values(DATA.ratings, DATA.ratings.data[::-1].copy()))},
        {"data": replace(DATA, trust=2 * DATA.trust)},
        {"data": replace(DATA, distrust=DATA.distrust.T.tocsr())},
        {"seed": 1},
        {"quick": True},
        {"inference": InferenceSettings(top_k=3)},
    ],
)
def test_a_folder_of_other_data_or_settings_is_refused_and_kept(report, change):
    folder = report.files[0].parent
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError, match="holds an experiment with other data"):
        experiment(**{"data": DATA, "folder": folder, "models": MODELS} | change)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_bad_input_gets_a_sentence(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    for arguments, message in [
        ({"folder": tmp_path}, "holds other files"),
        ({"folder": tmp_path / "results.csv"}, "can't be written to"),
        ({"models": ["svd"]}, "no model 'svd'"),
        ({"models": []}, "at least one model"),
        ({"runs": 0}, "runs must be greater than or equal to 1"),
        ({"data": small_data(0, 5, 4)}, "at least 20 ratings"),
    ]:
        with pytest.raises(InputError, match=message):
            experiment(**{"data": DATA} | arguments)
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_a_dask_cluster_gives_the_same_table():
    settings = {"models": ["biases", "trustneighbours", "jnmfsg"], "quick": True}
    with local_cluster(1) as cluster:
        spread = experiment(DATA, scheduler=cluster.scheduler_address, **settings)
    pd.testing.assert_frame_equal(spread.runs, experiment(DATA, **settings).runs, rtol=1e-12)


def test_the_command_runs_the_papers_models_on_files(request, tmp_path, monkeypatch, no_matplotlib):
    monkeypatch.chdir(tmp_path)
    app, examples = typer.Typer(), request.config.rootpath / "examples"
    app.command()(command)
    files = ["--edges", str(examples / "edges.csv"), "--ratings", str(examples / "ratings.csv")]
    result = CliRunner().invoke(app, [*files, "--quick", "--runs", "1", "--json"], catch_exceptions=False)
    rows = [row for row in json.loads(result.stdout)["results"] if (row["study"], row["value"]) == ("edges", 0.4)]
    assert tuple(row["model"] for row in rows) == COMPARED
    assert np.isfinite([row["rmse"] for row in rows]).all()
    assert (tmp_path / "experiment-quick" / "results.csv").exists()
