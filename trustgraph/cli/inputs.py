"""The options that name input files and say how to read them, shared by every command that reads tables."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.options import Command, with_options


def _option(kind: Any, flag: str, help: str, metavar: str | None = None) -> Any:
    panel = "Input files" if kind is Path else "Reading files"
    return Annotated[kind | None, typer.Option(flag, help=help, metavar=metavar, rich_help_panel=panel)]


_FILES = {
    "edges": _option(Path, "--edges", "Signed edges: source, target, weight. Negative is distrust.", "FILE"),
    "trust": _option(Path, "--trust", "Who trusts whom: source, target and an optional weight.", "FILE"),
    "distrust": _option(Path, "--distrust", "Who distrusts whom: source, target and an optional weight.", "FILE"),
    "ratings": _option(Path, "--ratings", "Ratings: user, item, rating.", "FILE"),
    "events": _option(Path, "--events", "Clicks or purchases: user, item.", "FILE"),
    "edge_columns": _option(str, "--edge-columns", "By name or number: source=1,target=2,weight=3,ref=order.", "ROLES"),
    "rating_columns": _option(str, "--rating-columns", "Likewise: user, item, rating, time.", "ROLES"),
    "event_columns": _option(str, "--event-columns", "Likewise: user, item, count, time.", "ROLES"),
    "distrust_values": _option(str, "--distrust-values", "Labels that mean distrust: foe,mute or none.", "WORDS"),
    "undirected": _option(bool, "--undirected", "Load each statement in both directions."),
    "owner": _option(str, "--owner", "Whose list it is, where a file has no source or user.", "USER"),
    "skip_blank_weights": _option(bool, "--skip-blank-weights", "Skip statements whose weight is blank."),
    "decimal": _option(str, "--decimal", "The decimal mark, where 1,234 could mean either.", ".|,"),
    "day_first": _option(bool, "--day-first/--no-day-first", "Whether 01/02/2024 is the 1st of February."),
    "time_format": _option(str, "--time-format", "Such as ymd, seconds, spreadsheet or %d.%m.%Y.", "FORMAT"),
}
_PAIRS = {"columns": _option(str, "--columns", "The two id columns by name or number, as ROLE=1,ROLE=2.", "ROLES")}
_FORM = {
    "where": _option(list[str], "--where", "Read only some rows: type=like,buy or type!=dislike. Repeatable.", "TEST"),
    "encoding": _option(str, "--encoding", "The text's encoding, if not UTF-8: cp1252, utf-16 and so on.", "NAME"),
    "separator": _option(str, "--separator", "What separates cells: a character, tab or space.", "TEXT"),
    "header": _option(bool, "--header/--no-header", "Whether a first row of unknown names is a header."),
    "comments": _option(bool, "--comments/--no-comments", "Whether a row such as #ann,bo,1 is a comment."),
    "sheet": _option(str, "--sheet", "The sheet to read from a workbook.", "NAME"),
}


def with_inputs(command: Command) -> Command:
    """Replace a command's `inputs` parameter with the file options. It gets those given, ready for `read_rows`."""
    return with_options(command, "inputs", _FILES | _FORM)


def with_pair_options(command: Command) -> Command:
    """Likewise, with the options of `read_pairs`."""
    return with_options(command, "inputs", _PAIRS | _FORM)
