"""The `trustgraph` command."""

import logging
import re
import sys
from itertools import pairwise
from typing import Annotated

import typer

from trustgraph import __version__
from trustgraph.cli import (
    asking,
    community,
    editing,
    evaluate,
    experiment,
    inference_quality,
    inferring,
    recommending,
    running,
    server,
)
from trustgraph.cli.options import Command
from trustgraph.cli.output import note, progress_bar, say
from trustgraph.core.errors import TrustGraphError
from trustgraph.core.progress import listening

app = typer.Typer(
    help="Infer trust from a signed graph in Neo4j, keep it fresh, explain it, and recommend with it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_PANELS: dict[str, list[Command]] = {
    "The main job": [running.run],
    "Data": [
        editing.load,
        editing.trust,
        editing.distrust,
        editing.retract,
        editing.rate,
        editing.forget,
        editing.attach,
        editing.detach,
        asking.export,
    ],
    "Inferred trust": [inferring.infer, inferring.refresh, inferring.watch, inferring.verify, inferring.status],
    "Questions": [
        asking.assess,
        asking.trusted,
        asking.explain,
        asking.score,
        asking.query,
        asking.cypher,
        asking.inference_query,
    ],
    "The community": [
        community.calibrate,
        community.standing,
        community.report,
        community.rings,
        community.changes,
        community.what_if,
        community.ban,
        community.unban,
    ],
    "Recommendations": [recommending.train, recommending.recommend, recommending.predict, recommending.similar],
    "Does trust help?": [evaluate.evaluate, inference_quality.evaluate_trust, experiment.experiment],
}
for panel, commands in _PANELS.items():
    for command in commands:
        name = command.__name__.strip("_").replace("_", "-")
        app.command(name, rich_help_panel=panel)(command)
app.add_typer(server.app, name="server", rich_help_panel="Data")


def _print_version(asked: bool) -> None:
    if asked:
        say(__version__)
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _with_negative_numbers(arguments: list[str]) -> list[str]:
    """To an edit, `-2` is a number and no option."""
    if arguments[:1] not in (["rate"], ["trust"], ["distrust"]) or "--" in arguments:
        return arguments
    words = [(word, before == "--time" or bool(re.match(r"-(?!\.?\d)", word))) for before, word in pairwise(arguments)]
    options, rest = ([word for word, is_option in words if is_option == wanted] for wanted in (True, False))
    return [arguments[0], *options, "--", *rest]


def invoke(arguments: list[str]) -> int:
    """Run one command line, and return its exit code."""
    logger, notes = logging.getLogger("trustgraph"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    try:
        with listening(progress_bar):
            return app(_with_negative_numbers(arguments), prog_name="trustgraph", standalone_mode=False) or 0
    except TrustGraphError as error:
        note(str(error))
        return 2
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        if message := error.format_message():
            note(message)
        return 2
    finally:
        logger.removeHandler(notes)


def main() -> None:
    # The driver logs what it also raises, and we say that in our own words.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    sys.exit(invoke(sys.argv[1:]))
