"""A new process goes on from the pass that an earlier one has saved."""

import random
import shutil
import time

import numpy as np
import pytest

import trustgraph as tg
from tests.verdicts.test_following import (  # noqa: F401
    edit_at_random,
    is_as_a_full_pass,
    loaded_market,
    on_small_graphs_too,
)
from trustgraph.core.remarks import Signature
from trustgraph.replica import file, follower
from trustgraph.runtime.live import LiveGraph
from trustgraph.verdicts.judge import Judge
from trustgraph.views import saved


@pytest.fixture
def folder(model_file, monkeypatch):
    monkeypatch.setattr(file, "LEAST_STATEMENTS", 1)
    monkeypatch.setattr(saved, "_REST", 0)
    yield model_file.parent / "replica"
    shutil.rmtree(model_file.parent / "replica", ignore_errors=True)


@pytest.fixture
def users(graph, folder):
    users = loaded_market(graph, 6)
    graph.calibrate(users[30:42])
    return users


@pytest.fixture
def passes(monkeypatch):
    made, make = [], Judge.__init__
    monkeypatch.setattr(Judge, "__init__", lambda *given: made.append(1) or make(*given))
    return made


@pytest.fixture
def starts_with_a_pass(database, passes):
    """Starts a new client, and holds its verdicts against a full pass."""

    def start():
        passes.clear()
        view = tg.connect(driver=database.driver)._runtime.view()
        made = bool(passes)
        assert is_as_a_full_pass(view)
        return made

    return start


def test_after_a_random_history_with_kills_and_restores(graph, database, users, passes, thorough):
    """A client that is dropped, and never closed, is one that was killed."""
    rng, anchors, resumed, audits = random.Random(6), users[30:42], [], []
    restore, first_users = database.backup(), list(users)
    for step in range(300 if thorough else 45):
        edit_at_random(graph, database, rng, users, anchors, dated=True)
        if step % 20 == 19:
            restore()
            users[:] = first_users
        if step % 3 == 2:
            passes.clear()
            view = tg.connect(driver=database.driver)._runtime.view()
            resumed.append(not passes)
            audits += [is_as_a_full_pass(view), is_as_a_full_pass(graph._runtime.view())]
    assert np.mean(resumed) > 0.3 and np.mean(audits) > 0.5


def test_it_follows_edits_and_bans_and_is_made_anew_where_it_cannot(graph, database, users, folder, starts_with_a_pass):
    starts_with_a_pass()
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    for change in (lambda: database.write([("new", "u031", -2)]), lambda: graph.ban("u100"), lambda: graph.vet("u200")):
        change()
        assert not starts_with_a_pass()
    for change in (lambda: graph.calibrate(users[40:52]), lambda: graph.unban("u100")):
        change()
        assert starts_with_a_pass() and not starts_with_a_pass()


def test_a_ban_that_has_run_out_since_is_over(graph, database, users, folder, starts_with_a_pass):
    graph.ban("u100", until=time.time() + 3600)
    shutil.rmtree(folder)
    assert starts_with_a_pass() and not starts_with_a_pass()
    with database.driver.session() as session, session.begin_transaction(metadata={"trustgraph": 1}) as unlogged:
        unlogged.run("MATCH (user:TrustgraphBanned) SET user.trustgraph_banned_until = datetime('2001')").consume()
    assert "banned" not in tg.connect(driver=database.driver).assess([(None, "u100")])["reason"][0]


def test_a_damaged_one_or_that_of_an_earlier_graph_is_replaced(graph, users, folder, starts_with_a_pass):
    starts_with_a_pass()
    earlier = (path := folder / "statements.annex").read_bytes()
    graph.distrust("u031", "u200")
    shutil.rmtree(folder)
    starts_with_a_pass()
    for damaged in (earlier, b"", bytes([earlier[0] ^ 1]) + path.read_bytes()[1:]):
        path.write_bytes(damaged)
        assert starts_with_a_pass() and not starts_with_a_pass()


def test_with_no_calibration_each_process_chooses_its_own_anchors(graph, database, folder):
    loaded_market(graph, 6)
    graph.assess([(None, "u100")])
    assert [path.name for path in folder.iterdir()] == ["statements.npz"]


def test_a_file_with_lists_stays_for_the_next_process_that_needs_them(graph, database, users, monkeypatch):
    graph._runtime.follower.scan(lists=True)
    tg.connect(driver=database.driver).assess([(None, "u100")])
    monkeypatch.setattr(follower.Follower, "_read_all", None)
    monkeypatch.setattr(Judge, "__init__", None)
    assert tg.connect(driver=database.driver)._runtime.follower.current(lists=True).replica.has_lists
    assert tg.connect(driver=database.driver).explain("u031", "u100").verdict


def test_an_explanation_gives_the_verdict_of_its_own_time_also_after_its_client_is_closed(graph, database, users):
    clients = [tg.connect(driver=database.driver) for _ in range(2)]
    overtaken, orphaned = (client.explain("u031", "u100") for client in clients)
    graph.ban("u100")
    assert clients[0].assess([("u031", "u100")])["verdict"][0] == "avoid"
    clients[1].close()
    assert overtaken.verdict == orphaned.verdict != "avoid"


def test_one_who_is_forgotten_during_a_pass_isnt_saved(graph, database, users, folder, monkeypatch):
    write = saved.write_mapped

    def forget_and_write(*given):
        monkeypatch.setattr(saved, "write_mapped", write)
        graph.forget("u299")
        folder.mkdir(exist_ok=True)  # As on another machine, where it stays.
        return write(*given)

    monkeypatch.setattr(saved, "write_mapped", forget_and_write)
    tg.connect(driver=database.driver).assess([(None, "u100")])
    assert not any(b"u299" in path.read_bytes() for path in folder.glob("*"))


def test_the_service_starts_and_forgets_with_no_pass_and_makes_one_afterwards(
    graph, users, folder, passes, starts_with_a_pass
):
    starts_with_a_pass()
    passes.clear()
    live = LiveGraph(graph._store().gateway)
    try:
        live._catch_up(live._follower.keep_up)
        assert live.ready and live.view.lacks_news_of([])
        live.forget("u100", Signature(), [], False)
        assert not passes and not folder.exists() and live.view.lacks_news_of([])
        assert "u100" not in live.view.users.index and is_as_a_full_pass(live.view)
        live._rebuild_all()
        assert "u100" not in live.view.users.index.ids.tolist()
        assert "u100" not in live.view.now.replica._layers.base.nodes["user"].index
    finally:
        live.cases.close()


def test_on_an_attached_graph_a_forgotten_users_statements_stay_and_the_files_go(
    graph, users, folder, starts_with_a_pass
):
    graph.attach(user_label="User", trust="TRUST", distrust="DISTRUST")
    graph.calibrate(users[30:42])
    graph.vet("u299")
    starts_with_a_pass()
    assert not starts_with_a_pass()
    earlier = graph._runtime.view()
    graph.forget("u299")
    assert not folder.exists()
    followed = earlier.after(graph._runtime.follower.current())
    assert followed.is_worn and "u299" in followed.users.index and is_as_a_full_pass(followed)
    assert not graph._runtime.view().is_worn
