import pytest

from tests import community
from tests.running_service import running_service


@pytest.fixture(scope="module")
def service(neo4j_address, tmp_path_factory):
    """With no watcher, which would write into the database while the next test empties it."""
    with running_service(neo4j_address, tmp_path_factory.mktemp("service") / "log", "--no-watch") as service:
        yield service
        assert "Traceback" not in service.log.read_text()


@pytest.fixture
def troubled(graph, service):
    """The client, with a community that has one case of each kind."""
    graph.load(**community.frames(*community.troubled()))
    graph.calibrate(community.ANCHORS)
    service.follow()
    return graph
