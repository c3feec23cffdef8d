"""Commands on a user's past."""

from typing import Annotated

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import By, Reason
from trustgraph.cli.output import Json, show
from trustgraph.core.errors import InputError


def history(
    user: str,
    limit: Annotated[int, typer.Option(min=0, help="Only the latest rows; 0 gives all.")] = 0,
    own_data: Annotated[
        bool, typer.Option("--own-data", help="Instead, print as JSON what they may be given: nothing on who objects.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the statements by and about USER, past ones too, and their bans, reverts and strikes."""
    if own_data and limit:
        raise InputError("--own-data is always whole, so it takes no --limit.")
    with open_graph() as graph:
        show(graph.data_of(user) if own_data else graph.history(user)[-limit:], as_json or own_data)


def revert(
    user: str,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Undo the edits dated this or later.")] = None,
    arrived_since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Undo those that came since then, whatever time they claim.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go back, and write nothing.")] = False,
    reason: Reason = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Put USER's statements back as they were."""
    with open_graph() as graph:
        show(
            graph.revert(user, since=since, arrived_since=arrived_since, dry_run=dry_run, by=by, reason=reason), as_json
        )
