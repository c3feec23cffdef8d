"""Two states side by side, for everyone or for one user."""

import numpy as np
import pandas as pd

from trustgraph.core.progress import task
from trustgraph.inference.circles import trusted_by
from trustgraph.inference.methods import most_edges
from trustgraph.reports.comparison import Comparison
from trustgraph.snapshot.editing import edge_changes
from trustgraph.snapshot.state import GraphState
from trustgraph.verdicts.rules import WORST_FIRST


def compare(first: GraphState, second: GraphState, user: str | None) -> Comparison:
    first, second = first.with_users(second.users.ids), second.with_users(first.users.ids)
    asked = np.arange(len(first.users)) if user is None else first.users.positions(user)
    said = [np.diff(state.graph.trust.indptr + state.graph.distrust.indptr)[asked] for state in (first, second)]
    words = [state.judge.everyone["verdict"].to_numpy()[asked] for state in (first, second)]
    ringed = [sum(np.isin(ring.members, asked).sum() for ring in state.rings) for state in (first, second)]
    with task("Comparing inferred trust"):
        most = max(most_edges(len(state.users), state.settings) for state in (first, second))
        speakers = asked[said[0] + said[1] > 0]
        sources, changes = edge_changes((first.method, second.method), speakers, most, second.settings.tolerance)
    return Comparison(
        None if user is None else first.users.ids[asked[0]],
        statements=(int(said[0].sum()), int(said[1].sum())),
        verdicts={word: (int((words[0] == word).sum()), int((words[1] == word).sum())) for word in WORST_FIRST[::-1]},
        in_rings=(int(ringed[0]), int(ringed[1])),
        sources=sources,
        **vars(changes),
        users=_of_everyone(first, second) if user is None else _of_one(first, second, asked[0]),
    )


def _of_everyone(first: GraphState, second: GraphState) -> pd.DataFrame:
    """The widest gap between the two words comes first, and then the highest standing."""
    table = _side_by_side(*(state.judge.everyone[["verdict", "standing"]] for state in (first, second)))
    ranks = [table[name].map(WORST_FIRST.index).to_numpy(np.int64) for name in ("verdict", "other_verdict")]
    order = np.lexsort((-np.maximum(table["standing"], table["other_standing"]), -abs(ranks[0] - ranks[1])))
    return _with_ids(table.iloc[order[(ranks[0] != ranks[1])[order]]], first)


def _of_one(first: GraphState, second: GraphState, source: int) -> pd.DataFrame:
    """Those with another verdict come first, then those of another kind, each by weight."""
    lists = [trusted_by(state.graph, state.method, source).set_index("user") for state in (first, second)]
    users, sides = lists[0].index.union(lists[1].index).astype(np.int64), []
    for state, listed in zip((first, second), lists, strict=True):
        answers = state.answers([state.users.ids[source]] * len(users), state.users.ids[users].tolist())
        own = listed.reindex(users)[["kind", "weight"]].astype({"weight": float})
        sides.append(own.assign(verdict=[answer.verdict for answer in answers]))
    table = _side_by_side(*sides)
    turned, moved = (table[name].fillna("") != table[f"other_{name}"].fillna("") for name in ("verdict", "kind"))
    differs = (
        turned | moved | ~np.isclose(table["weight"], table["other_weight"], rtol=second.settings.tolerance, atol=0)
    )
    order = np.lexsort((-np.fmax(table["weight"], table["other_weight"]), ~moved, ~turned))
    return _with_ids(table.iloc[order[differs.to_numpy()[order]]], first)


def _side_by_side(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    return first.join(second.add_prefix("other_"))[[f"{side}{name}" for name in first for side in ("", "other_")]]


def _with_ids(table: pd.DataFrame, state: GraphState) -> pd.DataFrame:
    return table.set_axis(pd.Index(state.users.ids[table.index], object, name="user")).reset_index()
