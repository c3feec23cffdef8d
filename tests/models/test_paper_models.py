"""What holds for all of the two papers' models, beyond the contract."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.datasets import matrices
from tests.models.planted import planted, shuffled
from tests.models.small_graphs import all_pairs, small_data
from trustgraph.compute.sparse import with_values
from trustgraph.core.errors import InputError
from trustgraph.evaluation.metrics import errors, rmse
from trustgraph.evaluation.splits import random_split
from trustgraph.inference import with_inferred
from trustgraph.models import baselines
from trustgraph.models.catalog import MODELS, make_model

NAMES = [name for name in MODELS if name not in ("recommender", "popularity", "biases")]
# MRW-RF's printed rate would take thousands of steps here, and its switch H is off for most users with many foes.
PAPER_MODEL = ({"learning_rate": 2e-3, "steps": 200, "alpha": 5.0}, {"friends": 6, "foes": 1})
PLANTED = {"mrwrf": PAPER_MODEL, "rf": PAPER_MODEL, "recssn": ({"ridge": 5.0}, {})}


def planted_error(name, shuffle):
    settings, edges = PLANTED.get(name, ({}, {}))
    misses = []
    for seed in range(2):
        data = planted(users=400, items=100, ratings_per_user=12, seed=seed, **{"friends": 4, "foes": 4} | edges)
        data = replace(data, **{kind: getattr(shuffled(data), kind) for kind in shuffle})
        split = random_split(with_inferred(data))
        misses.append(errors(make_model(name, **settings).fit(split.train), split.test))
    return rmse(np.concatenate(misses))


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        *((name, ["trust"]) for name in ("trustneighbours", "trustwalker", "trustsvd")),
        ("mfdistrust", ["distrust"]),
        *((name, ["trust", "distrust"]) for name in ("mrwrf", "rf", "mftd", "jnmfsg", "recssn")),
    ],
)
def test_a_social_model_does_better_with_its_edges_than_with_them_shuffled(name, kinds):
    assert planted_error(name, []) < planted_error(name, kinds) - 0.01


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("origin", "unit"), [(-3, 1), (0, 25), (1e6, 1e3), (0, 1e-6), (0, 1e200)])
def test_predictions_follow_the_ratings_onto_any_scale(name, origin, unit):
    data = small_data(5)
    moved = replace(data, ratings=with_values(data.ratings, origin + unit * data.ratings.data))
    settings = {"steps": 15} if "steps" in MODELS[name]().settings else {}
    on_stars, on_moved = (
        make_model(name, **settings).fit(each).predict_positions(*all_pairs(data)) for each in (data, moved)
    )
    assert_allclose((on_moved - origin) / unit, on_stars, atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_equal_ratings_and_a_single_user_are_no_trouble(name):
    settings = {"steps": 5} if "steps" in MODELS[name]().settings else {}
    for data, rating in ((small_data(0), 0.0), (planted(users=1, camps=2, friends=0, foes=0, seed=3), 4.0)):
        data = replace(data, ratings=with_values(data.ratings, np.full(data.ratings.nnz, rating)))
        assert (make_model(name, **settings).fit(data).predict_positions(*all_pairs(data)) == rating).all()


@pytest.mark.parametrize(
    ("name", "basis"), [("nmf", "popularity"), ("trustsvd", "circle"), ("jnmfsg", "circle"), ("mfdistrust", "circle")]
)
def test_a_list_for_a_user_with_edges_and_no_ratings_says_what_it_rests_on(name, basis):
    model = make_model(name, steps=5).fit(small_data(0))
    assert model.recommend(["u000", "u003"], n=1)["basis"].tolist() == [basis, "own"]


def test_with_its_defaults_every_model_reaches_0_88_on_filmtrust(data_folder):
    split = random_split(with_inferred(matrices("filmtrust")))
    reached = {name: rmse(errors(make_model(name).fit(split.train), split.test)) for name in NAMES}
    assert max(reached.values()) <= 0.88, reached
    assert reached["nmf"] <= 0.869


def test_models_are_found_by_name_in_any_spelling():
    assert make_model("MRW-RF", alpha=0.2, seed=3).settings["alpha"] == 0.2
    assert [type(make_model(name)).__name__ for name in baselines.__all__] == baselines.__all__
    for wrong in ("svd", None):
        with pytest.raises(InputError, match=f"no model {wrong!r}; the models are recommender, mrwrf, rf, "):
            make_model(wrong)
    with pytest.raises(InputError, match="nmf has no setting 'name'"):
        make_model("nmf", name=1)
