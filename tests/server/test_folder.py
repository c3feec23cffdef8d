import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from trustgraph.cli.commands.server import app
from trustgraph.core.errors import InputError, ServerError
from trustgraph.server import EmbeddedServer
from trustgraph.server.folder import Folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_with_no_folder_the_error_says_where_it_looked(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=f"no .trustgraph folder in {tmp_path} or above"):
        EmbeddedServer.find(create=False)
    monkeypatch.setenv("TRUSTGRAPH_HOME", "elsewhere")
    with pytest.raises(InputError, match="elsewhere, which TRUSTGRAPH_HOME names"):
        EmbeddedServer.find(create=False)
    assert not list(tmp_path.iterdir())


def test_a_new_folder_is_private_ignored_and_announced_once(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "trustgraph"), ThreadPoolExecutor(4) as pool:
        [home] = {server.home for server in pool.map(EmbeddedServer.find, [True] * 4)}
    assert caplog.messages == [f"Made {tmp_path / '.trustgraph'} to hold the database."]
    assert (home.stat().st_mode & 0o777, (home / "server.json").stat().st_mode & 0o777) == (0o700, 0o600)
    assert (home / ".gitignore").read_text() == "*\n"


def test_the_variable_wins_and_then_the_nearest_folder(tmp_path, monkeypatch):
    for place in (".trustgraph", "a/.trustgraph", "a/b/c"):
        (tmp_path / place).mkdir(parents=True)
    monkeypatch.chdir("a/b/c")
    assert EmbeddedServer.find(create=True).home == tmp_path / "a" / ".trustgraph"
    monkeypatch.setenv("TRUSTGRAPH_HOME", str(tmp_path / "new" / "home"))
    assert EmbeddedServer.find(create=True).home == tmp_path / "new" / "home"


def test_another_users_folder_is_not_picked_up(tmp_path, monkeypatch):
    owner = EmbeddedServer.find(create=True).home.stat().st_uid
    monkeypatch.setattr(os, "getuid", lambda: owner + 1)
    with pytest.raises(InputError, match="belongs to another user"):
        EmbeddedServer.find(create=True)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "data").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        EmbeddedServer(tmp_path).start()
    with pytest.raises(ServerError, match=r"Can't use .*data"):
        EmbeddedServer(tmp_path / "data").start()
    assert [file.name for file in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize(
    ("content", "words"),
    [(json.dumps({"format": 2, "new": 1}), "newer trustgraph"), ('{"form', "damaged"), ("[]", "damaged")],
)
@pytest.mark.parametrize("action", ["start", "stop", "status"])
def test_a_newer_or_damaged_folder_is_refused_and_kept(content, words, action):
    server = EmbeddedServer.find(create=True)
    (server.home / "server.json").write_text(content)
    with pytest.raises(ServerError, match=words):
        getattr(server, action)()
    assert (server.home / "server.json").read_text() == content


def test_looking_and_bad_arguments_make_nothing(tmp_path):
    server = EmbeddedServer(tmp_path / "home")
    assert not server.status().running
    assert server.stop() is False
    for refused in (lambda: server.backup("b.dump"), lambda: server.restore("b.dump"), lambda: server.start("lots")):
        with pytest.raises(InputError):
            refused()
    assert not list(tmp_path.iterdir())


def test_the_status_of_a_stopped_server_exits_1_and_stopping_it_0():
    EmbeddedServer.find(create=True)
    status = CliRunner().invoke(app, ["status", "--json"])
    assert (status.exit_code, json.loads(status.stdout)["running"]) == (1, False)
    assert CliRunner().invoke(app, ["stop"]).exit_code == 0


def test_a_killed_restore_that_left_no_database_is_undone_by_the_next_command():
    server = EmbeddedServer.find(create=True)
    for name in ("data-before-restore/mine", "data/half-restored"):
        (server.home / name).mkdir(parents=True)
    with pytest.raises(InputError, match="no database"):
        server.backup("b.dump")
    assert [file.name for file in (server.home / "data").iterdir()] == ["mine"]


def test_the_password_is_random_and_stays_out_of_reprs(tmp_path):
    folders = [Folder(tmp_path / name) for name in "ab"]
    for folder in folders:
        folder.create()
    one, other = (folder.read() for folder in folders)
    assert one.password != other.password
    assert one.password not in repr(one) + repr(one.address)
