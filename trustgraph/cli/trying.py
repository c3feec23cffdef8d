"""The options with which a question goes by another topic, or by other settings, in memory."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from trustgraph.cli.options import Command, properties, with_options
from trustgraph.cli.settings import OPTIONS
from trustgraph.client import Graph
from trustgraph.core.errors import InputError
from trustgraph.runtime.publishing import refuse_storing_the_past
from trustgraph.snapshot.snapshot import Snapshot

_ALL_TOPICS = ["all"]
_HELP = "Go by another topic, or by `all`. Nothing is stored."
_TOPIC = Annotated[list[str] | None, typer.Option("--where", "--topic", metavar="KEY=VALUE", help=_HELP)]
# Beside --pairs, --where chooses that file's rows.
_TOPIC_BESIDE_A_FILE = Annotated[list[str] | None, typer.Option("--topic", metavar="KEY=VALUE", help=_HELP)]


def trying(settings: bool = False, reads_a_file: bool = False) -> Callable[[Command], Command]:
    """Replace a command's `trial` parameter with a topic, and with the `settings`. It gets what was given."""
    options = {"topic": _TOPIC_BESIDE_A_FILE if reads_a_file else _TOPIC} | (OPTIONS if settings else {})
    return lambda command: with_options(command, "trial", options)


def take_topic(inputs: dict[str, Any], trial: dict[str, Any]) -> None:
    """For a command that could read a file and doesn't, where --where can only mean a topic."""
    if "where" in inputs:
        trial["topic"] = [*trial.get("topic", ()), *inputs.pop("where")]


def topic(where: list[str] | None) -> dict[str, Any] | None:
    if where is None:
        return None
    return {} if where == _ALL_TOPICS else properties(where)


def tried(graph: Graph, trial: dict[str, Any], as_of: str | None) -> Snapshot:
    settings = {name: value for name, value in trial.items() if name != "topic"}
    return graph.snapshot(as_of, where=topic(trial.get("topic")), **settings)


def asked(graph: Graph, trial: dict[str, Any], as_of: str | None) -> Graph | Snapshot:
    """The database itself for a plain question, as it can often answer without reading everything."""
    return tried(graph, trial, as_of) if trial or as_of is not None else graph


def refuse_storing(write: bool, trial: dict[str, Any], as_of: str | None) -> None:
    refuse_storing_the_past(write, as_of)
    if write and trial:
        raise InputError("--where only tries a topic, so it can't go with --write: `attach` changes the stored one.")
