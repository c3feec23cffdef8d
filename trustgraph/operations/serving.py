"""A saved model's lists, for the graph as it is now."""

import logging
from copy import copy
from dataclasses import replace

import pandas as pd

from trustgraph.core.errors import ModelError
from trustgraph.core.matrices import Matrices
from trustgraph.core.reports import counted
from trustgraph.models.base import Ids, Model
from trustgraph.models.catalog import load_model
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.newer import newer_users
from trustgraph.operations.matrices import matrices
from trustgraph.operations.model_file import model_path
from trustgraph.operations.recommendations import write_recommendations
from trustgraph.store.state import Store

log = logging.getLogger(__name__)


def recommend(
    store: Store,
    model: Model | None,
    users: Ids | None,
    n: int,
    candidates: Ids | None,
    exclude: Ids | None,
    write: bool,
) -> pd.DataFrame:
    model, served = _caught_up(model or load_model(model_path(store)), matrices(store, users))
    table = model.recommend(served, n, candidates, exclude)
    if write:
        log.info("Wrote %s.", counted(write_recommendations(store, table, served), "RECOMMENDED edge"))
    return table


def _caught_up(model: Model, data: Matrices) -> tuple[Model, list[str]]:
    """A model that holds those who have changed since the fit, and the users to serve."""
    asked, newer = list(data.users if data.focus is None else data.focus), newer_users(model, data)
    if newer and isinstance(model, Recommender):
        log.info("Folded in %s with news since the fit.", counted(len(newer), "user"))
        return copy(model).fold_in(replace(data, focus=tuple(newer))), asked
    if data.focus and (unseen := [user for user in newer if user not in model.users]):
        raise ModelError(f"The user {unseen[0]!r} is newer than this {model.name} model: run `trustgraph train`.")
    if newer:
        log.info("This %s model misses news of %s: run `trustgraph train`.", model.name, counted(len(newer), "user"))
    return model, [user for user in asked if user in model.users] if newer else asked
