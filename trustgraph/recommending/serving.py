"""A saved model's answers, for the graph as it is now."""

import logging
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import cells_at
from trustgraph.core.checks import checked, whole
from trustgraph.core.errors import InputError, ModelError
from trustgraph.core.ids import Id, Ids, as_id, is_id
from trustgraph.core.words import counted
from trustgraph.models.base import Model
from trustgraph.models.history import seen
from trustgraph.models.ranking import Excluded, asked_users, lists_table, or_visitors
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.newer import newer_users
from trustgraph.recommending.recommendations import write_recommendations
from trustgraph.schema.matrices import Matrices
from trustgraph.store.state import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Current:
    """A model that has caught up with `data`, except for the users in `missed`."""

    model: Model
    data: Matrices
    missed: list[str]


def caught_up(model: Model, data: Matrices, level: int = logging.INFO) -> Current:
    """Users and items that the graph has lost since the fit, as in a restore, have no part in answers."""
    newer = newer_users(model, data)
    if newer and isinstance(model, Recommender):
        log.log(level, "Folded in %s with news since the fit.", counted(len(newer), "user"))
        model, newer = model.fold_in(replace(data, focus=tuple(newer)), inplace=False), []
    elif newer:
        log.log(
            level, "This %s model misses news of %s: run `trustgraph train`.", model.name, counted(len(newer), "user")
        )
    model = model.without(model.users.ids[data.users.match(model.users.ids) < 0])
    lost_items = [item for item in model.items.ids[data.items.match(model.items.ids) < 0] if is_id(item)]
    # A copy, as the caller may go on to change their own.
    return Current(copy(model).withdrawing([*data.withdrawn, *lost_items]), data, newer)


def recommend(
    store: Store,
    now: Current,
    users: Ids | None,
    n: int,
    candidates: Ids | None,
    exclude: Excluded,
    on_unknown: str,
    write: bool,
    reasons: bool,
    variety: float,
) -> pd.DataFrame:
    everyone = now.data.users
    if users is None and on_unknown == "error":
        users = everyone.ids[now.model.users.match(everyone.ids) >= 0]
    asked = asked_users(users, on_unknown)
    table = lists_table(listed(now, asked, n, candidates, exclude, on_unknown, variety))
    if write:
        served = [user for user in asked if user and user in everyone]
        written = write_recommendations(store, table[table["user"].isin(everyone.ids)], served)
        log.info("Wrote %s.", counted(written, "RECOMMENDED edge"))
    return table.assign(reason=now.model.reasons_for(table["user"], table["item"])) if reasons else table


def similar_items(now: Current, item: Id, n: int) -> pd.DataFrame:
    n = checked("n", n, whole(ge=1, lt=2**30))
    now.data.items.position(item)
    model = only_recommender(now.model, "finds what is similar")
    if as_id(item) not in model.items:  # It has come with no rating or event.
        return pd.DataFrame({"item": pd.Series(dtype=str), "similarity": pd.Series(dtype=float)})
    return model.similar_items(item, n)


def stars(now: Current, items: Ids, user: Id | None) -> pd.DataFrame:
    return only_recommender(now.model, "gives stars").stars(items, user)


def reviewers(now: Current, item: Id, user: Id | None) -> pd.DataFrame:
    return only_recommender(now.model, "orders reviewers").reviewers(item, user)


def only_recommender(model: Model, does: str) -> Recommender:
    if not isinstance(model, Recommender):
        raise InputError(f"Only the Recommender {does}, and this model is {model.name}.")
    return model


def listed(
    now: Current,
    asked: list[Any],
    n: int,
    candidates: Ids | None,
    exclude: Excluded,
    on_unknown: str,
    variety: float = 0,
) -> dict[str, np.ndarray]:
    """As `Model.listed`."""
    n, everyone = checked("n", n, whole(ge=1, lt=2**30)), now.data.users
    if on_unknown == "error":
        _require_known(now, asked)
    if not now.missed:
        return now.model.listed(asked, n, candidates, exclude, on_unknown, variety)
    # A model that can't fold in must still leave out what has been rated since.
    history = seen(now.data)
    spare = int(np.diff(history.indptr)[everyone.positions(now.missed)].max())
    table = pd.DataFrame(now.model.listed(asked, n + spare, candidates, exclude, on_unknown, variety))
    pairs = everyone.match(table["user"].fillna("").tolist()), now.data.items.match(table["item"].tolist())
    table = table[cells_at(history, *pairs) == 0].groupby("user", dropna=False).head(n)
    return {name: table[name].to_numpy() for name in table}


def predict(now: Current, users: Ids | None, items: Ids, on_unknown: str) -> np.ndarray:
    asked = or_visitors(users)
    if on_unknown == "error":
        _require_known(now, [user for user in asked if user is not None])
    return now.model.predict(asked, items, on_unknown)


def _require_known(now: Current, users: list[str]) -> None:
    now.data.users.positions(users)
    for at in np.flatnonzero(now.model.users.match(users) < 0)[:1]:
        raise ModelError(f"The user {users[at]!r} is newer than this {now.model.name} model: run `trustgraph train`.")
