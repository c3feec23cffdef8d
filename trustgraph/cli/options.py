"""Options that several commands share."""

import functools
import inspect
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.core.errors import InputError

Command = Callable[..., Any]

Wait = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for another writer.")]
Sync = Annotated[bool, typer.Option("--sync", help="Also remove what the given files lack.")]
Force = Annotated[bool, typer.Option("--force", help="Let --sync remove more than a tenth of a kind.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Go by the statements and bans that stood then.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who does this, for the history; by default your login.")]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the history.")]
Write = Annotated[bool, typer.Option("--write", help="Also store it on the users, for Cypher.")]
Limit = Annotated[int, typer.Option(min=0, help="The most rows; 0 gives all.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a picture, as one HTML page.")]
Engine = Annotated[str, typer.Option(metavar="auto|cypher|sparse", help="Where to compute. Both give one answer.")]


def with_options(command: Command, gathered_in: str, options: dict[str, Any]) -> Command:
    """Replace one parameter of a command with these options. The parameter gets a dict of those that were given."""

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        given = {name: value for name in options if (value := arguments.pop(name, None)) is not None}
        return command(**{gathered_in: given}, **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.signature(command, eval_str=True)
    parameters = [own.replace(kind=keyword) for own in signature.parameters.values() if own.name != gathered_in]
    parameters += [inspect.Parameter(name, keyword, default=None, annotation=hint) for name, hint in options.items()]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def assignments(texts: Iterable[str] | None) -> dict[str, str]:
    """`name=value` arguments as a dict."""
    values = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{text!r} must be written as name=value.")
        if (name := name.replace("-", "_")) in values:
            raise InputError(f"{name} is given twice: give it once.")
        values[name] = value
    return values


def properties(texts: list[str]) -> dict[str, Any]:
    """A value is read as Cypher would: `7` is a number, `true` a boolean, and `"7"` or any other word is text."""
    found: dict[str, Any] = {}
    for key, equals, value in (text.partition("=") for text in texts):
        if not equals or key in found:
            raise InputError(f"Write --where as KEY=VALUE, once for each property; {key!r} isn't.")
        found[key] = value
        with suppress(ValueError):
            found[key] = json.loads(value)
    return found
