"""The Recommender's numeric parts against slow, plain versions."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array

from tests.models.planted import dated, planted
from trustgraph import Recommender, with_inferred
from trustgraph.models.gains import least_liked
from trustgraph.models.products import parts, product_at
from trustgraph.models.recommender import als, votes
from trustgraph.models.recommender.blends import GROUPS
from trustgraph.models.recommender.learned import Edges, Lists, Ratings
from trustgraph.models.recommender.lists import search as list_search
from trustgraph.models.recommender.lists import signals as list_signals
from trustgraph.models.recommender.lists.scores import Columns, UserBatch
from trustgraph.models.recommender.ratings import signals as rating_signals
from trustgraph.models.recommender.ratings.regularized_factorization import SocialTerm
from trustgraph.models.recommender.validation import climb
from trustgraph.models.top_kernel import best_cells, best_columns, best_with_factors

quick = settings(derandomize=True, deadline=None, max_examples=30)
seeds = st.integers(0, 2**32 - 1)


def sparse(rng, shape, density=0.4):
    return csr_array(rng.integers(1, 4, shape) * (rng.random(shape) < density), dtype=np.float32)


@pytest.fixture(scope="module")
def state():
    return Recommender(factors=4).fit(dated(with_inferred(planted(users=40, items=30, ratings_per_user=5)))).state


@quick
@given(seeds, st.integers(1, 70))
def test_best_columns_is_a_stable_sort(seed, n):
    scores = np.random.default_rng(seed).choice([-np.inf, -1, 0, 1, 2, 3], (3, 60))
    for row, best in zip(scores, best_columns(scores, n), strict=True):
        wanted = [column for column in np.argsort(-row, kind="stable") if row[column] > -np.inf][:n]
        assert list(best) == wanted + [-1] * (n - len(wanted))


@quick
@given(seeds, st.integers(1, 70))
def test_sparing_products_changes_no_list(seed, n):
    rng, groups = np.random.default_rng(seed), np.array([1, 0, 1])
    sums, vectors, scales, factors = (
        rng.choice(values, shape).astype(np.float32)
        for values, shape in (([-np.inf, -1, 0, 1, 5], (3, 60)), ([-1, 0, 2], (3, 2)), ([1, 4], (2, 60)), (3, (9, 2)))
    )
    slots = rng.integers(-1, 9, 60)
    own = factors[slots] * (slots >= 0)[:, None]
    wanted = (sums + vectors @ own.T) * scales[groups]
    best = best_with_factors(sums, vectors, scales, groups, (slots, factors, np.linalg.norm(own, axis=1)), n)
    np.testing.assert_array_equal(best, best_columns(wanted, n))
    cells = np.nonzero(best >= 0)[0], best[best >= 0]
    np.testing.assert_array_equal(sums[cells], wanted[cells])


@quick
@given(seeds, st.integers(1, 9))
def test_the_nearest_users_are_the_largest_cells_of_others_who_are_no_foes(seed, most):
    rng = np.random.default_rng(seed)
    own, others, foes, users = (
        sparse(rng, (5, 8)),
        sparse(rng, (8, 8)),
        sparse(rng, (8, 8), 0.2),
        rng.integers(8, size=5),
    )
    product = (own @ others).toarray() * (foes.toarray()[users] == 0)
    product[np.arange(5), users] = 0
    wanted, cells = product.copy(), csr_array(product)
    np.put_along_axis(wanted, np.argsort(-wanted, axis=1, kind="stable")[:, most:], 0, axis=1)
    np.testing.assert_array_equal(votes.nearest_users(own, others, users, foes, most).toarray(), wanted)
    np.testing.assert_array_equal(best_cells(*parts(cells), most), wanted[product > 0] > 0)


@quick
@given(seeds)
def test_votes_at_pairs_are_cells_of_the_product(seed):
    rng = np.random.default_rng(seed)
    voters, feedback = sparse(rng, (4, 6)), sparse(rng, (6, 5))
    rows, columns = rng.integers(4, size=30), rng.integers(5, size=30)
    wanted = (voters @ feedback).toarray()[rows, columns]
    np.testing.assert_array_equal(product_at(voters, feedback, rows, columns), wanted)


@quick
@given(seeds)
def test_conjugate_gradients_reach_the_exact_solution(seed):
    rng = np.random.default_rng(seed)
    cells, other = sparse(rng, (6, 9), 0.25), als.single(rng.normal(size=(9, 4)))
    diagonal, anchor, prior = rng.random(4) + 0.5, rng.random(6), rng.normal(size=(6, 4))
    factors = als.random_factors(6, 4, rng)
    als.solve(cells, other, factors, diagonal, weight=2, anchor=anchor, prior=prior, steps=8)
    for row, targets in enumerate(cells.toarray()):
        used = other[targets > 0]
        wanted = np.linalg.solve(np.diag(diagonal + anchor[row]) + 2 * used.T @ used, targets @ other + prior[row])
        np.testing.assert_allclose(factors[row], wanted, atol=1e-3)


def test_list_factors_follow_dense_weighted_least_squares():
    rng = np.random.default_rng(0)
    liking = sparse(rng, (12, 9)) / 3
    start = als.random_factors(12, 3, rng)
    targets = liking.toarray()
    weights, praise = 1 + 5.0 * (targets > 0), (targets == 1) * rng.choice([0.2, 1], targets.shape)

    def side(fixed, weights, targets):
        systems = zip(weights, targets, strict=True)
        return np.array([np.linalg.solve(fixed.T * w @ fixed + np.eye(3), fixed.T @ (w * t)) for w, t in systems])

    users = start
    for _ in range(4):
        items = side(users, 1 + 5 * praise.T, (6 * praise / (1 + 5 * praise)).T)
        users = side(items, weights, targets)
    fast_users, fast_items = als.fit_list_factors(
        liking,
        csr_array(praise),
        start,
        np.zeros((liking.shape[1], start.shape[1]), np.float32),
        confidence=5,
        ridge=1,
        sweeps=4,
    )
    np.testing.assert_allclose(fast_users @ fast_items.T, users @ items.T, atol=2e-3)
    np.testing.assert_allclose(als.fold_list_factors(liking, fast_items, 5, 1), fast_users, atol=2e-3)


def test_the_social_term_is_the_gradient_under_the_switch(state):
    term = SocialTerm(
        Ratings.of(state), Edges.of(state), {"ridge": 2, "pull": 0.4, "inferred_pull": 0.1, "push": 0.3}, np.arange(40)
    )
    factors = np.random.default_rng(0).normal(size=(40, 3))
    prior, switches = term.prior(factors), set()
    for user, (friends, foes) in enumerate(zip(term.friends.toarray(), term.foes.toarray(), strict=True)):
        gaps = factors[user] - factors
        switch = (friends - foes) @ (gaps**2).sum(axis=1) > 0
        switches |= {switch} if foes.any() else set()
        wanted = (friends - switch * foes) @ gaps
        np.testing.assert_allclose(term.anchor[user] * factors[user] - prior[user], wanted, atol=1e-5)
    assert switches == {True, False}


def test_scores_are_the_blend_of_the_signals(state):
    established, banned = np.arange(40) % 3 == 0, np.arange(40) == 6
    lists = replace(Lists.of(state), established=established, banned=banned, budget=0.5)
    lists = replace(lists, own_voice=1.0 * established, loans=csr_array((40, 40)), seasoned=np.ones(40, bool))
    edges, weights = Edges.of(state), list_search.STOCK

    def heard(amounts, allowance=1):
        amounts = amounts * ~banned[:, None]
        allowed, others = allowance + amounts[established].sum(axis=0) / 2, amounts[~established].sum(axis=0)
        return amounts * np.where(established[:, None] | (others <= allowed), 1, allowed / np.maximum(others, 1e-9))

    batch = UserBatch(Columns(list_signals.Crowd(lists, edges, 100)), np.arange(40))
    rows, columns = np.divmod(np.arange(40 * 30), 30)
    values = {name: batch.values(name, rows, columns).reshape(40, 30) for name in list_signals.SIGNALS}

    liked, times, known = lists.liking.toarray() == 1, lists.times.toarray(), np.diff(lists.liking.indptr) * ~banned
    liking = heard(liked)
    present = np.quantile(times.max(axis=1)[(known > 0) & established], 0.5, method="higher")  # Too few for the quorum.
    likes = liking.sum(axis=0)
    faded = heard((times > 0) * liked * 0.5 ** ((present - times).clip(0) / 8_640_000), 0.25).sum(axis=0)
    np.testing.assert_allclose(values["recent"][0], faded / faded.max(), atol=1e-6)
    scale = ((likes + 3) / (likes.max() + 3)) ** weights["fame"] * ((faded + 0.3) / (faded.max() + 0.3)) ** weights[
        "trend"
    ]
    wanted = sum(weights[name] * value for name, value in values.items()) * scale
    np.testing.assert_allclose(batch.scores(dict.fromkeys(GROUPS, weights)), wanted, atol=1e-5)
    ranking = batch.ranking(dict.fromkeys(GROUPS, weights))
    np.testing.assert_allclose(
        np.take_along_axis(ranking.scores, ranking.best(5), 1), -np.sort(-wanted)[:, :5], atol=1e-5
    )

    trust, foes = edges.trust.toarray(), edges.distrust.toarray()
    friends = trust * (foes == 0)
    strangers = (friends * ~banned) @ (trust / trust.sum(axis=1, keepdims=True).clip(1e-9)) * (known > 0)
    strangers *= trust + foes + np.eye(40) == 0
    assert 0 < np.count_nonzero(strangers, axis=1).max() <= list_signals.Inferred().most
    strangers /= strangers.max(axis=1, keepdims=True).clip(1e-9)
    for name, circle, sign in (("friends", friends, 1), ("inferred", strangers, 1), ("foes", foes, -1)):
        voters = circle * (known > 0) * (known + 3) ** -0.3
        np.testing.assert_allclose(values[name], sign * voters @ liking / (voters.sum(axis=1) + 1)[:, None], atol=1e-6)


def test_the_manual_names_every_signal():
    manual = (Path(__file__).parents[2] / "docs/recommender.md").read_text()
    assert [name for name in (*list_signals.BLENDED, *rating_signals.SIGNALS) if f"`{name}`" not in manual] == []


def test_the_likelihood_has_the_gradient_that_it_claims():
    rng = np.random.default_rng(0)
    real = rng.random((5, 7)) < 0.8
    problem = (rng.normal(size=(5, 7, 3)), rng.normal(size=(5, 7, 2)), real, rng.random((5, 7)) * real)
    point = np.array([0.5, 0.2, 0.1, -0.2, 0.3, 1.5])
    wanted = approx_fprime(point, lambda at: list_search.likelihood(at, *problem)[0].sum(), 1e-7)
    np.testing.assert_allclose(list_search.likelihood(point, *problem)[1], wanted, rtol=1e-4)


@pytest.mark.parametrize("peak", [1, 2, 3, 4, 5])
def test_climbing_finds_the_peak(peak):
    assert climb((1, 2, 3, 4, 5), 3, lambda value: -abs(value - peak)) == peak


@pytest.mark.parametrize(
    ("ratings", "wanted"), [([1, 2, 4, 5, 5], 4), ([0, 0, 0, 1], 1), ([-1, 1, 1], 1), ([3, 3], 3), ([-9, -5, -1], -5)]
)
def test_liking_starts_at_the_median_but_never_at_the_lowest(ratings, wanted):
    assert least_liked(np.array(ratings, dtype=float)) == wanted
