"""Commands that train a model and ask it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import has_graph, model_path, open_graph, pairs_from
from trustgraph.cli.inputs import with_pair_options
from trustgraph.cli.options import By, Reason, assignments
from trustgraph.cli.output import Json, show
from trustgraph.cli.terminal import note
from trustgraph.client import Graph
from trustgraph.core.errors import InputError
from trustgraph.models.base import Model
from trustgraph.models.catalog import MODELS, load_model, make_model
from trustgraph.recommending.serving import only_recommender
from trustgraph.schema.matrices import Matrices

ModelName = Annotated[str, typer.Option("--model", metavar="NAME", help=f"One of {', '.join(MODELS)}.")]
ModelFile = Annotated[Path | None, typer.Option(metavar="FILE", help="The model's file, if not the usual one.")]
ModelSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. Give it for each.")
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same model.")]
Offline = Annotated[bool, typer.Option("--offline", help="Use the model as it was saved, with no database.")]
ListLength = Annotated[int, typer.Option("-n", min=1, help="Items in each list.")]


def unfitted(name: str, seed: int, settings: list[str] | None) -> Model:
    values: dict[str, Any] = {"seed": seed}
    for setting, text in assignments(settings).items():
        values[setting] = text
        with suppress(ValueError):
            values[setting] = json.loads(text.lower())
    return make_model(name, **values)


def fit_and_save(graph: Graph, model: Model, data: Matrices, model_file: Path | None) -> None:
    model.fit(data)
    if model_file:
        model.save(model_file)
    note(f"Saved the model to {model_file or graph.save_model(model)}.")


def train(
    model: ModelName = "recommender",
    settings: ModelSettings = None,
    seed: Seed = 0,
    model_file: ModelFile = None,
    as_json: Json = False,
) -> None:
    """Fit a model on the graph, and save it."""
    fitted = unfitted(model, seed, settings)
    with open_graph() as graph:
        data = graph.matrices()
        fit_and_save(graph, fitted, data, model_file)
    if data.settings is None and data.trust.nnz:
        note("Nothing has been inferred yet, so the model saw only stated trust.")
    show(fitted.report, as_json)


def recommend(
    users: Annotated[list[str] | None, typer.Argument(help="Leave them out to serve everybody.")] = None,
    n: ListLength = 10,
    candidates: Annotated[list[str] | None, typer.Option("--candidate", metavar="ITEM", help="Only these.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="ITEM", help="Never these.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Store the lists as RECOMMENDED edges.")] = False,
    reasons: Annotated[bool, typer.Option("--reasons", help="Say why each item is listed.")] = False,
    variety: Annotated[float, typer.Option(min=0, max=1, help="Draw each list from further down the ranking.")] = 0,
    on_unknown: Annotated[str, typer.Option(metavar="error|popular", help="For users who aren't there.")] = "error",
    offline: Offline = False,
    model_file: ModelFile = None,
    as_json: Json = False,
) -> None:
    """List the best items for some users, or for all. The model first catches up with the graph."""
    if write and offline:
        raise InputError("--write needs the database, so it can't go with --offline.")
    model, asked = load_model(model_path(model_file)), (users or None, n, candidates or None, exclude or None)
    options: dict[str, Any] = {"on_unknown": on_unknown if users else "error", "reasons": reasons, "variety": variety}
    if write or (has_graph() and not offline):
        with open_graph() as graph:
            table = graph.recommend(*asked, model=model, write=write, **options)
    else:
        table = model.recommend(*asked, **options)
    show(table.assign(reason=table["reason"].map(" ".join)) if reasons and not as_json else table, as_json)


@with_pair_options
def predict(
    inputs: dict[str, Any],
    ids: Annotated[list[str] | None, typer.Argument(metavar="[USER ITEM...]")] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of user and item.")] = None,
    on_unknown: Annotated[str, typer.Option(metavar="error|average", help="For ids that the model lacks.")] = "error",
    offline: Offline = False,
    model_file: ModelFile = None,
    as_json: Json = False,
) -> None:
    """Predict ratings. The model first catches up with the graph."""
    asked, model = pairs_from(ids, pairs, ("user", "item"), inputs), load_model(model_path(model_file))
    if has_graph() and not offline:
        with open_graph() as graph:
            ratings = graph.predict(asked["user"], asked["item"], on_unknown, model=model)
    else:
        ratings = model.predict(asked["user"], asked["item"], on_unknown)
    show(asked.assign(rating=ratings), as_json)


def similar(
    id: Annotated[str, typer.Argument(metavar="ITEM")],
    users: Annotated[bool, typer.Option("--user", help="The id is a user's: list similar users.")] = False,
    n: ListLength = 10,
    offline: Offline = False,
    model_file: ModelFile = None,
    as_json: Json = False,
) -> None:
    """List the items that are most like ITEM. For items, the model first catches up with the graph."""
    model = only_recommender(load_model(model_path(model_file)), "finds what is similar")
    if users or offline or not has_graph():
        show(model.similar_users(id, n) if users else model.similar_items(id, n), as_json)
        return
    with open_graph() as graph:
        show(graph.similar_items(id, n, model=model), as_json)


def withdraw(items: list[str], reason: Reason = None, by: By = None, as_json: Json = False) -> None:
    """Keep these items off every list. Their ratings and events stay."""
    with open_graph() as graph:
        show(graph.withdraw(items, reason=reason, by=by), as_json)


def reinstate(items: list[str], reason: Reason = None, by: By = None, as_json: Json = False) -> None:
    """Let these withdrawn items be listed again."""
    with open_graph() as graph:
        show(graph.reinstate(items, reason=reason, by=by), as_json)
