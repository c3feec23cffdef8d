"""The `experiment` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trustgraph.cli.connection import read_data
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.output import Json, show
from trustgraph.evaluation import experiments
from trustgraph.models.catalog import model_class


@with_inputs
def experiment(
    inputs: dict[str, Any],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="For tables and plots; the same command resumes there. By default experiment, or experiment-quick.",
        ),
    ] = None,
    models: Annotated[
        str | None, typer.Option(metavar="NAMES", help="With commas between. By default the paper's nine, and biases.")
    ] = None,
    runs: Annotated[int | None, typer.Option(help="How many runs; by default 5, or 2 with --quick.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer points, default settings and small test sets.")] = False,
    seed: Annotated[int, typer.Option(help="Seeds every split and every model.")] = 0,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to spread the fits over.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run the MRW-RF paper's experiments on the given files, or else on the database."""
    names = None if models is None else [model_class(name).name for name in models.split(",")]
    folder = out or Path("experiment-quick" if quick else "experiment")
    report = experiments.experiment(
        read_data(inputs), folder, models=names, runs=runs, quick=quick, seed=seed, scheduler=scheduler
    )
    show(report, as_json)
