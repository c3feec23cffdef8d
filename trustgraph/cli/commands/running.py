"""`trustgraph run`: the main job, from files to recommendations."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import numpy as np
import typer

from trustgraph.cli.commands.recommending import (
    ListLength,
    ModelFile,
    ModelName,
    ModelSettings,
    Seed,
    fit_and_save,
    unfitted,
)
from trustgraph.cli.connection import check_bulk_write
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.options import Engine, Force, Sync
from trustgraph.cli.output import Json, show
from trustgraph.cli.settings import with_settings
from trustgraph.cli.terminal import note, say
from trustgraph.client import connect
from trustgraph.core.errors import InputError
from trustgraph.editing.load import read_inputs
from trustgraph.models.history import seen
from trustgraph.refresh.engines import check_engine
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings


@with_settings
@with_inputs
def run(
    inputs: dict[str, Any],
    settings: dict[str, Any],
    users: Annotated[list[str] | None, typer.Option("--user", metavar="ID", help="Show this user's list.")] = None,
    sync: Sync = False,
    add: Annotated[bool, typer.Option("--add", help="Keep the stored rows that the files lack.")] = False,
    force: Force = False,
    n: ListLength = 5,
    engine: Engine = "auto",
    model: ModelName = "recommender",
    model_settings: ModelSettings = None,
    seed: Seed = 0,
    model_file: ModelFile = None,
    as_json: Json = False,
) -> None:
    """Load files, infer trust, calibrate verdicts, train a model and show recommendations."""
    result: dict[str, Any] = {}
    seconds: dict[str, float] = {}

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - started
        if name in result and not as_json:
            show(result[name], as_json)

    # All that can be checked comes before the first write.
    if sync and add:
        raise InputError("Give --sync or --add, not both.")
    check_bulk_write()
    InferenceSettings("walk").updated(**settings)  # Under walk, no setting is refused for its method.
    check_engine(engine, None)
    fitted = unfitted(model, seed, model_settings)
    with stage("read"):
        rows, synced = read_inputs(inputs, sync, force)
        Matrices.from_rows(rows).require_shared_users()
    with stage("connect"):
        graph = connect()
    with graph:
        graph.settings(**settings)
        if elsewhere := set(users or ()) - set(rows.users):
            graph.matrices(elsewhere)
        only_events = rows.events is not None and rows.ratings is None and not fitted.learns_from_events
        if only_events and not graph.status().ratings:
            raise InputError(f"The model {fitted.name} learns from ratings, and there are only events.")
        with stage("load"):
            if not (sync or add) and (lacking := graph.rows_lacking(rows)):
                raise InputError(
                    f"The database holds rows that these files lack ({lacking}): give --add to keep them, "
                    "or --sync to remove those of the kinds that you give."
                )
            result["load"] = graph.load_rows(rows, synced, force=force)
        del rows
        with stage("infer"):
            result["infer"] = graph.infer(engine, verdicts=False, **settings)
        with stage("matrices"):
            data = graph.matrices()
        if data.trust.nnz:
            with stage("calibrate"):
                try:
                    result["calibrate"] = graph.calibrate()
                except InputError as error:  # Lost anchors needn't cost the model.
                    note(f"Not calibrated. {error}")
                graph.write_standing()
        if data.ratings.nnz or data.events.nnz:
            data.require_shared_users()
            with stage("train"):
                fit_and_save(graph, fitted, data, model_file)
                result["train"] = fitted.report
    if "train" in result:
        if not as_json:
            say()
        with stage("recommend"):
            result["recommend"] = fitted.recommend(users or _examples(data), n)
    else:
        note("There are no ratings or events, so there is nothing to train; `trustgraph trusted USER` shows trust.")
    if as_json:
        show(result | {"seconds": seconds}, as_json)
    else:
        note("Seconds: " + ", ".join(f"{name} {taken:.1f}" for name, taken in seconds.items()) + ".")


def _examples(data: Matrices) -> list[str]:
    """The first user with a history, and the first with friends and none, preferring those with friends."""
    history, friends = np.diff(seen(data).indptr) > 0, np.diff(data.trust.indptr) > 0
    regular = history & friends if (history & friends).any() else history
    return [*data.users.ids[regular][:1], *data.users.ids[friends & ~history][:1]]
