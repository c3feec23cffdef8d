import os
from dataclasses import dataclass
from pathlib import Path

import neo4j
import pytest

import trustgraph as tg
from tests.database import Database
from trustgraph.cli.app import invoke
from trustgraph.compute import kernels

pytest_plugins = ["tests.databases"]

USUAL_INTERPRETED_CELLS = kernels.MOST_INTERPRETED_CELLS
EXAMPLES = Path(__file__).parent.parent / "examples"


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="More crashes and longer histories; some minutes more.")


def pytest_make_parametrize_id(val):
    """Packed bytes hold the time, and the test processes must agree on every test's name."""
    return "bytes" if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def own_user_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user-data")))
        yield


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    """Or small cases would test only the interpreted ones. Commands in processes of their own still use those."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "MOST_INTERPRETED_CELLS", 0)
        yield


@pytest.fixture(scope="session")
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("TRUSTGRAPH_DATA"):
        pytest.skip("TRUSTGRAPH_DATA doesn't name the folder of public data sets")
    return Path(os.environ["TRUSTGRAPH_DATA"]).resolve()


@pytest.fixture(scope="session")
def driver(neo4j_address):
    login = (neo4j_address.username, neo4j_address.password)
    with neo4j.GraphDatabase.driver(
        neo4j_address.uri, auth=login, notifications_min_severity="OFF", telemetry_disabled=True
    ) as driver:
        yield driver


@pytest.fixture(scope="session")
def model_file(driver):
    """Where the test server's own model is kept."""
    return tg.connect(driver=driver).model_path()


@pytest.fixture
def database(driver, model_file):
    """The test server, emptied, for hand-written Cypher."""
    database = Database(driver)
    database.empty()
    model_file.unlink(missing_ok=True)
    return database


@pytest.fixture
def graph(database):
    """A client of the emptied test server."""
    with tg.connect(driver=database.driver) as graph:
        yield graph


@pytest.fixture
def without_trigger(graph, database):
    """The test server is like one that has no APOC."""
    graph.remove_trigger()
    database.empty()
    yield
    graph.install_trigger()


@pytest.fixture
def example(graph):
    """The client, with examples/ loaded and inferred."""
    graph.load(edges=EXAMPLES / "edges.csv", ratings=EXAMPLES / "ratings.csv")
    graph.infer()
    return graph


@dataclass
class Printed:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(database, neo4j_address, monkeypatch, tmp_path, capsys):
    """Runs a command line in this process, in an empty folder, against the test server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEO4J_URI", neo4j_address.uri)
    monkeypatch.setenv("NEO4J_USERNAME", neo4j_address.username)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_address.password)

    def run(*arguments):
        capsys.readouterr()
        return Printed(invoke(list(map(str, arguments))), *capsys.readouterr())

    return run
