import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cosine

from tests.conftest import USUAL_INTERPRETED_CELLS
from tests.models.planted import all_real, dated, planted, rescaled, shuffled, without
from trustgraph import InputError, Matrices, ModelError, Recommender, load_model, with_inferred
from trustgraph.compute import kernels
from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.evaluation.ladder.results import outcome
from trustgraph.evaluation.metrics import rmse
from trustgraph.evaluation.splits import random_split
from trustgraph.models.baselines import Biases, Popularity
from trustgraph.models.recommender import als, search, validation
from trustgraph.models.recommender.learned import Edges
from trustgraph.models.recommender.lists import signals as list_signals

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EXAMPLES = Path(__file__).parents[2] / "examples"
EDGES = ("trust", "inferred", "distrust")
SPLIT = random_split(with_inferred(all_real(planted(users=800))))


@pytest.fixture(scope="module")
def model():
    return Recommender(factors=8).fit(SPLIT.train)


def example_data():
    frames = {name: pd.read_csv(EXAMPLES / f"{name}.csv") for name in ("edges", "ratings")}
    return with_inferred(Matrices.from_frames(**frames))


@pytest.fixture
def example():
    return Recommender().fit(example_data())


def frames(edges=(), ratings=(), events=(), focus=None):
    columns = {
        "edges": ["source", "target", "weight"],
        "ratings": ["user", "item", "rating"],
        "events": ["user", "item"],
    }
    given = {"edges": edges, "ratings": ratings, "events": events}
    tables = {name: pd.DataFrame(rows, columns=columns[name]) for name, rows in given.items() if rows}
    return replace(Matrices.from_frames(**tables), focus=focus)


def again(model, data, **changes):
    return Recommender(**model.report.settings | changes).fit(data)


def figures(model, split=SPLIT):
    result = outcome(model, split)
    return result.lists["ndcg"].mean(), rmse(result.ratings["error"])


def test_it_beats_popularity_and_biases(model):
    ndcg, error = figures(model)
    assert ndcg > 2 * figures(Popularity().fit(SPLIT.train))[0]
    assert error < 0.85 * figures(Biases().fit(SPLIT.train))[1]


def test_the_reported_settings_give_the_same_model_with_no_search(model, monkeypatch):
    monkeypatch.delattr(search, "validation_splits")
    pd.testing.assert_frame_equal(again(model, SPLIT.train).recommend(), model.recommend(), check_exact=True)
    assert figures(again(model, SPLIT.train)) == figures(model)


def test_a_given_setting_is_kept_while_the_rest_are_chosen(model):
    given = {"list_ridge": 5.0, "ridge": 7.0, "pull": 0.0, "push": 0.25}
    chosen = Recommender(factors=8, **given).fit(SPLIT.train).report.settings
    assert given.items() <= chosen.items()
    assert None not in (chosen["inferred_pull"], chosen["list_blend"], chosen["rating_blend"])
    assert model.settings["pull"] is None and model.report.settings["pull"] > 0


def test_the_report_says_what_trust_added(model):
    line = next(line for line in model.report.lines() if line.startswith("Lists for users with no ratings"))
    assert "use direct trust" in line and "validation NDCG@10 went from" in line


def test_meaningless_edges_are_left_out():
    data = with_inferred(shuffled(SPLIT.train))
    fooled, plain = (Recommender(factors=8, social=social).fit(data) for social in (True, False))
    assert not any(found["kept"] for found in fooled.report.findings)
    # Foes have no vote whatever validation finds, and that is the only difference.
    assert figures(fooled) == pytest.approx(figures(plain), rel=0.02)
    assert figures(Recommender(factors=8).fit(without(data, "distrust"))) == figures(plain)


def test_large_data_is_searched_on_some_items_and_fitted_on_all(model, monkeypatch):
    monkeypatch.setattr(validation, "MOST_PAIRS", 2500)
    sample = validation.sampled(SPLIT.train, 0)
    assert 2500 <= sample.ratings.nnz < 2600 and sample.trust is SPLIT.train.trust
    assert (sample.ratings != SPLIT.train.ratings[:, SPLIT.train.items.positions(sample.items.ids)]).nnz == 0
    quick = Recommender(factors=8).fit(SPLIT.train)
    assert quick.report.pairs == model.report.pairs
    assert figures(quick) == pytest.approx(figures(model), rel=0.1)


def test_a_tiny_model_compiles_nothing_and_answers_alike(example, monkeypatch):
    lists, ratings = example.recommend(["ann", "nia"]), example.predict("ann", example.items)
    monkeypatch.setattr(kernels, "MOST_INTERPRETED_CELLS", USUAL_INTERPRETED_CELLS)
    called, run = [], kernels.run
    monkeypatch.setattr(kernels, "run", lambda *call: called.append(kernels._cells(call[1:])) or run(*call))
    plain = Recommender().fit(example_data())
    pd.testing.assert_frame_equal(plain.recommend(["ann", "nia"]), lists, rtol=1e-3)
    np.testing.assert_allclose(plain.predict("ann", plain.items), ratings, rtol=1e-3)
    assert 0 < max(called) <= USUAL_INTERPRETED_CELLS


def test_a_saved_model_goes_by_its_own_constants(example, tmp_path):
    example.state["lists.constants"]["friends"]["shrinkage"] = 50
    example.state["ratings.constants"]["friend_bias"]["shrinkage"] = 50
    example.save(tmp_path / "model")
    usual, loaded = Recommender().fit(example_data()), load_model(tmp_path / "model")
    assert loaded.recommend("nia")["score"][0] < usual.recommend("nia")["score"][0]
    assert loaded.predict("nia", "Dune") != usual.predict("nia", "Dune")


def test_neither_scale_nor_unit_matters(model):
    data = replace(rescaled(SPLIT.train, 20, -60), **{kind: getattr(SPLIT.train, kind) * 2.0**900 for kind in EDGES})
    other, users = again(model, data), row_of_cells(SPLIT.test)
    pd.testing.assert_frame_equal(other.recommend(), model.recommend())
    ours, theirs = (fitted.predict_positions(users, SPLIT.test.indices) for fitted in (model, other))
    np.testing.assert_allclose(theirs, ours * 20 - 60, atol=1e-3)


def test_threads_and_chunks_change_nothing(model, monkeypatch):
    monkeypatch.setenv("TRUSTGRAPH_THREADS", "3")
    monkeypatch.setattr(als, "_ROWS_PER_CHUNK", 100)
    monkeypatch.setattr(Recommender, "scores_per_chunk", 20_000)
    other = again(model, SPLIT.train)
    assert figures(other)[1] == figures(model)[1]
    lists = other.recommend()
    monkeypatch.undo()
    pd.testing.assert_frame_equal(lists, model.recommend(), rtol=1e-4)


def test_all_users_are_served_without_a_users_by_items_array(model, monkeypatch):
    wide = again(model, all_real(planted(users=1600, items=2000, ratings_per_user=3)))
    wide.recommend("u00000")
    monkeypatch.setenv("TRUSTGRAPH_THREADS", "1")
    monkeypatch.setattr(Recommender, "scores_per_chunk", 100_000)
    tracemalloc.start()
    lists = wide.recommend(n=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(lists) == 3200 and peak < 1600 * 2000 * 4 / 2


def test_events_alone_beat_popularity():
    split = random_split(without(replace(SPLIT.train, events=SPLIT.train.ratings), "ratings"))
    ours, popular = (
        outcome(m.fit(split.train), split).lists["ndcg"].mean() for m in (Recommender(factors=8), Popularity())
    )
    assert ours > 1.25 * popular  # Most trust here goes one way, so it hears no events.


def test_basis_names_what_a_row_rests_on(example):
    example.fold_in(frames([("new", "ann", 1), ("nobody", "silent", 1)], [("loner", "Arrival", 5)]))
    first = example.recommend(["new", "nobody", "loner"], n=1)
    assert list(first["basis"]) == ["circle", "popularity", "own"]
    assert "too small to validate" in example.report.lines()[-1]


def test_a_friends_likes_rise_and_their_dislikes_and_a_foes_likes_sink():
    ratings = [("pal", "loved", 5), ("pal", "hated", 1), ("foe", "pushed", 5), ("other", "plain", 5)]
    model = Recommender().fit(frames([("new", "pal", 1), ("new", "foe", -1)], ratings))
    items = list(model.recommend("new")["item"])
    assert items[:2] == ["loved", "plain"]


def test_a_foe_who_copies_your_friends_gets_no_vote():
    data = frames(
        [("me", "pal", 1), ("foe", "pal", 1), ("twin", "pal", 1), ("me", "foe", -1)],
        [("foe", "spam", 5), ("twin", "gem", 5)],
    )
    lists = Recommender(list_blend={"co_trust": 1}).fit(data).recommend("me")
    assert list(lists["item"]) == ["gem", "spam"] and lists["score"][1] == 0


def test_a_foe_who_copies_your_ratings_gets_no_vote():
    ratings = [(user, "tea", 5) for user in ("me", "foe", "twin")] + [("foe", "spam", 5), ("twin", "gem", 5)]
    lists = Recommender(list_blend={"alike": 1}).fit(frames([("me", "foe", -1)], ratings)).recommend()
    assert lists.query("score > 0")[["user", "item"]].to_numpy().tolist() == [
        ["foe", "gem"],
        ["me", "gem"],
        ["twin", "spam"],
    ]


@pytest.mark.parametrize("blend", [{"magic": 1}, {"popular": "1"}, {"none": {"popular": 1}}, [1], {"popular": np.inf}])
def test_a_bad_blend_is_refused(blend):
    with pytest.raises(InputError, match="list_blend must be"):
        Recommender(list_blend=blend)


def test_fold_in_is_close_to_a_refit(model):
    train, late = SPLIT.train, np.arange(800) % 5 == 0
    earlier = {name: keep_cells(m := getattr(train, name), ~late[row_of_cells(m)]) for name in ("ratings", *EDGES)}
    folded = again(model, replace(train, **earlier))
    theirs = replace(
        SPLIT, **{name: keep_cells(m := getattr(SPLIT, name), late[row_of_cells(m)]) for name in ("test", "pairs")}
    )
    blind = figures(folded, theirs)
    assert folded.fold_in(replace(train, focus=tuple(train.users.ids[late]))) is folded
    (ndcg, error), refit = figures(folded, theirs), figures(model, theirs)
    assert ndcg > 0.9 * refit[0] > 1.5 * blind[0]
    assert error < 1.1 * refit[1] < blind[1]


def test_folding_in_what_the_model_knows_changes_little(model):
    users, folded = np.arange(0, 800, 7), again(model, SPLIT.train)
    folded.fold_in(replace(SPLIT.train, focus=tuple(SPLIT.train.users.ids[users])))
    pairs = np.repeat(users, 200), np.tile(np.arange(200), len(users))
    assert 0 < rmse(folded.predict_positions(*pairs) - model.predict_positions(*pairs)) < 0.05
    np.testing.assert_allclose(folded.top_positions(users, 5)[1], model.top_positions(users, 5)[1], atol=0.005)


def test_fold_in_takes_unseen_users_and_items_and_survives_saving(example, tmp_path):
    users, items = np.repeat(example.users.ids, len(example.items)), np.tile(example.items.ids, len(example.users))
    before = example.predict(users, items)
    example.fold_in(frames([("aa", "ab", 1)], [("ab", "AAA", 5), ("aa", "Arrival", 5)], [("aa", "Solaris")], ("aa",)))
    listed = list(example.recommend("aa", n=100)["item"])
    assert "AAA" in listed[:5] and not {"Arrival", "Solaris"} & set(listed)
    moved = example.predict(users, items) != before
    assert set(items[moved & np.isin(items, ["Arrival", "Dune"])]) == {"Arrival"}
    assert list(example.users) == sorted(example.users)
    example.save(tmp_path / "model")
    pd.testing.assert_frame_equal(load_model(tmp_path / "model").recommend(), example.recommend())


def test_fold_in_replaces_the_focus_and_keeps_what_it_is_not_told(example):
    def held(user):
        return [
            example.state[key][[example.users.position(user)]].nnz for key in ("seen", "edges.trust", "edges.distrust")
        ]

    ann, bo = held("ann"), held("bo")
    assert all(ann) and all(bo[:2])
    example.fold_in(frames([("new", "ann", 1)]))
    assert held("ann") == ann
    example.fold_in(frames([("ann", "bo", 1)], focus=("ann",)))
    assert (held("ann"), held("bo")) == ([0, 1, 0], bo)


def test_fold_in_from_frames_keeps_each_kind_of_row_that_it_lacks(example):
    def held():
        ann = [example.users.position("ann")]
        return [example.state[key][ann].nnz for key in ("history", "seen", *Edges.of(example.state).state())]

    assert held() == [4, 4, 2, 2, 1]
    example.fold_in(frames(events=[("ann", "Miracle Diet")]))
    assert held() == [4, 5, 2, 2, 1]
    example.fold_in(frames([("ann", "bo", 1), ("ann", "di", 1)], [("ann", "Dune", 0)]), force=True)
    assert held() == [1, 2, 2, 1, 1]
    example.fold_in(frames([("ann", "bo", -1)]), force=True)
    assert held() == [1, 2, 1, 1, 1]


def test_one_new_rating_is_added_and_never_replaces_a_history_unasked(example):
    before, news = example.recommend("ann", 99), frames(ratings=[("ann", "Dune", 2), ("max", "Dune", 5)])
    with pytest.raises(InputError, match="drop 4 of the 4 ratings that the model holds for 'ann'"):
        example.fold_in(news)
    later = example.add(news, inplace=False).add(frames(ratings=[("ann", "Dune", 5)]))
    assert set(later.recommend("ann", 99)["item"]) == set(before["item"]) - {"Dune"}
    assert later.state["history"][later.users.position("ann"), later.items.position("Dune")] == 5
    pd.testing.assert_frame_equal(example.recommend("ann", 99), before)


@pytest.mark.parametrize("seed", range(3))
def test_an_explanation_adds_up_and_a_list_is_the_same_whoever_else_is_asked(model, seed):
    rng = np.random.default_rng(seed)
    blend = {name: rng.uniform(0.1, 1) for name in list_signals.BLENDED}
    every_signal = Recommender(**model.report.settings | {"list_blend": blend}).fit(dated(SPLIT.train))
    lists = every_signal.recommend(rng.choice(model.users.ids, 6), 3)
    for user, own in lists.groupby("user"):
        pd.testing.assert_frame_equal(every_signal.recommend(user, 3), own.reset_index(drop=True))
    for user, item, score, _ in lists.to_numpy():
        parts = every_signal.explain(user, item)
        assert parts["contribution"].sum() == pytest.approx(score, rel=1e-4)
        assert parts.query("kind == 'rest'")["contribution"].abs().sum() < 0.05 * parts["contribution"].abs().sum()
        rated = SPLIT.train.items.ids[SPLIT.train.ratings[[model.users.position(user)]].indices]
        assert set(parts.query("kind == 'rating'")["id"]) <= set(rated)


def test_similar_items_and_users_go_by_the_cosine_of_their_factors(example):
    likes = (example.state["lists.liking"] == 1).sum(axis=0)
    for similar, factors, id, shrunk in (
        (
            example.similar_items,
            example.item_factors,
            "Dune",
            dict(zip(example.items, likes / (likes + 5), strict=True)),
        ),
        (example.similar_users, example.user_factors, "ann", {}),
    ):
        wanted = [
            (1 - cosine(row, factors.loc[id])) * shrunk.get(other, 1) for other, row in factors.drop(id).iterrows()
        ]
        assert similar(id, 3)["similarity"].tolist() == pytest.approx(sorted(wanted)[:-4:-1], abs=1e-5)
    with pytest.raises(ModelError, match="too few ratings"):
        example.similar_users("nia")


def test_a_model_of_events_tells_a_folded_in_bad_rating_from_a_good_one():
    model = Recommender().fit(frames(events=[("a", "tea"), ("b", "oil")]))
    model.fold_in(frames(ratings=[("new", "oil", 1), ("new", "tea", 5)]))
    assert model.state["lists.liking"][[model.users.position("new")]].data.tolist() == [0, 1]


def test_fold_in_works_on_events():
    model = Recommender().fit(frames(events=[("a", "tea"), ("a", "pot"), ("b", "oil"), ("c", "oil")]))
    assert model.fold_in(frames(events=[("new", "tea")])).recommend("new", 1)["item"].item() == "pot"


@pytest.mark.parametrize(
    ("ratings", "events"),
    [
        ([("only", n, n % 5) for n in range(400)], []),
        ([(n, "only", n % 2) for n in range(400)], []),
        ([(n, n, n % 5) for n in range(400)], []),
        ([(n % 60, n % 7, 3) for n in range(420)], []),
        ([(0, 0, 4)], [(n % 60, n % 23) for n in range(400)]),
        ([(n, n % 3, n % 4) for n in range(70)], [(n % 60, n % 23) for n in range(400)]),
    ],
    ids=["one user", "one item", "no overlap", "full and alike", "one rating among events", "both kinds"],
)
def test_the_search_copes_with_odd_shapes(ratings, events):
    edges = [(n, (n * 7 + 1) % 60, 1 if n % 3 else -1) for n in range(60)]
    data = with_inferred(frames(edges, ratings, events))
    model = Recommender(factors=8).fit(data).fold_in(frames([("new", 1, 1)], [("new", "unseen", 99)]))
    assert len(model.recommend("new", n=1000)) == len(data.items)
    low, high = data.ratings.data.min(), data.ratings.data.max()
    assert all(low <= rating <= high for rating in model.predict("new", model.items))
    assert model.report.lines()


def test_a_blend_that_overflows_is_refused_and_gives_no_short_list():
    with pytest.raises(ModelError, match="finite"):
        Recommender(list_blend={"fame": -1e6}).fit(example_data()).recommend("ann")


def test_where_no_signal_speaks_popularity_orders_the_list(model):
    blend = {group: {"friends": 1} for group in model.report.settings["list_blend"]}
    only_friends = again(model, SPLIT.train, list_blend=blend)
    popular = only_friends.recommend([None], 8, on_unknown="popular")
    lonely = only_friends.fold_in(frames([("new", "ghost", 1)]), inplace=False)
    pd.testing.assert_frame_equal(lonely.recommend("new", 8).drop(columns="user"), popular.drop(columns="user"))
    pick, barred = popular["item"][5], popular["item"][0]
    advised = only_friends.fold_in(frames([("new", "pal", 1)], [("pal", pick, 5)]), inplace=False)
    listed = advised.recommend("new", 4, exclude=barred)
    assert listed["item"].tolist() == [pick, *popular["item"][1:4]]
    assert listed["basis"].tolist() == ["circle", *["popularity"] * 3]


def test_a_fit_says_when_edges_and_ratings_share_no_user(example, caplog):
    again(example, frames([("xann", "xbo", 1)], [("ann", "Dune", 5), ("bo", "Dune", 3)]))
    assert "share no user" in caplog.text
