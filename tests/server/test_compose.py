import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.databases import CONTAINER_VARIABLES, IMAGE
from trustgraph.server.configuration import SETTINGS

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"

pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose isn't on the PATH")


def config(**variables):
    command = [
        "docker-compose",
        "--env-file",
        os.devnull,
        "--file",
        COMPOSE_FILE,
        "--profile",
        "serve",
        "config",
        "--format",
        "json",
    ]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_the_service_is_private_durable_and_checked():
    service = json.loads(config(NEO4J_PASSWORD="long enough").stdout)["services"]["neo4j"]
    assert service["image"] == IMAGE
    assert {(port["host_ip"], port["target"]) for port in service["ports"]} == {
        ("127.0.0.1", 7687),
        ("127.0.0.1", 7474),
    }
    assert [(volume["type"], volume["target"]) for volume in service["volumes"]] == [("volume", "/data")]
    assert service["environment"]["NEO4J_AUTH"] == "neo4j/long enough"
    assert "long enough" not in str(service["healthcheck"]["test"])
    for setting in ("dbms.usage_report.enabled", "client.allow_telemetry", "db.checkpoint"):
        assert service["environment"]["NEO4J_" + setting.replace("_", "__").replace(".", "_")] == SETTINGS[setting]


def test_trustgraph_is_published_on_loopback_beside_it():
    service = json.loads(config(NEO4J_PASSWORD="long enough").stdout)["services"]["trustgraph"]
    assert [(port["host_ip"], port["target"]) for port in service["ports"]] == [("127.0.0.1", 8000)]
    assert service["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert service["environment"]["NEO4J_PASSWORD"] == "long enough"


def test_the_service_waits_for_the_trigger_on_a_server_that_is_set_up_as_the_tests_container():
    services = json.loads(config(NEO4J_PASSWORD="long enough").stdout)["services"]
    assert CONTAINER_VARIABLES.items() <= services["neo4j"]["environment"].items()
    assert services["trustgraph"]["depends_on"]["trigger"]["condition"] == "service_completed_successfully"
    assert services["trigger"]["command"] == ["trigger"]
    assert services["trigger"]["environment"].items() <= services["trustgraph"]["environment"].items()


def test_there_is_no_default_password():
    refused = config()
    assert refused.returncode != 0
    assert "set NEO4J_PASSWORD" in refused.stderr
