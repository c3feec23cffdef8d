"""Verdicts, factions and rings on the users, for Cypher."""

import threading
import time

import pytest

import trustgraph as tg
from tests.database import frame

KEYS = "standing", "credibility", "say", "established", "verdict"


def assert_current(graph):
    stored = graph.cypher(f"MATCH (u:User) RETURN u.id AS user, {', '.join(f'u.trustgraph_{k} AS {k}' for k in KEYS)}")
    for row in stored.to_dict("records"):
        report = graph.report(row.pop("user"))
        assert (row.pop("verdict"), row.pop("established")) == (report.verdict, report.established)
        assert row == pytest.approx({key: getattr(report, key) for key in row}, rel=2e-3)


def test_refresh_keeps_them_current_and_writes_only_what_moved(example, database):
    other = tg.connect(driver=database.driver)
    assert_current(example)
    before = database.everything()
    assert example.refresh().verdicts_stored == other.refresh().verdicts_stored == 0
    assert database.everything() == before
    example.distrust("sock", "lee")
    assert example.refresh().verdicts_stored == 0
    changes = [
        lambda: database.run("MATCH (user {id: 'nia'}) SET user:TrustgraphAnchor"),
        lambda: other.vet("lee"),
        lambda: (other.ban("bo"), other.unban("bo")),
        lambda: (other.ban("di"), other.refresh(), other.unban("di")),
        lambda: database.write([("fay", "newcomer", 1), ("hal", "ann", -1)]),
    ]
    for change in changes:
        change()
        assert example.refresh(verdicts=False).verdicts_stored == 0 < example.refresh().verdicts_stored
        assert_current(example)


@pytest.mark.parametrize(
    "change",
    [
        lambda graph, _: graph.ban("bo"),
        lambda graph, _: graph.vet("lee"),
        lambda graph, _: graph.distrust("ann", "bo"),
        lambda _, database: database.run("MATCH (user {id: 'lee'}) SET user:TrustgraphAnchor"),
        lambda _, database: database.run("MATCH (user {id: 'mal'}) SET user.trustgraph_verdict = ['a', 'list']"),
        lambda _, database: database.run("MATCH (user {id: 'ann'}) SET user.trustgraph_standing = 'high'"),
        lambda _, database: database.run("MATCH (user {id: 'ann'}) REMOVE user.trustgraph_say"),
    ],
    ids=["ban", "vet", "edit", "anchor", "altered", "no number", "removed"],
)
def test_status_and_verify_tell_of_stale_ones_and_a_repair_mends_them(cli, example, database, change):
    change(example, database)
    example.refresh(verdicts=False)
    before, status, verified = database.everything(), cli("status", "--check"), cli("verify")
    assert (status.code, verified.code, database.everything()) == (1, 1, before)
    assert "TRUST_INF is fresh" in status.out and "verdicts are stale" in status.out
    assert "verdicts differ" in verified.out
    assert example.status().stale_verdicts == example.verify(repair=True).stale_verdicts > 0
    assert_current(example)
    assert example.status().fresh and example.verify().ok


def test_calibrate_leaves_them_current(example):
    before = example.report("nia").standing
    example.calibrate(["nia"])
    assert example.report("nia").standing != before
    assert_current(example)
    assert example.status().fresh


def test_a_graph_that_holds_none_is_fresh_and_gets_none_unasked(cli, graph, database):
    graph.load(frame([("a", "b", 1), ("b", "c", 1)]))
    graph.infer(verdicts=False)
    graph.calibrate(["a"])
    assert graph.verify(repair=True).ok and graph.status().stale_verdicts is None
    status = cli("status", "--check")
    assert status.code == 0 and "No verdicts are stored" in status.out
    database.run("MATCH (user {id: 'a'}) SET user.trustgraph_say = 1.0")  # As a first write that was cut short.
    assert graph.status().stale_verdicts == 3


def test_the_allowed_lag_holds_for_them_too(cli, example, database):
    example.vet("lee")
    assert cli("status", "--check", "--max-lag", 600).code == 0
    database.run("MATCH (state:TrustgraphState) SET state.verdicts_to = state.verdicts_to - 3600000")
    example.infer(verdicts=False)
    assert cli("status", "--check", "--max-lag", 0.5).code == 1 and example.status().lag > 3600
    example.refresh()
    example.unvet("lee")
    assert 0 < example.status().lag < 600


def test_a_user_whom_nothing_touches_gets_nothing(example, database):
    database.run("CREATE (:User {id: 'theirs'})")
    example.refresh()
    assert database.run("MATCH (user {id: 'theirs'}) RETURN keys(user)") == [(["id"],)]


def test_the_watcher_follows_a_change_that_needs_no_round(example, database):
    stop = threading.Event()
    watcher = threading.Thread(target=lambda: list(example.watch(stop, interval=0.05)))
    watcher.start()
    try:
        tg.connect(driver=database.driver).vet("lee")
        while database.run("MATCH (user {id: 'lee'}) RETURN user.trustgraph_say") != [(1.0,)]:
            time.sleep(0.05)
    finally:
        stop.set()
        watcher.join()
    assert_current(example)


def test_witnesses_are_those_of_the_report_as_the_viewer_sees_them(example):
    example.ban("jo")
    example.refresh()
    users = example.standing()["user"].tolist()
    reports = {user: example.report(user) for user in users}
    for viewer in ("ann", "nia", "sock"):
        ties = example.trusted(viewer).set_index("user")["kind"].map({"direct": "friend", "inferred": "circle"})
        foes = set(example.query("foes", {"user": viewer}).query("given > 0")["user"])
        for target, report in reports.items():
            expected = []
            for says, table in (("objects", report.objectors), ("vouches", report.vouchers)):
                for witness, weight in table[~table["user"].isin({"jo", *foes})][["user", "weight"]].to_numpy():
                    own = reports[witness]
                    tie = (
                        "self"
                        if witness == viewer
                        else ties.get(witness, "established" if own.established else "unproven")
                    )
                    say = {"self": 1, "friend": own.credibility}.get(tie, own.say)
                    expected.append([witness, says, tie, pytest.approx(say, rel=2e-3), weight, own.verdict])
            found = example.query("witnesses", {"user": viewer, "other": target, "limit": 0}).to_numpy().tolist()
            assert sorted(found) == sorted(expected, key=lambda row: row[:2])
    first = example.query("witnesses", {"user": "ann", "other": "mal", "limit": 1})
    assert first[["witness", "says", "tie"]].to_numpy().tolist() == [
        ["ann", "objects", "self"],
        ["bo", "vouches", "friend"],
    ]


def test_stored_factions_and_rings_replace_the_earlier_ones(example, database):
    def stored(key):
        return dict(database.run(f"MATCH (u) WHERE u.trustgraph_{key} IS NOT NULL RETURN u.id, u.trustgraph_{key}"))

    fakes = [f"fake{number}" for number in range(4)]
    objections = [(member, fake, -1) for member in ("ann", "bo", "cy", "di", "eve", "nia") for fake in fakes]
    example.load(frame([(a, b, 1) for a in fakes for b in fakes if a != b] + objections))
    for banned in ([], fakes):
        example.ban(banned)
        for key, table in (("faction", example.factions(write=True)), ("ring", example.rings(write=True))):
            assert stored(key) == table.dropna(subset=key).set_index("user")[key].to_dict()
            assert ("fake0" in stored(key)) == (not banned)


def test_all_rings_are_stored_whatever_the_limit_and_the_past_never_is(example, database, cli):
    rings = [[f"{name}{number}" for number in range(4)] for name in ("fake", "shill")]
    example.load(frame([(a, b, 1) for ring in rings for a in ring for b in ring if a != b]))
    example.load(frame([("ann", fake, -1, 1.7e9) for ring in rings for fake in ring]))
    before = database.everything()
    for command in ("rings", "factions", "standing"):
        refusal = cli(command, "--write", "--as-of", "2020-01-01")
        assert refusal.code == 2 and "not both" in refusal.err
    for find in (example.rings, example.factions):
        with pytest.raises(tg.InputError, match="not both"):
            find(write=True, as_of=0)
    assert database.everything() == before
    assert cli("rings", "--write", "--limit", 1).out.count("Ring ") == 1
    stored = database.run("MATCH (u:User) WHERE u.trustgraph_ring IS NOT NULL RETURN u.id, u.trustgraph_ring")
    assert dict(stored) == example.rings().set_index("user")["ring"].to_dict() and len(stored) >= 8
