"""One bad edge must not stop the work for everyone, nor turn distrust into trust."""

import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.conftest import EXAMPLES
from trustgraph.store.library import library

UNREADABLE = ["-1", "0", "'3'", "0.0 / 0.0", "1.0 / 0.0", "true", "[1, 2]"]
TRUST = "MATCH (:User {id: 'bo'})-[r:TRUST]->(:User {id: 'di'}) "
DISTRUST = "MATCH (:User {id: 'ann'})-[r:DISTRUST]->(:User {id: 'mal'}) "
RATING = "MATCH (:User {id: 'bo'})-[r:RATED]->(:Item {id: 'Alien'}) "


def answers(graph):
    asked = {"user": "ann", "other": "eve"}
    tables = [
        graph.query(name, {key: asked[key] for key in asked.keys() & query.defaults})
        for name, query in library().items()
        if name not in ("summary", "freshness")
    ]
    data = graph.matrices()
    matrices = [pd.DataFrame(getattr(data, name).toarray()) for name in ("trust", "distrust", "ratings")]
    return [*tables, *matrices, graph.score([("ann", "di"), ("ann", "sock")]), graph.explain("ann", "eve").paths]


def test_unreadable_edges_are_read_on_the_safe_side_by_everything(example, database):
    found = []
    for weight in UNREADABLE:
        rating = weight if weight not in ("-1", "0") else "null"
        database.run(f"{TRUST} SET r.weight = {weight}")
        database.run(f"{DISTRUST} SET r.weight = {weight}")
        database.run(f"{RATING} SET r.rating = {rating}")
        report = example.refresh(engine="cypher")
        assert [line for line in report.lines() if "'bo' → 'di'" in line or "'ann' → 'mal'" in line] == report.lines()[
            1:
        ]
        assert len(report.unreadable) == 2 and example.refresh(scan=False).unreadable == report.unreadable
        status = example.status()
        assert (status.fresh, status.unreadable_weights, status.stale_sources) == (False, 3, 0)
        if weight in ("-1", "[1, 2]"):
            found.append(answers(example))

    database.run(f"{TRUST} DELETE r")
    database.run(f"{DISTRUST} SET r.weight = 1")
    database.run(f"{RATING} DELETE r")
    database.assert_right(tg.InferenceSettings())
    assert example.status().fresh
    for right, *given in zip(answers(example), *found, strict=True):
        for table in given:
            pd.testing.assert_frame_equal(table, right)


@pytest.mark.parametrize(("damage", "words"), [("SET u.id = 7", "id 7 "), ("REMOVE u.id", "has no id")])
def test_a_user_with_an_unusable_id_is_left_out(example, database, damage, words):
    rest = [row for row in database.statements() if "bo" not in row]
    database.run(f"MATCH (u:User {{id: 'bo'}}) {damage}")
    report = example.refresh()
    assert words in report.unreadable[0] and example.status().unreadable_ids
    plain.assert_same_edges(database.inferred(), plain.oracle(rest, report.settings), 2e-3)


@pytest.mark.parametrize("damage", [f"{DISTRUST} SET r.weight = -1", f"{RATING} SET r.rating = 'good'"])
def test_commands_go_on_and_the_check_fails(cli, database, damage):
    cli("load", "--edges", EXAMPLES / "edges.csv", "--ratings", EXAMPLES / "ratings.csv")
    database.run(damage)
    commands = [
        "refresh",
        "score ann eve",
        "train --model biases",
        "export --ratings r.csv",
        "verify",
        "status --check",
    ]
    outcomes = [cli(*command.split()) for command in commands]
    assert [outcome.code for outcome in outcomes] == [0, 0, 0, 0, 0, 1]
    assert "Unreadable: 1 edge;" in outcomes[2].err and "Unreadable: the " in outcomes[-1].out


def test_a_friend_who_is_distrusted_by_hand_is_no_longer_trusted(example, database):
    database.write([("ann", "bo", -1)])
    assert "bo" not in set(example.trusted("ann")["user"])
    assert "ann" not in set(example.query("trusted_by", {"user": "bo"})["user"])
    assert "trusts 1 user directly" in example.trusted_html("ann")
