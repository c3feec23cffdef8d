"""The graph, or a part of it, as a file for Gephi."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import row_of_cells
from trustgraph.core.checks import checked, whole
from trustgraph.core.dates import to_datetimes
from trustgraph.core.drafts import refuse_to_replace
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Ids
from trustgraph.files.graphml import write_users_graphml
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.reports.loading import ExportReport
from trustgraph.snapshot.state import GraphState

MOST_HOPS = 6


def export_gephi(
    state: GraphState,
    path: str | Path,
    users: Ids | None,
    hops: int,
    faction: int | None,
    overwrite: bool,
    factions: Callable[[], np.ndarray],
    properties: Callable[[list[str]], pd.DataFrame] = lambda ids: pd.DataFrame(index=ids),
) -> ExportReport:
    """The users' neighbourhood, a faction's members or else everyone, with all the statements among them.

    `factions` gives everyone's number, and `properties` the owner's own for some ids.
    """
    if not str(path).lower().endswith(".graphml"):
        raise InputError(f"The name {path} must end in .graphml, or Gephi won't open it.")
    refuse_to_replace(Path(path), overwrite)
    if users is not None and faction is not None:
        raise InputError("Give either the users whose neighbourhood to export, or a faction, not both.")
    graph, ids, judge, kept = state.graph, state.users.ids, state.judge, np.ones(len(state.users), bool)
    if users is not None:
        kept = _neighbourhood(graph, state.users.positions(users), checked("hops", hops, whole(ge=0, le=MOST_HOPS)))
    numbers, rings = factions(), np.full(len(ids), np.nan)
    if faction is not None and not (kept := numbers == checked("faction", faction, whole(ge=1))).any():
        raise InputError(f"There is no faction {faction}: the graph has {len(np.unique(numbers[numbers > 0]))}.")
    for number, ring in enumerate(state.rings, start=1):
        rings[ring.members] = number
    nodes = judge.everyone.assign(
        credibility=judge.community.credibility,
        established=judge.community.established,
        banned=judge.is_banned[:-1],
        faction=np.where(numbers > 0, numbers, np.nan),
        ring=rings,
    ).set_axis(ids)[kept]
    edges = []
    for name, sign in zip(SIGNS, (1, -1), strict=True):
        side = getattr(graph, name)
        sources, targets = row_of_cells(side), side.indices
        among = kept[sources] & kept[targets]
        columns = {"source": ids[sources[among]], "target": ids[targets[among]], "weight": side.data[among]}
        edges.append(pd.DataFrame(columns | {"sign": sign, "time": to_datetimes(graph.times_of(name)[among])}))
    write_users_graphml(path, nodes, pd.concat(edges), state.names(nodes.index), properties(nodes.index.tolist()))
    return ExportReport({str(path): sum(map(len, edges))})


def _neighbourhood(graph: SignedGraph, users: np.ndarray, hops: int) -> np.ndarray:
    """Statements of either sign count, in either direction."""
    said, reached = graph.trust + graph.distrust, np.isin(np.arange(graph.size), users)
    for _ in range(hops):
        reached |= (said @ reached + reached @ said) > 0
    return reached
