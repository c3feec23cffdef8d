"""What `forget` leaves behind: beside other clients' edits, in its report, and in a later backup."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import neo4j
import numpy as np
import pytest

import trustgraph as tg
from tests.database import Database, frame
from trustgraph.server import EmbeddedServer
from trustgraph.store.editing import erasing
from trustgraph.store.gateway import Transaction

# Packed at 5 and at 8 bits a character, in one record of long text, and in several.
GONE = ["zqxjkvwzqxjkvwzqxjkvwzqxjkvwzqxjkvw", "Zq~é!Short#ïZq~é!Short#ï", "Zq~" + "long@é" * 8, "Zq~" + "huge#ï" * 90]
ALPHABETS = ["1 .", "1:/", "AZ_", "az_", "a@.", "a1/?", "aZ1", "aZ@;", "aé1", "é~!", "ж€", "af09", "AF09", "\0"]
# Values of every type and size, with zeros where one could be taken for the end of a record.
VALUES = """[0, 0.0, -1, 1.5, true, false, 2 ^ 40, 1099511627776, date('1970-01-01'), date('9999-12-31'),
    localtime('00:00'), localtime('23:59:59.999'), time('00:00Z'), localdatetime('1970-01-01T00:00'), duration('PT0S'),
    datetime('1970-01-01T00:00Z'), point({x: 0, y: 0}), point({x: 0, y: 0, z: 0}), [0.0, 0.0, 1.0], [0.0, 1.0], ['a']]
    + [n IN range(0, 40) | [i IN range(0, n) | CASE i WHEN n THEN 1000 ELSE 0 END]] + $texts"""


def traces(home):
    """The files that hold a piece of a forgotten id, as text or packed at any bit."""

    def bits(data):
        return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")

    packed = bits(bytes(ord(letter) - 96 for letter in GONE[0][:7])).reshape(-1, 8)[:, :5].tobytes()
    pieces = [packed, bits(b"Short#").tobytes(), *(bits(text).tobytes() for text in (b"zqxjkvw", b"long@", b"huge#"))]
    found = set()
    for path in home.rglob("*"):
        if path.is_file():
            data = path.read_bytes()
            content = bits(data + data[::-1]).tobytes()  # Packed text runs backwards through each block's bytes.
            if any(piece in content for piece in pieces):
                found.add(path.name.rstrip("-.0123456789"))
    return found


@pytest.mark.restarts
def test_a_later_backup_is_whole_and_holds_no_trace(tmp_path):
    server = EmbeddedServer(tmp_path / "home")

    def connect():
        address = server.start()
        login = (address.username, address.password)
        return neo4j.GraphDatabase.driver(
            address.uri, auth=login, notifications_min_severity="OFF", telemetry_disabled=True
        )

    def contents(database):
        nodes = database.run("MATCH (n) RETURN id(n), labels(n), properties(n) ORDER BY id(n)")
        edges = database.run("MATCH (a)-[r]->(b) RETURN id(a), type(r), id(b), properties(r) ORDER BY id(r)")
        return nodes, edges, database.run("SHOW INDEXES YIELD name, state, owningConstraint ORDER BY name")

    try:
        with connect() as driver, tg.connect(driver=driver) as graph:
            database, ring = Database(driver), [*GONE, *(f"user{number}" for number in range(300))]
            graph.load(frame([(ring[at - 1], user, 1) for at, user in enumerate(ring)]))
            database.run("MATCH (user:User) SET user.trustgraph_id = user.id")
            texts = [(letters * 60)[:length] for letters in ALPHABETS for length in range(60)]
            database.run(
                f"UNWIND {VALUES} AS value CREATE (:Note {{a: value}}), (:Note {{a: value, b: 0.0, c: 7}}) "
                "CREATE (:Note {b: 0.0, a: value})",
                texts=[*texts, "stays é" * 100],
            )
            assert all(graph.forget(user).node_deleted for user in GONE)
            # Our own later writes may reuse the few records that were just freed, so here are more than they can.
            database.run("UNWIND range(1, 500) AS n UNWIND $ids AS id CREATE (:Freed {copy: id})", ids=list(GONE))
            database.run("MATCH (freed:Freed) DELETE freed")
            before = contents(database)
        server.stop()
        assert traces(server.home) == {
            "index",
            "neostore.propertystore.db",
            "neostore.propertystore.db.strings",
            "neostore.transaction.db",
        }
        server.restore(server.backup(tmp_path / "later.dump"), overwrite=True)
        assert traces(server.home) == set()
        with connect() as driver:
            assert contents(Database(driver)) == before
            with pytest.raises(neo4j.exceptions.ConstraintError):
                Database(driver).run("CREATE (:User {id: 'user1'})")
    finally:
        server.stop()
    assert not (server.home / "scrubbing").exists()


@pytest.mark.parametrize("friends", [1, 200], ids=["few edges", "a hub"])
@pytest.mark.parametrize("edit", [("trust", "bo", "ann"), ("trust", "ann", "bo"), ("rate", "ann", "Dune")], ids=str)
def test_an_edit_just_before_the_node_goes_is_not_blamed_on_others(graph, database, monkeypatch, friends, edit):
    graph.load(frame([("bo", "cy", 1), *((f"friend{number}", "ann", 1) for number in range(friends))]))
    rows, edits = Transaction.rows, []

    def after_an_edit(tx, name, *kind, **parameters):
        if name == "history/forget_user" and not edits:
            edits.append(pool.submit(getattr(graph, edit[0]), *edit[1:], 1))
            waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
            while not edits[0].done() and not database.run(waiting):
                time.sleep(0.02)
        return rows(tx, name, *kind, **parameters)

    monkeypatch.setattr(Transaction, "rows", after_an_edit)
    with ThreadPoolExecutor(1) as pool:
        [(node,)] = database.run("MATCH (ann:User {id: 'ann'}) SET ann.trustgraph_kept = 0 RETURN elementId(ann)")
        report = graph.forget("ann")
    edits[0].result()
    assert report.node_deleted and "another application" not in "".join(report.lines())
    # An edit that had to wait comes after, and may make a new user of that name.
    assert not database.run("MATCH (n) WHERE elementId(n) = $node AND n.trustgraph_kept = 0 RETURN n", node=node)
    assert not [row for row in database.statements() if row[0].startswith("friend")]


@pytest.mark.parametrize(
    "theirs",
    ["-[:OWNS]->(:Car)", "-[:TRUST]->(:Bank)", "<-[:RATED]-(:Item {id: 'x'})", "-[:RECOMMENDED]->(:Item {id: 'x'})"],
)
def test_another_applications_edge_keeps_the_node(graph, database, monkeypatch, theirs):
    monkeypatch.setattr(erasing, "EDGES_AT_ONCE", 2)
    graph.load(frame([(friend, "ann", 1) for friend in "bcde"]))
    database.run(f"MATCH (ann:User {{id: 'ann'}}) CREATE (ann){theirs}")
    report = graph.forget("ann")
    assert (report.node_deleted, report.removed) == (False, {"TRUST": 4})
    assert "Left: their id, on the node that was kept." in report.lines()


def test_the_report_names_what_remains(graph, database):
    graph.trust("ann", "bo")
    database.run("CREATE TEXT INDEX their_search FOR (user:User) ON (user.id)")
    try:
        left = "\n".join(line for line in graph.forget("ann").lines() if line.startswith("Left: "))
    finally:
        database.run("DROP INDEX their_search")
    assert all(place in left for place in ("their_search", "transaction log", "earlier backups, exports"))
    assert "trustgraph_user_id" not in left


def test_nobody_elses_record_changes_unless_it_is_chosen(cli, graph, database):
    reason = "Stole 760 dollars, spam"
    graph.load(frame([("x", "760", 1), ("y", "Spam", 1), ("y", "76", 1)]))
    graph.ban("x", reason=reason, by="Spam")
    graph.ban("y", reason="A sock of 760.")
    graph.unban("y", reason="Not 760 after all, but 7600.")
    graph.ban("760", reason="760 is a fake")
    before = database.everything()
    mentions = graph.forget("760", dry_run=True).mentions
    assert [(one.action, one.on) for one in mentions] == [("unban", ["y"]), ("ban", ["y"]), ("ban", ["x"])]
    assert f"{mentions[2].id}  ban x, by Spam: {reason}" in cli("forget", "760", "--dry-run").out
    assert graph.forget("76", dry_run=True).mentions == []
    with pytest.raises(tg.InputError, match="no entry"):
        graph.forget("76", redact=mentions[0].id)
    assert database.everything() == before

    assert [one.by for one in graph.forget("Spam").mentions] == ["Spam"]
    assert graph.forget("760", redact=[mentions[1].id]).mentions == [mentions[0], mentions[2]]
    assert cli("forget", "760", "--redact", mentions[0].id).code == 0
    for reasons in (graph.audit(user="y")["reason"][::-1], graph.history("y")["reason"].dropna()):
        assert reasons.tolist() == ["A sock of [forgotten].", "Not [forgotten] after all, but 7600."]
    for record in (graph.audit(user="x"), graph.history("x")):
        assert record[["by", "reason"]].to_numpy().tolist() == [["Spam", reason]]
    assert "is a fake" not in repr(database.everything())


@pytest.mark.parametrize("attached", [True, False])
def test_the_ban_holds_on_a_node_that_is_kept_and_the_preview_is_true(graph, database, attached):
    database.write([("mal", "bo", -1), ("ann", "bo", 1), ("ann", "mal", 1)])
    database.run("MATCH (mal:User {id: 'mal'}) SET mal.email = 'theirs'")
    if attached:
        graph.attach(user_label="User", user_id="id", trust="TRUST", distrust="DISTRUST")
    graph.ban("mal", reason="a secret")
    preview, report = graph.forget("mal", dry_run=True), graph.forget("mal")
    assert preview == replace(report, dry_run=True)
    assert (report.banned, report.node_deleted, report.statements_kept) == (True, False, attached)
    assert graph.snapshot().banned == ("mal",) and len(database.statements()) == (3 if attached else 1)
    assert "a secret" not in repr(database.everything())
    graph.unban("mal")
    if not attached:
        graph.trust("mal", "bo")
    assert graph.snapshot().banned == ()
