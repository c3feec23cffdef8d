"""The `evaluate-trust` command."""

from typing import Annotated, Any

import typer

from trustgraph.cli.connection import read_data
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.output import Json, show
from trustgraph.cli.settings import with_settings
from trustgraph.evaluation.inference_quality.measuring import ATTACKED, HIDDEN_SHARE, SAMPLE, evaluate_inference
from trustgraph.schema.settings import InferenceSettings


@with_inputs
@with_settings
def evaluate_trust(
    inputs: dict[str, Any],
    settings: dict[str, Any],
    split: Annotated[
        str | None, typer.Option(metavar="time|random", help="What to hold out; by default time, if the data is dated.")
    ] = None,
    hidden_share: Annotated[
        float, typer.Option(help="The share of statements that a random split hides.")
    ] = HIDDEN_SHARE,
    sample: Annotated[int, typer.Option(help="The most users to measure; 0 measures all.")] = SAMPLE,
    attacked: Annotated[int, typer.Option(help="How many users to attack with fakes; 0 skips that.")] = ATTACKED,
    seed: Annotated[int, typer.Option(help="Decides what is hidden and who is measured.")] = 0,
    as_json: Json = False,
) -> None:
    """See how well each method foresees held-out statements, and what fake accounts can take from it."""
    data = read_data(inputs)
    chosen = (data.settings or InferenceSettings()).updated(**settings)
    show(
        evaluate_inference(
            data, chosen, split=split, hidden_share=hidden_share, sample=sample, attacked=attacked, seed=seed
        ),
        as_json,
    )
