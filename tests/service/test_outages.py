"""A server of these tests' own, which is restored, and which hangs."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx
import psutil
import pytest

import trustgraph as tg
from tests.conftest import EXAMPLES
from tests.running_service import TOKEN, running_service, until
from trustgraph.server import EmbeddedServer

pytestmark = pytest.mark.restarts


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = EmbeddedServer(tmp_path_factory.mktemp("outages"))
    try:
        server.start()
        with client_of(server) as graph:
            graph.load(edges=EXAMPLES / "edges.csv", ratings=EXAMPLES / "ratings.csv")
        yield server
    finally:
        server.stop()


def client_of(server):
    address = server.start()
    return tg.connect(address.uri, (address.username, address.password))


@contextmanager
def hanging(server):
    process = psutil.Process(server.status().pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_after_a_restore_answers_come_from_the_restored_data(server, tmp_path, caplog):
    def popular(graph):
        return set(graph.recommend([None], 50, on_unknown="popular")["item"])

    data = server.home / "data"
    server.stop()
    server.backup(tmp_path / "backup")
    shutil.copytree(data, tmp_path / "data")
    with client_of(server) as graph, client_of(server) as other:
        graph.rate("late", "Late film", 5)
        model_file = graph.save_model(tg.Recommender(factors=4).fit(graph.matrices()))
        assert "Late film" in popular(graph) and "late" in graph.snapshot().users

        # As on a server of one's own, where the model stays, and bookmarks come again.
        bookmark = graph._store().gateway.last_write()
        server.stop()
        shutil.rmtree(data)
        shutil.copytree(tmp_path / "data", data)
        address = server.start()
        other.rate("other", "Other film", 5)
        assert other._store().gateway.last_write() == bookmark
        assert popular(graph) & {"Late film", "Other film"} == {"Other film"} and "late" not in graph.snapshot().users

        with running_service(address, tmp_path / "log", "--no-watch") as service:
            assert service.ok("POST", "/v1/recommend")["results"]
            server.restore(tmp_path / "backup", overwrite=True)
            service.follow()
            assert service.ask("POST", "/v1/recommend").status_code == 409
            assert service.assess(None, "other")[0]["reason"] == "There is no user other."
        with pytest.raises(tg.ModelError, match="train"):
            popular(graph)
        [aside] = model_file.parent.glob("model-before-restore-*.npz")
        assert str(aside) in caplog.text and "late" in tg.load_model(aside).users
        assert graph.forget("late").model == aside and "late" not in tg.load_model(aside).users


def test_a_server_that_hangs_is_noticed_and_no_access_that_has_ended_comes_back(server, tmp_path):
    edit = {"source": "ann", "target": "eve", "weight": -1}
    with running_service(server.start(), tmp_path / "log") as service, ThreadPoolExecutor() as pool:
        cookie, leaver = service.sign_in(), service.ok("POST", "/v1/tokens", name="leaver", role="moderate")["token"]
        shop, desk = (service.ok("POST", "/v1/tokens", name=role, role=role)["token"] for role in ("read", "moderate"))
        with running_service(server.start(), tmp_path / "other log", "--no-watch") as other:
            key = other.visit(cookie).text.split('name="key" value="')[1].partition('"')[0]
            assert other.visit(cookie, "sign-out", key=key).status_code == 303
            refused = service.visit(cookie, "act", key=key, action="ban", user='"bo"')
            assert refused.status_code == 403 and "Your sign-in had ended" in refused.text
            other.ok("DELETE", "/v1/tokens", name="leaver")
        service.http.timeout = 14  # Less than an edit may wait for a server that answers.
        with hanging(server):
            under_way = [
                pool.submit(service.ask, "PUT", "/v1/statements", **edit),
                pool.submit(service.ask, "POST", "/v1/forget", user="sock"),
            ]
            assert [request.result().status_code for request in under_way] == [503, 503]
            assert service.http.get("/readyz").status_code == 503 and service.metric("neo4j_up") == 0
            assert "nothing was stored" in service.ask("PUT", "/v1/statements", **edit).text
            assert service.http.get("/readyz?edits=false").is_success and service.assess("ann", "bo")
            asked = [service.ask("POST", "/v1/assess", token, targets=["mal"]) for token in (leaver, desk, shop)]
            assert [answer.status_code for answer in asked] == [401, 503, 200]
        service.http.timeout = 180
        until(lambda: service.http.get("/readyz").is_success)
        service.ok("PUT", "/v1/statements", **edit)
        assert service.assess("ann", "eve")[0]["verdict"] == "avoid"

        with hanging(server):
            assert service.ask("PUT", "/v1/statements", **edit).status_code == 503
            service.process.terminate()
            assert service.process.wait(15) == 0


def test_a_restore_keeps_revocations_and_erasures_and_says_what_it_undoes(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUSTGRAPH_HOME", str(server.home))
    with client_of(server) as graph:
        graph.trust("jo", "goner", time="2025-01-01")
        graph.ban("kit", reason="a sock of goner")
        graph.ban("goner", reason="a secret")
        graph.create_token("thief", "moderate")
        graph.create_token("stays", "read")
    with running_service(server.start(), tmp_path / "log", "--no-watch") as service:
        cookie = service.sign_in()
        server.backup(tmp_path / "backup")
        with client_of(server) as graph:
            graph.revoke_token("thief")
            graph.forget("goner", redact=graph.forget("goner", dry_run=True).mentions[0].id)
            graph.trust("jo", "brief", time="2025-01-01")
            graph.forget("brief")
            graph.ban("lee", reason="spam", by="the desk")
        command = [sys.executable, "-m", "trustgraph", "server", "restore", tmp_path / "backup", "--overwrite"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "1 revoked token and 1 forgotten user" in done.stdout and "lacks 1 user" in done.stderr
        [undone] = [line for line in done.stdout.splitlines() if line.startswith("  ")]
        assert undone.endswith("by the desk: ban lee (spam)")
        until(lambda: service.http.get("/readyz").is_success)
        assert service.visit(cookie).status_code == 303
    with client_of(server) as graph:
        tokens = graph.tokens().set_index("name")["revoked_at"].isna()
        assert (tokens["thief"], tokens["stays"], graph.snapshot().banned) == (False, True, ("kit",))
        assert graph.audit(limit=3)["action"].tolist() == ["forget", "forget", "revoke token"]
        everything = repr(graph.cypher("MATCH (n) RETURN collect(properties(n)) AS all")["all"][0])
        assert "goner" not in everything and "a secret" not in everything and "a sock of [forgotten]" in everything
        for user in ("goner", "brief"):
            assert graph.trust("jo", user, time="2025-01-01").statements.forgotten == 1
        graph.trust("jo", "goner")
        assert graph.snapshot().banned == ("goner", "kit")


def test_a_follower_of_the_feed_ends_with_the_stored_verdicts_whatever_is_killed(server, tmp_path):
    rng, users, file = random.Random(0), [f"trader {number}" for number in range(30)], tmp_path / "verdicts.sqlite"

    def edit(service, seconds):
        deadline = time.monotonic() + seconds
        with suppress(httpx.TransportError):
            while time.monotonic() < deadline:
                said = {"source": rng.choice(["ann", "nia", *users]), "target": rng.choice(users)}
                said |= {"weight": rng.choice([-9, 0, 9]), "ref": rng.randrange(2), "verified": True}
                service.ask("PUT", "/v1/statements", **said)

    @contextmanager
    def following(service):
        command = [sys.executable, EXAMPLES / "follow_feed.py", service.url, file]
        with psutil.Popen(command, env=os.environ | {"TRUSTGRAPH_TOKEN": TOKEN, "no_proxy": "*"}) as follower:
            try:
                yield
            finally:
                follower.kill()

    def followed():
        with closing(sqlite3.connect(file)) as table, suppress(sqlite3.OperationalError):
            return dict(table.execute("SELECT * FROM verdicts WHERE verdict <> 'unknown'"))

    with client_of(server) as graph, ThreadPoolExecutor() as pool:
        graph.calibrate(["ann", "nia"])
        with running_service(server.start(), tmp_path / "log") as service:
            with following(service):
                edit(service, 4)
            stream = pool.submit(edit, service, 4)
            time.sleep(2)
            service.process.kill()
            stream.result()
        with running_service(server.start(), tmp_path / "log") as service, following(service):
            stream = pool.submit(edit, service, 4)
            time.sleep(2)
            psutil.Process(server.status().pid).kill()
            stream.result()
            server.start()
            until(lambda: service.http.get("/readyz").status_code == 200)
            edit(service, 2)
            until(lambda: graph.status().fresh)
            rows = graph.cypher(
                "MATCH (u:User) WHERE u.trustgraph_verdict <> 'unknown' RETURN u.id, u.trustgraph_verdict"
            )
            until(lambda: followed() == dict(rows.to_numpy().tolist()), 30)
            turns = graph.feed()
            assert turns["at"].notna().all() and len(turns) > len(rows)
            assert turns["before"].equals(turns.groupby("user")["after"].shift(fill_value="unknown"))
