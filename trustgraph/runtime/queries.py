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
from trustgraph.inference import method_for
from trustgraph.inference.differences import differences
from trustgraph.refresh.engines import cypher_parameters
from trustgraph.replica.follower import Follower
from trustgraph.reports.inference import Changes
from trustgraph.runtime.local_viewpoint import LocalViewpoint
from trustgraph.schema.methods import METHODS
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.cypher_engine import method_query
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred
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
    if "verdicts" in (stored := query.reads(parameters)) and store.verdicts_at is None:
        raise InputError("That goes by the stored verdicts: run `trustgraph refresh` or `standing --write` first.")

    def run(tx: Transaction) -> tuple[pd.DataFrame, list[Any]]:
        freshness = library_query("freshness").rows(tx, {})[1] if stored else []
        return query.run(tx, parameters), freshness

    table, freshness = store.ask(run)
    for value, at, current, renew in freshness:
        if value in stored and at and not current:
            read = f"This reads {value} as stored at {at:%Y-%m-%d %H:%M:%S} UTC"
            if current is None:
                log.info("%s. Only a trigger or `status` can tell whether that is stale.", read)
            else:
                log.warning("%s, which is stale: run `%s`.", read, renew)
    return table


def query_text(store: Store, name: str, parameters: dict[str, Any]) -> str:
    query = library_query(name)
    return store.ask(lambda tx: query.for_browser(tx, parameters))


def trusted(follower: Follower, user: Id, limit: int, check: bool) -> pd.DataFrame:
    store = Store.open(follower.gateway)
    table = store.ask(lambda tx: library_query("trusted").run(tx, {"user": user, "limit": limit}))
    if check and store.settings:
        pending = _pending_changes(follower, store, store.settings, as_id(user))
        if pending != Changes():
            log.warning("This list is stale: `refresh` would add %d, change %d and remove %d.", *astuple(pending))
    return table.astype({"user": str, "weight": float, "kind": str, "opposition": float})


def _pending_changes(follower: Follower, store: Store, settings: InferenceSettings, user: str) -> Changes:
    """What a refresh would write for this user. A local method reads only their surroundings."""
    if METHODS[settings.method].local:
        view = store.ask(partial(LocalViewpoint, settings=settings, source=user))
        users, method = view.users, view.method
    else:
        replica = follower.current().replica
        users, method = replica.users, method_for(replica.graph, settings)
    source = users.index.positions(user)
    stored = store.ask(lambda tx: read_inferred(tx, users, source)[0])
    return differences(stored, method.edges(source), settings.tolerance).changes


def own_query(store: Store, text: str, parameters: dict[str, Any] | None) -> pd.DataFrame:
    text, parameters = checked("The query", text, str), checked("parameters", parameters or {}, dict[str, Any])
    columns, rows = store.gateway.read_only(text, parameters)
    return pd.DataFrame(rows, columns=columns)


def inference_query(follower: Follower, users: Id | Iterable[Any], changes: Mapping[str, Any]) -> str:
    store = Store.open(follower.gateway)
    settings, ids = (store.settings or InferenceSettings()).updated(**changes), as_ids(users)
    if not METHODS[settings.method].cypher:
        raise InputError(f"The method {settings.method} has no Cypher.")
    replica = follower.current().replica
    known, graph = replica.users, replica.graph
    parameters = cypher_parameters(settings, method_for(graph, settings), settings.tolerance)
    sources = store.mapping.stored_ids(known.index.ids[known.index.positions(ids)])
    return pastable(method_query(settings, store.mapping), parameters | {"sources": sources}, store.mapping)
