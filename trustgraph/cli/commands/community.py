"""Commands for those who run a community."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import AsOf, Html, Limit, Write
from trustgraph.cli.output import Json, save_page, show, show_lines
from trustgraph.cli.trying import asked, refuse_storing, tried, trying
from trustgraph.core.errors import InputError
from trustgraph.snapshot.rings import ring_summary

_DRAWN_RINGS = 50


def calibrate(
    anchors: Annotated[
        list[str] | None,
        typer.Option("--anchor", metavar="ID", help="An account whose trust gives standing; repeat it."),
    ] = None,
    precision: Annotated[
        float | None, typer.Option(help="The share of `avoid` verdicts that must be right; at first 0.6.")
    ] = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Fit the chances of verdicts on the graph's own past, test them, and store them."""
    with open_graph() as graph:
        fitted = graph.calibrate(anchors or None, precision=precision)
    show(fitted, as_json)
    if html:
        save_page(fitted.html(), html)


@trying()
def standing(
    trial: dict[str, Any],
    limit: Limit = 0,
    write: Write = False,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """List the community's view of every account, the highest standing first."""
    refuse_storing(write, trial, as_of)
    with open_graph() as graph:
        table = graph.write_standing() if write else asked(graph, trial, as_of).standing()
    show(table[: limit or None], as_json)


@trying()
def report(trial: dict[str, Any], user: str, html: Html = None, as_of: AsOf = None, as_json: Json = False) -> None:
    """Give USER's standing and verdict, who vouches and objects, and how that moved."""
    with open_graph() as graph:
        found = tried(graph, trial, as_of).report(user) if trial else graph.report(user, as_of=as_of)
    if html:
        save_page(found.html(), html)
    show(found, as_json)


@trying()
def rings(
    trial: dict[str, Any],
    limit: Annotated[int, typer.Option(min=0, help="The most rings to list; 0 gives all.")] = 20,
    write: Write = False,
    html: Html = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Find groups that praise each other and get little trust from outside."""
    refuse_storing(write, trial, as_of)
    with open_graph() as graph:
        view = asked(graph, trial, as_of)
        table = graph.rings(limit, write=True) if write else view.rings(limit)
        if html:
            save_page(view.rings_html(min(limit or _DRAWN_RINGS, _DRAWN_RINGS)), html)
    if as_json:
        show(table, as_json)
        return
    lines = []
    for number, members in table.groupby("ring"):
        entries = [f"{outsider} → {user}" for user, own in members[["user", "entries"]].to_numpy() for outsider in own]
        lines += [f"Ring {number}: {ring_summary(members)}", f"  members: {', '.join(members['user'])}"]
        if entries:
            lines.append(f"  trust enters by: {', '.join(entries)}")
    show_lines(lines or ["There are no rings."])


def changes(
    since: Annotated[str, typer.Option(metavar="DATE", help="The time to compare with.")],
    limit: Limit = 0,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """List whose standing or verdict has moved, and through which statements."""
    with open_graph() as graph:
        show(graph.changes(since, as_of=as_of)[: limit or None], as_json)


def feed(
    after: Annotated[int, typer.Option(min=0, metavar="NUMBER", help="The last number that you have seen.")] = 0,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="List all verdicts, with the number to go on from.")
    ] = False,
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for news.")] = 0,
    as_json: Json = False,
) -> None:
    """List the stored verdicts that have turned, in their order."""
    with open_graph() as graph:
        show(graph.feed(after, everyone=everyone, wait=wait), as_json)


def what_if(
    ban: Annotated[list[str] | None, typer.Option(metavar="ID", help="Ban this user; repeat it.")] = None,
    unban: Annotated[list[str] | None, typer.Option(metavar="ID", help="End this user's ban; repeat it.")] = None,
    edges: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Make these statements. Negative is distrust, and 0 retracts.")
    ] = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Say what bans or statements would change, and write nothing."""
    if not (ban or unban or edges):
        raise InputError("Give --ban, --unban or --edges.")
    with open_graph() as graph:
        show(graph.what_if(ban=ban or (), unban=unban or (), statements=edges, as_of=as_of), as_json)
