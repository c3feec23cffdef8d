"""No user's id reaches a log or a trace, so `forget` leaves none behind."""

import asyncio
import gc
import json
import logging
import os
import subprocess
import sys
import threading

import pytest

import trustgraph as tg
from tests.running_service import running_service, until
from trustgraph.core.logs import logs_without_ids

# Run as the service starts: a tracer that prints, as an operator's would export, and a bug that quotes an id.
SITE = """
import contextlib
from trustgraph.snapshot.snapshot import Snapshot
Snapshot.report = lambda self, user: {}[user]
with contextlib.suppress(ImportError):
    from opentelemetry import trace
    class Tracer(trace.NoOpTracer):
        def start_span(self, name, *arguments, **options):
            print(name, arguments, options, flush=True)
            return super().start_span(name, *arguments, **options)
    class Provider(trace.TracerProvider):
        def get_tracer(self, *arguments, **options):
            return Tracer()
    trace.set_tracer_provider(Provider())
"""


@pytest.fixture
def secretive(graph, database):
    database.write([("secret-a", "secret-b", 1), ("secret-b", "secret-c", 1), ("secret-c", "secret-a", 1)])
    database.run("MATCH (a:User {id: 'secret-a'}) CREATE (a)-[:TRUST {weight: 'lots'}]->(:User {id: 'secret-d'})")
    database.run("MATCH (a:User {id: 'secret-a'}) CREATE (a)-[:RATED {rating: 'good'}]->(:Item {id: 'film'})")
    graph.rate("secret-b", "film", 3)
    graph.infer("sparse")
    return graph


def test_the_service_names_nobody(secretive, neo4j_address, tmp_path):
    secretive.save_model(tg.make_model("popularity").fit(secretive.matrices()))
    (tmp_path / "sitecustomize.py").write_text(SITE)
    with running_service(neo4j_address, tmp_path / "log", PYTHONPATH=str(tmp_path)) as service:
        service.ok("PUT", "/v1/bans", user="secret-c")
        until(lambda: service.metric("alerts_total") == 1)
        assert service.ask("GET", "/v1/trusted", user="secret-x").status_code == 404
        assert service.ask("GET", "/v1/report", user="secret-a").json()["error"]["code"] == "internal"
    log = service.log.read_text()
    assert "secret" not in log and "Unreadable: 1 edge" in log and "KeyError" in log and "moderation.py:" in log


def test_the_watcher_counts_and_names_nobody(secretive, neo4j_address):
    command = [sys.executable, "-m", "trustgraph", "watch", "--json", "--interval", "0.05", "--engine", "sparse"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | neo4j_address.environment(), **pipes) as watcher:
        try:
            lines = [watcher.stdout.readline()]
            secretive.ban("secret-c")
            while not json.loads(lines[-1])["alerts"]:
                lines.append(watcher.stdout.readline())
        finally:
            watcher.terminate()
    last = json.loads(lines[-1])
    assert "secret" not in "".join(lines) and last["unreadable"] and last["alerts"][0]["verdict"] == "avoid"


def test_no_kind_of_failure_quotes_data(graph, caplog):
    async def abandon():
        asyncio.get_running_loop().create_future().set_exception(KeyError("secret"))
        gc.collect()

    with pytest.raises(tg.TrustGraphError, match="ValueError") as ended, logs_without_ids():
        thread = threading.Thread(target=lambda: {}["secret"])
        thread.start()
        thread.join()
        asyncio.run(abandon())
        try:
            graph.cypher("RETURN datetime({timezone: $id})", {"id": "secret"})
        except tg.ServerError as error:
            assert "secret" in str(error)
            logging.getLogger("anyone").exception("It failed.")
        int("secret")
    assert len(caplog.records) == 3 and "secret" not in caplog.text + str(ended.value)
