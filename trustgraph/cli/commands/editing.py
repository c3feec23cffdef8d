"""Commands that change statements and ratings."""

from typing import Annotated, Any

import typer

from trustgraph.cli.connection import check_bulk_write, has_graph, open_graph
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.options import By, Force, Reason, Sync, Wait
from trustgraph.cli.output import Json, show
from trustgraph.client import connect
from trustgraph.editing.load import preview_of_first_load, read_inputs
from trustgraph.store.lease import WAIT_SECONDS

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
    rows, synced = read_inputs(inputs, sync, force)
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


def forget(
    user: str,
    reason: Reason = None,
    by: By = None,
    wait: Wait = WAIT_SECONDS,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go, and which reasons hold the id. Write nothing.")
    ] = False,
    redact: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Also take the id out of this entry of the log; repeatable.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Remove all that the graph holds on USER."""
    with open_graph() as graph:
        show(graph.forget(user, reason=reason, by=by, wait=wait, dry_run=dry_run, redact=redact or ()), as_json)
