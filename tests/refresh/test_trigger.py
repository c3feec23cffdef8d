"""The trigger on other people's servers: beside other triggers, in other texts, and where parts of APOC are barred."""

import time

import neo4j
import pytest

import trustgraph as tg
from trustgraph.schema.query_files import rendered
from trustgraph.store import gateway

TEXT = rendered("engine/log/trigger")
DISTRUST_ON_A_COMPLAINT = """
UNWIND $createdNodes AS node WITH node WHERE node:Complaint
MATCH (ann:User {id: 'ann'}), (lee:User {id: 'lee'}) CREATE (ann)-[:DISTRUST]->(lee)"""


class Administrator:
    """Changes triggers by hand, and waits until APOC has acted."""

    def __init__(self, database):
        self.database = database

    def triggers(self):
        return dict(self.database.run("CALL apoc.trigger.list() YIELD name, query RETURN name, query"))

    def install(self, name, text, selector=None):
        call = "CALL apoc.trigger.install('neo4j', $name, $text, $selector)"
        self.database.driver.execute_query(call, name=name, text=text, selector=selector or {}, database_="system")
        self.wait_for(name, text)

    def drop(self, name):
        self.database.driver.execute_query("CALL apoc.trigger.drop('neo4j', $name)", name=name, database_="system")
        self.wait_for(name, None)

    def wait_for(self, name, text):
        while self.triggers().get(name) != text:
            time.sleep(0.05)


@pytest.fixture
def administrator(example, database):
    administrator = Administrator(database)
    yield administrator
    administrator.drop("theirs")
    administrator.install("trustgraph", TEXT)


@pytest.fixture
def call_in_place(monkeypatch):
    """Has our queries call a part of APOC that the test server really bars, in place of one that it allows."""
    query_text = gateway.query_text

    def swap(allowed, barred):
        text = gateway.query_text
        monkeypatch.setattr(gateway, "query_text", lambda *names, **more: text(*names, **more).replace(allowed, barred))

    yield swap
    monkeypatch.setattr(gateway, "query_text", query_text)


def assert_noticed(graph, database):
    assert ("ann", "lee", -1) in database.statements()
    assert graph.refresh().users_changed == 1
    database.assert_right(tg.InferenceSettings())


@pytest.mark.parametrize(
    ("selector", "logged"), [({}, False), ({"phase": "before"}, False), ({"phase": "after"}, True)]
)
def test_what_another_trigger_writes_is_noticed(example, database, administrator, selector, logged):
    administrator.install("theirs", DISTRUST_ON_A_COMPLAINT, selector)
    status = example.status()
    assert (status.trigger, "'theirs'" in str(status.lines())) == (logged, not logged)
    example.refresh()
    database.run("CREATE (:Complaint)")
    assert_noticed(example, database)


def test_a_trigger_that_came_and_went_between_two_looks_is_noticed(example, database, administrator):
    administrator.install("theirs", DISTRUST_ON_A_COMPLAINT)
    database.run("CREATE (:Complaint)")
    administrator.drop("theirs")
    assert_noticed(example, database)


def test_a_write_while_ours_was_away_is_noticed(example, database, administrator):
    administrator.drop("trustgraph")
    database.write([("ann", "lee", -1)])
    administrator.install("trustgraph", TEXT)
    assert_noticed(example, database)


def test_ours_is_recognised_behind_a_version_of_cypher(example, database, administrator):
    administrator.install("trustgraph", f"CYPHER 5 {TEXT}")
    assert example.status().trigger
    scanned = example._runtime.follower.latest.replica
    database.write([("ann", "lee", -1)])
    assert_noticed(example, database)
    assert example._runtime.follower.latest.replica.since(scanned) is not None
    # This server can't run that version, so nothing is written meanwhile.
    administrator.install("trustgraph", f"CYPHER 25 {TEXT}")
    assert example.status().trigger


def test_another_releases_text_is_not_relied_on_until_it_is_replaced(example, database, administrator):
    administrator.install("trustgraph", TEXT.replace("type IN statements OR ", ""))
    assert "another release" in example.status().trigger_problem
    database.write([("ann", "lee", -1)])
    assert_noticed(example, database)
    example.install_trigger()
    assert example.status().trigger


def test_one_that_could_not_run_is_not_installed_and_not_left(example, database, administrator, call_in_place):
    barred = "apoc.rel.startNode", "apoc.rel.endNode"
    administrator.install("trustgraph", TEXT.replace(*barred))
    call_in_place(*barred)
    with pytest.raises(neo4j.exceptions.ClientError, match="Unknown function"):
        database.run("CREATE (:Order)")
    assert "aborts writes" in example.status().trigger_problem
    with pytest.raises(tg.ServerError, match=r"isn't installed.*apoc\.rel\.endNode"):
        example.install_trigger()
    assert administrator.triggers() == {}
    assert database.run("CREATE (:Order) RETURN 1") == [(1,)]


def test_a_purge_removes_one_that_aborts_writes(example, database, administrator):
    administrator.install("trustgraph", "RETURN apoc.rel.endNode(null)")
    assert example.detach(purge=True).removed["trigger"] == 1
    assert administrator.triggers() == {}


def test_a_login_that_can_not_list_triggers_says_so(cli, example, database, administrator, call_in_place):
    call_in_place("apoc.trigger.list()", "apoc.trigger.show('neo4j')")
    printed = cli("status").out
    assert "can't see whether there is a trigger" in printed and "There is no trigger" not in printed
    assert "apoc.trigger.list" in cli("trigger").err
    assert "can't see whether" in cli("detach", "--purge", "--dry-run").out and administrator.triggers()
    assert "told to drop it" in cli("detach", "--purge").out
    administrator.wait_for("trustgraph", None)


def test_a_server_without_apoc_has_no_trigger(example, call_in_place):
    call_in_place("apoc.", "absent.")
    assert example.status().trigger_problem.startswith("There is no trigger")
    assert example.detach(purge=True, dry_run=True).unseen is None
