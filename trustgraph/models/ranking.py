"""From a model's scores to lists: each user's best unseen items, and what they rest on."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, row_of_cells
from trustgraph.compute.threads import one_blas_thread, spans, threaded
from trustgraph.core.checks import checked
from trustgraph.core.errors import InputError
from trustgraph.core.ids import IdIndex, Ids, as_id, as_ids, composed
from trustgraph.core.progress import task

OWN, CIRCLE, POPULARITY = "own", "circle", "popularity"
# Items for everybody, or each user's own.
Excluded: TypeAlias = Ids | Mapping[Any, Ids] | pd.DataFrame | None
# A varied list is drawn from so many times as many of the best.
POOL = 10
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
    left_out: csr_array,
    users: np.ndarray,
    n: int,
    barred: np.ndarray | None,
    with_basis: bool,
    scores_per_chunk: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each user: their best items, padded with -1, the scores and, if asked for, the bases.

    `left_out` has a row for each user too.
    """
    best, best_scores = np.empty((len(users), n), dtype=np.int32), np.empty((len(users), n))
    bases = np.empty((len(users), n if with_basis else 0), object)

    def rank(span: tuple[int, int]) -> int:
        chunk = slice(*span)
        with np.errstate(all="ignore"):
            scores, best_of, basis = ranking(users[chunk])
        require_finite(scores)
        own = left_out if len(chunks) == 1 else left_out[chunk]
        scores[row_of_cells(own), own.indices] = -np.inf
        if barred is not None:
            scores[:, barred] = -np.inf
        best[chunk] = best_of(n)
        best_scores[chunk] = np.take_along_axis(scores, best[chunk], axis=1)
        require_finite(best_scores[chunk][listed := best[chunk] >= 0])
        if with_basis and listed.any():
            bases[chunk][listed] = basis(np.nonzero(listed)[0], best[chunk][listed])
        return len(scores)

    chunks = spans(len(users), max(1, scores_per_chunk // left_out.shape[1]))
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


def asked_users(users: Ids | None, on_unknown: str) -> list[Any]:
    """Distinct ids in their order. Where the unknown are served, a missing one is None, for an anonymous user."""
    if checked("on_unknown", on_unknown, Literal["error", "popular"]) == "error":
        return list(dict.fromkeys(as_ids(() if users is None else users)))
    return list(dict.fromkeys(or_visitors(users)))


def or_visitors(users: Any) -> list[Any]:
    """One id or many, with None for each that is missing."""
    given = users if isinstance(users, Iterable) and not isinstance(users, str | bytes) else [users]
    return [as_id(user) if isinstance(user, str) or pd.isna(user) is not True else None for user in given]


def exclusions(exclude: Excluded, asked: list[Any]) -> tuple[list[str], list[list[str]]]:
    """The items to leave out for everybody, and for each of the users. None stands for the anonymous user."""
    if isinstance(exclude, pd.DataFrame):
        if not {"user", "item"} <= set(exclude.columns):
            raise InputError("A frame to exclude needs the columns user and item.")
        exclude = exclude.groupby("user", dropna=False)["item"].agg(list).to_dict()
    if not isinstance(exclude, Mapping):
        return as_ids(() if exclude is None else exclude), []
    own: dict[str | None, list[str]] = {}
    for user, some in zip(or_visitors(exclude), exclude.values(), strict=True):
        own.setdefault(user and composed(user), []).extend(as_ids(some))
    return [], [own.get(user and composed(user), []) for user in asked]


def as_rows(lists: list[list[str]], rows: int, items: IdIndex) -> csr_array:
    """A row for each list, without unknown items."""
    columns = items.match([item for some in lists for item in some])
    owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))[columns >= 0]
    return csr_from(owners, columns[columns >= 0], np.ones(len(owners)), (rows, len(items)))


def with_unrated(
    owners: np.ndarray, columns: list[np.ndarray], unrated: list[str], spared: list[list[str]], n: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Fill each user's list up with items that have no score. `columns` are the item, the score and the basis."""
    room, lowest = n - np.bincount(owners, minlength=len(spared)), np.zeros(len(spared))
    np.minimum.at(lowest, owners, columns[1])
    fills = [
        [item for item in unrated if item not in own][:free] for own, free in zip(map(set, spared), room, strict=True)
    ]
    theirs = np.repeat(np.arange(len(fills)), list(map(len, fills)))
    more = (
        np.array([item for some in fills for item in some], object),
        lowest[theirs],
        np.full(len(theirs), POPULARITY, object),
    )
    order = np.argsort(owners := np.append(owners, theirs), kind="stable")
    return owners[order], [np.append(*both)[order] for both in zip(columns, more, strict=True)]


def varied(users: np.ndarray, items: np.ndarray, best: np.ndarray, n: int, variety: float) -> np.ndarray:
    """For each row of `best`, n of its places in order. A place's chance is as its rank to the power -1/variety.

    The draw goes by the ids of the user and the item, so a list stays the same from one call to the next.
    """
    of_users, of_items = (pd.util.hash_array(ids, categorize=False) for ids in (users, items[best].ravel()))
    mixed = pd.util.hash_array((of_users[:, None] * _MIXER + of_items.reshape(best.shape)).ravel()).reshape(best.shape)
    gumbel = -np.log(-np.log(((mixed >> np.uint64(12)) + 0.5) / 2.0**52))
    keys = np.where(best >= 0, np.log(np.arange(best.shape[1]) + 1) - variety * gumbel, np.inf)
    return np.sort(np.argsort(keys, axis=1, kind="stable")[:, :n], axis=1)
