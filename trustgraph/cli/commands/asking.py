"""Commands for analysts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import open_graph, pairs_from
from trustgraph.cli.inputs import with_pair_options
from trustgraph.cli.options import AsOf, Html, Limit, assignments
from trustgraph.cli.output import Json, plain, save_page, show, show_lines
from trustgraph.cli.settings import with_settings
from trustgraph.cli.terminal import say
from trustgraph.cli.trying import asked, take_topic, topic, tried, trying
from trustgraph.client import Graph
from trustgraph.core.errors import InputError

PairIds = Annotated[list[str] | None, typer.Argument(metavar="[SOURCE TARGET...]")]
PairsFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of source and target.")]


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


@trying(settings=True)
def trusted(
    trial: dict[str, Any],
    user: str,
    limit: Limit = 0,
    html: Html = None,
    check: Annotated[bool, typer.Option(help="Say so if the stored list is stale.")] = True,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """List those whom USER trusts, directly and by inference."""
    with open_graph() as graph:
        view = asked(graph, trial, as_of)
        table = graph.trusted(user, limit, check=check) if view is graph else view.trusted(user, limit)
        if html:
            save_page(view.trusted_html(user), html)
    show(table, as_json)


@trying(settings=True)
def explain(
    trial: dict[str, Any],
    source: str,
    target: str,
    html: Html = None,
    verdict: Annotated[bool, typer.Option(help="The verdict rests on all statements, so it takes longer.")] = True,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Say whether SOURCE should trust TARGET, and why."""
    with open_graph() as graph:
        why = asked(graph, trial, as_of).explain(source, target)
        if html:
            save_page(why.html(), html)
        if as_json:
            show(
                {name: getattr(why, name) for name in ("verdict", "chance", "view", "reason") if verdict} | plain(why),
                as_json,
            )
        else:
            show_lines(why.lines(verdict))


@with_pair_options
@trying(reads_a_file=True)
def assess(
    trial: dict[str, Any],
    inputs: dict[str, Any],
    ids: PairIds = None,
    pairs: PairsFile = None,
    community: Annotated[
        bool, typer.Option("--community", help="Give only targets, and get the community's view.")
    ] = False,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Can SOURCE trust each TARGET? Give a verdict, a chance and a reason."""
    if not pairs:
        take_topic(inputs, trial)
    if community and (pairs or inputs or not ids):
        raise InputError("With --community, name one target or more, and no file or option for reading one.")
    named = [(None, id) for id in ids or ()] if community else pairs_from(ids, pairs, ("source", "target"), inputs)
    with open_graph() as graph:
        show(asked(graph, trial, as_of).assess(named), as_json)


@with_pair_options
@trying(settings=True, reads_a_file=True)
def score(
    trial: dict[str, Any],
    inputs: dict[str, Any],
    ids: PairIds = None,
    pairs: PairsFile = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Give the status, weight and opposition of pairs of users, beyond the top k too."""
    if not pairs:
        take_topic(inputs, trial)
    named = pairs_from(ids, pairs, ("source", "target"), inputs)
    with open_graph() as graph:
        show(asked(graph, trial, as_of).score(named), as_json)


@trying(settings=True)
def compare(
    trial: dict[str, Any],
    user: Annotated[str | None, typer.Argument(help="Leave it out to compare everyone.")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="The first topic, if it isn't the stored one.")
    ] = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Show how another topic, or other settings, would differ from the stored ones. It writes nothing."""
    if not (trial or against):
        raise InputError("Say what to try: --where KEY=VALUE, or a setting such as --top-k 5.")
    with open_graph() as graph:
        show(graph.snapshot(as_of, where=topic(against)).compare(tried(graph, trial, as_of), user), as_json)


def cypher(
    text: Annotated[str, typer.Argument(metavar="QUERY")],
    parameters: Annotated[list[str] | None, typer.Argument(metavar="[NAME=TEXT...]")] = None,
    as_json: Json = False,
) -> None:
    """Run your own query, which can only read. Parameters are text: use toInteger($name) for a number."""
    with open_graph() as graph:
        show(graph.cypher(text, assignments(parameters)), as_json)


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
