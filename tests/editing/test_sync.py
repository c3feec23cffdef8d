"""Syncs, dry runs, and which database a bulk write may reach."""

import json
import random
from dataclasses import replace

import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.conftest import EXAMPLES
from tests.database import frame
from trustgraph.files import read_rows

TRUST = [("hub", f"friend{n}", 1) for n in range(40)]
DISTRUST = [("hub", f"foe{n}", -1) for n in range(5)]


@pytest.mark.parametrize(
    ("trust", "distrust", "refused"),
    [(4, 1, None), (5, 0, "5 of 40 trust,"), (1, 2, "1 of 40 trust and 2 of 5 distrust,")],
)
def test_a_sync_removes_one_row_or_a_tenth_of_each_kind_unless_forced(graph, database, trust, distrust, refused):
    graph.load(frame(TRUST + DISTRUST))
    before, cut = database.everything(), frame([*TRUST[trust:], *DISTRUST[distrust:], ("new", "hub", 1)])
    if refused:
        with pytest.raises(tg.InputError, match=refused) as error:
            graph.load(cut, sync=True)
        assert graph.load(cut, sync=True, dry_run=True).refusal == str(error.value)
        assert database.everything() == before
    assert graph.load(cut, sync=True, force=bool(refused)).statements.removed == trust + distrust


def test_a_cut_file_of_ratings_is_refused_by_the_command(cli, example, tmp_path):
    (tmp_path / "cut.csv").write_text("".join((EXAMPLES / "ratings.csv").read_text().splitlines(True)[:11]))
    for command in ("load", "run"):
        outcome = cli(command, "--ratings", "cut.csv", "--sync")
        assert outcome.code == 2 and "52 of 62 ratings" in outcome.err
    assert "52 removed" in cli("run", "--ratings", "cut.csv", "--sync", "--force", "--model", "biases").out


def test_a_dry_run_reports_what_the_load_then_does(graph, database):
    for seed in range(6):
        rng = random.Random(seed)
        database.write(plain.random_statements(seed + 50))
        edges = frame([(a, b, w * (rng.random() < 0.9)) for a, b, w in plain.random_statements(seed)])
        ratings = edges.set_axis(["user", "item", "rating"], axis=1)
        given = rng.choice([{"edges": edges}, {"trust": edges.assign(weight=edges["weight"].abs())}])
        options = {"ratings": ratings, "sync": seed % 2 == 1, "force": seed % 2 == 1}
        before, planned = database.everything(), graph.load(**given, **options, dry_run=True)
        assert database.everything() == before
        assert replace(planned, dry_run=False, first_rows={}) == graph.load(**given, **options)


def test_a_dry_run_shows_the_first_rows_and_makes_no_database(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("NEO4J_URI")
    (tmp_path / "edges.csv").write_text("to,from,weight\nbo,ann,-2\n")
    outcome = cli("load", "--edges", "edges.csv", "--dry-run")
    assert "Statements: 1 added" in outcome.out and "source 'ann', target 'bo', weight -2.0" in outcome.out
    assert json.loads(cli("load", "--edges", "edges.csv", "--dry-run", "--json").out)["new_users"] == 2
    assert not (tmp_path / ".trustgraph").exists()


def test_load_rows_takes_one_name_to_sync_and_refuses_others(graph, database):
    graph.load(frame([("a", "b", 1), ("a", "c", 1)]))
    rows = read_rows(edges=frame([("a", "b", 1)]))
    for wrong in ("statements", ["ratings"]):
        with pytest.raises(tg.InputError):
            graph.load_rows(rows, synced=wrong)
    assert graph.load_rows(rows, synced="edges").statements.removed == 1


@pytest.fixture
def subfolder(cli, model_file, monkeypatch, tmp_path):
    """The working folder lies below the test server's, and nothing names a server."""
    (tmp_path / ".trustgraph").symlink_to(model_file.parent)
    (tmp_path / "client").mkdir()
    monkeypatch.chdir(tmp_path / "client")
    monkeypatch.delenv("NEO4J_URI")
    return tmp_path / "client"


def test_a_bulk_write_to_a_database_found_above_is_refused(cli, database, subfolder, model_file, monkeypatch):
    (subfolder / "old.dump").touch()
    edges = ("--edges", EXAMPLES / "edges.csv")
    for command in (("load", *edges), ("run", *edges, "--add"), ("server", "restore", "old.dump", "--overwrite")):
        outcome = cli(*command)
        assert outcome.code == 2 and "TRUSTGRAPH_HOME" in outcome.err and "mkdir .trustgraph" in outcome.err
    with tg.connect() as graph, pytest.raises(tg.InputError, match="above this folder"):
        graph.load(EXAMPLES / "edges.csv")
    assert database.statements() == []
    assert cli("trust", "a", "b").code == 0
    assert f"Database: {model_file.parent}" in cli("status").out

    monkeypatch.setenv("TRUSTGRAPH_HOME", str(subfolder.parent / ".trustgraph"))
    assert cli("load", *edges).code == 0


@pytest.mark.parametrize("stored", ["Zo\u00eb V\u1ec7", "Zoe\u0308 Ve\u0323\u0302", "Zo\u00eb V\u00ea\u0323"])
def test_every_spelling_of_an_accent_reaches_the_one_stored_user(graph, database, tmp_path, stored):
    database.write([("ann", stored, 1), (stored, "bo", 1)])
    for id in ("Zo\u00eb V\u1ec7", "Zoe\u0308 Ve\u0323\u0302"):
        (tmp_path / "edges.csv").write_text(f"source,target,weight\nann,{id},2\n{id},bo,1\n", encoding="utf-8")
        assert graph.load(tmp_path / "edges.csv", sync=True).new_users == 0
        graph.load(ratings=pd.DataFrame({"user": [id], "item": [id], "rating": [3]}))
        assert graph.rate(id, id, 4).ratings.replaced == graph.distrust("ann", id).statements.replaced == 1
        assert graph.trust(id, stored).rows.self_loops == 1
        assert database.statements() == [(stored, "bo", 1), ("ann", stored, -1)]
        assert graph.trusted(id)["user"].tolist() == ["bo"]
        assert graph.explain("ann", id).status == graph.score([("ann", id)])["status"][0] == "distrusted"
        assert tg.baselines.Biases().fit(graph.matrices(id)).predict(id, id).tolist() == [4]
    graph.forget("Zoe\u0308 Ve\u0323\u0302")
    assert database.statements() == []


def test_new_ids_are_composed_and_twins_that_are_stored_stay_reachable(graph, database):
    graph.trust("Zoe\u0308", "bo")
    assert database.statements() == [("Zo\u00eb", "bo", 1)]
    database.write([("Zoe\u0308", "cy", 1)])
    assert [graph.trusted(id)["user"][0] for id in ("Zo\u00eb", "Zoe\u0308")] == ["bo", "cy"]


def test_retract_creates_nobody(graph, database):
    graph.trust("a", "b")
    reports = [graph.retract("a", "typo"), graph.retract("x", "x"), graph.distrust("y", "z", 0)]
    assert [report.new_users for report in reports] == [0, 0, 0]
    assert database.run("MATCH (u:User) RETURN count(u)") == [(2,)]


@pytest.mark.parametrize("owner", ["Zoë", "Zoe\u0308"])
def test_an_owners_sync_touches_only_their_statements_of_that_kind(graph, database, owner):
    others = [("Zoë", "foe", -1), ("bo", "cy", 1), ("cy", "Zoë", 1)]
    graph.load(frame(others))
    listed = pd.DataFrame({"target": ["a", "b", "c"]})
    assert graph.load(trust=listed, owner="newcomer", sync=True, dry_run=True).statements.removed == 0
    graph.load(trust=listed, owner=owner, sync=True)
    with pytest.raises(tg.InputError, match="remove 2 of 3 trust"):
        graph.load(trust=listed[:1], owner=owner, sync=True)
    assert graph.load(trust=listed[:2], owner=owner, sync=True).statements.removed == 1
    assert database.statements() == sorted([*others, ("Zoë", "a", 1), ("Zoë", "b", 1)])
