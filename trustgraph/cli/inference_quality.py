"""The `evaluate-trust` command."""

from typing import Annotated, Any

import typer

from trustgraph.cli.connection import read_data
from trustgraph.cli.inputs import with_inputs
from trustgraph.cli.output import Json, show
from trustgraph.cli.settings import with_settings
from trustgraph.core.settings import InferenceSettings
from trustgraph.evaluation.inference_quality.hiding import HIDDEN_SHARE, SAMPLE, evaluate_inference


@with_inputs
@with_settings
def evaluate_trust(
    inputs: dict[str, Any],
    settings: dict[str, Any],
    hidden_share: Annotated[float, typer.Option(help="The share of statements to hide.")] = HIDDEN_SHARE,
    sample: Annotated[int, typer.Option(help="The most users to measure; 0 measures all.")] = SAMPLE,
    seed: Annotated[int, typer.Option(help="Decides what is hidden and who is measured.")] = 0,
    as_json: Json = False,
) -> None:
    """Hide some statements, and see how well each method finds them again. Both methods always run."""
    data = read_data(inputs)
    chosen = (data.settings or InferenceSettings()).updated(**settings)
    show(evaluate_inference(data, chosen, hidden_share=hidden_share, sample=sample, seed=seed), as_json)
