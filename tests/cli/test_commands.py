import json
import os
import socket
import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES
from trustgraph.cli.app import COMMANDS as NAMES

FILES = ("--edges", EXAMPLES / "edges.csv", "--ratings", EXAMPLES / "ratings.csv")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("load", "--edges", "missing.csv"), "missing.csv"),
        (("load", "--edges", "empty.csv", "--sync"), "empty.csv"),
        (("run", "--ratings", EXAMPLES / "ratings.csv", "--edges", "bad.csv"), "line 3"),
        (("run", *FILES, "--max-hops", 9), "max_hops"),
        (("run", *FILES, "--model", "magic"), "magic"),
        (("run", *FILES, "--user", "nobody"), "nobody"),
        (("infer", "--top-k", "many"), "--top-k"),
        (("run", "--events", "clicks.csv", "--model", "nmf"), "only events"),
        (("infer", "--engine", "steam"), "steam"),
        (("trusted", "nobody"), "nobody"),
        (("trust", "ann", "bo", -1), "positive"),
        (("distrust", "--dry-run", 7, 9), "--dry-run"),
        (("rate", "ann", "--jsno", -1), "--jsno"),
        (("trusted", "caf\udce9"), "not an id"),
        (("watch", "--interval", "1e10"), "interval"),
        (("load", "--edges", "huge.csv"), "1e+305"),
        (("query", "trusted"), "user"),
        (("recommend", "ann"), "trustgraph train"),
        (("train",), "no ratings"),
        (("score", "ann"), "--pairs"),
        (("unban", "ann", "nobody"), "nobody"),
        (("ban", "ann", "--until", "2020-01-01"), "still to come"),
        (("strike", "bo", "ann"), "never objected"),
        (("undo", "nothing"), "no such entry"),
        (("feed", "--after", "7"), "ask for everyone"),
        (("calibrate", "--precision", 80), "precision"),
        (("report", "ann", "--as-of", "yesterday"), "must be a date"),
        (("what-if",), "--ban"),
        (("load",), "nothing to read"),
        (("run", *FILES, "--add", "--sync"), "not both"),
        (("run", "--ratings", EXAMPLES / "ratings.csv"), "lack (1 of 1 trust): give --add to keep them, or --sync"),
        (
            ("run", "--edges", "floats.csv", "--events", "clicks.csv", "--add"),
            "such as '1.0', and the ratings such as 'a'",
        ),
        (("evaluate", "--edges", "floats.csv", "--events", "clicks.csv"), "share no user"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(cli, database, tmp_path, arguments, words):
    database.write([("ann", "bo", 1)])
    (tmp_path / "empty.csv").touch()
    (tmp_path / "floats.csv").write_text("source,target,weight\n1.0,2.0,1.0\n")
    (tmp_path / "clicks.csv").write_text("user,item\na,x\n")
    (tmp_path / "huge.csv").write_text("source,target,weight\na,b,1e305\n")
    (tmp_path / "bad.csv").write_text("source,target,weight\na,b,1\na,c,lots\n")
    before, outcome = database.everything(), cli(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert words in outcome.err
    assert database.everything() == before


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("NEO4J_PASSWORD", "wrong", "NEO4J_PASSWORD"),
        ("NEO4J_URI", "bolt://127.0.0.1:{closed}", "doesn't answer"),
        ("NEO4J_URI", "localhost", "bolt://"),
        ("NEO4J_URI", "http://127.0.0.1:{closed}", "Browser"),
        ("NEO4J_DATABASE", "elsewhere", "elsewhere"),
        ("NEO4J_URI", "", ".trustgraph"),
    ],
)
def test_a_server_that_cannot_be_used_gets_a_sentence(cli, monkeypatch, name, value, words):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(name, value.format(closed=closed.getsockname()[1]))
        outcome = cli("status")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1) and words in outcome.err


def test_checks_exit_1_until_a_refresh(cli, example):
    example.trust("eve", "fay")
    assert [cli("status").code, cli("status", "--check").code, cli("verify").code] == [0, 1, 1]
    cli("refresh")
    assert [cli("status", "--check").code, cli("verify").code] == [0, 0]


def test_ids_stay_text_in_the_terminal(cli):
    cli("trust", "[bold]a", "\x1b[31mred\nline")
    for outcome in (
        cli("trusted", "[bold]a"),
        cli("explain", "[bold]a", "\x1b[31mred\nline"),
        cli("trusted", "\x1b[2J"),
    ):
        assert "\x1b" not in outcome.out + outcome.err
    assert "[bold]a has said that they trust \\x1b[31mred\\nline" in cli("explain", "[bold]a", "\x1b[31mred\nline").out


def test_recommend_folds_in_a_newcomer_and_leaves_out_a_new_rating(cli, example):
    cli("train")
    best = json.loads(cli("recommend", "ann", "--json").out)[0]["item"]
    example.rate("ann", best, 1)
    example.trust("newcomer", "fay")
    example.distrust("nia", "fay")
    outcome = cli("recommend", "ann", "bo", "nia", "newcomer", "--json")
    rows = json.loads(outcome.out)
    assert "Folded in 3 users" in outcome.err
    assert best not in {row["item"] for row in rows if row["user"] == "ann"}
    assert next(row for row in rows if row["user"] == "newcomer")["basis"] == "circle"
    assert cli("recommend", "newcomer", "--offline").code == 2


def test_events_give_lists_and_no_predictions(cli, tmp_path):
    (tmp_path / "clicks.csv").write_text("user,item\na,x\na,x\nb,x\nb,y\n")
    assert [row["item"] for row in json.loads(cli("run", "--events", "clicks.csv", "--json").out)["recommend"]] == ["y"]
    outcome = cli("predict", "a", "y")
    assert outcome.code == 2 and "events" in outcome.err


def test_help_needs_neither_numba_nor_a_server(tmp_path):
    script = """import sys
from trustgraph.cli.app import invoke
assert invoke(["--help"]) == 0 and not {"numpy", "pandas", "neo4j", "pydantic"} & sys.modules.keys()
assert all(invoke([*name.split(), "--help"]) == 0 for name in sys.argv[1:])
assert not {"numba", "matplotlib", "distributed", "fastapi"} & sys.modules.keys()"""
    names = ["", "server", *NAMES]
    done = subprocess.run([sys.executable, "-c", script, *names], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Load files" in done.stdout and not any(tmp_path.iterdir())


@pytest.mark.parametrize("twice", ["--edges a.csv --edges b.csv", "--owner a --owner=b", "--header --no-header"])
def test_an_option_given_twice_is_refused(cli, twice):
    printed = cli("load", *twice.split())
    assert printed.code == 2 and f"{twice.split()[0]} is given twice" in printed.err


def test_where_may_be_given_twice_and_an_ascii_locale_prints_any_id(tmp_path):
    (tmp_path / "e.csv").write_bytes("from,to,a,b\nZoë,bo,x,x\ncy,bo,x,y\ndi,bo,y,x\n".encode())
    command = [
        sys.executable,
        "-m",
        "trustgraph",
        "load",
        "--dry-run",
        "--trust",
        "e.csv",
        "--where",
        "a=x",
        "--where",
        "b=x",
    ]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.run(command, cwd=tmp_path, env=ascii_locale, capture_output=True, text=True, check=True).stdout
    assert "1 added" in printed and r"source 'Zo\xeb'" in printed
