"""Lists on data with times."""

from dataclasses import replace

import pandas as pd
import pytest

from tests.models.planted import all_real, dated, planted
from trustgraph import Matrices, Recommender, load_model
from trustgraph.evaluation.ladder.results import outcome
from trustgraph.evaluation.splits import time_split
from trustgraph.models.baselines.popularity import MostRatedLately
from trustgraph.models.recommender.newer import newer_users

DATA = all_real(planted(users=1000))
FADS = time_split(dated(DATA, lifetime=60), 0.05)


@pytest.fixture(scope="module")
def model():
    return Recommender(factors=8).fit(FADS.train)


def ndcg(model, split=FADS):
    return outcome(model, split).lists["ndcg"].mean()


def news(users, item, time):
    return Matrices.from_frames(ratings=pd.DataFrame({"user": users, "item": item, "rating": 5, "time": time}))


def test_where_items_come_and_go_lists_follow_them(model):
    assert model.report.settings["half_life"] <= 60
    assert ndcg(model) > ndcg(MostRatedLately().fit(FADS.train))
    assert ndcg(model) > 3 * ndcg(Recommender(factors=8, half_life=0).fit(FADS.train))


def test_times_that_mean_nothing_cost_little():
    split = time_split(dated(DATA))
    with_times, without = (Recommender(factors=8, half_life=days).fit(split.train) for days in (None, 0))
    assert ndcg(with_times, split) > 0.9 * ndcg(without, split)


def test_the_settings_and_the_file_give_the_same_lists(model, tmp_path):
    model.save(tmp_path / "model")
    for other in (load_model(tmp_path / "model"), Recommender(**model.report.settings).fit(FADS.train)):
        pd.testing.assert_frame_equal(other.recommend(), model.recommend(), check_exact=True)


def test_a_stranger_gets_what_is_liked_now_and_a_few_users_cannot_move_the_present(model):
    def top(model):
        return model.recommend([None], 5, on_unknown="popular")["item"].tolist()

    now, before = pd.Timestamp("2020-01-01"), top(model)
    assert len(set(before) & set(top(Recommender(factors=8, half_life=0).fit(FADS.train)))) < 3
    assert len(set(before) & set(top(model.add(news(["a", "b"], "new", now), inplace=False)))) >= 4
    assert top(model.add(news(list(model.users.ids[:25]), "new", now), inplace=False))[0] == "new"


def test_a_changed_time_is_news(model):
    times = FADS.train.times["ratings"].copy()
    assert newer_users(model, FADS.train) == []
    user, item = (side[0] for side in FADS.train.ratings.nonzero())
    times[user, item] += 5
    later = replace(FADS.train, times={"ratings": times})
    assert (newer := newer_users(model, later)) == [DATA.users.ids[user]]
    assert newer_users(model.fold_in(replace(later, focus=tuple(newer)), inplace=False), later) == []
