"""The owner's own properties of users. No replica holds them, so they are read when they are to be shown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from trustgraph.core.names import Names, no_names
from trustgraph.store.columns import read_node_columns
from trustgraph.store.gateway import Transaction, plain_values
from trustgraph.store.state import Store


def read_properties(tx: Transaction, ids: Sequence[str], keys: Sequence[str] | None) -> pd.DataFrame:
    """By id, these or all. Where there are several labels of user, `labels` says which each has."""
    found, labels = _read(tx, ids, keys), tx.mapping.labels("user")
    table = pd.DataFrame(list(map(dict, plain_values(found["entries"]))), found["ids"], dtype=object)
    table = table.drop(columns=tx.mapping.user_id, errors="ignore") if keys is None else table
    return table.assign(labels=found["labels"]) if len(labels) > 1 and "labels" not in table else table


def names_in(store: Store) -> Names:
    return partial(_names, store) if store.mapping.user_name else no_names


def _names(store: Store, ids: Iterable[str]) -> Mapping[str, str]:
    asked = list(dict.fromkeys(ids))
    with store.gateway.even_if_closed() as gateway:
        found = replace(store, gateway=gateway).ask(lambda tx: _read(tx, asked, [tx.mapping.user_name]))
    names = {id: entries[0][1] for id, entries in zip(found["ids"], found["entries"], strict=True) if entries}
    return {id: name for id, name in names.items() if isinstance(name, str) and name.strip() and name != id}


def _read(tx: Transaction, ids: Sequence[str], keys: Sequence[str | None] | None) -> dict[str, list[Any]]:
    stored, labels = tx.mapping.stored_ids(ids), tx.mapping.labels("user")
    return read_node_columns(tx, "nodes/properties", "user", stored, "ids", keys=keys, labels=labels)
