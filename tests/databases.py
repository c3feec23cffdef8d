"""A pytest plugin that gives the tests a real Neo4j of their own, and keeps them away from any other."""

import os
import secrets
from contextlib import contextmanager

import pytest

import trustgraph as tg
from trustgraph.server import EmbeddedServer, ServerAddress, trigger

IMAGE = "neo4j:5.26"
BOLT_PORT, HTTP_PORT = 7687, 7474
CONTAINER_SETTINGS = {
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    trigger.ALLOWED: trigger.NEEDED,
    trigger.UNRESTRICTED: trigger.NEEDED,
    **trigger.APOC_SETTINGS,
}
CONTAINER_VARIABLES = {"NEO4J_PLUGINS": '["apoc"]'} | {
    "NEO4J_" + name.replace("_", "__").replace(".", "_"): value for name, value in CONTAINER_SETTINGS.items()
}


def pytest_addoption(parser):
    parser.addoption(
        "--neo4j",
        choices=("embedded", "container"),
        default="embedded",
        help="Where the tests start their Neo4j: as a local process, or in Docker through testcontainers.",
    )


def pytest_configure(config):
    environment = pytest.MonkeyPatch()
    config.add_cleanup(environment.undo)
    # These servers live for minutes, which is too short to repay Java's optimizing compiler.
    environment.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
    for name in list(os.environ):
        if name.startswith("NEO4J_") or name in ("TRUSTGRAPH_HOME", "TRUSTGRAPH_SERVER_MEMORY"):
            environment.delenv(name)


@pytest.fixture(scope="session")
def neo4j_address(request, tmp_path_factory):
    """The `ServerAddress` of a server that lives as long as the test run."""
    in_container = request.config.getoption("--neo4j") == "container"
    with container_server() if in_container else embedded_server(tmp_path_factory.mktemp("neo4j")) as address:
        yield address


@contextmanager
def embedded_server(home):
    # Planning takes most of the tests' time, and Neo4j would plan the trigger again for each size of its eight lists.
    server = EmbeddedServer(home, settings={"internal.cypher.use_parameter_size": "false"})
    try:
        yield server.start()
    finally:
        server.stop()


@contextmanager
def container_server():
    from testcontainers.community.neo4j import Neo4jContainer
    from testcontainers.core.config import testcontainers_config

    # The clean-up container would publish a port on every interface; the `with` below cleans up instead.
    testcontainers_config.ryuk_disabled = True
    container = Neo4jContainer(IMAGE, username="neo4j", password=secrets.token_hex(16))
    for name, value in CONTAINER_VARIABLES.items():
        container.with_env(name, value)
    # with_bind_ports takes no interface, while Docker's client takes (interface, port), where None means any port.
    container.ports = {str(port): ("127.0.0.1", None) for port in (BOLT_PORT, HTTP_PORT)}
    with container:
        bolt, http = (f"127.0.0.1:{container.get_exposed_port(port)}" for port in (BOLT_PORT, HTTP_PORT))
        with tg.connect(f"bolt://{bolt}", auth=("neo4j", container.password)) as graph:
            graph.install_trigger()
        yield ServerAddress(f"bolt://{bolt}", "neo4j", container.password, "neo4j", f"http://{http}/browser/")
