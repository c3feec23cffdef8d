from pathlib import Path

import typer
from typer.testing import CliRunner

from trustgraph.cli.inputs import with_inputs, with_pair_options
from trustgraph.cli.output import Json


def received(decorator, arguments):
    app, calls = typer.Typer(), []

    @app.command()
    @decorator
    def command(name: str, inputs: dict, as_json: Json = False):
        calls.append((name, inputs, as_json))

    CliRunner().invoke(app, arguments.split(), catch_exceptions=False)
    return calls


def test_a_command_gets_only_the_options_given():
    calls = received(with_inputs, "x --edges e.csv --rating-columns rating=5 --no-header --json")
    assert calls == [("x", {"edges": Path("e.csv"), "rating_columns": "rating=5", "header": False}, True)]


def test_options_for_pairs():
    assert received(with_pair_options, "x --columns user=2") == [("x", {"columns": "user=2"}, False)]


def test_options_for_statements():
    calls = received(with_inputs, "x --distrust-values -1 --undirected --owner ann --skip-blank-weights")
    assert calls[0][1] == {"distrust_values": "-1", "undirected": True, "owner": "ann", "skip_blank_weights": True}
