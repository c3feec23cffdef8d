"""Commands that change statements and ratings."""

from typing import Annotated, Any

import typer

from trustgraph.cli.connection import check_bulk_write, has_graph, open_graph
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.options import By, Force, Reason, Sync, Wait
from trustgraph.cli.output import Json, show
from trustgraph.client import connect
from trustgraph.core.remarks import author
from trustgraph.editing.load import preview_of_first_load, read_inputs
from trustgraph.store.lease import WAIT_SECONDS

Weight = Annotated[float, typer.Argument(help="A positive number, in your own unit.")]
Time = Annotated[str | None, typer.Option(metavar="DATE", help="When, if not now. What is stored and newer stays.")]
Ref = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The dealing that it is about, such as an order's number.")
]
Words = Annotated[str | None, typer.Option(metavar="TEXT", help="The speaker's own words, for moderators.")]
Verified = Annotated[bool, typer.Option("--verified", help="You vouch for the dealing, as for a paid order.")]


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
    source: str,
    target: str,
    weight: Weight = 1,
    ref: Ref = None,
    reason: Words = None,
    verified: Verified = False,
    time: Time = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Say that SOURCE trusts TARGET."""
    with open_graph() as graph:
        show(graph.trust(source, target, weight, time=time, by=by, ref=ref, reason=reason, verified=verified), as_json)


def distrust(
    source: str,
    target: str,
    weight: Weight = 1,
    ref: Ref = None,
    reason: Words = None,
    verified: Verified = False,
    time: Time = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Say that SOURCE distrusts TARGET."""
    with open_graph() as graph:
        said = graph.distrust(source, target, weight, time=time, by=by, ref=ref, reason=reason, verified=verified)
    show(said, as_json)


def retract(
    source: str,
    target: str,
    ref: Ref = None,
    time: Time = None,
    reason: Reason = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Take back what SOURCE said of TARGET, or with --ref one dealing. It goes into the log."""
    with open_graph() as graph:
        show(graph.retract(source, target, time=time, by=author(by), ref=ref, reason=reason), as_json)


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
    ban: Annotated[bool, typer.Option("--ban", help="Keep a ban, which holds if they come back.")] = False,
    as_json: Json = False,
) -> None:
    """Remove all that the graph holds on USER."""
    with open_graph() as graph:
        report = graph.forget(user, reason=reason, by=by, wait=wait, dry_run=dry_run, redact=redact or (), ban=ban)
    show(report, as_json)
