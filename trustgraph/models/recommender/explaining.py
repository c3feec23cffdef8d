"""What lies behind a list's score, and what lies near in the space of factors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from trustgraph.core.checks import Count, checked
from trustgraph.core.errors import ModelError
from trustgraph.core.ids import IdIndex
from trustgraph.core.sparse import row_cells
from trustgraph.models.recommender.blends import weights_of
from trustgraph.models.recommender.list_signals import POWERS, SIGNALS, ListSignals, UserBatch, targets_of


def nearest(factors: pd.DataFrame, id: str, n: int) -> pd.DataFrame:
    n, kind = checked("n", n, Count), factors.index.name
    if id not in factors.index:
        raise ModelError(f"The {kind} {id!r} has too few ratings or events to be compared.")
    directions = factors.div(np.maximum(np.linalg.norm(factors, axis=1), 1e-12), axis=0)
    cosines = (directions @ directions.loc[id]).drop(id).astype(float)
    return cosines.sort_values(ascending=False, kind="stable").head(n).reset_index(name="similarity")


def score_parts(signals: ListSignals, users: IdIndex, items: IdIndex, user: int, item: int) -> pd.DataFrame:
    batch, blend, rows = UserBatch(signals, np.array([user])), signals.state["chosen"]["list_blend"], []
    scale = np.exp(
        np.concatenate([weights_of(blend, batch.groups, name) for name in POWERS]) @ signals.log_terms[:, item]
    )
    for name, [weight] in batch.used(blend):
        for kind, positions, values in _parts(batch, name, item):
            ids = (users if kind == "person" else items).ids[positions]
            rows += [
                (name, kind, id, float(weight * scale * value)) for id, value in zip(ids, values, strict=True) if value
            ]
    table = pd.DataFrame(rows, columns=["signal", "kind", "id", "contribution"]).astype({"contribution": float})
    return table.sort_values("contribution", key=abs, ascending=False, kind="stable", ignore_index=True)


def _parts(batch: UserBatch, name: str, item: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """One signal's value, by kind of cause: positions, and what each adds."""
    signals, edges, itself = batch.signals, SIGNALS[name], np.array([item])
    whole, state = batch.values(name, np.zeros(1, int), itself), signals.state
    if name == "popular":
        yield "item", itself, whole
    elif not name.endswith("factors"):
        voters, weights = row_cells(batch.source(name), 0)
        yield "person", voters, weights * signals.feedback[voters][:, itself].toarray().ravel()
    elif signals.slots[item] >= 0:
        vector = state["head_factors"][signals.slots[item]] * signals.factor_unit
        if edges:
            lenders, weights = row_cells(batch.lenders(edges), 0)
            yield (
                "person",
                lenders,
                weights * (state["user_factors"][lenders] @ vector) * (-1 if edges == "distrust" else 1),
            )
            return
        # A user's factors are linear in their ratings, as in `als.fold_list_factors`. The fit stops just short of that.
        slots, targets = row_cells(targets_of(state["liking"][batch.users], state["item_in_head"]), 0)
        own, confidence = state["head_factors"][slots].astype(float), state["confidence"]
        system = (
            np.diag(np.square(state["head_factors"]).sum(axis=0) + state["factor_ridge"]) + confidence * own.T @ own
        )
        pulls = np.linalg.solve(system, own.T * (1 + confidence) * targets)
        by_rating = vector @ pulls / (np.linalg.norm(pulls.sum(axis=1)) + state["factor_doubt"])
        yield "rating", signals.head[slots], by_rating
        yield "rest", itself, whole - by_rating.sum()
