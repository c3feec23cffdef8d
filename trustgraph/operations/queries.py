"""Run the analysts' library, and print queries for the Browser."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from functools import partial
from typing import Any

import pandas as pd

from trustgraph.core.checks import checked
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_id, as_ids
from trustgraph.core.methods import METHODS
from trustgraph.core.reports import Changes
from trustgraph.core.settings import InferenceSettings
from trustgraph.inference import method_for
from trustgraph.operations.explain.staleness import pending_changes
from trustgraph.operations.refresh.engines import cypher_parameters
from trustgraph.operations.refresh.survey import read_graph
from trustgraph.store.cypher_engine import method_query
from trustgraph.store.library import library, library_query
from trustgraph.store.queries import pastable
from trustgraph.store.state import Store

log = logging.getLogger(__name__)


def list_queries() -> pd.DataFrame:
    def spelled(defaults: dict[str, Any]) -> str:
        return " ".join(name if value is None else f"{name}={str(value).lower()}" for name, value in defaults.items())

    rows = [(query.name, spelled(query.defaults), query.question) for query in library().values()]
    return pd.DataFrame(rows, columns=["name", "parameters", "question"])


def run_query(store: Store, name: str, parameters: dict[str, Any]) -> pd.DataFrame:
    query = library_query(name)
    if query.parameters(parameters).get("min_standing") and not store.standing_written:
        raise InputError("min_standing goes by the stored standing: run `trustgraph standing --write` first.")
    return store.ask(lambda tx: query.run(tx, parameters))


def query_text(store: Store, name: str, parameters: dict[str, Any]) -> str:
    query = library_query(name)
    return store.ask(lambda tx: query.for_browser(tx, parameters))


def trusted(store: Store, user: Id, limit: int, check: bool) -> pd.DataFrame:
    table = run_query(store, "trusted", {"user": user, "limit": limit})
    if check and store.settings:
        pending = store.ask(partial(pending_changes, settings=store.settings, user=as_id(user)))
        if pending != Changes():
            log.warning("This list is stale: `refresh` would add %d, change %d and remove %d.", *astuple(pending))
    return table.astype({"user": str, "weight": float, "kind": str, "opposition": float})


def own_query(store: Store, text: str, parameters: dict[str, Any] | None) -> pd.DataFrame:
    text, parameters = checked("The query", text, str), checked("parameters", parameters or {}, dict[str, Any])
    columns, rows = store.gateway.read_only(text, parameters)
    return pd.DataFrame(rows, columns=columns)


def inference_query(store: Store, users: Id | Iterable[Any], changes: Mapping[str, Any]) -> str:
    settings, ids = (store.settings or InferenceSettings()).updated(**changes), as_ids(users)
    if not METHODS[settings.method].cypher:
        raise InputError(f"The method {settings.method} has no Cypher.")
    known, graph = store.ask(lambda tx: read_graph(tx, settings.half_life > 0))
    parameters = cypher_parameters(settings, method_for(graph, settings), settings.tolerance)
    sources = store.mapping.stored_ids(known.index.ids[known.index.positions(ids)])
    return pastable(method_query(settings), parameters | {"sources": sources}, store.mapping)
