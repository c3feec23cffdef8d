"""Factions as a table, and a part of the graph as a file for Gephi."""

from pathlib import Path

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import row_of_cells
from trustgraph.core.checks import checked, whole
from trustgraph.core.dates import to_datetimes
from trustgraph.core.errors import InputError
from trustgraph.core.ids import IdIndex, Ids
from trustgraph.files.graphml import write_users_graphml
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.reports.loading import ExportReport
from trustgraph.structure.balance import Structure
from trustgraph.verdicts.judge import Judge

MOST_HOPS = 6


def factions_table(structure: Structure, ids: np.ndarray) -> pd.DataFrame:
    numbers = structure.factions.numbers
    inside, across = structure.factions.friends(structure.ties)
    table = pd.DataFrame(
        {
            "user": ids,
            "faction": pd.array(numbers, "Int64"),
            "bridging": across / np.maximum(inside + across, 1),
            "inside": inside,
            "across": across,
        }
    )
    table.loc[numbers == 0, "faction"] = pd.NA
    order = np.lexsort((-across, -np.minimum(inside, across), numbers, numbers == 0))
    return table.iloc[order].reset_index(drop=True)


def export_part(
    judge: Judge, structure: Structure, index: IdIndex, path: Path, users: Ids | None, hops: int, faction: int | None
) -> ExportReport:
    """The users' neighbourhood, or a faction's members, with all the statements among them."""
    graph, numbers = judge.graph, structure.factions.numbers
    if (users is None) == (faction is None):
        raise InputError("Give either the users whose neighbourhood to export, or a faction.")
    if users is not None:
        kept = _neighbourhood(graph, index.positions(users), checked("hops", hops, whole(ge=0, le=MOST_HOPS)))
    elif not (kept := numbers == checked("faction", faction, whole(ge=1))).any():
        raise InputError(f"There is no faction {faction}: the graph has {numbers.max(initial=0)}.")
    community, edges = judge.community, []
    nodes = judge.everyone.assign(
        credibility=community.credibility,
        established=community.established,
        banned=judge.is_banned[:-1],
        faction=np.where(numbers > 0, numbers, np.nan),
    )
    for name, sign in zip(SIGNS, (1, -1), strict=True):
        side = getattr(graph, name)
        sources, targets = row_of_cells(side), side.indices
        among = kept[sources] & kept[targets]
        columns = {"source": index.ids[sources[among]], "target": index.ids[targets[among]], "weight": side.data[among]}
        edges.append(pd.DataFrame(columns | {"sign": sign, "time": to_datetimes(graph.times_of(name)[among])}))
    write_users_graphml(path, nodes.set_axis(index.ids)[kept], pd.concat(edges))
    return ExportReport({str(path): sum(map(len, edges))})


def _neighbourhood(graph: SignedGraph, users: np.ndarray, hops: int) -> np.ndarray:
    """Statements of either sign count, in either direction."""
    said, reached = graph.trust + graph.distrust, np.isin(np.arange(graph.size), users)
    for _ in range(hops):
        reached |= (said @ reached + reached @ said) > 0
    return reached
