from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.models.small_graphs import all_pairs, small_data
from trustgraph.compute.sparse import csr_from
from trustgraph.models.base import Model
from trustgraph.models.baselines import Biases, TrustWalker


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def likenesses(R):
    centred = R - R.sum(1, keepdims=True) / np.maximum((R > 0).sum(1, keepdims=True), 1)
    sim = np.zeros((R.shape[1], R.shape[1]))
    for i, j in np.ndindex(sim.shape):
        x, y = centred[(R[:, i] > 0) & (R[:, j] > 0)][:, [i, j]].T
        if x @ y > 1e-9:
            sim[i, j] = sigmoid(len(x) / 2) * (x @ y) / np.sqrt((x @ x) * (y @ y))
    return sim


def one_walk(R, T, sim, user, item, rng):
    for step in range(1, 8):
        if R[user, item]:
            return R[user, item]
        like = sim[item] * (R[user] > 0)
        if rng.random() < sigmoid(step / 2) * like.max():
            return R[user, rng.choice(len(like), p=like / like.sum())]
        if not T[user].any():
            break
        user = rng.choice(len(T), p=T[user] / T[user].sum())
    return None


def expectation(R, T, max_hops):
    sim = likenesses(R)

    @cache
    def returned(user, item, step):
        if R[user, item]:
            return np.array([R[user, item], 1])
        like = sim[item] * (R[user] > 0)
        stop, onward = sigmoid(step / 2) * like.max(), np.zeros(2)
        for friend in np.flatnonzero(T[user]) if step <= max_hops else []:
            onward += T[user, friend] / T[user].sum() * returned(friend, item, step + 1)
        return stop * np.array([like @ R[user] / (like.sum() or 1), 1]) + (1 - stop) * onward

    return np.array([returned(user, item, 1) for user, item in np.ndindex(R.shape)]).T


@pytest.mark.parametrize(("seed", "max_hops", "shrink"), [(0, 6, 0), (1, 6, 0.5), (2, 2, 0), (3, 0, 0.5)])
def test_predictions_equal_the_plain_recursion(seed, max_hops, shrink):
    data = small_data(seed, users=14, items=40)
    total, chance = expectation(data.ratings.toarray(), data.trust.toarray(), max_hops)
    biases = Biases().fit(data)._predict(*all_pairs(data))
    expected = np.divide(total + shrink * biases, chance + shrink, out=biases.copy(), where=chance > 0)

    model = TrustWalker(max_hops=max_hops, shrink=shrink).fit(data)
    ratings, covered = model.estimate(*all_pairs(data))
    assert (covered == (chance > 0)).all()
    assert covered.any() and not covered.all()
    assert_allclose(ratings, expected, rtol=1e-5)
    # Asked alone, a pair shares its passes with no other, and they skip users whom it can't reach.
    for pair in range(0, len(ratings), 37):
        assert model.estimate(*(side[pair : pair + 1] for side in all_pairs(data)))[0] == ratings[pair]


def test_the_exact_form_matches_sampled_walks():
    data, rng = small_data(4), np.random.default_rng(0)
    R, T = data.ratings.toarray(), data.trust.toarray()
    model, sim = TrustWalker(shrink=0).fit(data), likenesses(R)
    pairs = [(user, item) for user, item in np.argwhere(R == 0) if item and T[user].any()][::6]
    assert len(pairs) >= 6
    for user, item in pairs:
        walks = [rating for _ in range(2000) if (rating := one_walk(R, T, sim, user, item, rng))]
        margin = 4 * np.std(walks) / len(walks) ** 0.5 + 1e-5
        assert model.predict_positions(np.array([user]), np.array([item])) == pytest.approx(np.mean(walks), abs=margin)


def test_follow_back_serves_a_user_who_trusts_nobody_but_never_through_a_foe():
    data = replace(
        small_data(0),
        ratings=csr_from([1, 2], [0, 0], [5, 1], (12, 9)),
        trust=csr_from([1, 2], [0, 0], [1, 1], (12, 12)),
        distrust=csr_from([0], [2], [1], (12, 12)),
    )
    assert TrustWalker().fit(data).coverage("u000", "i000") == 0
    model = TrustWalker(follow_back=True, shrink=0).fit(data)
    assert model.coverage("u000", ["i000", "i001"]) == 0.5
    assert model.predict("u000", "i000") == pytest.approx(5)


@pytest.mark.parametrize("scores_per_chunk", [1, 50, 10**6])
@pytest.mark.parametrize(("n", "barred"), [(3, None), (40, np.arange(0, 40, 3))])
def test_lists_made_item_by_item_equal_those_made_user_by_user(scores_per_chunk, n, barred, monkeypatch):
    monkeypatch.setattr(TrustWalker, "scores_per_chunk", scores_per_chunk)
    model, users = TrustWalker().fit(small_data(0, items=40)), np.array([5, 0, 1, 7])
    (best, scores), (expected, expected_scores) = (
        ranker.top_positions(model, users, n, barred) for ranker in (TrustWalker, Model)
    )
    assert (best == expected).all()
    assert (scores[best >= 0] == expected_scores[best >= 0]).all()
