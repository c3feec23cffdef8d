"""Real processes, and a server of their own, killed with SIGKILL. `--thorough` kills 20 times each way."""

import os
import queue
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import neo4j
import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import Database, frame
from tests.running_service import running_service, until
from trustgraph.server import EmbeddedServer

pytestmark = pytest.mark.restarts

USERS = [f"u{n}" for n in range(60)]
# Small batches, so that a kill falls between and inside many transactions. Each edit is printed once acknowledged.
WORKER = """
import random, sys, trustgraph as tg
from trustgraph.inference import methods
from trustgraph.refresh import engines
engines.batches = lambda sources, *_: methods.batches(sources, 1, 6)
role, rng = sys.argv[1], random.Random(sys.argv[2])
with tg.connect() as graph:
    for number in range(5000):
        source, target = f"u{rng.randrange(60)}", f"new{sys.argv[2]}-{number % 40}"
        graph.trust(source, target)
        print(source, target, flush=True)
        (graph.retract if number % 2 else graph.distrust)(source, f"u{rng.randrange(60)}")
        if role == "infer":
            graph.infer("sparse", top_k=rng.randint(2, 9))
        elif role == "refresh":
            graph.refresh(engine="sparse")
"""
WATCH = ("-m", "trustgraph", "watch", "--interval", "0.1", "--engine", "sparse")


class Site:
    """An embedded server with a client, and the processes that use it."""

    def __init__(self, home):
        self.server = EmbeddedServer(home)
        self.address = address = self.server.start()
        login = (address.username, address.password)
        self.driver = neo4j.GraphDatabase.driver(
            address.uri, auth=login, notifications_min_severity="OFF", telemetry_disabled=True
        )
        self.database, self.graph = Database(self.driver), tg.connect(driver=self.driver)

    @contextmanager
    def process(self, *arguments):
        login = {"NEO4J_URI": self.address.uri, "NEO4J_PASSWORD": self.address.password}
        process = subprocess.Popen(
            [sys.executable, *arguments],
            env=os.environ | login,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def kill_and_restart_server(self):
        os.kill(self.server.status().pid, signal.SIGKILL)
        until(lambda: not self.server.status().running)
        self.server.start()

    def end_lease(self):
        """Spares the wait for a killed holder's term, which one test sits out."""
        self.database.run("MATCH (s:TrustgraphState) SET s.lease_expires = 0")

    def assert_right(self, acknowledged=()):
        self.database.assert_right(self.graph.status().settings)
        stored = {row[:2] for row in self.database.statements()}
        assert {tuple(line.split()) for line in acknowledged if line.endswith("\n")} <= stored


def wait_for_line(stream, words):
    found = queue.Queue()
    threading.Thread(target=lambda: found.put(any(words in line for line in stream)), daemon=True).start()
    assert found.get(timeout=120), f"the process ended without saying {words!r}"


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("crashes"))
    yield site
    site.driver.close()
    site.server.stop()


@pytest.fixture
def site(running_site):
    running_site.database.empty()
    running_site.graph.load(frame(plain.random_statements(3, USERS)))
    running_site.graph.infer("sparse")
    return running_site


@pytest.mark.parametrize(("victim", "kills"), [("client", 4), ("server", 1)])
def test_after_a_kill_the_next_refresh_is_right_and_nothing_acknowledged_is_lost(site, victim, kills, thorough):
    rng = random.Random(victim)
    for number in range(20 if thorough else kills):
        with site.process("-c", WORKER, ["infer", "refresh"][number % 2], str(number)) as worker:
            acknowledged = [worker.stdout.readline() for _ in range(2)]
            assert all(acknowledged), worker.stderr.read()
            time.sleep(rng.uniform(0, 0.7))
            if victim == "server":
                site.kill_and_restart_server()
        site.end_lease()
        site.graph.refresh(engine="sparse")
        site.assert_right([*acknowledged, *worker.stdout])


def test_two_watchers_beside_an_editor_outlive_the_server_and_each_other(site, thorough):
    rng = random.Random(0)
    with site.process(*WATCH) as survivor:
        wait_for_line(survivor.stdout, "fresh")
        for number in range(20 if thorough else 1):
            with site.process(*WATCH) as other, site.process("-c", WORKER, "edit", str(number)) as editor:
                wait_for_line(other.stdout, "TRUST_INF")
                acknowledged = [editor.stdout.readline()]
                time.sleep(rng.uniform(1, 3))
                if number % 4 == 0:
                    site.kill_and_restart_server()
            until(lambda: site.graph.status().fresh)
            site.assert_right([*acknowledged, *editor.stdout])
        survivor.send_signal(signal.SIGINT)
        assert survivor.wait(60) == 0


def test_the_service_answers_while_the_server_is_down_and_goes_on_when_it_is_back(site, tmp_path):
    edit = {"source": "u1", "target": "served", "weight": -1}
    with running_service(site.address, tmp_path / "log") as service:
        service.ok("PUT", "/v1/statements", **edit)
        os.kill(site.server.status().pid, signal.SIGKILL)
        until(lambda: not site.server.status().running)
        assert service.ask("PUT", "/v1/statements", **edit | {"weight": 1}).status_code == 503
        until(lambda: service.metric("neo4j_up") == 0)
        assert (
            service.assess("u1", "served")[0]["verdict"] == "avoid" and service.http.get("/readyz").status_code == 503
        )
        site.server.start()
        until(lambda: service.ask("PUT", "/v1/statements", **edit | {"source": "u2"}).is_success)
        site.end_lease()
        until(lambda: site.graph.status().fresh)
    site.assert_right(["u1 served\n", "u2 served\n"])
    assert service.process.returncode == 0 and "Traceback" not in service.log.read_text()


def test_a_watcher_says_that_a_weight_is_unreadable_and_goes_on(site):
    with site.process(*WATCH, "--show-ids") as watcher:
        wait_for_line(watcher.stdout, "fresh")
        site.database.run("MATCH (a:User {id: 'u1'}) CREATE (a)-[:TRUST {weight: 'lots'}]->(:User {id: 'late'})")
        wait_for_line(watcher.stdout, "'u1' → 'late'")
        site.database.run("MATCH ()-[r:TRUST {weight: 'lots'}]->() SET r.weight = 2")
        wait_for_line(watcher.stdout, "2 users changed")
        site.assert_right()
        watcher.terminate()
        assert watcher.wait(60) == 0 and site.graph.status().lease_holder is None


def test_a_killed_holder_blocks_for_one_term_at_most(site):
    script = """import time, trustgraph as tg
from trustgraph.store.lease import hold_lease
with hold_lease(tg.connect()._store()) as lease:
    lease.write(lambda tx: print("holding", flush=True) or time.sleep(600))"""
    with site.process("-c", script) as holder:
        wait_for_line(holder.stdout, "holding")
    [(left,)] = site.database.run("MATCH (s:TrustgraphState) RETURN s.lease_expires - timestamp()")
    assert 0 < left <= 30_000
    assert site.graph.infer("sparse", wait=120).sources_redone


@pytest.mark.skipif("not config.getoption('--thorough')", reason="takes minutes, so it needs --thorough")
def test_bitcoin_otc_replayed_and_restored_equals_one_inference(site, data_folder, tmp_path):
    stream = pd.read_csv(
        data_folder / "bitcoin-otc/soc-sign-bitcoinotc.csv.gz", names=["source", "target", "weight", "time"]
    )
    graph, database, batches = site.graph, site.database, 100
    database.empty()
    for number in range(batches):
        graph.load(stream[len(stream) * number // batches : len(stream) * (number + 1) // batches])
        graph.refresh(scan=number % 10 == 0, engine="sparse")
    replayed = database.inferred()
    backup = site.server.backup(tmp_path / "otc.dump")
    graph.forget(1)
    site.server.restore(backup, overwrite=True)
    assert graph.status().fresh and database.inferred() == replayed

    database.empty()
    graph.load(stream)
    graph.infer()
    plain.assert_same_edges(replayed, database.inferred(), 1e-3 + 1e-9)
