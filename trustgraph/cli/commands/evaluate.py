"""The `evaluate` command."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any

import typer

from trustgraph import evaluation
from trustgraph.cli.commands.recommending import ListLength, ModelName, ModelSettings, unfitted
from trustgraph.cli.connection import read_data_and_test
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.output import Json, show
from trustgraph.cli.terminal import note
from trustgraph.core.drafts import replacing
from trustgraph.core.errors import InputError
from trustgraph.files import write_table


@with_inputs
def evaluate(
    inputs: dict[str, Any],
    model: ModelName = "recommender",
    settings: ModelSettings = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="time|random|k-fold|new-user", help="What to hold out; time for dated data, else random."),
    ] = None,
    test_ratings: Annotated[Path | None, typer.Option(metavar="FILE", help="Test on these, with no split.")] = None,
    test_events: Annotated[Path | None, typer.Option(metavar="FILE", help="Likewise.")] = None,
    test_share: Annotated[float, typer.Option(help="The share of ratings, or of users, to hold out.")] = 0.2,
    folds: Annotated[int, typer.Option(help="How many folds a k-fold split has.")] = 5,
    n: ListLength = 10,
    liked: Annotated[float | None, typer.Option(help="The least rating to find; by default the median.")] = None,
    list_users: Annotated[int | None, typer.Option(help="Measure lists on a sample of so many users.")] = None,
    attacks: Annotated[int, typer.Option(help="Also try each kind of attack by shills so many times.")] = 0,
    seed: Annotated[int, typer.Option(help="Seeds the split and the model.")] = 0,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="For the table and the plot.")] = Path("evaluation"),
    as_json: Json = False,
) -> None:
    """Say whether trust helps a model, on the given files or else on the database."""
    tested, own = unfitted(model, seed, settings), {"ratings": test_ratings, "events": test_events}
    data, test = read_data_and_test(inputs, {name: path for name, path in own.items() if path})
    # The work is long, so a folder that can't take its result is refused first.
    try:
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"The folder {out} can't be written to: {error.strerror}.") from error
    result = evaluation.evaluate(
        data,
        tested,
        split,
        test=test,
        test_share=test_share,
        folds=folds,
        n=n,
        liked=liked,
        list_users=list_users,
        attacks=attacks,
        seed=seed,
    )
    show(result, as_json)

    table, plot = out / "ladder.csv", out / "ladder.png"
    write_table(result.table, table)
    if attacks:
        write_table(result.attacks, out / "attacks.csv")
    if find_spec("matplotlib") is None:
        note(f"Wrote {table}, but no plot: that needs the `plot` extra, which `pip install matplotlib` gives.")
        return
    with replacing(plot) as file:
        evaluation.plot_ladder(result, file)
    note(f"Wrote {table} and {plot}.")
