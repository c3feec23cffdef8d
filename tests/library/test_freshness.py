"""What Cypher alone can tell of stored values, and what `changes` learns from the feed."""

import time
from contextlib import nullcontext

import pytest

import trustgraph as tg
from trustgraph.store import state, trigger

ALL = ["TRUST_INF", "verdicts", "rings", "factions"]


def current(graph):
    table = graph.query("freshness")
    assert table["value"].tolist() == ALL
    return table["value"][table["current"].eq(True)].tolist()


def store_all(graph):
    graph.refresh()
    graph.rings(write=True)
    graph.factions(write=True)
    assert current(graph) == ALL


def test_each_value_is_current_until_what_it_rests_on_changes(example, database):
    assert example.query("freshness")["stored_at"].notna().tolist() == [True, True, False, False]
    by_hand = database.run
    for change, left in [
        (lambda: example.rate("ann", "A new film", 3), ALL),
        (
            lambda: by_hand("MATCH (u:User) SET u.city = 'Oslo' WITH count(*) AS users CREATE (:User {id: 'silent'})"),
            ALL,
        ),
        (lambda: example.vet("eve"), ["TRUST_INF", "factions"]),
        (example.calibrate, ["TRUST_INF", "verdicts", "factions"]),
        (lambda: example.trust("ann", "eve"), []),
        (lambda: by_hand("MATCH (:User {id: 'ann'})-[edge:TRUST]->() SET edge.weight = 9"), []),
        (lambda: by_hand("MATCH (user:User {id: 'di'}) SET user.id = 'dee'"), []),
        (lambda: by_hand("MATCH (user:User {id: 'bo'}) SET user:TrustgraphBanned"), []),
        (lambda: by_hand("MATCH ()-[edge:TRUST_INF]->() WITH edge LIMIT 1 DELETE edge"), []),
        (lambda: example.forget("cy"), []),
        (lambda: example.infer(top_k=2), ALL),
    ]:
        store_all(example)
        change()
        assert current(example) == left
    example.trust("ann", "nia", 4)
    example.refresh(verdicts=False)
    assert current(example) == ["TRUST_INF"]


def test_a_ban_that_runs_out_a_trim_and_a_restore(example, database, monkeypatch):
    example.ban("bo", until="2090-01-01")
    store_all(example)
    restore = database.backup()
    with database.driver.session() as session, session.begin_transaction({"trustgraph": True}) as unseen:
        unseen.run("MATCH (user:TrustgraphBanned) SET user.trustgraph_banned_until = datetime()")
    assert current(example) == []
    example.rings(write=True)
    assert current(example) == ["rings"]
    store_all(example)
    monkeypatch.setattr(state, "KEPT_ENTRIES", 1)
    monkeypatch.setattr(state, "MOST_ENTRIES", 1)
    example.rate("ann", "Dune", 1)
    assert current(example) == ALL
    example.trust("ann", "eve")
    for rating in (2, 3):
        example.rate("ann", "Dune", rating)
    assert current(example) == []
    store_all(example)
    restore()
    assert current(example) == ALL


@pytest.mark.usefixtures("without_trigger")
def test_with_no_trigger_it_claims_nothing_that_it_cant_know(example):
    assert example.query("freshness")["current"].tolist() == [None, None, False, False]
    example.trust("ann", "eve")
    assert example.query("freshness")["current"].tolist() == [False] * 4


def test_what_was_stored_before_a_time_with_no_trigger_is_never_called_current_again(example, database):
    store_all(example)
    example.remove_trigger()
    database.write([("ann", "eve", -1)])
    trigger._administer(example._store(), "trigger_install")  # As at the embedded server's start, which logs nothing.
    while not example.status().trigger:
        time.sleep(0.1)
    assert example.status().trigger  # The last scan may have begun before APOC acted.
    example.rings(write=True)
    assert current(example) == ["rings"]


def test_a_query_that_reads_a_stale_value_says_so_also_in_the_browser(example, database, caplog):
    def stale(name, **parameters):
        caplog.clear()
        example.query(name, parameters)
        pasted = database.driver.execute_query(example.query_text(name, parameters)).records[0]
        assert ("is stale" in caplog.text) == pasted.get("stale", False)
        return "is stale" in caplog.text

    assert not stale("trusted", user="ann") and not stale("most_trusted")
    example.trust("nia", "eve")
    assert stale("trusted", user="ann") and stale("most_trusted") and stale("witnesses", user="ann", other="mal")
    assert not stale("most_trusted", min_standing=0) and not stale("foes", user="mal")
    example.refresh(verdicts=False)
    assert not stale("trusted", user="ann") and stale("most_trusted")


@pytest.mark.parametrize("dated", [True, False])
def test_changes_has_a_verdict_that_scores_changed_by_hand_have_turned(graph, database, dated):
    members = list("abcdef")
    at = [1.6e9] if dated else []
    database.write([(a, b, 5, *at) for a in members for b in [*members, "seller"] if a != b])
    graph.infer()
    graph.calibrate(members)
    since = time.time() - 86400

    def has_none(*asked, **options):
        """With no times and no news in the feed, the past can't be told."""
        with nullcontext() if dated else pytest.raises(tg.InputError, match="No statement has a time"):
            assert graph.changes(*asked, **options).empty

    has_none(since)
    database.run(
        "MATCH (a)-[old:TRUST]->(b {id: 'seller'}) WHERE a.id <= 'd' "
        "CREATE (a)-[:DISTRUST {weight: 10, time: old.time}]->(b) DELETE old"
    )
    graph.refresh()
    [row] = graph.changes(since).to_dict("records")
    assert (row["user"], row["verdict_before"], row["verdict"]) == ("seller", "trust", "avoid")
    assert "as in Cypher" in row["through"][0] and row["through"][1:] == [f"{a} distrusts seller" for a in "abcd"]
    has_none(time.time() + 1)
    has_none(since, as_of=since + 1)
    graph.forget("seller")
    has_none(since)


def test_changes_doesnt_take_a_late_refresh_for_a_late_edit(graph, database):
    members = list("abcdef")
    database.write([(a, b, 5, 1.6e9) for a in members for b in [*members, "seller"] if a != b])
    graph.calibrate(members)
    graph.infer()
    for member in "abcd":
        graph.distrust(member, "seller", 10)
    since = time.time()
    graph.refresh()
    assert graph.changes(since).empty
    assert "Cypher" not in str(graph.changes(since - 3600).set_index("user")["through"]["seller"])
