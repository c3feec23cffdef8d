"""Stamps, by which plain Cypher can tell whether a stored value is current.

A stamp adds up the tokens of all entries of the log that can outdate a value, trimmed ones too. The value is stored
with the stamp of the graph that it was made from. cypher/library/parts/freshness.cypher compares that with today's.
"""

from typing import Any, NamedTuple

import numpy as np

from trustgraph.store.log import TOKEN_RANGE

# What each stored value rests on.
RESTS_ON = {"inferred": "statements", "verdicts": "verdicts", "ring": "verdicts", "faction": "statements"}
# While the log lacks hand-written changes, no stamp can vouch for its value, nor can it afterwards.
UNLOGGED = {f"{value}_logged": False for value in RESTS_ON}
_BITS = {"statements": 1, "verdicts": 2}


class Stamps(NamedTuple):
    """Those of one moment. `logged` says that the log had hand-written changes too."""

    statements: int
    verdicts: int
    logged: bool

    @classmethod
    def of(cls, tokens: np.ndarray, trimmed: dict[str, int], logged: bool) -> "Stamps":
        """`trimmed` has what the entries that are gone added up to."""
        sums = {
            name: (trimmed[name] + int(tokens[tokens & bit > 0].sum())) % TOKEN_RANGE for name, bit in _BITS.items()
        }
        return cls(**sums, logged=logged)

    def on(self, value: str) -> dict[str, Any]:
        """The bookkeeping node's properties, for a value that was made at this moment."""
        logged = {f"{value}_logged": True} if self.logged else UNLOGGED
        return {f"{value}_stamp": getattr(self, RESTS_ON[value])} | logged


# No log adds up to this. It is for a value that is being written, or was made from a graph that lacked something.
VOID = -1


def voiding(value: str) -> dict[str, Any]:
    return {f"{value}_stamp": VOID}


def stamps_in(state: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in state.items() if name.endswith(("_stamp", "_logged"))}


def trimmed_in(state: dict[str, Any]) -> dict[str, int]:
    return {name: state.get(f"log_sum_{name}", 0) for name in _BITS}
