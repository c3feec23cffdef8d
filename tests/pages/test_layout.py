from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trustgraph.pages.layout import ROW_HEIGHT, arrowhead, lay_out, lay_out_star
from trustgraph.pages.words import labels


@st.composite
def drawings(draw):
    columns = np.unique(draw(st.lists(st.integers(0, 6), min_size=2, max_size=30)), return_inverse=True)[1].tolist()
    pair = st.lists(st.integers(0, len(columns) - 1), min_size=2, max_size=2, unique=True).map(tuple)
    return columns, draw(st.lists(pair, max_size=40, unique=True))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(drawings())
def test_users_stand_apart_and_arrows_are_attached(drawing):
    columns, edges = drawing
    layout = lay_out(columns, edges)
    assert np.array_equal(layout.users[:, 0], (np.array(columns) + 0.5) * layout.column_width)
    assert all(np.abs(one - other).max() >= ROW_HEIGHT - 1e-9 for one, other in combinations(layout.users, 2))
    for edge, curve in zip(edges, layout.curves, strict=True):
        *head, angle = arrowhead(curve)
        direction = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        start, end = layout.users[list(edge)]
        assert np.allclose(curve[[0, -1]], [start, end])
        assert (curve == head).all(axis=1).any()
        along = 1 if start[0] == end[0] else 0
        assert direction[along] * (end - start)[along] > 0
        assert ((curve >= 0) & (curve <= [layout.column_width * (max(columns) + 1), layout.height])).all()


def test_a_shuffled_tree_has_no_crossings():
    rng = np.random.default_rng(0)
    edges = [(0, user) for user in range(1, 9)] + [(int(rng.integers(1, 9)), user) for user in range(9, 40)]
    heights = lay_out([0] + [1] * 8 + [2] * 31, edges).users[:, 1]
    for (a, b), (c, d) in combinations(edges[8:], 2):
        assert (heights[a] - heights[c]) * (heights[b] - heights[d]) >= 0


def test_an_edge_goes_round_a_user_in_its_way():
    layout = lay_out([0, 1, 2], [(0, 1), (1, 2), (0, 2)])
    assert np.hypot(*(layout.curves[2] - layout.users[1]).T).min() > ROW_HEIGHT / 2


def test_mutual_edges_do_not_hide_each_other():
    there, back = lay_out([0, 1], [(0, 1), (1, 0)]).curves
    assert np.hypot(*(there - back[::-1]).T).max() > 10


@pytest.mark.parametrize("inward", [[True], [False, False], [True, True, True, False]])
def test_a_star_keeps_its_centre_and_its_order_with_a_side_empty(inward):
    layout = lay_out_star(inward)
    centre, *neighbours = layout.users.tolist()
    assert centre[0] == 1.5 * layout.column_width
    assert [x < centre[0] for x, _ in neighbours] == inward
    assert [np.allclose(curve[-1], centre) for curve in layout.curves] == inward
    assert neighbours == sorted(neighbours)


def test_long_labels_keep_both_ends_and_stay_distinct():
    ids = ["ann", "https://example.org/people/12345", "王" * 30, *(f"{'a' * 20}{at}{'z' * 20}" for at in range(2))]
    assert labels(ids, {}) == [
        "ann",
        "https://ex…ople/12345",
        "王王王王王…王王王王王",
        "aaaaaaaaaa…zzzzzzzzzz (1)",
        "aaaaaaaaaa…zzzzzzzzzz (2)",
    ]
