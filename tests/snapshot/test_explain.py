import itertools

import networkx as nx
import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import frame
from trustgraph.reports.explanations import STATUSES
from trustgraph.runtime import explaining
from trustgraph.snapshot.explain import pictures


def brute_force_statuses(statements, settings):
    trust, distrust = plain.by_sign(statements)
    values, kept = plain.walk_values(statements, settings), plain.oracle(statements, settings)

    def reaches(a, b, avoid):
        allowed = nx.DiGraph([pair for pair in trust if not (avoid and (a, pair[1]) in distrust)])
        return a in allowed and b in nx.single_source_shortest_path_length(allowed, a, settings.max_hops)

    statuses = {}
    for pair in itertools.permutations(plain.users_of(statements), 2):
        weight, _, opposition = values[pair]
        holds = [
            pair in distrust,
            pair in trust,
            opposition > 0 and opposition >= weight * (1 - 1e-9),
            pair in kept,
            weight > 0,
            reaches(*pair, True),
            reaches(*pair, False),
            True,
        ]
        status = STATUSES[1 + holds.index(True)]
        statuses[pair] = (status, {"distrusted": 0, "direct": trust.get(pair)}.get(status, weight), opposition)
    return statuses


def test_statuses_match_brute_force_and_each_occurs(graph, database):
    explained = set()
    for seed in range(8):
        database.empty()
        statements, settings = (
            plain.random_statements(seed),
            plain.random_settings(seed, precision=[0.2, 1e-4][seed % 2], max_hops=4),
        )
        database.write(statements)
        graph.infer("sparse", **vars(settings))
        expected = brute_force_statuses(statements, settings)
        scored = graph.score(list(expected))
        assert list(scored) == ["source", "target", "status", "weight", "opposition"]
        for (pair, answer), row in zip(expected.items(), scored.to_numpy(), strict=True):
            assert tuple(row) == pytest.approx((*pair, *answer))
        for pair in {answer[0]: pair for pair, answer in expected.items()}.values():
            why = graph.explain(*pair)
            assert (why.status, why.weight, why.opposition, why.stale) == pytest.approx((*expected[pair], False))
            explained.add(why.status)
    assert explained == set(STATUSES) - {"banned"}


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
def test_vouchers_add_up_to_every_stored_weight(graph, database, method):
    for seed in (1, 2):
        database.empty()
        database.write(plain.random_statements(seed))
        graph.infer("sparse", **vars(plain.random_settings(seed, method=method, top_k=2, min_weight=0)))
        edges = database.inferred()
        for pair, (weight, hops, opposition) in edges.items():
            why = graph.explain(*pair)
            sums = (why.vouchers["contribution"].sum(), why.objectors["contribution"].sum())
            status = "opposed" if opposition >= weight * (1 - 1e-9) else "inferred"
            assert (why.status, why.hops, why.stale, *sums) == pytest.approx((status, hops, False, weight, opposition))


def test_the_worked_example_in_words(example):
    why = example.explain("ann", "eve")
    assert why.sentence == (
        "ann trusts eve by inference, with weight 0.159 at 3 hops: eve is vouched for by di, "
        "but distrusted by cy (opposition 0.05)."
    )
    assert why.paths["path"].tolist() == [["ann", "bo", "di", "eve"], ["ann", "cy", "di", "eve"]]
    assert example.explain("ann", "sock").sentence.endswith("only through people whom ann distrusts, such as mal.")
    assert example.explain("ann", "ann").status == example.score([("ann", "ann")])["status"][0] == "self"
    assert "<iframe" in why._repr_html_()


def test_explain_reads_todays_statements_and_says_when_the_stored_edge_is_stale(example, database):
    database.run("MATCH (:User {id: 'di'})-[r:TRUST]->(:User {id: 'eve'}) DELETE r")
    why = example.explain("ann", "eve")
    assert (why.status, why.stale, why.stored_weight) == ("opposed", True, pytest.approx(0.159375))
    assert "stale" in why.sentence


def test_unknown_users_are_named_and_no_pairs_are_no_error(example):
    for ask in (
        example.trusted,
        lambda who: example.explain("ann", who),
        lambda who: example.score([(who, "ann")]),
        example.matrices,
    ):
        with pytest.raises(tg.UnknownIdError, match="'nobody'"):
            ask("nobody")
    assert example.score([]).empty and example.score(pd.DataFrame(columns=["source", "target"])).empty


def test_a_hubs_picture_stays_small_and_says_what_it_left_out(graph, database, monkeypatch):
    friends = [f"f{n}" for n in range(200)]
    database.write(
        [row for f in friends for row in (("hub", f, 1), (f, "star", 1), (f, f"{f}'s friend", 1), (f, "foe", -1))]
    )
    monkeypatch.setattr(explaining, "render", lambda picture, names: picture)
    circle = graph.trusted_html("hub")
    assert len(circle.users) <= pictures.MOST_USERS and "directly trusted users" in circle.left_out
    assert set(circle.edges["source"]) | set(circle.edges["target"]) == set(circle.users["user"])
    assert "192 vouchers" in graph.explain("hub", "star").html()
    assert "194 objectors" in graph.explain("hub", "foe").html()


@pytest.mark.parametrize("method", ["flow", "influence"])
def test_a_chain_that_a_ban_cuts_is_named(graph, method):
    graph.load(frame([("ann", "bo", 1), ("bo", "cy", 1), ("di", "ann", 1)]))
    graph.infer("sparse", method=method)
    graph.ban("bo")
    for asked in (graph, graph.snapshot()):
        assert asked.explain("ann", "cy").sentence.startswith(
            "The chain of trust from ann to cy passes bo, who is banned"
        )
        assert asked.explain("ann", "di").sentence.startswith("No chain of trust")


@pytest.mark.parametrize("method", ["flow", "influence"])
def test_a_stale_list_says_so(graph, database, caplog, method):
    graph.load(frame([("ann", "bo", 1), ("bo", "cy", 1), ("bo", "di", 1)]))
    graph.infer("sparse", method=method)
    assert len(graph.trusted("ann")) == 3
    database.run("MATCH (:User {id: 'bo'})-[trust:TRUST]->() DELETE trust")
    assert len(graph.trusted("ann", check=False)) == 3 and "stale" not in caplog.text
    graph.trusted("ann")
    assert "This list is stale: `refresh` would add 0, change 0 and remove 2." in caplog.text
