"""What every model promises."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.models.planted import planted, rescaled, without
from trustgraph import InputError, Matrices, ModelError, UnknownIdError, load_model, with_inferred
from trustgraph.compute.sparse import row_of_cells
from trustgraph.models.catalog import MODELS
from trustgraph.models.gains import least_liked

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

DATA = with_inferred(planted(users=32, items=24, ratings_per_user=6))
PAIRS = np.repeat(DATA.users.ids, len(DATA.items)), np.tile(DATA.items.ids, len(DATA.users))
USER, ITEM = DATA.users.ids[0], DATA.items.ids[0]


@pytest.fixture(scope="module", params=MODELS.values(), ids=MODELS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def model(kind):
    return kind(seed=3).fit(DATA)


def assert_same(one, other):
    np.testing.assert_array_equal(one.predict(*PAIRS), other.predict(*PAIRS))
    pd.testing.assert_frame_equal(one.recommend(), other.recommend(), check_exact=True)


def assert_sound(model, data):
    users, items = np.repeat(data.users.ids, len(data.items)), np.tile(data.items.ids, len(data.users))
    ratings = model.predict(users, items)
    assert ratings.shape == users.shape
    assert ((data.ratings.data.min() <= ratings) & (ratings <= data.ratings.data.max())).all()
    lists = model.recommend(n=len(data.items))
    assert np.isfinite(lists["score"]).all()
    assert len(lists) == len(users) - data.ratings.nnz


def test_output_is_finite_and_on_the_scale(model):
    assert_sound(model, DATA)


def test_lists_are_ordered_and_leave_out_what_was_rated(model):
    lists = model.recommend(n=5)
    assert list(lists.columns) == ["user", "item", "score", "basis"]
    assert list(lists["user"].unique()) == list(DATA.users)
    assert (lists.groupby("user")["score"].diff().dropna() <= 0).all()
    assert set(lists["basis"]) <= {"own", "circle", "popularity"}
    rated = set(zip(DATA.users.ids[row_of_cells(DATA.ratings)], DATA.items.ids[DATA.ratings.indices], strict=True))
    assert not rated & set(zip(lists["user"], lists["item"], strict=True))


def test_one_user_gets_the_scores_that_they_get_among_all(model):
    alone, among = model.recommend(USER, 5), model.recommend(n=5).head(5)
    np.testing.assert_allclose(alone["score"], among["score"], rtol=1e-4, atol=1e-6)


def test_candidates_and_excluded_items_filter_the_full_list(model):
    candidates, exclude = DATA.items.ids[::2], DATA.items.ids[:6]
    full = model.recommend(n=1000)
    wanted = full[full["item"].isin(set(candidates) - set(exclude))].groupby("user").head(3).reset_index(drop=True)
    pd.testing.assert_frame_equal(model.recommend(n=3, candidates=candidates, exclude=exclude), wanted)


def test_unknown_ids_are_named(model):
    for ask in (
        lambda: model.recommend([USER, "ghost"]),
        lambda: model.predict("ghost", ITEM),
        lambda: model.predict(USER, "ghost"),
    ):
        with pytest.raises(UnknownIdError, match="'ghost'"):
            ask()


def test_unknown_ids_can_get_averages(model):
    rater, item = np.diff(DATA.ratings.indptr).argmax(), DATA.ratings.indices[0]
    ratings = model.predict(
        ["ghost", "ghost", DATA.users.ids[rater]], ["void", DATA.items.ids[item], "void"], on_unknown="average"
    )
    means = [DATA.ratings.data.mean(), DATA.ratings[:, [item]].data.mean(), DATA.ratings[[rater]].data.mean()]
    np.testing.assert_allclose(ratings, means)


def test_empty_questions_get_empty_answers(model):
    assert model.predict([], []).shape == (0,)
    for lists in (model.recommend([]), model.recommend(USER, candidates=[])):
        assert lists.empty
        assert list(lists.columns) == ["user", "item", "score", "basis"]


def test_bad_arguments_are_refused(kind, model):
    for ask in (
        lambda: model.recommend(USER, n=0),
        lambda: model.recommend(USER, n=2.5),
        lambda: model.predict([USER] * 2, [ITEM] * 3),
        lambda: model.predict(USER, ITEM, on_unknown="guess"),
        lambda: kind(seed=-1),
        lambda: kind(no_such_setting=1),
        lambda: kind().fit(pd.DataFrame()),
        *(lambda name=name: kind(**{name: float("nan")}) for name in kind().settings),
    ):
        with pytest.raises(InputError):
            ask()


def test_an_unfitted_model_says_so(kind, tmp_path):
    for ask in (kind().recommend, lambda: kind().predict(USER, ITEM), lambda: kind().save(tmp_path / "model")):
        with pytest.raises(ModelError, match="isn't fitted"):
            ask()


def test_data_with_nothing_to_learn_is_refused(kind):
    with pytest.raises(ModelError, match="no ratings or events"):
        kind().fit(without(DATA, "ratings"))


def test_the_same_seed_gives_the_same_model_and_leaves_the_data_alone(kind, model):
    data = deepcopy(DATA)
    assert_same(kind(seed=3).fit(data), model)
    for name in ("ratings", "trust", "inferred", "distrust"):
        np.testing.assert_array_equal(getattr(data, name).toarray(), getattr(DATA, name).toarray())


def test_a_saved_model_comes_back_the_same(kind, model, tmp_path):
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (type(loaded), loaded.seed, loaded.settings) == (kind, 3, model.settings)
    assert loaded.report.lines() == model.report.lines()
    assert_same(loaded, model)


@pytest.mark.parametrize(
    "data",
    [
        without(DATA, "trust", "inferred", "distrust"),
        without(DATA, "trust", "inferred"),
        rescaled(DATA, 1, -3),
        rescaled(DATA, 25, -25),
        rescaled(DATA, 0, 4),
        Matrices.from_frames(ratings=pd.DataFrame({"user": ["ann"], "item": ["film"], "rating": [0.0]})),
    ],
    ids=["no edges", "only foes", "around zero", "0 to 100", "all alike", "one rating"],
)
def test_odd_data_gives_sound_output(kind, data):
    assert_sound(kind().fit(data), data)


def test_ratings_too_large_to_compute_with_never_give_nan(kind):
    data = rescaled(DATA, 1e307, 0)
    try:
        assert_sound(kind().fit(data), data)
    except ModelError as error:
        assert "\n" not in str(error)


def test_events_alone_give_lists_or_a_reason(kind):
    data = without(replace(DATA, events=DATA.ratings), "ratings")
    if not kind.learns_from_events:
        with pytest.raises(ModelError, match="only events"):
            kind().fit(data)
        return
    model = kind().fit(data)
    assert len(model.recommend(n=1000)) == len(PAIRS[0]) - data.events.nnz
    with pytest.raises(ModelError, match="no rating to predict"):
        model.predict(USER, ITEM)


def test_a_model_without_a_user_holds_nothing_on_them(model, tmp_path):
    model.without(USER).save(tmp_path / "model.npz")
    rest = load_model(tmp_path / "model.npz")
    assert list(rest.users) == list(DATA.users)[1:]
    shapes = {key: getattr(value, "shape", ()) for key, value in rest.state.items() if not key.endswith("taste")}
    assert [key for key, shape in shapes.items() if len(DATA.users) in shape[:2]] == []
    before, after = (some.predict(PAIRS[0][len(DATA.items) :], PAIRS[1][len(DATA.items) :]) for some in (model, rest))
    assert np.median(np.abs(after - before)) < 0.02
    assert len(rest.recommend(n=3)) == 3 * len(rest.users)


def test_anyone_can_be_served_on_request(model):
    table = model.recommend(["ghost", USER, None], 3, exclude=["no such item"], on_unknown="popular")
    ratings = DATA.ratings
    likes = np.bincount(ratings.indices[ratings.data >= least_liked(ratings.data)], minlength=len(DATA.items))
    popular = DATA.items.ids[np.argsort(-likes, kind="stable")[:3]].tolist()
    assert table["item"].tolist() == [*popular, *model.recommend(USER, 3)["item"], *popular]
    assert table["user"].fillna("").tolist()[::3] == ["ghost", USER, ""] and set(table["basis"][:3]) == {"popularity"}


def test_scikit_learn_can_clone_and_set(model):
    twin = clone(model)
    assert twin.get_params() == model.get_params() and twin.set_params(seed=5).seed == 5 != model.seed
    with pytest.raises(InputError, match="no setting"):
        twin.set_params(colour=1)
