"""Commands for analysts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph, pairs_from
from trustgraph.cli.inputs import with_pair_options
from trustgraph.cli.options import assignments
from trustgraph.cli.output import Json, note, say, show
from trustgraph.cli.settings import with_settings
from trustgraph.client import Graph
from trustgraph.core.errors import InputError
from trustgraph.pages import write_page

Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a picture, as one HTML page.")]


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


def _write(page: str, path: Path) -> None:
    write_page(page, path)
    note(f"Wrote {path}.")


def trusted(
    user: str,
    limit: Annotated[int, typer.Option(help="The most rows; 0 gives all.")] = 0,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """List those whom USER trusts, directly and by inference."""
    with open_graph() as graph:
        table = graph.trusted(user, limit)
        if html:
            _write(graph.trusted_html(user), html)
    show(table, as_json)


def explain(source: str, target: str, html: Html = None, as_json: Json = False) -> None:
    """Say whether SOURCE should trust TARGET, and why."""
    with open_graph() as graph:
        why = graph.explain(source, target)
    if html:
        _write(why.html(), html)
    show(why, as_json)


@with_pair_options
def score(
    inputs: dict[str, Any],
    ids: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE TARGET...]")] = None,
    pairs: Annotated[Path | None, _file("A table of source and target.")] = None,
    as_json: Json = False,
) -> None:
    """Give the status, weight and opposition of pairs of users, beyond the top k too."""
    asked = pairs_from(ids, pairs, ("source", "target"), inputs)
    with open_graph() as graph:
        show(graph.score(asked), as_json)


def query(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the queries.")] = None,
    parameters: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE...]")] = None,
    cypher: Annotated[bool, typer.Option("--cypher", help="Print it, ready to paste into the Browser.")] = False,
    as_json: Json = False,
) -> None:
    """List the library's Cypher queries, run one, or print one."""
    if name is None:
        if cypher:
            raise InputError("Name the query to print; `trustgraph query` lists them.")
        show(Graph.queries(), as_json)
        return
    with open_graph() as graph:
        if not cypher:
            show(graph.query(name, assignments(parameters)), as_json)
        else:
            _show_cypher(graph.query_text(name, assignments(parameters)), as_json)


@with_settings
def inference_query(settings: dict[str, Any], users: list[str], as_json: Json = False) -> None:
    """Print the Cypher that infers and writes the trust of some users, ready to paste into the Browser."""
    with open_graph() as graph:
        _show_cypher(graph.inference_query(users, **settings), as_json)


def _show_cypher(text: str, as_json: bool) -> None:
    if as_json:
        show({"cypher": text}, as_json)
    else:
        for line in text.split("\n"):
            say(line)


def export(
    edges: Annotated[Path | None, _file("Statements, with negative weights for distrust.")] = None,
    inferred: Annotated[Path | None, _file("TRUST_INF edges.")] = None,
    ratings: Annotated[Path | None, _file("Ratings.")] = None,
    events: Annotated[Path | None, _file("Clicks or purchases.")] = None,
    graphml: Annotated[Path | None, _file("The whole graph, as GraphML.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
    as_json: Json = False,
) -> None:
    """Write tables as .csv, .csv.gz or .parquet, and the graph as GraphML."""
    with open_graph() as graph:
        report = graph.export(
            edges=edges, inferred=inferred, ratings=ratings, events=events, graphml=graphml, overwrite=overwrite
        )
    show(report, as_json)
