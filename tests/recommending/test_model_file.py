"""The database's own model."""

import json
import socket
import zipfile

import trustgraph as tg
from trustgraph.recommending import model_file as own_model
from trustgraph.server import own_files


def holds(path, text):
    with zipfile.ZipFile(path) as archive:
        return any(text.encode() in archive.read(name) for name in archive.namelist())


def test_the_model_is_the_same_however_the_database_is_reached(cli, example, model_file, monkeypatch, tmp_path):
    model_file.touch(mode=0o644)
    assert cli("train", "--model", "biases").code == 0
    assert (model_file.parent / "server.json").exists() and not list(tmp_path.iterdir())
    assert model_file.stat().st_mode & 0o777 == 0o600
    listed = cli("recommend", "ann").out
    monkeypatch.delenv("NEO4J_URI")
    monkeypatch.setenv("TRUSTGRAPH_HOME", str(model_file.parent))
    assert cli("recommend", "ann").out == listed != ""


def test_another_servers_model_is_found_from_any_folder_and_while_it_is_down(cli, example, monkeypatch, tmp_path):
    monkeypatch.setattr(own_files, "Folder", lambda path, folder=own_files.Folder: folder(tmp_path / "elsewhere"))
    cli("train", "--model", "biases")
    path, link = example.model_path(), own_model.last_model_link()
    assert path.parent.name == "models" and path.stat().st_mode & 0o777 == 0o600
    monkeypatch.chdir(tmp_path.parent)
    assert cli("predict", "ann", "Dune").code == 0
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{closed.getsockname()[1]}")
        assert "doesn't answer" in cli("predict", "ann", "Dune").err
        link.rename(own_model.last_model_link())
        assert cli("recommend", "ann", "--offline").code == 0


def test_forget_takes_the_user_out_of_the_model(cli, example, model_file):
    example.trust("private person", "ann")
    example.rate("private person", "Dune", 5)
    cli("train")
    assert holds(model_file, "private person")
    assert str(model_file) in cli("forget", "private person").out
    assert not holds(model_file, "private person")
    for command in (("predict", "private person", "Dune"), ("recommend", "private person", "--offline")):
        assert "There is no user" in cli(*command).err
    assert cli("recommend", "ann", "--offline").code == 0


def test_a_user_who_is_gone_from_the_graph_can_still_be_forgotten_in_the_model(example, database, model_file):
    example.save_model(tg.baselines.Biases().fit(example.matrices()))
    database.run("MATCH (u:User {id: 'kit'}) DETACH DELETE u")
    assert example.forget("kit").model == model_file
    assert "kit" not in tg.load_model(model_file).users


def test_a_user_forgotten_during_a_fit_is_not_saved(example):
    model = tg.baselines.Biases().fit(example.matrices())
    example.forget("kit")
    assert "kit" not in tg.load_model(example.save_model(model)).users


def test_a_damaged_model_does_not_stop_forget_and_is_named(example, model_file):
    model_file.write_text("cut")
    report = example.forget("kit")
    assert report.node_deleted and any(str(model_file) in place for place in report.remains)


def test_python_serves_what_the_command_serves_and_leaves_the_model_alone(cli, example):
    model = tg.Recommender().fit(example.matrices())
    example.save_model(model)
    example.trust("newcomer", "fay")
    table = example.recommend("newcomer", n=3, model=model)
    assert "newcomer" not in model.users and table.equals(example.recommend("newcomer", n=3, write=True))
    assert [row["item"] for row in json.loads(cli("recommend", "newcomer", "-n", 3, "--json").out)] == list(
        table["item"]
    )
    assert list(example.query("recommended", {"user": "newcomer"})["item"]) == list(table["item"])
