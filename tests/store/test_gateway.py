"""A bad day for the connection: lagging members, lost servers, little memory and wrong addresses."""

import gc
import socket
import ssl
import subprocess
import sys
import threading
import time
import weakref

import neo4j
import pytest

import trustgraph as tg
from tests.database import Database, frame
from trustgraph.schema.mapping import Mapping
from trustgraph.server import EmbeddedServer
from trustgraph.server.configuration import free_port
from trustgraph.store import gateway, lease

CHAIN = [(f"u{n:02}", f"u{n + 1:02}", 1) for n in range(20)]


def test_rounds_plan_from_the_leader_and_every_session_waits_for_the_last_write(example, driver, monkeypatch):
    sessions, begin = [], driver.session

    def noted(**options):
        if "bookmark_manager" in options:  # The others only ask the leader for its last write.
            sessions.append((options["default_access_mode"], set(options["bookmark_manager"].get_bookmarks())))
        return begin(**options)

    monkeypatch.setattr(driver, "session", noted)
    example.trust("eve", "fay")
    example.refresh()
    example.status()
    example.verify()
    assert {mode for mode, _ in sessions} == {neo4j.WRITE_ACCESS}
    with begin() as session:
        session.run("RETURN 1").consume()
        latest = session.last_bookmarks().raw_values
    example.trusted("ann")
    assert sessions[-1] == (neo4j.READ_ACCESS, latest)


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s", "bolt+ssc"])
def test_tls_to_a_server_without_it_is_named(neo4j_address, scheme):
    with pytest.raises(tg.ServerError, match="but not TLS"):
        tg.connect(neo4j_address.uri.replace("bolt", scheme))


def test_the_http_port_is_named(neo4j_address):
    with pytest.raises(tg.ServerError, match="speaks HTTP"):
        tg.connect("bolt://" + neo4j_address.browser_url.split("/")[2])


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
def test_an_untrusted_certificate_is_named(tmp_path, scheme):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")

    def shake_hands():
        with pytest.raises(OSError):
            context.wrap_socket(listener.accept()[0], server_side=True).recv(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=shake_hands, daemon=True).start()
        with pytest.raises(tg.ServerError, match=r"certificate that isn't trusted \(self.signed"):
            tg.connect(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")


def test_planning_that_passes_the_timeout_goes_to_the_kernel(graph, database, monkeypatch):
    database.write(CHAIN)
    monkeypatch.setattr("trustgraph.refresh.engines.AUTO_TINY", 0)
    table, write = gateway.Transaction.table, lease.Lease.write_unfenced

    def slow(self, text, *arguments):
        if "$stop_probability" in text:
            table(self, "UNWIND range(1, 2000000000) AS a UNWIND range(1, 2000000000) AS b RETURN max(a % b)", {})
        return table(self, text, *arguments)

    def hasty(self, work, edges):
        return self.store.write(work, timeout=0.5) if hasattr(work, "func") else write(self, work, edges)

    monkeypatch.setattr(gateway.Transaction, "table", slow)
    monkeypatch.setattr(lease.Lease, "write_unfenced", hasty)
    report = graph.infer()
    assert (report.engine, report.handed_over) == ("sparse", 20) and "memory or time" in report.lines()[1]
    database.assert_right(report.settings)


@pytest.fixture(scope="module")
def running_small_server(tmp_path_factory):
    """A server whose transactions may use little memory."""
    server = EmbeddedServer(tmp_path_factory.mktemp("small"), settings={"db.memory.transaction.max": "6m"})
    address = server.start()
    with neo4j.GraphDatabase.driver(
        address.uri, auth=(address.username, address.password), notifications_min_severity="OFF"
    ) as driver:
        yield server, Database(driver), tg.connect(driver=driver)
    server.stop()


@pytest.fixture
def small_server(running_small_server):
    with running_small_server[1].driver.session() as session:
        session.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 1000 ROWS").consume()
    running_small_server[1].empty()
    return running_small_server


def test_batches_shrink_to_fit_the_servers_memory(small_server):
    graph = small_server[2]
    statements = [(f"u{a}", f"u{(a * 7 + b * b) % 500}", 1 + b % 3) for a in range(500) for b in range(1, 21)]
    report = graph.load(frame(statements))
    assert report.statements.added == graph.matrices().trust.nnz > 9_000
    assert graph.infer().added == 10_000 and graph.verify().ok


def test_a_batch_too_big_for_cypher_goes_to_the_kernel(small_server, monkeypatch):
    graph = small_server[2]
    graph.load(frame([*(("hub", f"u{n}", 1) for n in range(8000)), ("fan", "hub", 1)]))
    assert (graph.infer().engine, graph.status().inferred) == ("sparse", 20)
    monkeypatch.setattr("trustgraph.refresh.engines._AUTO_STATEMENTS", 10**6)
    report = graph.infer(method="walk", top_k=5)
    assert (report.handed_over, report.edges) == (2, 5)


def test_a_lost_server_is_awaited_from_the_first_failure_and_may_come_back_older(small_server, tmp_path, monkeypatch):
    server, _, graph = small_server
    graph.trust("a", "b")
    backup = server.backup(tmp_path / "early.dump")
    for number in range(5):
        graph.trust("a", number)
    restoring, store = threading.Thread(target=server.restore, args=(backup, True)), graph._store()

    def work(tx):
        if not restoring.ident:
            restoring.start()
            while tx.one("nodes/count", "user"):  # Until the server goes, which raises.
                time.sleep(0.05)
        return tx.one("nodes/count", "user")["nodes"]

    monkeypatch.setattr(gateway, "RETRY_SECONDS", 10 * gateway.RETRY_SECONDS)  # For a busy machine.
    assert store.read(work) == 2
    restoring.join()


def test_a_query_lets_go_of_its_parameters_with_no_collection(driver):
    door, given = gateway.Gateway(driver, None), {"nodes": [1, 2]}
    holders = sys.getrefcount(given["nodes"])
    gc.disable()
    try:
        table = door.transact(lambda tx: tx.table("RETURN size($nodes) AS n", given), Mapping(), write=False)
        still = sys.getrefcount(given["nodes"])
    finally:
        gc.enable()
    assert (table, still) == ((["n"], [[2]]), holders)


@pytest.mark.parametrize("failure", ["retried", "refused", "lost"])
def test_a_failed_query_lets_go_of_its_callers_data_with_no_collection(driver, monkeypatch, failure):
    door, held, tries = gateway.Gateway(driver, None), [], []
    if failure == "lost":
        door = gateway.Gateway.to(f"bolt://127.0.0.1:{free_port(0)}", None, None)
    monkeypatch.setattr(gateway, "_may_pass", lambda *_: failure == "retried")

    def work(tx):
        tries.append(True)
        return tx.table("UNWIND [$tries] AS n RETURN 1 / n", {"tries": len(tries) - 1})

    def caller():
        data = {"a graph"}
        held.append(weakref.ref(data))
        try:
            return door.transact(work, Mapping(), write=False)[1]
        except tg.ServerError as error:
            return type(error).__name__

    gc.disable()
    try:
        outcome, still = caller(), held[0]()
    finally:
        gc.enable()
        door.close()
    assert (outcome, still) == (
        {"retried": [[1]], "refused": "QueryError", "lost": "ServerUnavailableError"}[failure],
        None,
    )
