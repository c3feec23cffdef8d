"""Every library query against plain Python, on odd graphs, under trustgraph's names and under others."""

import re
from itertools import product

import pytest

from tests.library.answers import Answers
from tests.library.rows import assert_rows, rows_of
from tests.library.worlds import ODD_ID
from trustgraph.store.library import library


def header_columns(name):
    return re.findall(r"^//   (\w+)  ", library()[name].template.partition("// Columns:\n")[2], re.MULTILINE)


def test_every_query_has_answers():
    assert sorted(name for name in vars(Answers) if not name.startswith("_")) == sorted(
        library().keys() - {"witnesses", "freshness"}
    )


@pytest.mark.parametrize("name", sorted(library().keys() - {"trust_chain", "witnesses", "freshness"}))
def test_rows_their_order_and_the_limit(world, name):
    graph, answers = world
    defaults = library()[name].defaults
    cases = [{"user": user} for user in answers.users] if "user" in defaults else [{}]
    expected = [getattr(answers, name)(**case) for case in cases]
    if "min_standing" in defaults:  # These worlds have no stored standing.
        cases = [{"min_standing": 0}]
    for case, rows in zip(cases, expected, strict=True):
        table = graph.query(name, case | ({"limit": 0} if "limit" in defaults else {}))
        assert list(table.columns) == header_columns(name)
        assert_rows(table, rows)
    if "limit" in defaults:
        case, rows = max(zip(cases, expected, strict=True), key=lambda pair: len(pair[1]))
        assert len(rows) > 1, "the world is too poor to test this query"
        assert_rows(graph.query(name, case | {"limit": len(rows) - 1}), rows[:-1])


def test_trust_chain_is_one_of_the_shortest(world):
    graph, answers = world
    cases = [{"user": a, "other": b} for a, b in product(answers.users[::4], answers.users)]
    options = [{"avoid_foes": False}, {"max_hops": 2}]
    cases += [
        case | option
        for case, option in product(cases, options)
        if answers.trust_chain(**case, **option) != answers.trust_chain(**case)
    ]
    assert {key for case in cases for key in case} == library()["trust_chain"].defaults.keys()
    for case in cases:
        table, chains = graph.query("trust_chain", case), answers.trust_chain(**case)
        assert list(table.columns) == header_columns("trust_chain")
        assert len(table) == bool(chains)
        assert all(row in chains for row in rows_of(table))


def test_the_printed_query_gives_the_same_rows(world, driver):
    graph, answers = world
    user = ODD_ID if ODD_ID in answers.users else -3
    text = graph.query_text("trusted", {"user": user, "limit": 3})
    assert text.replace("\n", "").isprintable()
    assert len(answers.trusted(user)) > 3
    assert_rows(
        driver.execute_query(text, result_transformer_=lambda result: result.to_df()).drop(columns="stale"),
        answers.trusted(user)[:3],
    )
