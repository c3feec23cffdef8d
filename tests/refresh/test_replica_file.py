"""The file from which a new process goes on. A wrong one must never be believed."""

import random
import shutil
import time

import pytest

import trustgraph as tg
from tests.refresh.replicas import assert_as_a_fresh_read
from trustgraph.replica import file, follower
from trustgraph.store import state


@pytest.fixture
def path(example, model_file, monkeypatch):
    """Where the example's file is. It has lists, a past, and a note of an early time."""
    monkeypatch.setattr(file, "LEAST_STATEMENTS", 1)
    example.retract("ann", "cy")
    example.trust("Zoë", "ann", time=time.time() + 600)
    example._runtime.follower.scan(lists=True)
    path = example._runtime.follower._file._paths[True]
    assert path.exists()
    yield path
    shutil.rmtree(path.parent, ignore_errors=True)


@pytest.fixture
def starts_with_a_scan(database, path, monkeypatch):
    """Starts a new client, and checks that it has the graph as it is. The check's own scan saves nothing."""

    def start(lists=True):
        client, scans, read_all = tg.connect(driver=database.driver), [], follower.Follower._read_all
        with monkeypatch.context() as patch:
            patch.setattr(follower.Follower, "_read_all", lambda *given: scans.append(1) or read_all(*given))
            client._runtime.follower.current(lists)
        with monkeypatch.context() as patch:
            for method in ("_save", "_let_go_of_file"):
                patch.setattr(follower.Follower, method, lambda *_: None)
            assert_as_a_fresh_read(client, lists)
        return bool(scans)

    return start


def test_a_new_client_goes_on_from_the_file_that_only_its_owner_can_read(example, database, path, starts_with_a_scan):
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    for change in (
        lambda: None,
        lambda: database.write([("new", "ann", -2)]),
        lambda: (example.ban("mal"), example.rate("ann", "A new film", 2), example.refresh()),
        lambda: database.run("MATCH (user:User {id: 'bo'}) SET user.id = 'zed'"),
        lambda: database.run("MATCH (user:User {id: 'di'}) DETACH DELETE user"),
    ):
        change()
        assert not starts_with_a_scan() and not starts_with_a_scan(lists=False)


def test_a_file_that_is_far_behind_is_saved_again_before_the_log_leaves_it(example, starts_with_a_scan, monkeypatch):
    for name, value in (("MOST_ENTRIES", 6), ("KEPT_ENTRIES", 4)):
        monkeypatch.setattr(state, name, value)
    monkeypatch.setattr(follower, "_MOST_ENTRIES_BEHIND", 1)
    for number in range(10):
        example.trust(f"new {number}", "ann")
        assert not starts_with_a_scan()
    for number in range(10):
        example.distrust(f"new {number}", "ann")
    assert starts_with_a_scan() and not starts_with_a_scan()


def test_a_damaged_file_is_never_believed(database, path, starts_with_a_scan):
    whole, rng = path.read_bytes(), random.Random(0)
    flipped = [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in rng.sample(range(len(whole)), 12)]
    for damaged in (b"", whole[:-30], b"not a file of ours"):
        path.write_bytes(damaged)
        assert starts_with_a_scan()
    for damaged in flipped:  # A bit in padding does no harm, so it is the graph that is checked.
        path.write_bytes(damaged)
        starts_with_a_scan()


def test_one_of_another_graph_time_or_mapping_is_never_believed(
    example, database, path, starts_with_a_scan, monkeypatch
):
    restore, earlier = database.backup(), path.read_bytes()
    database.write([("later", "ann", 1)])
    example._runtime.follower.scan(lists=True)
    restore()
    assert starts_with_a_scan()
    with monkeypatch.context() as patch:
        patch.setattr(file, "_LONGEST_WITHOUT_A_SCAN", 0)
        assert starts_with_a_scan()
    example.attach(user_label="User", trust="DISTRUST", distrust="TRUST")
    assert starts_with_a_scan()
    database.empty()
    example.trust("a", "b")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(earlier)
    assert starts_with_a_scan()


def test_with_no_trigger_there_is_none_and_one_from_before_isnt_believed(example, database, path, starts_with_a_scan):
    earlier = path.read_bytes()
    example.remove_trigger()
    try:
        database.write([("unlogged", "ann", 1)])
        assert not path.exists() and starts_with_a_scan() and not path.exists()
    finally:
        example.install_trigger()
    path.parent.mkdir()
    path.write_bytes(earlier)
    assert starts_with_a_scan()


def test_forget_and_a_purge_clear_it_here_and_elsewhere_at_the_next_look(example, database, path, starts_with_a_scan):
    def put_back():
        """As on another machine."""
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(earlier)

    earlier, running = path.read_bytes(), tg.connect(driver=database.driver)
    running.snapshot()
    assert b"sock" in earlier and example.forget("sock") and not path.parent.exists()
    put_back()
    running.snapshot()
    assert not path.exists()
    put_back()
    assert not starts_with_a_scan() and b"sock" not in path.read_bytes()
    try:
        example.detach(purge=True)
        assert not path.parent.exists()
        put_back()
        assert starts_with_a_scan() and not path.exists()
    finally:
        example.install_trigger()


def test_one_who_is_forgotten_during_a_scan_isnt_saved(example, database, path, monkeypatch):
    read_all = follower.Follower._read_all

    def read_and_forget(self, lists):
        monkeypatch.setattr(follower.Follower, "_read_all", read_all)
        scanned = read_all(self, lists)
        example.forget("sock")
        return scanned

    monkeypatch.setattr(follower.Follower, "_read_all", read_and_forget)
    assert "sock" not in tg.connect(driver=database.driver)._runtime.follower.scan().replica.users.index
    assert not path.exists()
