"""The embedded server's trigger, beside an owner's plugins and under another application's large transactions."""

import zipfile
from fnmatch import fnmatchcase

import neo4j
import psutil
import pytest

import trustgraph as tg
from trustgraph.server import EmbeddedServer
from trustgraph.server.process import wait_for_end
from trustgraph.server.trigger import ALLOWED, NEEDED, UNRESTRICTED, set_up_plugins

ORDERS = "UNWIND range(1, $count) AS i CREATE (:Order {id: i, a: i, b: i, c: i})"


def jar(path, *classes):
    with zipfile.ZipFile(path, "w") as archive:
        for name in classes:
            archive.writestr(name, "")
    return path


@pytest.mark.parametrize(
    ("classes", "has_ours", "all_of_apoc"),
    [
        (["acme/Tool.class"], True, False),
        (["apoc/bolt/Bolt.class"], True, True),
        (["apoc/trigger/TriggerHandler.class"], False, True),
    ],
    ids=["another plugin", "APOC Extended", "APOC Core"],
)
def test_an_owners_plugin_can_be_called_beside_the_trigger(tmp_path, classes, has_ours, all_of_apoc):
    ours = jar(tmp_path / "org.neo4j.procedure-apoc-core-5.jar", "apoc/trigger/TriggerHandler.class")
    theirs, apoc_conf = jar(tmp_path / "theirs.jar", *classes), tmp_path / "conf" / "apoc.conf"
    apoc_conf.parent.mkdir()
    apoc_conf.write_text("apoc.ttl.enabled=true\napoc.trigger.enabled=false\n")
    for _ in range(2):
        settings = set_up_plugins(tmp_path, [ours], [theirs], {UNRESTRICTED: "gds.*"})

    def is_allowed(name):
        return any(fnmatchcase(name, pattern) for pattern in settings[ALLOWED].split(","))

    assert all(map(is_allowed, [*NEEDED.split(","), "gds.pageRank", "acme.tool", "app.x", "apocalypse.now", "a.b"]))
    assert is_allowed("apoc.load.json") == all_of_apoc
    assert settings[UNRESTRICTED] == f"{NEEDED},gds.*"
    assert (tmp_path / "plugins" / ours.name).exists() == has_ours
    assert apoc_conf.read_text().split() == [
        "apoc.ttl.enabled=true",
        "apoc.trigger.enabled=true",
        "apoc.trigger.refresh=500",
    ]


@pytest.mark.restarts
def test_a_large_write_commits_a_larger_is_refused_and_a_full_heap_ends_the_server(tmp_path):
    server = EmbeddedServer(tmp_path / "home", plugins=[jar(tmp_path / "theirs.jar", "notes.txt")])
    try:
        address = server.start("1500m")
        process = psutil.Process(server.status().pid)
        with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:

            def write(query, **parameters):
                with driver.session() as session:
                    return session.run(query, parameters).consume().counters

            graph = tg.connect(driver=driver)
            graph.trust("a", "b")
            assert graph.status().trigger
            assert write(ORDERS, count=150_000).nodes_created == 150_000
            with pytest.raises(neo4j.exceptions.TransientError, match=r"db\.memory\.transaction\.max"):
                write(ORDERS, count=1_000_000)
            # Neo4j doesn't count a text that is being built.
            with pytest.raises(neo4j.exceptions.DriverError):
                write("RETURN size(reduce(text = 'x', i IN range(1, 30) | text + text))")
        assert wait_for_end(process, 30)
        assert "IN TRANSACTIONS" in server.status().lines()[1]
    finally:
        server.stop()
