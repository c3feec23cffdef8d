"""A served answer follows the graph, whoever else is asked for."""

import json
import os

import pandas as pd
import pytest

import trustgraph as tg


@pytest.fixture
def trained(example):
    example.save_model(tg.Recommender().fit(example.matrices()))
    return example


def test_a_list_follows_friends_ratings_whoever_else_is_asked(trained, cli):
    before = trained.recommend("nia", 20)
    for friend in ("fay", "hal"):
        trained.rate(friend, "A new film", 5)
    alone = trained.recommend("nia", 20)
    assert "A new film" in set(alone["item"]) - set(before["item"])
    for asked in (["nia", "fay", "hal"], None):
        pd.testing.assert_frame_equal(trained.recommend(asked, 20).query("user == 'nia'").reset_index(drop=True), alone)
    assert json.loads(cli("recommend", "nia", "-n", 20, "--json").out) == alone.to_dict("records")


def test_a_change_of_inferred_trust_alone_is_followed_by_ratings_and_moves_no_list(example):
    example.save_model(tg.Recommender(inferred_pull=2, ridge=1).fit(example.matrices()))
    lists, ratings = example.recommend(), example.predict("nia", ["Dune", "Alien"])
    example.infer(top_k=1)
    assert example.predict("nia", ["Dune", "Alien"]).tolist() != pytest.approx(ratings.tolist())
    pd.testing.assert_frame_equal(example.recommend(), lists, check_exact=True)


def test_predictions_catch_up(trained, cli):
    [before] = trained.predict("ann", "Dune")
    for item in ("Alien", "Clueless", "Tootsie"):
        trained.rate("ann", item, 1)
    [after] = trained.predict("ann", "Dune")
    shown = [
        json.loads(cli("predict", "ann", "Dune", "--json", *more).out)[0]["rating"] for more in ([], ["--offline"])
    ]
    assert after < before and shown == [after, before]


@pytest.mark.parametrize("name", ["recommender", "popularity"])
def test_what_was_rated_since_is_left_out(example, name):
    example.save_model(tg.make_model(name).fit(example.matrices()))
    best = example.recommend("ann", 3, write=True)["item"][0]
    example.rate("ann", best, 5)
    assert best not in set(example.query("recommended", {"user": "ann"})["item"])
    table = example.recommend(["ann", "stranger", None], 3, on_unknown="popular", write=True)
    assert len(table) == 9 and best not in set(table["item"][:3]) and example.status().users == 15


def test_a_newly_saved_model_is_picked_up_and_forget_keeps_its_age(trained):
    assert "circle" in set(trained.recommend("nia")["basis"])
    os.utime(trained.save_model(tg.make_model("popularity").fit(trained.matrices())), (1e9, 1e9))
    assert set(trained.recommend("nia")["basis"]) == {"popularity"}
    trained.forget("ann")
    assert trained.status().model_saved_at.year == 2001
