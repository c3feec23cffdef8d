"""What lies behind a list's score, and what lies near in the space of factors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import cells_at, row_cells
from trustgraph.core.checks import Count, checked
from trustgraph.core.errors import ModelError
from trustgraph.core.ids import IdIndex
from trustgraph.models.recommender.blends import Blend
from trustgraph.models.recommender.lists.scores import Columns, UserBatch
from trustgraph.models.recommender.lists.signals import Factors, OfItems, Vote

_FEW_LIKES = 5


def nearest(factors: pd.DataFrame, id: str, n: int) -> pd.DataFrame:
    n, kind = checked("n", n, Count), factors.index.name
    if id not in factors.index:
        raise ModelError(f"The {kind} {id!r} has too few ratings or events to be compared.")
    directions = factors.div(np.maximum(np.linalg.norm(factors, axis=1), 1e-12), axis=0)
    cosines = (directions @ directions.loc[id]).drop(id).astype(float)
    return cosines.sort_values(ascending=False, kind="stable").head(n).reset_index(name="similarity")


def items_like(columns: Columns, item: int, barred: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The items and their similarity: the cosine of list factors, shrunk for an item that few are heard to like.

    An item with no factors goes by those of the users who like it.
    """
    crowd, head, praise = columns.crowd, columns.head, columns.praise
    if columns.slots[item] >= 0:
        own = columns.head_factors[columns.slots[item]]
    else:
        cells = np.flatnonzero(praise.indices == item)
        own = praise.data[cells] @ crowd.lists.user_factors[np.searchsorted(praise.indptr, cells, "right") - 1]
    cosines = columns.head_factors @ own / (columns.lengths[head] * np.linalg.norm(own) + 1e-12)
    similarity = cosines * crowd.likes[head] / (crowd.likes[head] + _FEW_LIKES)
    similarity[(head == item) | np.isin(head, barred)] = 0
    best = np.argsort(-similarity, kind="stable")[: checked("n", n, Count)]
    best = best[similarity[best] > 0]
    return head[best], similarity[best].astype(float)


def score_parts(columns: Columns, blend: Blend, users: IdIndex, items: IdIndex, user: int, item: int) -> pd.DataFrame:
    batch, rows = UserBatch(columns, np.array([user])), []
    scale = columns.blended(blend)[1][batch.groups[0], item]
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
    columns, lists, signal, itself = batch.columns, batch.crowd.lists, batch.crowd.signals[name], np.array([item])
    whole = batch.values(name, np.zeros(1, int), itself)
    if isinstance(signal, OfItems):
        yield "item", itself, whole
        return
    people, weights = row_cells(batch.people(name), 0)
    if isinstance(signal, Vote):
        for voters, praise in batch.ballots(name):
            yield "person", people, voters.data * cells_at(praise, people, itself.repeat(len(people)))
    elif columns.slots[item] >= 0:
        vector = columns.head_factors[columns.slots[item]] * columns.factor_unit
        if not isinstance(signal, Factors):
            yield "person", people, weights * (lists.user_factors[people] @ vector)
            return
        # A user's factors are linear in their ratings, as in `als.fold_list_factors`. The fit stops just short of that.
        slots, targets = row_cells(signal.targets(lists.liking[batch.users], lists.in_head), 0)
        own = lists.head_factors[slots].astype(float)
        system = np.diag(np.square(lists.head_factors).sum(axis=0) + lists.ridge) + lists.confidence * own.T @ own
        pulls = np.linalg.solve(system, own.T * (1 + lists.confidence) * targets)
        by_rating = vector @ pulls / (np.linalg.norm(pulls.sum(axis=1)) + lists.doubt)
        yield "rating", np.flatnonzero(lists.in_head)[slots], by_rating
        yield "rest", itself, whole - by_rating.sum()
