"""The registry of inference methods: all that the rest of trustgraph knows about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class MethodEntry:
    """One method.

    `implementation` names its `Method` class. Raise `version` with any change of the formula, and the next refresh
    redoes every source. `defaults` are its values for the settings that differ by method. A `local` method reads only
    the statements of the users whom it expands. `cypher` lists the files of cypher/methods that make up its query, in
    order, and is empty if it has none. `guards` are the settings against fake accounts that it obeys, and
    `refuses` those that it has built in, and that can't be lifted.
    """

    implementation: str
    version: int
    defaults: Mapping[str, Any]
    local: bool
    cypher: tuple[str, ...]
    guards: tuple[str, ...]
    refuses: tuple[str, ...] = ()
    least_stop_probability: float = 0.0


# Cypher has no loop that can add up, so a step stands once for each hop after the first.
_STEPS = 5

METHODS = {
    "flow": MethodEntry(
        "trustgraph.inference.flow:Flow",
        version=2,
        defaults={"stop_probability": 0.15, "precision": 1e-3},
        local=True,
        cypher=(
            "flow/start",
            *["flow/step"] * _STEPS,
            "flow/sum",
            "flow/support",
            "flow/admit",
            "keep_the_best",
            "write",
        ),
        guards=(),
        refuses=("through_distrusted", "capped"),
        # Sponsors form a tree only if a step loses more of a walk's strength than rounding does.
        least_stop_probability=1e-4,
    ),
    "walk": MethodEntry(
        "trustgraph.inference.walk:Walk",
        version=1,
        defaults={"stop_probability": 0.85, "precision": 1e-4},
        local=True,
        cypher=("walk/start", *["walk/step"] * _STEPS, "walk/sum", "keep_the_best", "write"),
        guards=("through_distrusted", "capped"),
    ),
    "influence": MethodEntry(
        "trustgraph.inference.influence:Influence",
        version=1,
        defaults={"stop_probability": 0.85, "precision": 1e-4},
        local=False,
        cypher=(
            "influence/start",
            *["influence/step"] * _STEPS,
            "influence/turn",
            *["influence/step_back"] * _STEPS,
            "influence/sum",
            "keep_the_best",
            "write",
        ),
        guards=("through_distrusted",),
    ),
}
