"""The `trustgraph` command."""

import ast
import gc
import io
import logging
import re
import sys
from functools import cache
from importlib import import_module
from importlib.resources import files
from itertools import pairwise
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from trustgraph.cli.terminal import note, say
from trustgraph.core.errors import InputError, TrustGraphError
from trustgraph.core.progress import listening

# Each panel of the help, with the module and the function of each command.
_PANELS = {
    "The main job": {"running": "run", "serving": "serve"},
    "Data": {
        "editing": "load trust distrust retract rate unrate interact forget",
        "attaching": "attach detach trigger",
        "history": "history revert",
        "asking": "export",
    },
    "Inferred trust": {"inferring": "infer refresh watch verify status"},
    "Questions": {"asking": "assess trusted explain score compare query cypher inference_query"},
    "The community": {
        "community": "calibrate standing report rings changes feed what_if",
        "factions": "factions balance gephi",
    },
    "Moderation": {"moderating": "cases ban unban vet unvet strike clear undo audit create_token revoke_token tokens"},
    "Recommendations": {"recommending": "train recommend predict similar withdraw reinstate"},
    "Does trust help?": {"evaluate": "evaluate", "inference_quality": "evaluate_trust", "experiment": "experiment"},
}
COMMANDS = {
    function.replace("_", "-"): (panel, module, function)
    for panel, modules in _PANELS.items()
    for module, functions in modules.items()
    for function in functions.split()
}


class _EachOptionOnce(TyperCommand):
    """Left to itself, the parser keeps the last of `--edges a.csv --edges b.csv` and says nothing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            takes_value = not getattr(option, "is_flag", False) or option.secondary_opts
            if given.count(option) > 1 and takes_value and not option.multiple:
                raise InputError(f"{option.opts[0]} is given twice: give it once, and run the command again for more.")
        return super().parse_args(ctx, args)


def app_for(asked: str) -> typer.Typer:
    """Only the command that is asked for is imported, as pandas and the driver take a second. The rest are listed."""
    app = typer.Typer(
        help="Infer trust from a signed graph in Neo4j, keep it fresh, explain it, and recommend with it.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for name, (panel, module, function) in COMMANDS.items():
        if name == asked:
            app.command(name, cls=_EachOptionOnce)(getattr(_module_of(name), function))
        else:
            app.command(name, help=_docstrings(module)[function], rich_help_panel=panel)(lambda: None)
    server = import_module("trustgraph.cli.commands.server").app if asked == "server" else typer.Typer()
    app.add_typer(server, name="server", help="Start, stop and back up the embedded Neo4j.", rich_help_panel="Data")
    return app


def _module_of(command: str) -> ModuleType:
    return import_module(f"trustgraph.cli.commands.{COMMANDS[command][1]}")


@cache
def _docstrings(module: str) -> dict[str, str | None]:
    parts = ast.parse(files("trustgraph.cli.commands").joinpath(f"{module}.py").read_bytes()).body
    return {part.name: ast.get_docstring(part) for part in parts if isinstance(part, ast.FunctionDef)}


def _print_version(asked: bool) -> None:
    if asked:
        say(import_module("importlib.metadata").version("trustgraph-neo4j"))
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _progress_bar(name: str, total: int | None) -> Any:
    return import_module("trustgraph.cli.output").progress_bar(name, total)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _with_negative_numbers(arguments: list[str]) -> list[str]:
    """To an edit, `-2` is a number and no option."""
    if arguments[:1] not in (["rate"], ["trust"], ["distrust"]) or "--" in arguments:
        return arguments
    words = [
        (word, before in ("--time", "--by", "--ref", "--reason") or bool(re.match(r"-(?!\.?\d)", word)))
        for before, word in pairwise(arguments)
    ]
    options, rest = ([word for word, is_option in words if is_option == wanted] for wanted in (True, False))
    return [arguments[0], *options, "--", *rest]


def _command_in(arguments: list[str]) -> str:
    return next((word for word in arguments if not word.startswith("-")), "")


def _import_uncollected(command: str) -> None:
    """Imports make many objects and no garbage, so looking for some only slows them, and all that follows."""
    gc.disable()
    if command in COMMANDS:
        _module_of(command)
    gc.freeze()
    gc.enable()


def invoke(arguments: list[str]) -> int:
    """Run one command line, and return its exit code."""
    logger, notes = logging.getLogger("trustgraph"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    try:
        with listening(_progress_bar):
            app = app_for(_command_in(arguments))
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack an id's letters.
    _import_uncollected(_command_in(sys.argv[1:]))
    code = invoke(sys.argv[1:])
    gc.freeze()  # Or Python would take half a second to collect the libraries' objects on its way out.
    sys.exit(code)
