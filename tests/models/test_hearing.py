"""Whom the Recommender hears: shills, the banned, those who dislike, and one bad value."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import trustgraph as tg
from tests.models.planted import dated, planted, without
from trustgraph.compute.sparse import with_values
from trustgraph.evaluation.ladder.attacks import attacks_on, exposure
from trustgraph.models.recommender.lists.signals import BLENDED

DATA = planted(users=400, items=300, ratings_per_user=10, friends=9, foes=0, camps=2)
FIXED = {"factors": 8, "budget": 0.5, "list_ridge": 1.5, "ridge": 6, "pull": 0.5, "inferred_pull": 0, "push": 0}
FIXED |= {"list_blend": {name: signal.stock for name, signal in BLENDED.items()}, "half_life": 400}
FIXED |= {"rating_blend": dict.fromkeys(("user_bias", "item_bias", "factors", "steady_raters", "friends"), 0.8)}
DATA = replace(dated(DATA), anchors=tuple(DATA.users.ids[:6]))
VIEWERS = DATA.users.ids[::2]
ATTACKS = {attack.name: attack for attack in attacks_on(DATA, np.random.default_rng(0))}


def fit(data, **settings):
    return tg.Recommender(**FIXED | settings).fit(data)


@pytest.fixture(scope="module")
def model():
    return fit(DATA)


def both_ways(model, attack):
    return fit(attack.data), model.add(without(attack.news, "trust"), inplace=False)


def seen_of(model, attack):
    return exposure(model, VIEWERS, attack.data.items.ids[attack.item], 10)


@pytest.mark.parametrize("name", ["a push", "a push under cover", "a push behind a fooled member"])
def test_shills_are_heard_as_a_few_raters_in_a_fit_and_through_add(model, name):
    attack, (lists, stars) = ATTACKS[name], seen_of(model, ATTACKS[name])
    unprotected, (refitted, added) = seen_of(fit(attack.data, protect=False), attack), both_ways(model, attack)
    assert unprotected[0] > 0.5 and seen_of(added, attack)[1] == pytest.approx(seen_of(refitted, attack)[1], abs=0.15)
    for after in (seen_of(refitted, attack), seen_of(added, attack)):
        assert after[0] < lists + 0.1 and 0 < after[1] - stars < 0.7 * (unprotected[1] - stars)


def test_banned_shills_are_as_if_they_were_not_there_and_still_get_lists(model):
    attack = ATTACKS["a push under cover"]
    shills = tuple(sorted(set(attack.data.users) - set(DATA.users)))
    refitted = fit(replace(attack.data, banned=shills))
    late = both_ways(model, attack)[1].fold_in(replace(attack.data, banned=shills, focus=shills))
    pairs = VIEWERS, attack.data.items.ids[attack.item]
    for banned, close in ((refitted, 1e-4), (late, 0.03)):
        pd.testing.assert_frame_equal(banned.recommend(VIEWERS), model.recommend(VIEWERS), atol=1e-4)
        pd.testing.assert_frame_equal(*(m.recommend([None], on_unknown="popular") for m in (banned, model)))
        np.testing.assert_allclose(banned.predict(*pairs), model.predict(*pairs), atol=close)
        assert shills[0] in banned.user_factors.index and banned.report.protection.banned == 200


def test_a_low_rating_promotes_nothing_and_still_tells_of_its_rater(model):
    attack = ATTACKS["no attack: a bad new item"]
    item = attack.data.items.ids[attack.item]
    for after in (*both_ways(model, attack), tg.Recommender(factors=8).fit(attack.data)):
        assert (after.recommend(VIEWERS, candidates=item)["score"] == 0).all() and seen_of(after, attack)[1] < 1.8
    disliked = pd.DataFrame({"user": "critic", "item": model.item_factors.index[:3], "rating": 2})
    assert model.add(tg.Matrices.from_frames(ratings=disliked), inplace=False).user_factors.loc["critic"].any()


def test_a_good_new_item_reaches_lists_by_established_or_vetted_raters(model):
    def listed(fans, **roles):
        rows = pd.DataFrame({"user": fans, "item": "new", "rating": 5, "time": 1e9 + 1000 * 86400})
        return exposure(
            model.add(replace(tg.Matrices.from_frames(ratings=rows), **roles), inplace=False), VIEWERS, "new", 10
        )[0]

    strangers = tuple(f"new {n}" for n in range(30))
    assert min(listed(DATA.users.ids[1:60:2]), listed(strangers, vetted=strangers)) > 0.8 > 0.1 > listed(strangers)


def test_a_new_item_gets_the_factors_of_a_fitted_one_with_the_same_fans(model):
    item = int(np.argsort(np.bincount(DATA.ratings.indices, DATA.ratings.data >= 4))[-15])
    fans = DATA.users.ids[(DATA.ratings[:, [item]] >= model.state["lists.liked"]).nonzero()[0]]
    news = tg.Matrices.from_frames(ratings=pd.DataFrame({"user": fans, "item": "twin", "rating": 5}))
    twin, fitted = model.add(news, inplace=False).item_factors.loc[["twin", DATA.items.ids[item]]].to_numpy()
    assert np.linalg.norm(twin - fitted) < 0.2 * np.linalg.norm(fitted)


@pytest.mark.parametrize("value", [10_000, -10_000, 1e300])
def test_one_bad_value_moves_no_other_prediction(model, value, caplog):
    spoilt = with_values(DATA.ratings, np.append(value, DATA.ratings.data[1:]))
    news = tg.Matrices.from_frames(ratings=pd.DataFrame({"user": ["u00001"], "item": ["i00007"], "rating": [value]}))
    pairs = np.repeat(VIEWERS[5:], 20), np.tile(DATA.items.ids[20:40], len(VIEWERS) - 5)
    for after in (fit(replace(DATA, ratings=spoilt)), model.add(news, inplace=False)):
        assert np.abs(after.predict(*pairs) - model.predict(*pairs)).mean() < 0.01 and after.state["scale"] == [1, 5]
    assert caplog.text.count("The scale is 1 to 5, with 1 rating far off it") == 2


def test_the_report_says_how_much_protection_there_is():
    cases = (DATA, {}), (replace(without(DATA, "trust"), anchors=()), {}), (DATA, {"protect": False})
    lines = [fit(data, **settings).report.protection.lines()[0] for data, settings in cases]
    assert lines[0].startswith("Protection from shills is strong.") and lines[1].endswith("and there are 0.")
    assert lines[2] == "There is no protection from shills: it is turned off."


def test_shills_cannot_loosen_the_budget():
    clean, attacked = (fit(data, budget=None) for data in (DATA, ATTACKS["a push under cover"].data))
    assert clean.report.settings["budget"] == attacked.report.settings["budget"] == 1


def test_a_reason_is_short_and_names_only_friends(model):
    for user, item in model.recommend(VIEWERS[:15], 2)[["user", "item"]].to_numpy():
        lines, friends = model.reason(user, item), DATA.users.ids[DATA.trust[[DATA.users.position(user)]].indices]
        assert 1 <= len(lines) <= 3 and {other for other in DATA.users if other in " ".join(lines)} <= set(friends)


def test_a_withdrawn_item_is_on_no_list_also_after_saving(model, tmp_path):
    item = model.recommend([None], 1, on_unknown="popular")["item"][0]
    neighbour = next(other for other in DATA.items if item in set(model.similar_items(other)["item"]))
    fit(replace(DATA, withdrawn=(item,))).save(tmp_path / "model")
    loaded = tg.load_model(tmp_path / "model")
    listed = loaded.recommend([*VIEWERS, None], 50, on_unknown="popular")
    assert item not in {*listed["item"], *loaded.similar_items(neighbour)["item"]}
    pd.testing.assert_frame_equal(loaded.reinstate(item).recommend(VIEWERS), model.recommend(VIEWERS))


@pytest.mark.parametrize("events", [False, True])
def test_evaluate_shows_attacks_beside_accuracy(events):
    data = replace(DATA, ratings=DATA.events, events=DATA.ratings, times={}) if events else DATA
    found = tg.evaluate(data, tg.Recommender(**FIXED), "random", attacks=1)
    pushed = found.attacks.query("attack == 'a push' and way == 'fit'").set_index("rung")["lists"]
    assert min(pushed["popularity or biases"], pushed["no trust"]) > 0.1 > pushed.iloc[-1]
    assert found.attacks["attack"].nunique() == (3 if events else 5)
    assert any(line.startswith("attack") and "NDCG@10" in line for line in found.lines())
