"""Commands for a graph that is in Neo4j already."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import Wait, with_options
from trustgraph.cli.output import Json, show
from trustgraph.cli.terminal import say
from trustgraph.core.errors import InputError
from trustgraph.schema.mapping import STATEMENT_FIELDS, Mapping
from trustgraph.store.lease import WAIT_SECONDS
from trustgraph.tables.kinds import EVIDENCE

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what was found, and write nothing.")]

_HELP = {
    "user_label": "The label of users.",
    "user_id": "Their id property, text or integer.",
    "signed": "A type whose score means trust above 0 and distrust below.",
    "signed_weight": "Its score property.",
    "trust": "A type that means trust. Repeat it for several; TYPE=3 counts threefold.",
    "trust_weight": "Its weight property; where absent, 1.",
    "distrust": "A type that means distrust, likewise.",
    "distrust_weight": "Its weight property; where absent, 1.",
    "ref": "The property of a statement that names its dealing, such as an order's number.",
    "reason": "The one with its author's words, for moderators.",
    "verified": "The one that is true if you vouch for the dealing.",
    "item_label": "The label of items.",
    "item_id": "Their id property.",
    "rated": "The type that holds a rating.",
    "rating": "Its rating property.",
    "events": "The type of clicks or purchases.",
    "event_count": "Its count property; where absent, 1.",
    "signed_time": "The property with a score's time: a date, a datetime or a Unix time.",
    "trust_time": "Likewise for trust.",
    "distrust_time": "Likewise for distrust.",
    "rating_time": "Likewise for ratings.",
    "event_time": "Likewise for events.",
}


def attach(
    names: dict[str, Any],
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Count only statements with this property; repeat it."),
    ] = None,
    writable: Annotated[bool, typer.Option("--writable", help="Let edits change your relationships.")] = False,
    dry_run: DryRun = False,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Run on an existing graph, under its own names, without copying it."""
    names |= {field: _weighted(field, names[field]) for field in names.keys() & STATEMENT_FIELDS}
    names |= {"where": _properties(where or []), "writable": writable}
    with open_graph() as graph:
        if dry_run or as_json:
            show(graph.attach(dry_run=dry_run, wait=wait, **names), as_json)
            return
        show(replace(graph.attach(dry_run=True, **names), dry_run=False), as_json)
        graph.attach(wait=wait, **names)
    say("Attached. Next, run `trustgraph infer`.")


def _option(field: str) -> Any:
    default, several = field not in EVIDENCE and (getattr(Mapping(), field) or False), field in STATEMENT_FIELDS
    option = typer.Option(metavar="TYPE" if several else "NAME", help=_HELP[field], show_default=default)
    return Annotated[(list[str] if several else str) | None, option]


attach = with_options(attach, "names", {field: _option(field) for field in _HELP})


def _weighted(field: str, texts: list[str]) -> dict[str, float]:
    """A type's own name may hold an equals sign, so only a number at the end is a weight."""
    types = {}
    for text in texts:
        (name, _, ending), type, weight = text.rpartition("="), text, 1.0
        with suppress(ValueError):
            type, weight = (name, float(ending)) if name else (type, weight)
        if type in types:
            raise InputError(f"--{field} names {type!r} twice: name it once.")
        types[type] = weight
    return types


def _properties(texts: list[str]) -> dict[str, Any]:
    """A value is read as Cypher would: `7` is a number, `true` a boolean, and `"7"` or any other word is text."""
    properties: dict[str, Any] = {}
    for key, equals, value in (text.partition("=") for text in texts):
        if not equals or key in properties:
            raise InputError(f"Write --where as KEY=VALUE, once for each property; {key!r} isn't.")
        properties[key] = value
        with suppress(ValueError):
            properties[key] = json.loads(value)
    return properties


def detach(
    purge: Annotated[bool, typer.Option("--purge", help="Remove all that trustgraph has added, bans too.")] = False,
    dry_run: DryRun = False,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Go back to trustgraph's own names, or leave the database as it was."""
    with open_graph() as graph:
        show(graph.detach(purge=purge, dry_run=dry_run, wait=wait), as_json)


def trigger(
    remove: Annotated[bool, typer.Option("--remove", help="Take the trigger away.")] = False, as_json: Json = False
) -> None:
    """Have a server of your own log hand-written changes, which spares scans. It needs APOC."""
    with open_graph() as graph:
        (graph.remove_trigger if remove else graph.install_trigger)()
    if as_json:
        show({"trigger": not remove}, as_json)
    else:
        say("The trigger is gone, so hand-written changes take a scan." if remove else "The trigger is at work.")
