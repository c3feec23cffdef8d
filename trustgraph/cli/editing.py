"""Commands that change statements and ratings."""

from typing import Annotated, Any

import typer

from trustgraph.cli.connection import check_bulk_write, has_graph, open_graph
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.options import By, Force, Sync, Wait, with_options
from trustgraph.cli.output import Json, show
from trustgraph.cli.terminal import say
from trustgraph.client import WAIT_SECONDS, connect
from trustgraph.core.mapping import Mapping
from trustgraph.operations.load import preview_of_first_load, read_inputs

Weight = Annotated[float, typer.Argument(help="A positive number, in your own unit.")]
Time = Annotated[str | None, typer.Option(metavar="DATE", help="When, if not now. What is stored and newer stays.")]


@with_inputs
def load(
    inputs: dict[str, Any],
    sync: Sync = False,
    force: Force = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the counts and the first rows as read, and write nothing.")
    ] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Load statements, ratings or events from files."""
    check_bulk_write()
    rows, synced = read_inputs(inputs, sync)
    if dry_run and not has_graph():
        show(preview_of_first_load(rows), as_json)
        return
    with connect() as graph:
        show(graph.load_rows(rows, synced, force=force, dry_run=dry_run, by=by), as_json)


def trust(
    source: str, target: str, weight: Weight = 1, time: Time = None, by: By = None, as_json: Json = False
) -> None:
    """Say that SOURCE trusts TARGET."""
    with open_graph() as graph:
        show(graph.trust(source, target, weight, time=time, by=by), as_json)


def distrust(
    source: str, target: str, weight: Weight = 1, time: Time = None, by: By = None, as_json: Json = False
) -> None:
    """Say that SOURCE distrusts TARGET."""
    with open_graph() as graph:
        show(graph.distrust(source, target, weight, time=time, by=by), as_json)


def retract(source: str, target: str, time: Time = None, by: By = None, as_json: Json = False) -> None:
    """Take back what SOURCE said of TARGET."""
    with open_graph() as graph:
        show(graph.retract(source, target, time=time, by=by), as_json)


def rate(user: str, item: str, rating: float, time: Time = None, as_json: Json = False) -> None:
    """Give USER's RATING of ITEM."""
    with open_graph() as graph:
        show(graph.rate(user, item, rating, time=time), as_json)


def unrate(user: str, item: str, time: Time = None, as_json: Json = False) -> None:
    """Take back USER's rating of ITEM."""
    with open_graph() as graph:
        show(graph.unrate(user, item, time=time), as_json)


def interact(user: str, item: str, time: Time = None, as_json: Json = False) -> None:
    """Note that USER has clicked on, bought or used ITEM."""
    with open_graph() as graph:
        show(graph.interact(user, item, time=time), as_json)


def forget(user: str, wait: Wait = WAIT_SECONDS, as_json: Json = False) -> None:
    """Remove all that the graph holds on USER."""
    with open_graph() as graph:
        show(graph.forget(user, wait=wait), as_json)


def attach(names: dict[str, str], wait: Wait = WAIT_SECONDS, as_json: Json = False) -> None:
    """Run on an existing graph, under its own names, without copying it."""
    with open_graph() as graph:
        show(graph.attach(wait=wait, **names), as_json)


_NAME_HELP = {
    "user_label": "The label of users.",
    "user_id": "Their id property, text or integer.",
    "item_label": "The label of items.",
    "item_id": "Their id property.",
    "trust": "The relationship type that means trust.",
    "trust_weight": "Its weight property; where absent, 1.",
    "distrust": "The type that means distrust.",
    "distrust_weight": "Its weight property; where absent, 1.",
    "rated": "The type that holds a rating.",
    "rating": "Its rating property.",
    "events": "The type of clicks or purchases.",
    "event_count": "Its count property; where absent, 1.",
    "trust_time": "The property with a trust's time: a date, a datetime or a Unix time.",
    "distrust_time": "Likewise for distrust.",
    "rating_time": "Likewise for ratings.",
    "event_time": "Likewise for events.",
}
attach = with_options(
    attach,
    "names",
    {
        field: Annotated[str | None, typer.Option(metavar="NAME", help=_NAME_HELP[field], show_default=default)]
        for field, default in Mapping().names().items()
    },
)


def detach(wait: Wait = WAIT_SECONDS, as_json: Json = False) -> None:
    """Go back to trustgraph's own names."""
    with open_graph() as graph:
        graph.detach(wait=wait)
    if as_json:
        show({"attached": False}, as_json)
    else:
        say("Detached. The next refresh takes TRUST_INF off nodes that are no longer users.")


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
