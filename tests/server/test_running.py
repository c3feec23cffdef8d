"""One real server, put through its life. A start is costly, so each test covers several things and ends it running."""

import json
import os
import resource
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from http.client import HTTPConnection
from pprint import pformat
from types import SimpleNamespace
from urllib.parse import urlsplit

import neo4j
import pandas as pd
import psutil
import pytest
from typer.testing import CliRunner

import trustgraph as tg
from trustgraph.cli.commands.server import app
from trustgraph.core.errors import InputError, ServerError
from trustgraph.editing import bulk
from trustgraph.server import EmbeddedServer, probe
from trustgraph.server.folder import Folder
from trustgraph.server.java import Runtime
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.process import wait_for_end

pytestmark = pytest.mark.restarts

MAIN_CLASS = "org.neo4j.server."
PROGRAM = "import logging; logging.basicConfig(level='INFO'); from trustgraph.cli.commands.server import app; app()"


def spawn(home, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM, *arguments],
        env=os.environ | {"TRUSTGRAPH_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def command(server, *arguments, code=0):
    result = CliRunner().invoke(app, arguments, env={"TRUSTGRAPH_HOME": str(server.home)}, catch_exceptions=False)
    assert result.exit_code == code
    return result.stdout


def cypher(address, query):
    """In an auto-commit transaction, which isn't retried: a server that is said to be ready must be."""
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver,
        driver.session(database=address.database) as session,
    ):
        return session.run(query).value()


def notes(address):
    return cypher(address, "MATCH (n:Note) RETURN n.text ORDER BY n.text")


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    """A server whose first start was cut by Ctrl-C just after the launch, and then finished by two commands at once."""
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # Halves the cost of a start.
        life = SimpleNamespace(server=EmbeddedServer(tmp_path_factory.mktemp("life") / "Zoë's data"), seen=set())
        try:
            with spawn(life.server.home, "start", "--memory", "1g") as first:
                while not any(MAIN_CLASS in line for _, line in life.seen):
                    assert first.poll() is None, first.stdout.read()
                    with suppress(psutil.Error):  # Every sighting is kept, as a process that is ending shows no line.
                        life.seen |= {(p.pid, " ".join(p.cmdline())) for p in psutil.Process(first.pid).children()}
                    time.sleep(0.05)
                os.killpg(first.pid, signal.SIGINT)
                first.communicate()
            with ThreadPoolExecutor(2) as pool:
                life.addresses = list(pool.map(lambda _: EmbeddedServer(life.server.home).start(), range(2)))
            life.first_pid = life.server.status().pid
            yield life
        finally:
            life.server.stop()


@pytest.fixture
def server(life):
    address = life.server.start()
    cypher(address, "MATCH (n) DELETE n")
    cypher(address, "CREATE (:Note {text: 'first'})")
    return life.server


def test_a_cut_start_and_two_at_once_give_one_server(life):
    one, other = life.addresses
    assert one == other
    assert {pid for pid, line in life.seen if MAIN_CLASS in line} == {life.first_pid}
    assert any("admin.args" in line for _, line in life.seen)
    assert not any(one.password in line for _, line in life.seen)


def test_it_is_private_and_serves_the_browser(server):
    address, process = server.start(), psutil.Process(server.status().pid)
    listening = [link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN]
    assert [ip.removeprefix("::ffff:") for ip in listening] == ["127.0.0.1"] * 2
    with closing(HTTPConnection(urlsplit(address.browser_url).netloc)) as browser:
        browser.request("GET", "/browser/")
        assert b"Neo4j Browser" in browser.getresponse().read()
    with pytest.raises(neo4j.exceptions.AuthError):
        cypher(replace(address, password="neo4j"), "RETURN 1")
    with pytest.raises(neo4j.exceptions.ClientError):
        cypher(address, "LOAD CSV FROM 'file:///server.json' AS row RETURN row")
    assert cypher(address, "SHOW SETTINGS 'dbms.usage_report.enabled' YIELD value") == ["false"]


def test_status_env_and_memory(server):
    address = server.start()
    status = json.loads(command(server, "status", "--json"))
    assert (status["ready"], status["uri"], status["heap_mb"], status["page_cache_mb"]) == (True, address.uri, 384, 128)
    assert address.password not in command(server, "status") + command(server, "start", "--json")
    exported = dict(shlex.split(line)[1].split("=") for line in command(server, "env").splitlines())
    assert exported == json.loads(command(server, "env", "--json")) == address.environment()
    with pytest.raises(InputError, match="running with 1,024 MB"):
        server.start("1100m")


def test_a_copy_of_the_folder_is_not_the_running_server(server, tmp_path):
    shutil.copy(server.home / "server.json", tmp_path)
    assert EmbeddedServer(tmp_path).stop() is False
    assert server.status().ready


def break_database(address, process):
    """Make Neo4j panic, as a full disk does. Only Linux can limit another process, so elsewhere it is frozen."""
    if not psutil.LINUX:
        return process.suspend()
    process.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
    with pytest.raises(neo4j.exceptions.Neo4jError):
        cypher(address, "CREATE (:Note {text: 'lost'})")


def test_a_panic_a_kill_a_stale_pid_and_a_taken_port(server, monkeypatch):
    before, process = server.start(), psutil.Process(server.status().pid)
    try:
        break_database(before, process)
        with monkeypatch.context() as impatient:
            impatient.setattr(probe, "RETRY_SECONDS", 0)
            impatient.setattr(probe, "ANSWER_SECONDS", 5)
            with pytest.raises(ServerError, match=r"doesn't answer.*server stop"):
                command(server, "start")
        assert f"not answering (pid {process.pid})" in command(server, "status", code=1)
    finally:
        process.kill()
    assert wait_for_end(process, 30)
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger,
        socket.create_server(("127.0.0.1", urlsplit(before.uri).port)),
    ):
        folder = Folder(server.home)
        folder.write(replace(folder.read(), pid=stranger.pid))
        (server.home / "run" / "neo4j.pid").write_text(str(stranger.pid))
        assert "is stopped" in command(server, "status", code=1)
        assert server.stop() is False
        after = server.start()
        assert notes(after) == ["first"]
        assert stranger.poll() is None
        stranger.communicate(b"\n")
    assert after.uri != before.uri
    assert after.browser_url == before.browser_url
    assert server.status().heap_mb == 384


def test_a_folder_moved_under_a_running_server(life, server):
    before, old_home = server.start(), server.home
    life.server = EmbeddedServer(old_home.rename(old_home.with_name("moved here")))
    assert life.server.start() == before
    assert f"--home-dir={life.server.home}" in psutil.Process(life.server.status().pid).cmdline()
    assert notes(before) == ["first"]
    assert not old_home.exists()


def test_backup_and_restore_beside_a_foreground_command(server, tmp_path):
    address, dump, cut = server.start(), tmp_path / "my backup.dump", tmp_path / "cut.dump"
    with spawn(server.home, "start", "--foreground") as foreground:
        try:
            assert "until this command is interrupted" in foreground.stdout.readline()
            assert json.loads(command(server, "backup", str(dump), "--json"))["bytes"] == dump.stat().st_size
            assert (list(tmp_path.iterdir()), dump.stat().st_mode & 0o777) == ([dump], 0o600)
            cypher(address, "CREATE (:Note {text: 'second'})")

            pid, whole = server.status().pid, dump.read_bytes()
            with pytest.raises(InputError, match="never replaces a file"):
                server.backup(dump)
            with pytest.raises(InputError, match="isn't a folder"):
                server.backup(tmp_path / "absent" / "b.dump")
            with pytest.raises(InputError, match="pass --overwrite"):
                server.restore(dump)
            cut.write_bytes(whole[:-20])
            with pytest.raises(InputError, match="nothing was changed"):
                server.restore(cut, overwrite=True)
            assert (server.status().pid, notes(address), dump.read_bytes()) == (pid, ["first", "second"], whole)
            assert foreground.poll() is None
        finally:
            foreground.terminate()
        assert foreground.wait(60) == 0
    assert not server.status().running

    def stored():
        return {file: file.read_bytes() for file in (server.home / "data").rglob("*") if file.is_file()}

    before = stored()
    with pytest.raises(ServerError, match=r"Nothing was changed.*no\.such\.setting"):
        EmbeddedServer(server.home, settings={"no.such.setting": "1"}).restore(dump, overwrite=True)
    assert stored() == before

    # A killed restore, whose data the next command can't start on.
    (server.home / "data").rename(server.home / "data-before-restore")
    (server.home / "data" / "databases" / "neo4j").mkdir(parents=True)
    shutil.copytree(server.home / "data-before-restore" / "dbms", server.home / "data" / "dbms")
    with pytest.raises(InputError, match="pass --overwrite"):
        EmbeddedServer(server.home, settings={"no.such.setting": "1"}).restore(dump)
    assert stored() == before and list(server.home.glob("unopened-*/databases/neo4j"))

    command(server, "restore", str(dump), "--overwrite")
    assert notes(address) == ["first"]
    assert not list(server.home.glob("*restor*"))

    # As if that command had been killed while the server started, and a client had written since.
    (server.home / "data-before-restore" / "databases").mkdir(parents=True)
    cypher(address, "CREATE (:Note {text: 'later'})")
    assert notes(server.start()) == ["first", "later"]
    assert not list(server.home.glob("*restor*"))
    cypher(address, "MATCH (note:Note {text: 'later'}) DELETE note")


def test_a_big_first_load_gives_the_same_graph_and_never_swaps_a_write_away(server, monkeypatch):
    ids = ["007", "7", ' a "b",\\', "two\nlines\r", "Zoë 😀", '\\"', "null"]
    times = pd.to_datetime(["2020-01-02 03:04:05.000006", None, "1960-05-05 00:00:00.5", *["2021"] * 4], format="mixed")
    pairs = pd.DataFrame({"user": ids, "item": ids[::-1], "time": times})
    inputs = {
        "edges": pd.DataFrame({"source": ids, "target": [*ids[1:], "x"], "weight": [0.1, -1e-7, 0, 3, 1e9, -2, 1 / 3]}),
        "ratings": pairs.assign(rating=[0, -1.5, 2, 3, 4, 5, 1e-300]),
        "events": pd.concat([pairs, pairs[:2]]),
    }
    evidence = {"ref": [None, *ids[1:]], "reason": ids[::-1], "verified": [True, False] * 3 + [True]}
    inputs["edges"] = inputs["edges"].assign(**evidence)
    inputs["edges"]["time"], address = times, server.start()
    monkeypatch.setenv("TRUSTGRAPH_HOME", str(server.home))

    def loaded():
        for kind in ("CONSTRAINT", "INDEX"):
            for name in cypher(address, f"SHOW {kind} YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
                cypher(address, f"DROP {kind} `{name}`")
        cypher(address, "MATCH (n) DETACH DELETE n")
        pid = server.status().pid
        with tg.connect() as graph:
            report = graph.load(**inputs)
        stored = (
            "MATCH (n) WHERE NOT (n:Note OR n:TrustgraphChange) RETURN [labels(n), n {.*, secret: 0, log_sum: 0}]",
            "MATCH (a)-[r]->(b) RETURN [a.id, type(r), labels(b), b.id, size(keys(r)), "
            "r.weight, r.rating, r.count, r.time, r.trustgraph_by, r.ref, r.reason, r.verified]",
            "SHOW INDEXES YIELD type, labelsOrTypes, state RETURN [type, labelsOrTypes, state]",
        )
        return server.status().pid != pid, report, [sorted(map(pformat, cypher(address, query))) for query in stored]

    _, *usual = loaded()
    monkeypatch.setattr(bulk, "LEAST_ROWS", 1)
    (server.home / "restoring-of-a-killed-load").mkdir()
    assert loaded() == (True, *usual)
    # On data that the importer made, whose log has room to spare.
    with monkeypatch.context() as racing:
        stop = Lifecycle.stop
        racing.setattr(Lifecycle, "stop", lambda self: cypher(address, "CREATE (:Note {text: 'late'})") or stop(self))
        assert loaded()[1:] == tuple(usual) and notes(address) == ["late"]
    assert not [*server.home.glob("*restor*"), *server.home.glob("scrubbing")]
    cypher(address, "MATCH (n) DETACH DELETE n")


def test_a_backup_that_can_not_be_written_whole_leaves_no_file(server, tmp_path, monkeypatch):
    address, admin = server.start(), Runtime.admin

    def short_of_room(*arguments, **options):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, before[1]))
        try:
            return admin(*arguments, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    monkeypatch.setattr(Runtime, "admin", short_of_room)
    with pytest.raises(ServerError, match=r"No backup was made.*too large"):
        server.backup(tmp_path / "cut.dump")
    pid = server.status().pid
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(ServerError, match="is full"):
        server.backup(tmp_path / "none.dump")
    assert (list(tmp_path.iterdir()), notes(address), server.status().pid) == ([], ["first"], pid)


def test_a_client_that_may_not_start_the_server_only_uses_it(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUSTGRAPH_SERVER_START", "never")
    monkeypatch.setenv("TRUSTGRAPH_HOME", str(server.home))
    tg.connect().close()
    monkeypatch.setenv("TRUSTGRAPH_HOME", str(tmp_path))
    with pytest.raises(ServerError, match="start it first"):
        tg.connect()
    assert not EmbeddedServer(tmp_path).status().running
