"""Inference by influence on a real server, in both engines."""

from dataclasses import asdict, replace

import pytest

from tests import oracle as plain
from tests.conftest import EXAMPLES
from tests.inference.influence_oracle import DETOURS, random_case
from trustgraph.inference.influence import Influence
from trustgraph.schema.settings import InferenceSettings

EXACT = InferenceSettings(method="influence", tolerance=0)


def infer_in_cypher(graph, settings):
    """The engine falls back on the kernel when it seems to have read another graph, and that would hide a fault."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(Influence, "edges")
        return graph.infer("cypher", **asdict(settings))


@pytest.mark.parametrize("seed", range(12))
def test_cypher_matches_the_oracle(graph, database, seed):
    statements, settings = random_case(seed)
    database.write(statements)
    infer_in_cypher(graph, settings)
    plain.assert_same_edges(database.inferred(), plain.oracle(statements, settings))


@pytest.mark.parametrize("seed", range(6))
def test_cypher_matches_the_oracle_at_six_hops(graph, database, monkeypatch, seed):
    # The size rule gives six hops only to graphs of a million users.
    monkeypatch.setattr("trustgraph.inference.influence.length_limit", lambda users: 6)
    monkeypatch.setattr("tests.inference.influence_oracle.d_max", lambda trust, settings: 6)
    statements = plain.random_statements(seed, [f"u{number}" for number in range(40)])
    settings = replace(EXACT, top_k=(0, 12)[seed % 2])
    database.write(statements)
    infer_in_cypher(graph, settings)
    plain.assert_same_edges(database.inferred(), plain.oracle(statements, settings))


def test_in_cypher_an_objection_does_not_pass_through_its_own_target(graph, database):
    database.write(DETOURS)
    infer_in_cypher(graph, replace(EXACT, hub_gain=0))
    edges = database.inferred()
    assert (edges["s", "t"], edges["s", "u"]) == ((3 / 4, 2, 0), (3 / 4, 2, 1 / 4))


def test_the_engines_agree_on_filmtrust(graph, database, data_folder):
    graph.load(trust=data_folder / "filmtrust" / "trust.txt")
    infer_in_cypher(graph, EXACT)
    in_cypher = database.inferred()
    database.run("MATCH ()-[edge:TRUST_INF]->() DELETE edge")
    graph.infer("sparse")
    assert len(in_cypher) > 5000
    assert database.inferred() == in_cypher


@pytest.mark.parametrize("engine", ["cypher", "sparse"])
def test_refresh_follows_changes_of_in_degree(graph, database, engine):
    database.write(plain.WORKED_EXAMPLE)
    graph.infer(engine, **asdict(EXACT))
    before = database.inferred()["ann", "di"]
    # No path from ann meets this fan, who still makes bo cheaper to pass.
    graph.trust("fan", "bo")
    graph.refresh(scan=False, engine=engine)
    database.assert_right(EXACT)
    assert database.inferred()["ann", "di"] > before
    # Nobody's own statements show that the fan is gone.
    database.run("MATCH (fan:User {id: 'fan'}) DETACH DELETE fan")
    graph.refresh(engine=engine)
    database.assert_right(EXACT)
    assert database.inferred()["ann", "di"] == before


def test_explain_and_score_give_the_stored_edges(graph, database):
    graph.load(edges=EXAMPLES / "edges.csv")
    graph.infer(**asdict(EXACT))
    stored = database.inferred()
    scores = graph.score(list(stored))
    assert set(scores["status"]) == {"inferred", "opposed"}
    assert scores[["weight", "opposition"]].to_numpy().tolist() == [list(edge[::2]) for edge in stored.values()]
    why = graph.explain("ann", "eve")
    assert (why.weight, why.hops, why.opposition, why.stale) == (*stored["ann", "eve"], False)
    assert why.vouchers.to_numpy().tolist() == [["di", why.weight]]
    assert why.objectors.to_numpy().tolist() == [["cy", why.opposition]]


def test_the_printed_query_runs_by_hand(graph, database):
    graph.load(edges=EXAMPLES / "edges.csv")
    database.run(graph.inference_query("ann", **asdict(EXACT)))
    expected = plain.oracle(database.statements(), EXACT)
    plain.assert_same_edges(database.inferred(), {pair: edge for pair, edge in expected.items() if pair[0] == "ann"})
