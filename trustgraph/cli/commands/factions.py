"""Commands on the shape of the whole graph."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph
from trustgraph.cli.options import AsOf, Write
from trustgraph.cli.output import Json, show, show_lines
from trustgraph.cli.trying import refuse_storing, tried, trying
from trustgraph.core.words import counted, some_names

Resolution = Annotated[
    float | None, typer.Option(help="Above 0, split friendly camps into communities: try 1. By default the stored one.")
]


@trying()
def factions(
    trial: dict[str, Any],
    resolution: Resolution = None,
    limit: Annotated[int, typer.Option(min=0, help="The most factions to list; 0 gives all.")] = 10,
    write: Write = False,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Find camps that trust within and distrust across, and who bridges them. --json gives every user."""
    refuse_storing(write, trial, as_of)
    with open_graph() as graph:
        if trial:
            view = tried(graph, trial, as_of)
            table, report = view.factions(resolution or 0), None if as_json else view.balance(resolution or 0)
        else:
            table = graph.factions(resolution, write=write, as_of=as_of)
            report = None if as_json else graph.balance(resolution, as_of=as_of)
    if report is None:
        show(table, as_json)
        return
    lines = [report.summary()] if report.real_camps else []
    for number, members in sorted(table.groupby("faction"), key=lambda group: -len(group[1]))[: limit or None]:
        best_known = members.sort_values("inside", ascending=False, kind="stable")["user"].tolist()
        bridges = members[(members["across"] > 0) & (members["inside"] > 0)]["user"].tolist()
        lines.append(f"Faction {number}: {some_names(best_known)}.")
        if bridges:
            lines.append(f"  bridges: {some_names(bridges)}")
    show_lines([*lines, f"In no faction: {counted(int(table['faction'].isna().sum()), 'user')}."])


def balance(resolution: Resolution = None, as_of: AsOf = None, as_json: Json = False) -> None:
    """Count balanced and unbalanced triangles beside shuffled signs, and say whether the camps are real."""
    with open_graph() as graph:
        show(graph.balance(resolution, as_of=as_of), as_json)


def gephi(
    file: Annotated[Path, typer.Argument(help="The .graphml file to write.")],
    users: Annotated[
        list[str] | None, typer.Option("--user", metavar="ID", help="Export this user's neighbourhood; repeat it.")
    ] = None,
    hops: Annotated[int, typer.Option(help="How far the neighbourhood reaches, in either direction.")] = 1,
    faction: Annotated[int | None, typer.Option(metavar="NUMBER", help="Export this faction instead.")] = None,
    resolution: Resolution = None,
    properties: Annotated[
        list[str] | None, typer.Option("--property", metavar="NAME", help="Add this property of your users; repeat it.")
    ] = None,
    all_properties: Annotated[bool, typer.Option("--all-properties", help="Add all that your users have.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Write the graph, a neighbourhood or a faction for Gephi, with signs, verdicts, rings and camps."""
    with open_graph() as graph:
        show(
            graph.export_gephi(
                file,
                users or None,
                hops,
                faction=faction,
                resolution=resolution,
                properties=all_properties or properties or (),
                overwrite=overwrite,
            ),
            as_json,
        )
