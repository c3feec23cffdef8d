from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array

from tests.models.planted import dated, planted, rescaled
from trustgraph import InputError, Matrices, with_inferred
from trustgraph.evaluation import metrics
from trustgraph.evaluation.splits import (
    SPLITS,
    k_fold,
    make_splits,
    new_user_split,
    own_split,
    random_split,
    time_split,
)
from trustgraph.models.history import pattern, seen, seen_at

RATED = rescaled(planted(users=80, items=30), 1, -3)
DATA = replace(RATED, events=planted(users=80, items=30, seed=1).ratings)


@pytest.mark.parametrize("kind", SPLITS)
def test_a_held_out_pair_leaves_both_ratings_and_events(kind):
    for split in make_splits(dated(DATA), kind):
        assert (seen(split.train) + split.pairs != seen(DATA)).nnz == 0
        assert (split.train.ratings + split.test != DATA.ratings).nnz == 0
        assert split.train.ratings.nnz + split.test.nnz == DATA.ratings.nnz  # Ratings of 0 count.
        assert split.train.trust is DATA.trust


def test_the_share_and_the_seed_are_kept():
    first, same, other = (random_split(DATA, 0.3, seed).pairs for seed in (1, 1, 2))
    assert first.nnz == round(0.3 * seen(DATA).nnz)
    assert (first != same).nnz == 0 < (first != other).nnz


def test_a_split_by_time_tests_on_the_newest_and_is_the_default_for_dated_data():
    data = dated(RATED)
    [split], [other] = make_splits(data), make_splits(RATED)
    assert split.test.nnz == round(0.2 * data.ratings.nnz)
    assert seen_at(split.train).max() < replace(data, ratings=split.test).times_of("ratings").min()
    assert (other.pairs != random_split(RATED).pairs).nnz == 0
    assert np.isnan(seen_at(random_split(data).train)).all()
    with pytest.raises(InputError, match="needs ratings or events with different times"):
        time_split(RATED)


def test_a_split_by_time_hides_later_statements_and_what_was_inferred_from_them():
    ratings = pd.DataFrame({"user": "a", "item": list("vwxyz"), "rating": 3, "time": pd.date_range("2020", periods=5)})
    edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "time": pd.to_datetime(["2019", "2021"])})
    data = with_inferred(Matrices.from_frames(edges, ratings))
    train = time_split(data).train
    assert (data.inferred.nnz, train.trust.nnz, train.inferred.nnz, train.ratings.nnz) == (1, 1, 0, 4)


def test_ones_own_test_set_may_have_new_ids_but_no_training_pair():
    def frame(*rows):
        return pd.DataFrame(rows, columns=["user", "item", "rating"])

    data = Matrices.from_frames(ratings=frame(("m", "x", 1), ("n", "y", 2)))
    split = own_split(data, frame(("a", "x", 3), ("m", "b", 0)))
    assert (list(split.train.users), list(split.train.items)) == (["a", "m", "n"], ["b", "x", "y"])
    assert split.train.ratings.toarray().tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 2]]
    assert (split.test.data.tolist(), split.pairs.toarray().tolist()) == ([3, 0], [[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    for rows, message in (
        ([("m", "x", 5)], "1 pair of the test set, such as 'm' with 'x'"),
        ([("x", "m", 1)], "no item"),
    ):
        with pytest.raises(InputError, match=message):
            own_split(data, frame(*rows))


@pytest.mark.parametrize(("day", "aims_at_the_present"), [("2020-02-01", False), ("2021-01-01", True)])
def test_times_are_hidden_for_a_test_set_from_the_past(day, aims_at_the_present):
    ratings = pd.DataFrame({"user": range(99), "item": "x", "rating": 3, "time": pd.date_range("2020", periods=99)})
    split = own_split(Matrices.from_frames(ratings=ratings), ratings[:1].assign(user="new", time=day))
    assert np.isfinite(seen_at(split.train)).all() == aims_at_the_present


def test_folds_hold_out_each_pair_once():
    assert (sum(split.pairs for split in k_fold(DATA, 4)) != seen(DATA)).nnz == 0


def test_new_users_keep_nothing():
    split = new_user_split(DATA)
    new = np.diff(split.pairs.indptr) > 0
    assert new.sum() == round(0.2 * np.count_nonzero(np.diff(seen(DATA).indptr)))
    assert not np.diff(seen(split.train).indptr)[new].any()


def test_relevant_pairs_are_the_liked_ratings_and_the_unrated_events():
    split = random_split(DATA)
    disliked = (pattern(split.test).toarray() > 0) & (split.test.toarray() < 1)
    np.testing.assert_array_equal(split.relevant(liked=1).toarray(), split.pairs.toarray() * ~disliked)


@pytest.mark.parametrize(
    "arguments",
    [{"split": "magic"}, {"test_share": 0}, {"test_share": 1}, {"split": "k-fold", "folds": 1}, {"seed": -1}],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError, match="must be"):
        make_splits(DATA, **arguments)


def test_list_measures_by_hand():
    lists = np.array([[0, 1, 2], [3, -1, -1], [1, 0, 2]])
    relevant = csr_array([[0, 1, 0, 1, 0], [0, 0, 0, 0, 1], [1, 1, 1, 1, 0]])
    second = 1 / np.log2(3)
    np.testing.assert_allclose(metrics.ndcg(lists, relevant), [second / (1 + second), 0, 1])
    np.testing.assert_allclose(metrics.recall(lists, relevant), [0.5, 0, 0.75])
    assert metrics.coverage(lists, 5) == 0.8


def test_rating_measures_by_hand():
    assert (metrics.mae(np.array([1, -7])), metrics.rmse(np.array([1, -7]))) == (4, 5)


def test_with_one_value_a_user_the_interval_is_the_paired_t_interval():
    before, after = np.random.default_rng(0).random((2, 12))
    step = metrics.paired_difference(before, after, np.arange(12))
    np.testing.assert_allclose([step.low, step.high], stats.ttest_rel(after, before).confidence_interval())


def test_the_rmse_interval_matches_resampling_whole_users():
    rng = np.random.default_rng(0)
    before, after = (rng.normal(size=(400, 1)) + 0.3 * rng.normal(size=(400, 6))) ** 2, rng.normal(size=(400, 6)) ** 2
    step = metrics.paired_difference(before.ravel(), after.ravel(), np.arange(2400) // 6, root=True)
    draws = rng.integers(400, size=(4000, 400))
    changes = np.sqrt(after.mean(axis=1)[draws].mean(axis=1)) - np.sqrt(before.mean(axis=1)[draws].mean(axis=1))
    np.testing.assert_allclose([step.low, step.high], np.quantile(changes, [0.025, 0.975]), atol=0.005)


def test_one_user_gives_no_interval():
    step = metrics.paired_difference(np.zeros(3), np.ones(3), np.zeros(3, dtype=int))
    assert step.change == 1 and np.isnan([step.low, step.high]).all()
