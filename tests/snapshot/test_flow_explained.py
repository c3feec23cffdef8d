"""Explanations say what kept somebody out, and never call the opposed trusted."""

import pytest

from tests import oracle as plain
from tests.database import frame

FRIENDS = [("me", f"f{n}", 1) for n in range(5)]


def test_an_opposed_voucher_is_named(graph):
    muted = [(f"f{n}", "spam", -1) for n in range(1, 5)]
    graph.load(frame([*FRIENDS, *muted, ("f0", "spam", 1), ("spam", "alt", 1), ("spam", "both", 1), ("f1", "both", 1)]))
    graph.infer()
    assert [user for user in graph.trusted("me")["user"] if user[0] != "f"] == ["both"]
    targets = ["spam", "alt", "both"]
    spam, alt, both = explained = [graph.explain("me", target) for target in targets]
    assert [why.status for why in explained] == ["opposed", "blocked", "inferred"]
    assert graph.score([("me", target) for target in targets])["status"].tolist() == ["opposed", "blocked", "inferred"]
    assert spam.sentence.startswith("Inference from me stops at spam, who is distrusted by f2, f3, f4 and 1 other")
    assert alt.sentence == "me reaches alt within 6 hops only through people whom me's circle opposes, such as spam."
    assert both.sentence.endswith("The trust of spam in both doesn't count, as me's circle opposes them.")
    assert "f2 distrusts spam" in alt.html()


def test_a_quota_is_named_and_keeps_the_fakes_item_down(graph):
    fakes = [f"fake{k:02}" for k in range(20)]
    likes = [*((fake, "scam", 5) for fake in fakes), *((f"f{n}", "good", 5) for n in (1, 2, 3)), ("f4", "dull", 1)]
    graph.load(
        frame([*FRIENDS, *(("f0", fake, 1) for fake in fakes)]),
        frame(likes).set_axis(["user", "item", "rating"], axis=1),
    )
    graph.infer()
    why = graph.explain("me", "fake19")
    assert why.status == "below_cut" and "those behind f0 already hold their 6 places" in why.sentence
    assert graph.query("circle_likes", {"user": "me"})["item"].tolist() == ["good", "scam"]


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
def test_an_opposed_pair_is_never_worded_or_drawn_as_trusted(graph, method):
    graph.load(frame([("me", "a", 1), ("me", "b", 1), ("a", "x", 1), ("b", "x", -1)]))
    graph.infer("sparse", method=method)
    why = graph.explain("me", "x")
    assert why.opposition == pytest.approx(why.weight) and (why.status, why.stale) == ("opposed", False)
    assert (
        "trusts" not in why.sentence and "inferred" not in why.html().replace("TRUST_INF", "").partition("<script")[0]
    )
    assert "is inferred to trust" not in why.html() and "and 0 by inference" in graph.trusted_html("me")
    assert "inferred" not in set(graph.trusted("me")["kind"])


def test_explain_and_score_agree_with_the_oracle_on_random_graphs(graph, database):
    for seed in range(4):
        database.empty()
        statements = plain.dated(plain.random_statements(seed, list("abcdefghij")), seed)
        settings = plain.random_settings(seed, "flow", half_life=30 * (seed % 2))
        database.write(statements)
        graph.infer("sparse", **vars(settings))
        flows, edges = plain.flows(statements, settings), plain.oracle(statements, settings)
        scores = graph.score([(a, b) for a in flows for b in flows if b not in flows[a].known])
        for row in scores.itertuples():
            assert (row.weight, row.opposition) == pytest.approx(flows[row.source].values(row.target)[::2])
            assert (row.status == "inferred") == ((row.source, row.target) in edges)
        for row in scores.groupby("status").head(2).itertuples():
            why = graph.explain(row.source, row.target)
            assert (why.status, why.weight, why.stale) == (row.status, pytest.approx(row.weight), False)
