"""Another topic or other settings, in memory."""

import json

import pandas as pd
import pytest

import trustgraph as tg
from tests.attached.test_shapes import small_world
from tests.database import frame

NAMES = {"user_label": "Member", "signed": "SAYS", "writable": True}
LOANS = small_world()
CARS = [(b, a, -weight if place % 4 == 0 else weight, at) for place, (a, b, weight, at) in enumerate(LOANS)]


@pytest.fixture
def topics(graph, database):
    database.run(
        "UNWIND $rows AS row MERGE (a:Member {id: row[0]}) MERGE (b:Member {id: row[1]}) "
        "CREATE (a)-[:SAYS {weight: row[2], time: row[3], topic: row[4]}]->(b)",
        rows=[[*row, topic] for topic, rows in (("loans", LOANS), ("cars", CARS)) for row in rows],
    )
    graph.attach(**NAMES, where={"topic": "loans"})
    graph.infer("sparse")
    return graph


def answers(view):
    return [view.standing(), view.trusted("u1"), view.rings(), view.explain("u1", "u2").vouchers]


@pytest.mark.parametrize("anchors", [None, ["u1", "u2", "u3"]])
def test_a_tried_topic_answers_as_it_would_once_attached_and_nothing_stored_changes(topics, database, anchors):
    topics.calibrate(anchors)
    topics.ban("u7")
    before = database.everything()
    tried = answers(topics.snapshot(where={"topic": "cars"}, top_k=3))
    assert database.everything() == before and topics.snapshot(where={"topic": "loans"}) is topics.snapshot()
    topics.attach(**NAMES, where={"topic": "cars"})
    topics.calibrate()
    topics.infer("sparse", top_k=3)
    for table, stored in zip(tried, answers(topics.snapshot()), strict=True):
        pd.testing.assert_frame_equal(table, stored)


def test_a_tried_topic_has_its_own_past_and_a_mistyped_one_is_refused(topics):
    a, b, _, at = next(row for row in LOANS if row[2] > 0)
    topics.retract(a, b)
    topics.attach(**NAMES, where={"topic": "cars"})
    for as_of, is_there in ((at + 1, True), (None, False)):
        direct = topics.snapshot(as_of, where={"topic": "loans"}).trusted(a).query("kind == 'direct'")
        assert (b in direct["user"].tolist()) == is_there
    with pytest.raises(tg.InputError, match=r"No statement has topic = 'lons'; .* topic = 'cars', topic = 'loans'"):
        topics.snapshot(where={"topic": "lons"})
    with pytest.raises(tg.InputError, match="top_k must be"):
        topics.snapshot(top_k=-1)


def test_a_comparison_equals_a_plain_one():
    first = tg.Snapshot(tg.Matrices.from_frames(edges=frame(LOANS)))
    second = tg.Snapshot(tg.Matrices.from_frames(edges=frame([*CARS, ("u1", "new", 2, 1.6e9)]))).with_settings(top_k=3)
    found = first.compare(second)
    words = [
        view.standing().set_index("user")["verdict"].reindex(second.users.ids).fillna("unknown")
        for view in (first, second)
    ]
    assert sorted(found.users["user"]) == words[0].index[words[0] != words[1]].tolist() != []
    assert found.verdicts["trust"] == tuple((side == "trust").sum() for side in words)
    edges = [
        {(user, other) for user in view.users.ids for other in view.trusted(user).query("hops > 1")["user"]}
        for view in (first, second)
    ]
    assert (found.added, found.removed) == (len(edges[1] - edges[0]), len(edges[0] - edges[1]))
    assert found.statements == (len(LOANS), len(CARS) + 1)

    own = first.compare(second, "u1")
    assert own.added == sum(user == "u1" for user, _ in edges[1] - edges[0])
    assert own.users.set_index("user").loc["new", ["other_kind", "other_weight", "other_verdict"]].tolist() == [
        "direct",
        2,
        "trust",
    ]
    same = first.compare(first, "u1")
    assert (same.sources, len(same.users)) == (0, 0) and "on u1" in same.lines()[0]


def test_the_command_line_tries_and_compares(topics, database, cli):
    before, cars = database.everything(), tg.Snapshot(tg.Matrices.from_frames(edges=frame(CARS))).with_settings(top_k=2)

    def column(name, *arguments):
        return [row[name] for row in json.loads(cli(*arguments, "--where", "topic=cars", "--json").out)]

    assert column("user", "trusted", "u1", "--top-k", 2) == cars.trusted("u1")["user"].tolist()
    assert column("verdict", "standing") == cars.standing()["verdict"].tolist()
    assert column("user", "rings") == cars.rings()["user"].tolist()
    assert column("reason", "assess", "u1", "u2") == cars.assess([("u1", "u2")])["reason"].tolist()
    assert cars.explain("u1", "u2").sentence in cli("explain", "u1", "u2", "--where", "topic=cars", "--top-k", 2).out
    both = json.loads(cli("compare", "--where", "all", "--against", "topic=cars", "--json").out)
    assert both["statements"][0] == len(CARS) < both["statements"][1]
    assert cli("compare").code == cli("rings", "--where", "topic=cars", "--write").code == 2
    assert database.everything() == before
