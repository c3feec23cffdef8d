"""Commands for a graph that is in Neo4j already."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import Wait, properties, with_options
from trustgraph.cli.output import Json, show
from trustgraph.cli.terminal import say
from trustgraph.client import Graph
from trustgraph.core.errors import InputError
from trustgraph.schema.mapping import STATEMENT_FIELDS, VIA_FIELDS, Mapping
from trustgraph.store.lease import WAIT_SECONDS
from trustgraph.tables.kinds import EVIDENCE

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what was found, and write nothing.")]

_HELP = {
    "user_label": "The label of users. Repeat it for several.",
    "user_id": "Their id property, text or integer.",
    "user_name": "Their display name, for pictures and the console.",
    "signed": "A type whose score means trust above 0 and distrust below.",
    "via": "Reviews that are nodes with such a score, as in WROTE Review ABOUT.",
    "signed_weight": "The score property.",
    "neutral": "The score that means neither, such as 3 of five stars; by default 0.",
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
    "rated_via": "Ratings that are nodes. By default they are those of --via, if any is about an item.",
    "rating": "Its rating property.",
    "events": "The type of clicks or purchases.",
    "event_count": "Its count property; where absent, 1.",
    "signed_time": "The property with a score's time: a date, a datetime or a Unix time.",
    "trust_time": "Likewise for trust.",
    "distrust_time": "Likewise for distrust.",
    "rating_time": "Likewise for ratings.",
    "event_time": "Likewise for events.",
}
_VALUES: dict[str, tuple[Any, str]] = {"user_label": (list[str], "NAME"), "neutral": (float, "SCORE")}
_VALUES |= dict.fromkeys(STATEMENT_FIELDS, (list[str], "TYPE"))
_VALUES |= dict.fromkeys(VIA_FIELDS, (tuple[str, str, str], "TYPE LABEL TYPE"))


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
    """Run on an existing graph, under its own names, without copying it. With no options, propose some."""
    names |= {field: _weighted(field, names[field]) for field in names.keys() & STATEMENT_FIELDS}
    names |= {"where": properties(where)} if where else {}
    names |= {"writable": True} if writable else {}
    with open_graph() as graph:
        if not (names or _has_own_names(graph)):
            show(graph.propose_mapping(), as_json)
            return
        if dry_run or as_json:
            show(graph.attach(dry_run=dry_run, wait=wait, **names), as_json)
            return
        show(replace(graph.attach(dry_run=True, **names), dry_run=False), as_json)
        graph.attach(wait=wait, **names)
    say("Attached. Next, run `trustgraph infer`.")


def _has_own_names(graph: Graph) -> bool:
    try:
        graph.attach(dry_run=True)
    except InputError:
        return False
    return True


def _option(field: str) -> Any:
    default = field not in EVIDENCE and (getattr(Mapping(), field) or False)
    hint, metavar = _VALUES.get(field, (str, "NAME"))
    return Annotated[hint | None, typer.Option(metavar=metavar, help=_HELP[field], show_default=default)]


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
