"""Which users a fitted model is out of date for."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import pair_keys, row_of_cells
from trustgraph.models.base import Model
from trustgraph.models.history import seen
from trustgraph.models.recommender.learned import Edges, Lists
from trustgraph.models.recommender.lists.factors import times_of
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.votes import EDGE_KINDS, edge_weights
from trustgraph.schema.matrices import Matrices


def newer_users(model: Model, data: Matrices) -> list[str]:
    """The users of a whole graph whom the model lacks, or whose history or edges have changed."""
    users, items = model.users.match(data.users.ids), model.items.match(data.items.ids)
    newer = users < 0
    for now, then in ((data.ratings, model.state["history"]), (seen(data), model.state["seen"])):
        newer |= _rows_differ(now, then, users, items)
    if isinstance(model, Recommender) and model.state["chosen"]["half_life"]:
        newer |= _rows_differ(times_of(data, seen(data)), Lists.of(model.state).times, users, items)
    if isinstance(model, Recommender):
        lists, everyone = Lists.of(model.state), np.arange(len(users))
        banned, vetted = (np.isin(everyone, data.users.positions(ids)) for ids in (data.banned, data.vetted))
        newer |= (banned != lists.banned[users]) | (vetted & ~banned & (lists.own_voice[users] == 0))
    if isinstance(model, Recommender) and model.settings["social"]:
        edges = edge_weights(data)
        for kind in EDGE_KINDS:
            newer |= _rows_differ(getattr(edges, kind), getattr(Edges.of(model.state), kind), users, users)
    return data.users.ids[newer].tolist()


def _rows_differ(now: csr_array, then: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`rows` and `columns` say where those of `now` stand in `then`."""
    row = row_of_cells(now)
    keys, wanted = pair_keys(row_of_cells(then), then.indices), pair_keys(rows[row], columns[now.indices])
    at = np.searchsorted(keys, wanted)
    same = (np.append(keys, -1)[at] == wanted) & (np.append(then.data, np.nan)[at] == now.data)
    return (np.diff(now.indptr) != np.append(np.diff(then.indptr), 0)[rows]) | (
        np.bincount(row[~same], minlength=len(rows)) > 0
    )
