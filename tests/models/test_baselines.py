from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.models.planted import planted
from tests.models.small_graphs import numeric_gradients, small_data
from trustgraph.compute.sparse import csr_from, empty_csr
from trustgraph.models.baselines import JNMFSG, MFTD, NMF, MFDistrust, RecSSN
from trustgraph.models.baselines.jnmf_sg import signed_clusters
from trustgraph.models.baselines.recssn import reputations
from trustgraph.models.baselines.signed_penalty import CENTRE
from trustgraph.models.baselines.trustsvd import TrustSVDObjective

ALPHA, RIDGE = 0.7, 0.4


def square(values):
    return (values**2).sum()


def standard_errors(R, P, Q):
    rated = R[R > 0]
    return (R > 0) * (P @ Q.T - CENTRE**2 - (R - rated.mean()) / rated.std())


def ridge(P, Q):
    return RIDGE / 2 * square(np.vstack([P, Q]) - [CENTRE, 0, 0])


def mfdistrust_loss(R, T, D, P, Q):
    x = (R - 1) / 4
    mean, totals = x[R > 0].mean(), D.sum(0) + D.sum(1)
    predicted = 1 / (1 + np.exp(-(P @ Q.T - CENTRE**2 + np.log(mean / (1 - mean)))))
    apart = sum(D[u, v] / max(totals[u], totals[v]) * square(P[u] - P[v]) for u, v in np.argwhere(D))
    return square((R > 0) * (predicted - x)) / x[R > 0].var() / 2 + ridge(P, Q) - ALPHA * RIDGE / 4 * apart


def mftd_loss(R, T, D, P, Q):
    triplets = [(u, j, k) for u, j in np.argwhere(T) for k in np.flatnonzero(D[u])]
    hinges = [max(0, 1 + square(P[u] - P[j]) - square(P[u] - P[k])) for u, j, k in triplets]
    anchors = len({u for u, _, _ in triplets})
    return square(standard_errors(R, P, Q)) / 2 + ridge(P, Q) + ALPHA * anchors * np.mean(hinges)


def recssn_loss(R, T, D, P, Q):
    def gap(u, edges):
        return square(P[u] - edges[u] @ P / edges[u].sum()) if edges[u].any() else 0

    moves = (T - D) / np.maximum((T + D).sum(1, keepdims=True), 1e-9)
    scores = np.linalg.solve(np.eye(len(T)) - 0.85 * moves.T, np.ones(len(T))).round(6)
    ranks = np.array([(scores > score).sum() + ((scores == score).sum() + 1) / 2 for score in scores])
    omega = (R > 0) / (1 + np.log(ranks))[:, None]
    fit = (omega / omega[R > 0].mean() * standard_errors(R, P, Q) ** 2).sum() / 2
    return fit + ridge(P, Q) + ALPHA / 2 * sum(max(0, gap(u, T) - gap(u, D)) for u in range(len(P)))


def trustsvd_loss(R, T, p, q, y, w, user_bias, item_bias):
    rated, trusted = R > 0, T > 0
    per_user, per_item = np.maximum(rated.sum(1), 1), np.maximum(rated.sum(0), 1)
    loss = 0
    for u in range(len(R)):
        friends = trusted[u].sum()
        z = p[u] + y[rated[u]].sum(0) / per_user[u] ** 0.5 + w[trusted[u]].sum(0) / max(friends, 1) ** 0.5
        loss += sum((user_bias[u, 0] + item_bias[i, 0] + q[i] @ z - R[u, i]) ** 2 for i in np.flatnonzero(rated[u]))
        loss += ALPHA * sum((w[v] @ p[u] - T[u, v] / T[u].max()) ** 2 for v in np.flatnonzero(trusted[u]))
        loss += RIDGE * per_user[u] ** 0.5 * (square(p[u]) + square(user_bias[u])) + ALPHA * friends**0.5 * square(p[u])
        loss += RIDGE * max(per_user[trusted[:, u]].sum(), 1) / max(trusted[:, u].sum(), 1) ** 0.5 * square(w[u])
    for i in range(R.shape[1]):
        loss += RIDGE * per_item[i] ** 0.5 * (square(q[i]) + square(item_bias[i]))
        loss += RIDGE * max(per_user[rated[:, i]].sum(), 1) / per_item[i] ** 0.5 * square(y[i])
    return loss / 2


def assert_objective(objective, stated, shapes, seed):
    rng = np.random.default_rng(seed)
    arrays = [rng.normal(size=shape) for shape in shapes]
    loss, gradients = objective(*arrays)
    assert loss == pytest.approx(stated(*arrays))
    for gradient, expected in zip(gradients, numeric_gradients(stated, arrays), strict=True):
        assert_allclose(gradient, expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("model", "stated"), [(MFDistrust, mfdistrust_loss), (MFTD, mftd_loss), (RecSSN, recssn_loss)])
def test_loss_and_gradients_are_those_of_the_stated_objective(model, stated, seed):
    data = small_data(seed)
    dense = [matrix.toarray() for matrix in (data.ratings, data.trust, data.distrust)]
    objective = model(alpha=ALPHA, ridge=RIDGE).objective(data)
    assert_objective(objective, lambda P, Q: stated(*dense, P, Q), [(12, 3), (9, 3)], seed)


def test_trustsvd_has_the_loss_and_gradients_of_its_stated_objective():
    data = small_data(0)
    R, T = data.ratings.toarray(), data.trust.toarray()
    objective = TrustSVDObjective(data.ratings, data.trust, RIDGE, ALPHA)
    shapes = [(12, 2), (9, 2), (9, 2), (12, 2), (12, 1), (9, 1)]
    assert_objective(objective, lambda *arrays: trustsvd_loss(R, T, *arrays), shapes, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_strongest_push_of_mfdistrust_never_outweighs_its_ridge(seed):
    social = MFDistrust(alpha=1, ridge=RIDGE).objective(small_data(seed)).social
    _, hessian = social(np.eye(12))
    assert -RIDGE <= np.linalg.eigvalsh(hessian).min() < 0


def test_reputation_falls_with_distrust_and_is_equal_without_edges():
    trust, distrust = csr_from([0], [1], [1], (4, 4)), csr_from([0], [2], [1], (4, 4))
    assert_allclose(reputations(trust, distrust), 1 / (1 + np.log([2.5, 1, 4, 2.5])))
    assert len(set(reputations(empty_csr((4, 4)), empty_csr((4, 4))))) == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_loss_of_nmf_never_rises_and_no_factor_is_negative(seed):
    data = small_data(seed)
    R = data.ratings.toarray()
    x = (R - 1) / R[R > 0].std()
    losses = []
    for steps in range(1, 30):
        state = NMF(steps=steps, ridge=RIDGE, factors=3).fit(data).state
        P, Q = state["user_factors"], state["item_factors"]
        assert min(P.min(), Q.min()) >= 0
        losses.append(
            square((R > 0) * (P @ Q.T - x)) + RIDGE * square(np.vstack([P, Q]) - (x[R > 0].mean() / 3) ** 0.5)
        )
    assert (np.diff(losses) <= 0).all()
    assert losses[-1] < 0.7 * losses[0]


def test_signed_clusters_find_the_planted_camps_and_leave_out_users_without_edges():
    data = planted(users=200, friends=6, foes=4, camps=4)
    linked = csr_from(range(1, 200), range(1, 200), np.ones(199), (200, 200))
    clusters = signed_clusters(linked @ (data.trust - data.distrust) @ linked, 4, np.random.default_rng(0)).toarray()
    assert not clusters[0].any()
    camps = [set(np.flatnonzero(members) % 4) for members in clusters.T]
    assert sorted(map(tuple, camps)) == [(0,), (1,), (2,), (3,)]


def test_jnmfsg_without_edges_is_nmf():
    data = replace(small_data(0), trust=empty_csr((12, 12)), distrust=empty_csr((12, 12)))
    assert_allclose(JNMFSG().fit(data).state["user_factors"], NMF().fit(data).state["user_factors"])
