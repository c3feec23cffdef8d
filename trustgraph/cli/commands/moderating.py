"""Commands beside the console: its queue, its actions, its log and its tokens."""

from typing import Annotated

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import By, Limit, Reason
from trustgraph.cli.output import Json, show, show_lines
from trustgraph.cli.terminal import note, say

Preview = Annotated[bool, typer.Option("--dry-run", help="Show whose verdicts would change, and write nothing.")]


def cases(limit: Limit = 20, as_json: Json = False) -> None:
    """List what a moderator should look at, the most harmful first."""
    with open_graph() as graph:
        table = graph.cases(limit)
    if as_json:
        show(table, as_json)
    else:
        lines = [f"{at + 1}. {'Backlog: ' * case.backlog}{case.why}" for at, case in enumerate(table.itertuples())]
        show_lines(lines or ["There are no open cases."])


def ban(
    users: list[str],
    until: Annotated[str | None, typer.Option(metavar="DATE", help="When it ends by itself.")] = None,
    reason: Reason = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Let these users pass no trust, have no say and get no inferred trust. Every statement stays."""
    with open_graph() as graph:
        show(graph.ban(users, until=until, reason=reason, by=by), as_json)


def unban(users: list[str], reason: Reason = None, by: By = None, as_json: Json = False) -> None:
    """End these users' bans."""
    with open_graph() as graph:
        show(graph.unban(users, reason=reason, by=by), as_json)


def vet(users: list[str], reason: Reason = None, by: By = None, as_json: Json = False) -> None:
    """Mark accounts that you have verified. Each is established, and has a full say while it is credible."""
    with open_graph() as graph:
        show(graph.vet(users, reason=reason, by=by), as_json)


def unvet(users: list[str], reason: Reason = None, by: By = None, as_json: Json = False) -> None:
    """End these users' vetting."""
    with open_graph() as graph:
        show(graph.unvet(users, reason=reason, by=by), as_json)


def strike(
    author: str, account: str, reason: Reason = None, by: By = None, dry_run: Preview = False, as_json: Json = False
) -> None:
    """Take AUTHOR's objections to ACCOUNT out of force, later ones too."""
    with open_graph() as graph:
        show(graph.strike(author, account, reason=reason, by=by, dry_run=dry_run), as_json)


def clear(
    users: list[str], reason: Reason = None, by: By = None, dry_run: Preview = False, as_json: Json = False
) -> None:
    """Strike all who object to these users now. Others' later objections count."""
    with open_graph() as graph:
        show(graph.clear(users, reason=reason, by=by, dry_run=dry_run), as_json)


def undo(
    entry: Annotated[str, typer.Argument(help="Its id in the log.")],
    reason: Reason = None,
    by: By = None,
    dry_run: Preview = False,
    as_json: Json = False,
) -> None:
    """Undo a moderator's action."""
    with open_graph() as graph:
        show(graph.undo(entry, reason=reason, by=by, dry_run=dry_run), as_json)


def audit(
    containing: Annotated[str | None, typer.Argument(help="Part of a reason, a name or an id.")] = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Only actions on this account.")] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Only this moderator's, or this token's.")] = None,
    action: Annotated[str | None, typer.Option(help="Only these, such as ban.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only from this time on.")] = None,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """Search the log of moderators' actions, the newest first."""
    with open_graph() as graph:
        show(graph.audit(containing, user=user, by=by, action=action, since=since, limit=limit), as_json)


def create_token(
    name: Annotated[str, typer.Argument(help="Whose it is. The log will show this name.")],
    role: Annotated[str, typer.Option(metavar="read|write|moderate", help="What it may do.")],
    by: By = None,
    as_json: Json = False,
) -> None:
    """Make a named token for the service and its console."""
    with open_graph() as graph:
        token = graph.create_token(name, role, by=by)
    if as_json:
        show({"name": name, "role": role, "token": token}, as_json)
    else:
        say(token)
        note("Keep it now: only its digest is stored.")


def revoke_token(name: str, reason: Reason = None, by: By = None, as_json: Json = False) -> None:
    """End a named token at once, with no restart."""
    with open_graph() as graph:
        graph.revoke_token(name, reason=reason, by=by)
    if as_json:
        show({"revoked": name}, as_json)
    else:
        say(f"Revoked {name}.")


def tokens(as_json: Json = False) -> None:
    """List the named tokens."""
    with open_graph() as graph:
        show(graph.tokens(), as_json)
