"""From a model's scores to lists: each user's best unseen items, and what they rest on."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells, rows_of
from trustgraph.compute.threads import one_blas_thread, spans, threaded
from trustgraph.core.checks import checked
from trustgraph.core.ids import Ids, as_id, as_ids
from trustgraph.core.progress import task

OWN, CIRCLE, POPULARITY = "own", "circle", "popularity"


class Ranking(NamedTuple):
    """For some users. `best(n)` gives each one's best items, leaving out those whose `scores` were set to -inf.

    Only then, and only for those items, must `scores` be final. `basis` takes places among the users, and items.
    """

    scores: np.ndarray
    best: Callable[[int], np.ndarray]
    basis: Callable[[np.ndarray, np.ndarray], np.ndarray]


def best_unseen(
    ranking: Callable[[np.ndarray], Ranking],
    require_finite: Callable[[np.ndarray], None],
    seen: csr_array,
    users: np.ndarray,
    n: int,
    barred: np.ndarray | None,
    with_basis: bool,
    scores_per_chunk: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each user: their best items, padded with -1, the scores and, if asked for, the bases."""
    best, best_scores = np.empty((len(users), n), dtype=np.int32), np.empty((len(users), n))
    bases = np.empty((len(users), n if with_basis else 0), object)

    def rank(span: tuple[int, int]) -> int:
        chunk = slice(*span)
        with np.errstate(all="ignore"):
            scores, best_of, basis = ranking(users[chunk])
        require_finite(scores)
        own = rows_of(seen, users[chunk])
        scores[row_of_cells(own), own.indices] = -np.inf
        if barred is not None:
            scores[:, barred] = -np.inf
        best[chunk] = best_of(n)
        best_scores[chunk] = np.take_along_axis(scores, best[chunk], axis=1)
        require_finite(best_scores[chunk][listed := best[chunk] >= 0])
        if with_basis and listed.any():
            bases[chunk][listed] = basis(np.nonzero(listed)[0], best[chunk][listed])
        return len(scores)

    chunks = spans(len(users), max(1, scores_per_chunk // seen.shape[1]))
    if len(chunks) == 1:
        rank(chunks[0])
    elif chunks:
        with task("Ranking items", len(users)) as advance, one_blas_thread():
            for done in threaded(rank, chunks):
                advance(done)
    return best, best_scores, bases


def lists_table(columns: dict[str, np.ndarray]) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    return table.astype({"item": str, "basis": str} | ({} if table["user"].isna().any() else {"user": str}))


def asked_users(users: Ids, on_unknown: str) -> list[Any]:
    """Distinct ids in their order. Where the unknown are served, a missing one is None, for an anonymous user."""
    if checked("on_unknown", on_unknown, Literal["error", "popular"]) == "error":
        return list(dict.fromkeys(as_ids(users)))
    given = users if isinstance(users, Iterable) and not isinstance(users, str | bytes) else [users]
    return list(dict.fromkeys(None if pd.isna(user) is True else as_id(user) for user in given))
