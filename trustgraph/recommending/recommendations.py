"""Lists, stored as RECOMMENDED edges."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_ids
from trustgraph.core.progress import task
from trustgraph.inference.methods import batches
from trustgraph.store.gateway import in_halves
from trustgraph.store.inferred import replace_recommended
from trustgraph.store.state import Store, set_state


def write_recommendations(store: Store, table: pd.DataFrame, users: Id | Iterable[Any] | None) -> int:
    if not isinstance(table, pd.DataFrame) or not {"user", "item", "score"} <= set(table.columns):
        raise InputError("Give the result of `recommend`: a DataFrame with the columns user, item and score.")
    lists: dict[str, tuple[list[str], list[float]]] = {
        user: ([], []) for user in as_ids([] if users is None else users)
    }
    for user, item, score in zip(
        as_ids(table["user"]), as_ids(table["item"]), table["score"].astype(float), strict=True
    ):
        items, scores = lists.setdefault(user, ([], []))
        items.append(item)
        scores.append(score)
    rows = [(user, *columns) for user, columns in lists.items()]

    def write(some: list[Any]) -> int:
        return store.write(partial(replace_recommended, lists=some))

    written = 0
    if rows and not store.wrote_lists:
        store.prepare().write(lambda tx: set_state(tx, wrote_lists=True))
    with task("Writing recommendations", len(rows)) as advance:
        for batch in batches(np.arange(len(rows)), np.array([len(items) for _, items, _ in rows], np.int64)):
            written += sum(in_halves(write, [rows[at] for at in batch]))
            advance(len(batch))
    return written
