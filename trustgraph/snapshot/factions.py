"""Factions as a table."""

import numpy as np
import pandas as pd

from trustgraph.core.checks import checked, number
from trustgraph.core.errors import InputError
from trustgraph.core.ids import as_ids
from trustgraph.core.progress import task
from trustgraph.reports.balance import BalanceReport
from trustgraph.snapshot.state import GraphState
from trustgraph.structure.factions import Factions

_MOST_RESOLUTION = 100


def factions_of(state: GraphState, resolution: float, earlier: pd.DataFrame | None) -> Factions:
    with task("Looking for factions"):
        return state.structure.factions(*_asked(state, resolution, earlier))


def balance_of(state: GraphState, resolution: float, earlier: pd.DataFrame | None) -> BalanceReport:
    with task("Looking for factions"):
        return state.structure.balance(*_asked(state, resolution, earlier))


def factions_table(state: GraphState, factions: Factions) -> pd.DataFrame:
    numbers, (inside, across) = factions.numbers, factions.friends(state.structure.ties)
    table = pd.DataFrame(
        {
            "user": state.users.ids,
            "faction": pd.array(numbers, "Int64"),
            "bridging": across / np.maximum(inside + across, 1),
            "inside": inside,
            "across": across,
        }
    )
    table.loc[numbers == 0, "faction"] = pd.NA
    order = np.lexsort((-across, -np.minimum(inside, across), numbers, numbers == 0))
    return table.iloc[order].reset_index(drop=True)


def _asked(state: GraphState, resolution: float, earlier: pd.DataFrame | None) -> tuple[float, np.ndarray | None]:
    resolution = checked("resolution", resolution, number(ge=0, le=_MOST_RESOLUTION))
    if earlier is None:
        return resolution, None
    if not (isinstance(earlier, pd.DataFrame) and {"user", "faction"} <= {*earlier}):
        raise InputError("earlier must be a table that `factions` gave, with the columns user and faction.")
    members = earlier[pd.to_numeric(earlier["faction"], errors="coerce").between(1, 2**31).fillna(False)]
    numbers, at = np.zeros(len(state.users), np.int64), state.users.find(as_ids(members["user"]))
    numbers[at[at >= 0]] = members["faction"].to_numpy(np.int64)[at >= 0]
    return resolution, numbers
