"""Small cases whose answers can be seen at a glance."""

import re

import pytest

from tests.library.rows import assert_rows
from tests.library.worlds import World, write
from trustgraph.store.library import library

WHOLE_GRAPH = [name for name, query in library().items() if "user" not in query.defaults]


def friend_rating(ratings, others=()):
    """ann trusts bo, who gave these ratings, and is recommended each item. cy, a stranger, gave the others."""
    items = list(ratings)
    return World(
        ["ann", "bo", "cy"],
        [*items, *range(len(others))],
        [("ann", "bo", 2)],
        ratings=[("cy", *pair) for pair in enumerate(others)] + [("bo", *pair) for pair in ratings.items()],
        recommended=[("ann", item, (rank, 0.5)) for rank, item in enumerate(items, start=1)],
    )


@pytest.mark.parametrize(
    ("ratings", "others", "liked"),
    [
        ({"a": 5, "b": 4, "c": 3, "d": 1}, [], ["a", "b"]),
        ({"a": 100, "b": 5, "c": 0}, [], ["a"]),
        ({"a": -1, "b": -5}, [], ["a"]),
        ({"a": 1, "b": 0}, [], ["a"]),
        ({"a": 1, "b": 1}, [1], ["a", "b"]),
        ({"a": 2, "b": 1}, [5], []),
        ({"a": 5, "b": 4}, [1], ["a", "b"]),
        ({"a": 5, "b": 2}, [1] * 1001, ["a"]),
    ],
    ids=["stars", "percent", "negative", "thumbs", "likes only", "a harsh friend", "a kind friend", "stored by rating"],
)
def test_a_like_is_above_the_middle_of_any_scale(database, graph, ratings, others, liked):
    write(database, friend_rating(ratings, others), {})
    assert graph.query("circle_likes", {"user": "ann"})["item"].tolist() == liked
    assert graph.query("recommended", {"user": "ann"})["liked_by"].tolist() == [
        ["bo"] * (item in liked) for item in ratings
    ]


def test_clicks_are_likes_where_nobody_rates(database, graph):
    database.run("CREATE (:User {id: 'ann'})-[:TRUST]->(:User {id: 'bo'})-[:INTERACTED {count: 2}]->(:Item {id: 'a'})")
    assert_rows(graph.query("circle_likes", {"user": "ann"}), [("a", 1.0, ["bo"], [])])


def test_an_even_split_is_more_controversial_than_a_star_with_critics(database, graph):
    camps = {"divisive": (4, 4), "star": (20, 5), "loved": (9, 0), "loathed": (0, 9)}
    database.write(
        (f"voter {number}", user, 1 if number < fans else -1)
        for user, (fans, critics) in camps.items()
        for number in range(fans + critics)
    )
    assert_rows(
        graph.query("controversial_users", {"min_standing": 0}), [("divisive", 4, 4, 4.0), ("star", 20, 5, 1.25)]
    )


def test_an_empty_graph(graph):
    graph.refresh()
    for name in set(WHOLE_GRAPH) - {"freshness"}:
        assert_rows(graph.query(name), [(0,) * 9] if name == "summary" else [])


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        ("nothing", "There is no query 'nothing'; the queries are circle_likes, "),
        ("trusted", "trusted needs the parameter 'user', a user's id."),
        ("trusted user=zed", "There is no user 'zed'."),
        ("summary limit=1", "summary has no parameter 'limit'; it has none."),
        ("most_trusted limit=-1", "The parameter limit must be greater than or equal to 0, not -1."),
        ("most_trusted limit=1.5", "The parameter limit must be a whole number"),
        ("trust_chain user=a other=b max_hops=7", "The parameter max_hops must be less than or equal to 6, not 7"),
        ("trust_chain user=a other=b avoid_foes=1", "The parameter avoid_foes must be true or false, not 1."),
    ],
)
def test_a_bad_request_gets_one_sentence(cli, arguments, sentence):
    outcome = cli("query", *arguments.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert outcome.err.startswith(sentence)


@pytest.mark.parametrize("name", library())
def test_a_header_has_the_question_and_the_parameters_in_use(name):
    query = library()[name]
    assert query.question.endswith("?")
    assert set(re.findall(r"\$(\w+)", re.sub("//.*", "", query.template))) == query.defaults.keys()
