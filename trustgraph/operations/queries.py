"""Run the analysts' library."""

from typing import Any

import pandas as pd

from trustgraph.core.ids import Id
from trustgraph.store.library import library, library_query
from trustgraph.store.state import Store


def list_queries() -> pd.DataFrame:
    def spelled(defaults: dict[str, Any]) -> str:
        return " ".join(name if value is None else f"{name}={str(value).lower()}" for name, value in defaults.items())

    rows = [(query.name, spelled(query.defaults), query.question) for query in library().values()]
    return pd.DataFrame(rows, columns=["name", "parameters", "question"])


def run_query(store: Store, name: str, parameters: dict[str, Any]) -> pd.DataFrame:
    query = library_query(name)
    return store.ask(lambda tx: query.run(tx, parameters))


def query_text(store: Store, name: str, parameters: dict[str, Any]) -> str:
    query = library_query(name)
    return store.ask(lambda tx: query.for_browser(tx, parameters))


def trusted(store: Store, user: Id, limit: int = 0) -> pd.DataFrame:
    table = run_query(store, "trusted", {"user": user, "limit": limit})
    return table.astype({"user": str, "weight": float, "kind": str, "opposition": float})
