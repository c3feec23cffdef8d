from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from tests.models.planted import planted
from tests.models.small_graphs import numeric_gradients, small_data
from trustgraph.core.errors import ModelError
from trustgraph.evaluation.metrics import errors, rmse
from trustgraph.evaluation.splits import random_split
from trustgraph.models.baselines import Biases
from trustgraph.models.baselines.mrwrf import MRWRF, RF, PaperRegularizer, half_objective


def similarities(R):
    """Eq. 8."""
    S = np.zeros((len(R), len(R)))
    for i, j in np.ndindex(S.shape):
        if ((R[i] > 0) & (R[j] > 0)).any():
            S[i, j] = (R[i] * R[j]).sum() / (np.sqrt((R[i] ** 2).sum()) * np.sqrt((R[j] ** 2).sum()))
    return S


def psi(Ui, U, pulls, pushes):
    """Eq. 11, for one user's row of weights."""
    return sum((pull - push) * ((Ui - Uj) ** 2).sum() for Uj, pull, push in zip(U, pulls, pushes, strict=True))


def printed_step(R, pulls, pushes, U, V, alpha, lam, eta):
    """Eq. 14–16, term by term. Also gives H."""
    n, m = R.shape
    H = [psi(U[i], U, pulls[i], pushes[i]) > 0 for i in range(n)]
    dU, dV = 2 * lam * U, 2 * lam * V
    for i in range(n):
        for q in range(m):
            dU[i] += 2 * (R[i, q] > 0) * (U[i] @ V[q] - R[i, q]) * V[q]
            dV[q] += 2 * (R[i, q] > 0) * (U[i] @ V[q] - R[i, q]) * U[i]
        for j in range(n):
            dU[i] += 2 * alpha * H[i] * pulls[i, j] * (U[i] - U[j])
            dU[i] -= 2 * alpha * H[i] * pushes[i, j] * (U[i] - U[j])
    return U - eta * dU, V - eta * dV, H


def weights(data, inferred=True, similarity=True):
    friends, foes = (data.trust + inferred * data.inferred).toarray(), data.distrust.toarray()
    S = similarities(data.ratings.toarray())
    return (friends * S, foes * (1 - S)) if similarity else (friends, foes)


def factors(model):
    return model.state["user_factors"], model.state["item_factors"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "settings", [{}, {"inferred": False}, {"similarity": False}, {"alpha": 2.0, "ridge": 0.3, "learning_rate": 0.01}]
)
def test_updates_equal_a_literal_reading_of_the_paper(seed, settings):
    data = small_data(seed)
    U, V = factors(MRWRF(steps=0, **settings).fit(data))
    pulls, pushes = weights(data, settings.get("inferred", True), settings.get("similarity", True))
    printed = settings.get("alpha", 0.5), settings.get("ridge", 1e-3), settings.get("learning_rate", 1e-4)
    for _ in range(8):
        U, V, H = printed_step(data.ratings.toarray(), pulls, pushes, U, V, *printed)
    assert any(H) and not all(H)

    model = MRWRF(steps=8, **settings).fit(data)
    assert_allclose(factors(model)[0], U, rtol=1e-12)
    assert_allclose(factors(model)[1], V, rtol=1e-12)
    assert_allclose(model.predict("u003", data.items), np.clip(V @ U[3], 1, 5))


def test_gradients_are_those_of_eq_13_with_friends_and_foes_held_still():
    data, rng = small_data(0), np.random.default_rng(0)
    R, (pulls, pushes) = data.ratings.toarray(), weights(data)
    U, V = rng.normal(size=(12, 3)), rng.normal(size=(9, 3))
    still = U.copy()

    def eq_13(U, V):
        social = sum(max(0, psi(U[i], still, pulls[i], pushes[i])) for i in range(len(U)))
        return ((R > 0) * (R - U @ V.T) ** 2).sum() + 0.2 * ((U**2).sum() + (V**2).sum()) + 0.7 * social

    social = PaperRegularizer.of(data.ratings, data.trust + data.inferred, data.distrust, similarity=True)
    half, halves = half_objective(data.ratings, social, alpha=0.7, ridge=0.2)(U, V)
    assert 2 * half == pytest.approx(eq_13(U, V))
    for gradient, expected in zip(halves, numeric_gradients(eq_13, (U, V)), strict=True):
        assert_allclose(2 * gradient, expected, atol=1e-5)


def test_rf_is_mrwrf_without_inferred_edges():
    data = small_data(1)
    rf, switched, full = (model.fit(data) for model in (RF(steps=5), MRWRF(steps=5, inferred=False), MRWRF(steps=5)))
    assert_array_equal(factors(rf)[0], factors(switched)[0])
    assert not np.array_equal(factors(rf)[0], factors(full)[0])


def test_a_rate_that_diverges_is_an_error_that_names_a_better_one():
    with pytest.raises(ModelError, match=r"diverges on this data at learning_rate 0\.5; try 0\.05\."):
        MRWRF(learning_rate=0.5).fit(small_data(0))


def test_no_rate_ends_in_a_fit_far_worse_than_its_start():
    data, failures = planted(users=100, items=50), 0
    at_start = rmse(errors(MRWRF(steps=0).fit(data), data.ratings))
    for rate in np.geomspace(0.003, 0.03, 25):
        try:
            assert rmse(errors(MRWRF(steps=10, learning_rate=rate).fit(data), data.ratings)) < 1.15 * at_start
        except ModelError:
            failures += 1
    assert 0 < failures < 25


@pytest.mark.parametrize("hub", ["user", "item"])
def test_the_printed_rate_is_stable_beside_a_hub(hub):
    ratings = np.random.default_rng(0).integers(4, 6, (3, 4000)).astype(float)
    ratings = ratings if hub == "user" else ratings.T
    data = replace(planted(*ratings.shape, camps=2), ratings=csr_array(ratings))
    assert rmse(errors(MRWRF(steps=50).fit(data), data.ratings)) < 0.55


def test_the_search_for_steps_outlasts_the_stall_on_small_data():
    split = random_split(planted(users=400, items=100, ratings_per_user=12, friends=6, foes=1))
    model = RF().fit(split.train)
    assert model.report.settings["steps"] > 1000
    assert model.settings["steps"] is None
    assert rmse(errors(model, split.test)) < rmse(errors(Biases().fit(split.train), split.test)) - 0.05
