"""Every signal's value at any pairs."""

import numpy as np

from trustgraph.compute.threads import one_blas_thread, spans, threaded
from trustgraph.models.recommender.learned import Learned
from trustgraph.models.recommender.lists.scores import Columns, UserBatch
from trustgraph.models.recommender.lists.signals import POWERS, SIGNALS
from trustgraph.models.recommender.ratings import signals as rating_signals

_USERS_PER_BATCH = 512


def signals_at(columns: Columns, learned: Learned, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
    """Signals are quickest where a user's pairs lie together, so the pairs are sorted, and put back at the end."""
    order = np.argsort(users, kind="stable")
    users, items = users[order], items[order]
    distinct, places = np.unique(users, return_inverse=True)

    def of_batch(span: tuple[int, int]) -> np.ndarray:
        batch, own = UserBatch(columns, distinct[slice(*span)]), slice(*np.searchsorted(places, span))
        return np.array([batch.values(name, places[own] - span[0], items[own]) for name in SIGNALS])

    with one_blas_thread():
        parts = [np.empty((len(SIGNALS), 0)), *threaded(of_batch, spans(len(distinct), _USERS_PER_BATCH))]
    found = dict(zip(SIGNALS, np.hstack(parts), strict=True)) | dict(
        zip(POWERS, columns.logarithms[:, items], strict=True)
    )
    if learned.ratings:
        asked = rating_signals.Asked(learned.ratings, learned.lists, learned.edges, users, items)
        named = (name for name in rating_signals.SIGNALS if name != rating_signals.Offset.name)
        found |= {f"rating_{name}": asked.values(name) if len(users) else users for name in named}
    back = np.argsort(order)
    return {name: values[back].astype(float) for name, values in found.items()}
