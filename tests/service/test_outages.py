"""A server of these tests' own, which is restored, and which hangs."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

import trustgraph as tg
from tests.conftest import EXAMPLES
from tests.running_service import running_service, until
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


def test_a_server_that_hangs_is_noticed(server, tmp_path):
    edit = {"source": "ann", "target": "eve", "weight": -1}
    with running_service(server.start(), tmp_path / "log") as service, ThreadPoolExecutor() as pool:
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
        service.http.timeout = 180
        until(lambda: service.http.get("/readyz").is_success)
        service.ok("PUT", "/v1/statements", **edit)
        assert service.assess("ann", "eve")[0]["verdict"] == "avoid"

        with hanging(server):
            assert service.ask("PUT", "/v1/statements", **edit).status_code == 503
            service.process.terminate()
            assert service.process.wait(15) == 0
