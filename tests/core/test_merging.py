import pandas as pd
import pytest

import trustgraph as tg

RATINGS = pd.DataFrame({"user": [1, 1, 2, 2, 10], "item": [7, 8, 7, 9, 9], "rating": [5, 5, 5, 5, 3]})


@pytest.mark.parametrize("kind", ["int64", "uint8", "Int64", float, "category", object, str])
def test_results_merge_with_frames_of_whole_numbers(kind):
    model = tg.Recommender().fit(tg.Matrices.from_frames(ratings=RATINGS))
    films = pd.DataFrame({"item": pd.Series([7, 8, 9]).astype(kind), "title": ["Seven", "Eight", "Nine"]})
    before = films.copy()
    assert tg.merge(model.recommend(1), films)[["item", "title"]].to_numpy().tolist() == [["9", "Nine"]]
    assert tg.merge(films, model.item_factors, on="item")["title"].tolist() == ["Seven", "Eight", "Nine"]
    named = films.rename(columns={"item": "film"})
    similar = model.similar_items(7)
    assert len(tg.merge(similar, named, left_on="item", right_on="film")) == len(similar) > 0
    pd.testing.assert_frame_equal(films, before)


def test_text_that_only_looks_like_a_number_matches_nothing_and_stays():
    ours = pd.DataFrame({"user": ["007", "7", "x"], "item": "8"})
    merged = tg.merge(ours, RATINGS.assign(user=7)[1:2], on=["user", "item"], how="left")
    assert merged["user"].tolist() == ["007", "7", "x"] and merged["rating"].fillna(0).tolist() == [0, 5, 0]


def test_numbers_on_both_sides_are_left_to_pandas():
    assert tg.merge(pd.DataFrame({"user": [1, 2]}), pd.DataFrame({"user": [1.0, None]}))["user"].tolist() == [1]
