"""What a shop's pages ask of the Recommender."""

import re
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import trustgraph as tg
from benchmarks.shop.attacks import joined, rows, shills
from benchmarks.shop.pages import shared_places
from tests.models.test_hearing import DATA, FIXED, VIEWERS, fit
from trustgraph.compute.sparse import keep_cells, row_of_cells
from trustgraph.core.dates import DAY
from trustgraph.models.recommender.learned import Lists
from trustgraph.models.recommender.lists.signals import POWERS, SIGNALS

ANN, BO = DATA.users.ids[10:12]
IS_EVENT = np.random.default_rng(0).random(DATA.ratings.nnz) < 0.3
MIXED = replace(
    DATA,
    ratings=keep_cells(DATA.ratings, ~IS_EVENT),
    events=keep_cells(DATA.ratings, IS_EVENT),
    times=dict.fromkeys(("ratings", "events"), DATA.times["ratings"]),
)


@pytest.fixture(scope="module")
def model():
    return fit(DATA)


def with_edges(model, *edges):
    frame = pd.DataFrame(edges, columns=["source", "target", "weight"])
    return model.fold_in(tg.Matrices.from_frames(edges=frame), inplace=False, force=True)


@pytest.mark.parametrize("sign", [1, -1])
def test_events_reach_no_vote_of_a_circle_unless_their_owner_trusts_the_viewer(model, sign):
    bought = model.add(
        tg.Matrices.from_frames(events=pd.DataFrame({"user": "buyer", "item": DATA.items.ids[:5]})), inplace=False
    )
    # The spy trusts the buyer, a friend of the buyer, and whom the buyer trusts.
    edges = [
        ("spy", "buyer", sign),
        ("spy 2", "pal", 1),
        ("pal", "buyer", 1),
        ("spy 3", "idol", 1),
        ("buyer", "idol", 1),
    ]
    watched, circle = with_edges(bought, *edges), [name for name, signal in SIGNALS.items() if signal.basis == "circle"]
    for spy in ("spy", "spy 2", "spy 3"):
        assert not watched.features(spy, DATA.items.ids)[circle].to_numpy().any()
        assert "buyer" not in " ".join(watched.recommend(spy, 20, reasons=True)["reason"].sum())
    if sign > 0:
        trusted = with_edges(bought, *edges, ("buyer", "spy", 1))
        assert "buyer, whom you trust, chose it." in trusted.reason("spy", DATA.items.ids[0])


def test_a_dislike_is_no_wish_for_more(model):
    assert max(shared_places(model, DATA)) <= 1


@pytest.mark.parametrize("data", [DATA, MIXED, replace(DATA, times={})], ids=["ratings", "events too", "undated"])
def test_every_claim_in_a_reason_is_true(data):
    model, claims = fit(data, half_life=60), set()
    cells = [
        (data.users.ids[row_of_cells(matrix)], data.items.ids[matrix.indices], matrix.data, data.times_of(kind), kind)
        for kind in ("ratings", "events")
        for matrix in [getattr(data, kind)]
    ]
    table = pd.concat(
        pd.DataFrame(dict(zip(("user", "item", "value", "time", "kind"), part, strict=True))) for part in cells
    )
    likes = table[(table["kind"] == "events") | (table["value"] >= Lists.of(model.state).liked)]
    trusts = {user: set(data.users.ids[data.trust[[at]].indices]) for at, user in enumerate(data.users)}
    chose, kinds = (
        table.groupby("user")["item"].agg(set),
        {"liked": ["ratings"], "like": ["ratings"], "likes": ["ratings"], "chose": ["events"], "chosen": ["events"]},
    )
    established = data.users.ids[Lists.of(model.state).established]
    present = table[table["user"].isin(established)].groupby("user")["time"].max().nlargest(20).min()
    pairs = model.recommend([*VIEWERS[:25], None], 5, on_unknown="popular")[["user", "item"]].to_numpy().tolist()
    for user, item in [*pairs, *((None, item) for item in data.items.ids[::9])]:
        fans = likes[likes["item"] == item]
        related = {
            "chose what you chose": lambda other, user=user: chose[other] & chose[user],
            "whom you trust": lambda other, user=user: trusts[other] & trusts[user],
            "friend": lambda other, user=user: any(other in trusts[friend] for friend in trusts[user]),
        }
        for line in model.reason(user, item):
            if found := re.fullmatch(r"(Many people|Nobody|(\d+) members?) ha(?:s|ve) (.+) it( lately| yet)?\.", line):
                own = fans[fans["kind"].isin(kinds.get(found[3], ["ratings", "events"]))]
                count = len(own[own["time"] >= present - 90 * DAY] if found[4] == " lately" else own)
                assert count >= 10 if found[1] == "Many people" else count == int(found[2] or 0), line
            elif found := re.fullmatch(r"(.+?)(?: and (\d+) others?)?, whom you trust, (\w+) it\.", line):
                friends, named = (
                    set(fans["user"][fans["kind"].isin(kinds[found[3]])]) & trusts[user],
                    re.findall(r"u\d+", line),
                )
                assert set(named) <= friends and len(named) + int(found[2] or 0) <= len(friends), line
            elif found := re.fullmatch(r"It goes with (.+), which you (\w+)\.", line):
                own = likes[(likes["user"] == user) & ((likes["kind"] == "ratings") | (found[2] == "chose"))]
                assert set(re.findall(r"i\d+", found[1])) <= set(own["item"]), line
            elif found := re.fullmatch(r"(Someone|People) (who.+) ha(?:s|ve) (.+) it\.", line):
                holds = next(test for words, test in related.items() if words in found[2])
                assert sum(bool(holds(other)) for other in fans["user"]) >= 1 + (found[1] == "People"), line
            else:
                found = re.fullmatch(r"It suits the taste of (someone|people) whom you trust\.", line)
                assert len(trusts[user]) >= 1 + (found[1] == "people"), line
            claims.add(found.re.pattern)
    assert len(claims) >= 4


def test_stars_are_a_shrunk_mean_that_shills_hardly_move(model):
    plain, ratings = fit(DATA, protect=False).stars([*DATA.items.ids, "unrated"]), DATA.ratings.tocsc()
    sizes = np.diff(ratings.indptr)
    expected = np.where(sizes, (ratings.sum(axis=0) + 4 * ratings.data.mean()) / (sizes + 4), np.nan)
    np.testing.assert_allclose(plain["stars"], [*expected, np.nan])
    assert plain["raters"].tolist() == [*sizes, 0]
    before = model.stars(DATA.items.ids).set_index("item")["stars"].dropna()
    news = pd.concat([rows(DATA, shills(200), item, 1) for item in before.index[::10]] + [rows(DATA, [ANN], "once")])
    for after in (model.add(tg.Matrices.from_frames(ratings=news), inplace=False), fit(joined(DATA, ratings=news))):
        assert (before - after.stars(before.index).set_index("item")["stars"]).between(-0.01, 0.45).all()
        assert after.stars("once")["stars"].item() < before.max()


def test_an_items_page_goes_by_the_viewers_own_circle_and_lists_no_event(model):
    said = {"viewer": 3, "friend": 5, "second": 5, ANN: 2, "nobody": 1, "foe": 1, "outlaw": 1}
    news = tg.Matrices.from_frames(
        ratings=rows(DATA, list(said), "new", list(said.values())),
        events=pd.DataFrame({"user": ["buyer"], "item": "new"}),
        banned="outlaw",
    )
    edges = [
        ("viewer", "friend", 1),
        ("viewer", "buyer", 1),
        ("viewer", "foe", -1),
        ("friend", "second", 1),
        ("friend", "foe", 1),
    ]
    page = with_edges(model.add(news, inplace=False), *edges)
    table = page.reviewers("new", "viewer")
    assert table[["user", "rating"]].to_numpy().tolist() == [list(pair) for pair in said.items()][:-1]
    assert table["why"].tolist() == ["own", "friend", "inferred", "voice", "unknown", "foe"]
    assert page.reviewers("new")["user"][0] == ANN and page.reviewers("unrated", "stranger").empty
    assert (
        page.stars("new", "viewer")["stars"][0]
        > page.stars("new")["stars"][0]
        == page.stars("new", "stranger")["stars"][0]
    )
    objected = with_edges(page, *edges, ("friend", "nobody", -1), ("buyer", "second", -1), (BO, ANN, -1))
    assert objected.reviewers("new", "viewer").equals(table) and objected.stars("new", "viewer").equals(
        page.stars("new", "viewer")
    )


@pytest.mark.parametrize("name", ["recommender", "popularity"])
def test_each_user_has_their_own_exclusions_and_unrated_candidates_come_last(model, name):
    model, users = model if name == "recommender" else tg.make_model(name).fit(DATA), [ANN, BO, "stranger", None]

    def lists(n=3, **options):
        table = model.recommend(users, n, on_unknown="popular", **options)
        return [own["item"].tolist() for _, own in table.fillna("").groupby("user", sort=False)]

    before = lists(4)
    own = {ANN: before[0][:1], "stranger": [before[2][0], "unknown"], None: before[3][1], "another": before[1]}
    frame = pd.DataFrame({"user": list(own), "item": list(own.values())}).explode("item")
    expected = [before[0][1:], before[1][:3], before[2][1:], [before[3][0], *before[3][2:]]]
    assert lists(exclude=own) == lists(exclude=frame) == expected
    item = before[0][0]
    assert lists(candidates=["z", item, "a", "b"], exclude={ANN: ["a"]})[0] == [item, "b", "z"]
    with pytest.raises(tg.InputError, match="columns user and item"):
        lists(exclude=pd.DataFrame({"sku": ["a"]}))


def test_visitors_are_served_by_every_call(model):
    visitors = model.recommend(None, 3, on_unknown="popular", reasons=True)
    assert visitors["user"].isna().all() and len(visitors) == 3
    item = visitors["item"][0]
    assert model.reason("stranger", item) == model.reason(None, item) == visitors["reason"][0]
    assert model.reason(ANN, "unrated") == ["Nobody has liked it yet."]
    assert (
        model.predict(None, item) == model.predict("stranger", item, "popular") == model.predict([None, ANN], item)[0]
    )
    with pytest.raises(tg.UnknownIdError):
        model.predict("stranger", item)


def test_an_undated_add_counts_as_now(model):
    news = pd.DataFrame({"user": DATA.users.ids[:15], "item": "new", "rating": 5})
    undated, dated = (
        model.add(tg.Matrices.from_frames(ratings=some), inplace=False)
        for some in (news, news.assign(time=time.time()))
    )
    pd.testing.assert_frame_equal(undated.recommend(VIEWERS), dated.recommend(VIEWERS))
    assert "new" in set(undated.recommend(VIEWERS)["item"])


def test_variety_lists_more_items_and_each_list_stays_the_same(model):
    plain, varied = (model.recommend(VIEWERS, variety=variety) for variety in (0, 1))
    assert varied["item"].value_counts().max() < plain["item"].value_counts().max() and len(varied) == len(plain)
    own = model.recommend(VIEWERS[3], variety=1)
    assert own["item"].tolist() == varied["item"][30:40].tolist() and own["score"].is_monotonic_decreasing
    assert (
        model.items.ids[model.top_positions(model.users.positions(VIEWERS[3]), 10, variety=1)[0][0]].tolist()
        == own["item"].tolist()
    )


def test_features_add_up_to_the_score_and_the_rating():
    model = fit(MIXED)
    listed = model.recommend(VIEWERS[:20], 3).sample(frac=1, random_state=0)
    table, blend = model.features(listed["user"], listed["item"]), FIXED["list_blend"]
    scores = sum(table[name] * blend[name] for name in SIGNALS) * np.exp(
        sum(table[name] * blend[name] for name in POWERS)
    )
    np.testing.assert_allclose(scores, listed["score"], rtol=1e-3)
    standard = sum(table[f"rating_{name}"] * weight for name, weight in FIXED["rating_blend"].items())
    ratings = np.clip(model.state["ratings.mean"] + model.state["ratings.unit"] * standard, 1, 5)
    np.testing.assert_allclose(ratings, model.predict(listed["user"], listed["item"]), atol=1e-4)
    assert model.features([], []).columns.equals(table.columns)


def test_a_fit_from_a_start_keeps_its_factors_comparable_night_after_night(tmp_path):
    nights = [
        replace(DATA, ratings=keep_cells(DATA.ratings, np.arange(DATA.ratings.nnz) % 200 >= late)) for late in (3, 2, 1)
    ]
    model = tg.Recommender(factors=8).fit(nights[0])
    first, chosen = (model.item_factors, model.user_factors), model.report.settings
    for today in [*nights[1:], replace(joined(DATA, ratings=rows(DATA, ["a"], "a")), banned=(ANN,))]:
        model.save(tmp_path / "model")
        model = tg.Recommender(factors=8).fit(today, start=tg.load_model(tmp_path / "model"))
    for before, after in zip(first, (model.item_factors, model.user_factors), strict=True):
        assert np.linalg.norm((after - before).dropna()) < 0.3 * np.linalg.norm(before)
    assert model.report.settings == chosen and model.fit(DATA, start=model).report.settings == chosen
    with pytest.raises(tg.InputError, match="start must be"):
        tg.Recommender().fit(DATA, start=tg.make_model("popularity").fit(DATA))
