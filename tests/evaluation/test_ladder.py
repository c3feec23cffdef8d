import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from tests.models.planted import dated, planted, shuffled, without
from trustgraph import InputError, Recommender
from trustgraph.cli.commands.evaluate import evaluate as evaluate_command
from trustgraph.evaluation import evaluate
from trustgraph.evaluation.splits import SPLITS, make_splits
from trustgraph.models.baselines import Biases

EXAMPLES = Path(__file__).parents[2] / "examples"
RUNGS = ["popularity or biases", "no trust", "direct trust", "plus inferred", "plus distrust"]
SMALL = planted(users=40, items=30, ratings_per_user=5)
FEW_EDGES = planted(users=4000, items=120, ratings_per_user=3, friends=1.5, foes=4)


def quick():
    return Recommender(factors=8, rating_factors=4, sweeps=4, list_ridge=3, protect=False)


def test_on_planted_data_trust_gains_and_no_step_loses():
    result = evaluate(FEW_EDGES, quick(), test_share=0.4)
    steps = result.table.query("group == 'all users' and measure in ['RMSE', 'NDCG@10']")
    assert list(steps["rung"]) == RUNGS * 2
    errors, lists = list(steps["effect"][1:5]), list(steps["effect"][6:])
    assert lists[:2] == ["better"] * 2 and "worse" not in lists
    assert steps["value"].iloc[7] == steps["value"].iloc[8]  # Lists don't read TRUST_INF.
    # Inferred trust and distrust reach ratings only through the factors, of which so few ratings make little.
    assert errors[:2] == ["better"] * 2 and "worse" not in errors
    assert result.helped and result.verdict.startswith("Trust helped: RMSE went from")
    assert set(result.table["group"]) == {"all users", "1 to 4 ratings", "no ratings"}
    assert set(result.table["measure"]) == {"MAE", "RMSE", "NDCG@10", "recall@10", "coverage"}


def test_with_shuffled_edges_there_is_no_gain():
    result = evaluate(shuffled(FEW_EDGES), quick(), test_share=0.4)
    assert not result.helped and result.verdict.startswith("Trust did not help")
    assert "better" not in set(result.table.query("rung in @RUNGS[2:]")["effect"])


def test_harm_is_reported():
    swapped = replace(FEW_EDGES, trust=FEW_EDGES.distrust, distrust=FEW_EDGES.trust)
    forced = {"list_blend": {"friends": 1, "popular": 0.01}, "rating_blend": {"friend_bias": 0}}
    model = Recommender(**quick().settings | forced | {"ridge": 12, "pull": 0, "inferred_pull": 0, "push": 0})
    result = evaluate(swapped, model, "new-user")
    assert not result.helped and result.verdict.startswith("Trust hurt: NDCG@10")


@pytest.mark.parametrize("split", SPLITS)
def test_each_rung_sees_its_edges_and_no_test_rating(split):
    fits = []

    class Watched(Biases):
        def fit(self, data):
            fits.append(data)
            return super().fit(data)

    model = Watched()
    evaluate(dated(SMALL), model, split, folds=3)
    parts = make_splits(dated(SMALL), split, folds=3)
    assert len(fits) == 4 * len(parts)
    for place, data in enumerate(fits):
        assert data.ratings.multiply(parts[place // 4].pairs).nnz == 0
        assert [edges.nnz > 0 for edges in (data.trust, data.inferred, data.distrust)] == [
            place % 4 > k for k in range(3)
        ]
    assert model._fitted is None


def test_the_table_holds_the_models_own_error():
    split = make_splits(SMALL)[0]
    test = split.test.tocoo()
    misses = (
        Biases(user_ridge=1).fit(split.train).predict(SMALL.users.ids[test.row], SMALL.items.ids[test.col]) - test.data
    )
    table = evaluate(SMALL, Biases(user_ridge=1)).table.set_index(["group", "measure", "rung"])["value"]
    assert table["all users", "MAE", "no trust"] == pytest.approx(np.abs(misses).mean())
    assert table["all users", "RMSE", "no trust"] == pytest.approx(np.sqrt(np.mean(misses**2)))


def test_dated_data_is_split_by_time_and_compared_with_what_is_rated_lately():
    result = evaluate(dated(planted(users=300), lifetime=30), "biases", test_share=0.03)
    steps = result.table.query("group == 'all users' and measure == 'NDCG@10'")
    assert result.split == "time" and list(steps["rung"]) == [RUNGS[0], "most rated lately", *RUNGS[1:]]
    assert steps["effect"].iloc[1] == "better"


def test_events_get_list_measures_only_and_missing_edges_are_named():
    result = evaluate(without(replace(SMALL, events=SMALL.ratings), "ratings", "distrust"), n=3, list_users=9)
    assert set(result.table["measure"]) == {"NDCG@3", "recall@3", "coverage"}
    assert result.table["users"].max() == 9
    assert "The data has no edges to add at: plus distrust." in result.lines()


def test_data_with_no_edges_gets_no_verdict_on_them():
    assert "no trust or distrust" in evaluate(without(SMALL, "trust", "distrust"), "biases", liked=99).verdict


@pytest.mark.parametrize("arguments", [{"model": "magic"}, {"n": 0}, {"liked": np.nan}, {"list_users": 0}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        evaluate(SMALL, **arguments)


def run(*arguments):
    app = typer.Typer()
    app.command()(evaluate_command)
    files = ["--edges", EXAMPLES / "edges.csv", "--ratings", EXAMPLES / "ratings.csv"]
    return CliRunner().invoke(app, [str(argument) for argument in (*files, *arguments)], catch_exceptions=False)


def test_the_command_writes_a_table_and_a_plot(tmp_path):
    printed = json.loads(run("--out", tmp_path / "out", "--split", "k-fold", "--set", "factors=4", "--json").stdout)
    table = pd.read_csv(tmp_path / "out" / "ladder.csv")
    assert list(table["value"]) == pytest.approx([row["value"] for row in printed["table"]])
    assert (tmp_path / "out" / "ladder.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_takes_ones_own_test_set(tmp_path):
    (tmp_path / "test.csv").write_text("user;item;rating\nnia;Dune;5\nstranger;Alien;2\n")
    printed = json.loads(run("--out", tmp_path, "--test-ratings", tmp_path / "test.csv", "--json").stdout)
    assert (printed["split"], printed["table"][0]["users"]) == ("given", 2)
    with pytest.raises(InputError, match="not both"):
        run("--out", tmp_path, "--test-ratings", tmp_path / "test.csv", "--split", "random")


def test_without_matplotlib_the_command_says_so_and_keeps_the_table(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run("--out", tmp_path, "--model", "biases")
    assert "`plot` extra" in result.stderr and "Trust did not help" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["ladder.csv"]


def test_the_command_refuses_a_folder_that_it_cannot_write(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="can't be written to"):
        run("--out", tmp_path / "file")
