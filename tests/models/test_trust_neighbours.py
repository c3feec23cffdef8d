from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.models.small_graphs import all_pairs, small_data
from trustgraph.compute.sparse import csr_from, empty_csr
from trustgraph.core.errors import InputError, UnknownIdError
from trustgraph.models.baselines import Biases, projection
from trustgraph.models.baselines.projection import project, reconstruct
from trustgraph.models.baselines.trust_neighbours import TrustNeighbours


def top(matrix, k):
    kept = np.zeros(matrix.shape)
    for user, row in enumerate(matrix):
        best = sorted((other for other in range(len(row)) if other != user), key=lambda other: -row[other])[:k]
        kept[user, best] = row[best]
    return kept


def plain_projection(R, k):
    sets = [set(np.flatnonzero(row)) for row in R]
    return top(np.array([[len(a & b) / (len(a | b) or 1) for b in sets] for a in sets]), k)


def plain_reconstruction(T, D, P, view, k):
    new = np.zeros(T.shape)
    for u, v in np.argwhere((T == 0) & (D == 0)):
        if view == "truster":
            new[u, v] = P[u] @ T[:, v] / (P[u] @ T.any(axis=1) or 1)
        else:
            new[u, v] = P[v] @ T[u] / (P[v] @ T.any(axis=0) or 1)
    return top(new, k)


@pytest.mark.parametrize("products_per_block", [1, 40, 10**6])
@pytest.mark.parametrize(("seed", "k"), [(0, 1), (1, 3), (2, 50)])
def test_projection_and_reconstructions_equal_their_dense_forms(seed, k, products_per_block, monkeypatch):
    monkeypatch.setattr(projection, "_PRODUCTS_PER_BLOCK", products_per_block)
    data = small_data(seed)
    like = project(data.ratings, k)
    assert_allclose(like.toarray(), plain_projection(data.ratings.toarray(), k))
    for view in ("truster", "trustee"):
        added = reconstruct(data.trust, data.distrust, like, view, k)
        expected = plain_reconstruction(data.trust.toarray(), data.distrust.toarray(), like.toarray(), view, k)
        assert added.nnz == np.count_nonzero(expected) > 0
        assert_allclose(added.toarray(), expected)


@pytest.mark.parametrize("view", ["truster", "trustee", "none"])
def test_predictions_lists_and_coverage_follow_the_formula(view):
    data = small_data(3)
    R, T = data.ratings.toarray(), (data.trust + data.inferred).toarray()
    strongest = data.trust.toarray().max(axis=1, keepdims=True)
    T /= np.where(strongest > 0, strongest, 1)
    if view != "none":
        T = T + plain_reconstruction(T, data.distrust.toarray(), plain_projection(R, 4), view, 4)
    biases = Biases().fit(data)._predict(*all_pairs(data)).reshape(R.shape)
    expected = biases + T @ ((R > 0) * (R - biases)) / (T @ (R > 0) + 0.5)

    model = TrustNeighbours(reconstruction=view, top_k=4, shrink=0.5).fit(data)
    users, items = all_pairs(data)
    assert_allclose(model.predict_positions(users, items), expected.ravel().clip(1, 5))
    assert model.coverage(data.users.ids[users], data.items.ids[items]) == (T @ (R > 0) > 0).mean()
    listed = model.recommend()
    at = data.users.find(listed["user"]), data.items.find(listed["item"])
    assert_allclose(listed["score"], expected[at])
    assert ((listed["basis"] == "circle") == ((T @ (R > 0))[at] > 0)).all()


def test_a_user_who_trusts_nobody_sees_borrowed_neighbours_and_no_foe_among_them():
    data = replace(
        small_data(0),
        ratings=csr_from([0, 1], [0, 0], [0, 0], (12, 9)),
        trust=csr_from([1, 1, 1, 1], [0, 2, 3, 4], [4, 2, 4, 4], (12, 12)),
        inferred=csr_from([1], [5], [1], (12, 12)),
        distrust=csr_from([0], [3], [1], (12, 12)),
    )
    model = TrustNeighbours().fit(data)
    assert model.neighbours("u000").to_dict("list") == {
        "user": ["u004", "u002", "u005"],
        "weight": [1, 0.5, 0.25],
        "kind": ["reconstructed"] * 3,
    }
    assert model.neighbours("u001")["kind"].tolist() == ["direct"] * 4 + ["inferred"]
    assert model.neighbours("u006").empty
    assert TrustNeighbours().fit(replace(data, trust=empty_csr((12, 12)))).neighbours("u001")["user"].tolist() == [
        "u005"
    ]
    with pytest.raises(UnknownIdError, match="nobody"):
        model.neighbours("nobody")
    with pytest.raises(InputError, match="as many users as items"):
        model.coverage(["u000", "u001"], ["i000", "i001", "i002"])
