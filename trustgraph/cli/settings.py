"""The settings of inference as options."""

from typing import Annotated, Any

import typer

from trustgraph.cli.options import Command, with_options
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings

_HELP = {
    "method": f"One of {', '.join(METHODS)}.",
    "stop_probability": "The chance that a walk stops at each step.",
    "max_hops": "Edges on the longest path, 2 to 6.",
    "top_k": "Edges kept for each user; 0 keeps all.",
    "min_weight": "Keep only weights above this.",
    "precision": "The least mass that a walk follows; 0 is exact.",
    "through_distrusted": "Not for flow: let walks pass through those whom the user distrusts.",
    "capped": "Not for flow: count no edge for more than the user's own largest.",
    "tolerance": "The share by which a stored weight may lag.",
    "hub_gain": "Influence only: how much of a hop's cost the biggest hub waives.",
    "half_life": "Days in which a statement loses half its weight, against its speaker's newest; 0 is off.",
}


def _option(name: str, default: Any) -> Any:
    by_method = [f"{entry.defaults[name]:g} for {key}" for key, entry in METHODS.items() if name in entry.defaults]
    help = f"{_HELP[name]} At first {', '.join(by_method) or str(default).lower()}."
    return Annotated[type(default) | None, typer.Option(help=help, rich_help_panel="Inference settings")]


OPTIONS = {name: _option(name, default) for name, default in vars(InferenceSettings()).items()}
OPTIONS["paper"] = Annotated[
    bool | None,
    typer.Option(
        "--paper/--no-paper",
        help="As in the paper: walk, through distrusted, no cap. It stays so until --no-paper.",
        rich_help_panel="Inference settings",
    ),
]


def with_settings(command: Command) -> Command:
    """Replace a command's `settings` parameter with these options. It gets those given, for `updated(**settings)`."""
    return with_options(command, "settings", OPTIONS)
