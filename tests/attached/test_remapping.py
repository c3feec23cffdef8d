"""Attaching again, and detaching: what was worked out under the old names goes, and what people decided stays."""

import pytest

import trustgraph as tg

NAMES = {"user_label": "Member", "user_id": "handle", "signed": "SAYS", "writable": True}
LOANS, CARS = (NAMES | {"where": {"topic": topic}} for topic in ("loans", "cars"))
NORTH, SOUTH = ["ada", "ben", "cal", "dee", "eli", "flo"], ["gil", "hana", "ivo"]
FAKES = [f"rex{number}" for number in range(5)]
DERIVED = "verdict", "standing", "faction", "ring", "fingerprint"


@pytest.fixture
def loans(graph, database):
    """The client, attached to a topic for which everything has been worked out."""
    opinions = [(group, group, 5, "loans") for group in (NORTH, SOUTH, FAKES)]
    opinions += [(NORTH, SOUTH[1:] + FAKES[:2], -5, "loans"), (["ada"], ["gil"], 3, "loans")]
    opinions += [(["ivo"], ["ada"], 1, "cars"), (["ada"], ["ben"], 1, "cars")]
    database.run(
        """UNWIND $rows AS row MERGE (a:Member {handle: row[0]}) MERGE (b:Member {handle: row[1]})
        CREATE (a)-[:SAYS {weight: row[2], topic: row[3]}]->(b)""",
        rows=[[a, b, *said] for sources, targets, *said in opinions for a in sources for b in targets if a != b],
    )
    graph.attach(**LOANS)
    graph.rate("ada", "Dune", 5)
    graph.ban("rex4", reason="spam")
    graph.vet("eli")
    graph.calibrate()
    graph.infer("sparse")
    graph.rings(write=True)
    graph.factions(write=True)
    graph.save_model(tg.make_model("popularity").fit(graph.matrices()))
    graph.recommend("ben", write=True)
    return graph


def derived(graph, database):
    """The names of all that is stored."""
    found = {key: f"(user) WHERE user.trustgraph_{key} IS NOT NULL" for key in DERIVED}
    found |= {"anchors": "(:TrustgraphAnchor)", "inferred": "()-[:TRUST_INF]->()", "lists": "()-[:RECOMMENDED]->()"}
    held = {name: database.run(f"RETURN EXISTS {{ MATCH {pattern} }}")[0][0] for name, pattern in found.items()}
    held |= {"calibration": graph.snapshot().calibration, "model": graph.model_path().exists()}
    return {name for name in held if held[name]}


EVERYTHING = {*DERIVED, "anchors", "inferred", "lists", "calibration", "model"}


def test_another_topic_keeps_nothing_of_the_old_one_but_what_moderators_decided(loans, database):
    assert derived(loans, database) == EVERYTHING
    before, log = database.everything(), loans.audit()
    planned = loans.attach(**CARS, dry_run=True)
    assert database.everything() == before and derived(loans, database) == EVERYTHING
    assert loans.attach(**CARS).removed == planned.removed and "calibration" in " ".join(planned.lines())
    assert derived(loans, database) == set() and not loans.status().fresh
    assert (loans.snapshot().banned, loans.snapshot().vetted) == (("rex4",), ("eli",))
    assert loans.audit().equals(log) and len(log) == 3
    loans.refresh(engine="sparse")
    assert list(database.inferred("handle")) == [("ivo", "ben")] and loans.verify().ok
    assert database.run("MATCH (user {handle: 'ben'}) RETURN user.trustgraph_verdict") == [("unknown",)]


def test_named_anchors_stay(loans):
    loans.calibrate(["ivo"])
    loans.attach(**CARS)
    assert (loans.snapshot().anchors, loans.snapshot().calibration) == (("ivo",), None)
    assert loans.calibrate().calibration.named_anchors


def test_the_same_mapping_loses_nothing_and_other_ratings_lose_only_the_model_and_its_lists(loans, database):
    database.run("MATCH (user {handle: 'ada'}), (item:Item) CREATE (user)-[:BOUGHT]->(item)")
    for names in (LOANS, LOANS | {"writable": False}):
        assert loans.attach(**names).removed == {}
        assert derived(loans, database) == EVERYTHING and loans.status().fresh
    loans.attach(**LOANS, events="BOUGHT")
    assert derived(loans, database) == EVERYTHING - {"model", "lists"} and loans.status().fresh


def test_detaching_removes_the_same_and_bans_outlast_it(loans, database):
    assert "calibration" in loans.detach().removed and derived(loans, database) == set()
    loans.attach(**LOANS)
    assert (loans.snapshot().banned, loans.snapshot().vetted) == (("rex4",), ("eli",))


def test_each_topic_has_its_own_history(loans):
    loans.trust("cal", "gil", 2, time="2020-01-01")
    loans.retract("cal", "gil")
    loans.unban("rex4")
    history = loans.history("cal")
    loans.attach(**CARS)
    assert loans.history("cal").empty and loans.trusted("cal", as_of="2021-01-01").empty
    assert loans.revert("cal", since="2021-01-01", dry_run=True).statements.empty
    assert loans.history("rex4")["what"].tolist() == ["ban", "unban"]
    assert loans.distrust("cal", "gil", time="2020-06-01").statements.added == 1
    loans.attach(**LOANS)
    assert loans.history("cal").equals(history)
