from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trustgraph.core.errors import InputError
from trustgraph.files import read_rows
from trustgraph.schema.matrices import Matrices

COLUMNS = ["source", "target", "weight", "time"]


def statements(weights):
    row = st.tuples(st.sampled_from("abc"), st.sampled_from("abc"), st.sampled_from(weights), st.integers(0, 2))
    return st.lists(row, min_size=1, max_size=10)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(statements([-2, -1, 0, 1, 2]), statements([0, 3, 4]), statements([0, 5, 6]))
def test_statements_match_a_plain_reading_of_the_rules(edges, trust, distrust):
    expected = {}
    for rows, sign in ((edges, 1), (trust, 1), (distrust, -1)):
        latest = {(a, b): sign * weight for a, b, weight, _ in sorted(rows, key=lambda row: row[3]) if a != b}
        for pair, weight in latest.items():
            expected[pair] = max(weight, expected.get(pair, 0), key=lambda weight: (weight < 0, weight > 0))
    found = read_rows(*(pd.DataFrame(rows, columns=COLUMNS) for rows in (edges, trust, distrust)))
    assert sorted(found.statements.to_numpy().tolist()) == sorted([*pair, weight] for pair, weight in expected.items())
    counts, everything = found.counts, edges + trust + distrust
    assert counts.self_loops == sum(row[0] == row[1] for row in everything)
    skipped = counts.self_loops + counts.repeated_statements + counts.reversed_statements + counts.overruled_statements
    assert counts.statement_rows == len(everything) == len(expected) + skipped
    assert list(found.users) == sorted({user for row in everything for user in row[:2]})


def test_matrices_from_frames():
    data = Matrices.from_frames(
        edges=pd.DataFrame([("b", "a", 2), ("a", "b", -3), ("a", "c", 0), ("z", "z", 1)], columns=COLUMNS[:3]),
        ratings=pd.DataFrame({"who": [7, 7], "what": ["x", "x"], "n": [5, 0]}),
        events=pd.DataFrame([("a", "y"), ("a", "y")]),
        rating_columns={"user": "who", "item": "what", "rating": "n"},
    )
    assert (list(data.users), list(data.items)) == (["7", "a", "b", "c", "z"], ["x", "y"])
    cells = [dict(matrix.todok().items()) for matrix in (data.trust, data.distrust, data.events, data.inferred)]
    assert cells == [{(2, 1): 2}, {(1, 2): 3}, {(1, 1): 2}, {}]
    assert (data.ratings.data.tolist(), data.settings) == ([0], None)


def test_an_empty_frame_gives_an_empty_matrix_but_no_load():
    empty = pd.DataFrame(columns=COLUMNS)
    assert Matrices.from_frames(edges=empty, events=pd.DataFrame([("a", "x")])).trust.shape == (1, 1)
    with pytest.raises(InputError, match="has no rows"):
        read_rows(edges=empty)
    with pytest.raises(InputError, match="nothing to read"):
        read_rows()


def test_a_distrust_list_may_be_all_negative():
    assert read_rows(distrust=pd.DataFrame([("a", "b", -2)])).statements["weight"].tolist() == [-2]


def test_counts_in_words():
    rows = read_rows(trust=pd.DataFrame([("a", "a")]), ratings=pd.DataFrame([("a", "x", 1)] * 3))
    assert rows.counts.lines() == ["Skipped 1 self-loop.", "Skipped 2 repeated ratings: the later one stands."]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([7.0, 8.0], ["7", "8"]),
        (pd.array([7, 2**62 + 1], "Int64"), [str(2**62 + 1), "7"]),
        ([7, "007", 8.0, 10**30], ["007", str(10**30), "7", "8"]),
        (pd.Categorical(["b", " a"], ["unused", "b", " a"]), [" a", "b"]),
        (pd.Categorical([7, 8]), ["7", "8"]),
        (["\U0001f600", "\uffff", "Z", "a"], ["Z", "a", "\uffff", "\U0001f600"]),
    ],
)
def test_ids_of_any_type_become_sorted_text(ids, expected):
    assert list(read_rows(events=pd.DataFrame({"user": ids, "item": "x"})).users) == expected


@pytest.mark.parametrize("ratings", [[Decimal("1.1"), Decimal(2)], ["1.1", 2], [1.1, "2"], pd.Categorical([1.1, 2])])
def test_numbers_of_any_type(ratings):
    frame = pd.DataFrame({"user": ["a", "b"], "item": "x", "rating": ratings})
    assert read_rows(ratings=frame).ratings["rating"].tolist() == [1.1, 2]


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("user", [1.0, 7.5], "row 2: the user 7.5 is not an exact whole number"),
        ("user", [1.0, 2.0**53], "row 2: .* not an exact whole number"),
        ("user", np.array([1, 2**24], np.float32), "row 2: .* not an exact whole number"),
        ("user", [1.0, np.nan], "row 2: the user is missing"),
        ("user", [None, None], "row 1: the user is missing"),
        ("user", ["a", ""], "row 2: the user is missing"),
        ("user", ["a", "b\0"], "row 2: .*NUL"),
        ("user", pd.Series(["a", "\ud800"], dtype=object), "row 2: .*Unicode"),
        ("user", [True, False], "row 1: the user True is neither"),
        ("user", ["a", ("b",)], "row 2: .* is neither"),
        ("rating", [1, np.nan], "row 2: the rating is missing"),
        ("rating", [1, np.inf], "row 2: the rating inf is not a finite number"),
        ("rating", [1.5, True], "row 2: the rating 'True' is not a number"),
        ("rating", [True, False], "row 1: the rating True is not a number"),
    ],
)
def test_bad_cells(column, values, message):
    with pytest.raises(InputError, match=message):
        read_rows(ratings=pd.DataFrame({"user": ["a", "b"], "item": "x", "rating": 1, column: values}))
