"""Ways to cut data into a training part and a test part."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import empty_csr, keep_cells, row_of_cells
from trustgraph.core.checks import Seed, checked, number, whole
from trustgraph.core.dates import is_dated
from trustgraph.core.errors import InputError
from trustgraph.core.words import counted
from trustgraph.inference.graph import SIGNS
from trustgraph.models.base import require_matrices
from trustgraph.models.history import seen, seen_at
from trustgraph.models.holdout import Split, hold_out, hold_out_between, time_at
from trustgraph.schema.matrices import Matrices

__all__ = ["SPLITS", "Split", "k_fold", "make_splits", "new_user_split", "own_split", "random_split", "time_split"]

SPLITS = ("time", "random", "k-fold", "new-user")


def time_split(data: Matrices, test_share: float = 0.2) -> Split:
    """Hold out the newest share of the pairs. Statements from then on go too, and with them what was inferred."""
    times, share = seen_at(data), _share(test_share)
    if len(np.unique(times[~np.isnan(times)])) < 2:
        raise InputError("A split by time needs ratings or events with different times; choose another split.")
    start = time_at(times, 1 - share)
    split = hold_out_between(data, start)
    earlier = {sign: keep_cells(getattr(data, sign), ~(data.times_of(sign) >= start)) for sign in SIGNS}
    if all(earlier[sign].nnz == getattr(data, sign).nnz for sign in SIGNS):
        return split
    return replace(split, train=replace(split.train, **earlier, inferred=empty_csr(data.trust.shape), settings=None))


def random_split(data: Matrices, test_share: float = 0.2, seed: int = 0) -> Split:
    """Hold out a random share of the user-item pairs."""
    pairs = seen(data).nnz
    return hold_out(_timeless(data), _places(pairs, seed) < _test_size(pairs, test_share, "ratings or events"))


def k_fold(data: Matrices, folds: int = 5, seed: int = 0) -> list[Split]:
    """Splits that between them hold out each pair once."""
    folds = checked("folds", folds, whole(ge=2, le=100))
    pairs = seen(data).nnz
    if pairs < folds:
        raise InputError(f"{pairs:,} ratings or events are too few for {folds} folds.")
    fold_of_pair = _places(pairs, seed) % folds
    return [hold_out(_timeless(data), fold_of_pair == fold) for fold in range(folds)]


def new_user_split(data: Matrices, test_share: float = 0.2, seed: int = 0) -> Split:
    """Hold out every pair of a random share of the users. They keep their edges."""
    owners, owner_of_pair = np.unique(row_of_cells(seen(data)), return_inverse=True)
    new = _places(len(owners), seed) < _test_size(len(owners), test_share, "users with ratings or events")
    return hold_out(_timeless(data), new[owner_of_pair])


def own_split(data: Matrices, test: Matrices | pd.DataFrame) -> Split:
    """Train on all of `data`, and test on the ratings and events of `test`, whose users and items may be new."""
    test = Matrices.from_frames(ratings=test) if isinstance(test, pd.DataFrame) else test
    require_matrices(test)
    if not (test.ratings.nnz or test.events.nnz) or test.trust.nnz or test.distrust.nnz:
        raise InputError("A test set must hold ratings or events, and no statements.")
    if not (data.items.match(test.items.ids) >= 0).any():
        raise InputError(
            f"The test set shares no item with the training data: it has ids such as {test.items.ids[0]!r}. "
            "Spell the ids alike, and check which column holds the item."
        )
    users, items = data.users.merged(test.users), data.items.merged(test.items)
    train, test = data.on(users, items), test.on(users, items)
    if (both := seen(train).multiply(seen(test)).tocoo()).nnz:
        raise InputError(
            f"The training data holds {counted(both.nnz, 'pair')} of the test set, such as {users.ids[both.row[0]]!r} "
            f"with {items.ids[both.col[0]]!r}: take them out of one of the two."
        )
    earlier, later = (times[~np.isnan(times)] for times in map(seen_at, (train, test)))
    if len(earlier) and len(later) and np.median(later) < np.quantile(earlier, 0.9):
        train = _timeless(train)
    return Split(train, test.ratings, seen(test))


def usual_split(data: Matrices) -> str:
    """Hiding at random flatters, as a model then learns from what came after the test."""
    return "time" if is_dated(seen_at(data)) else "random"


def make_splits(
    data: Matrices, split: str | None = None, *, test_share: float = 0.2, folds: int = 5, seed: int = 0
) -> list[Split]:
    """The splits of one of the kinds in `SPLITS`: by default by time if the data is dated, and else at random."""
    split = checked("split", usual_split(data) if split is None else split, Literal[SPLITS])
    if split == "k-fold":
        return k_fold(data, folds, seed)
    if split == "time":
        return [time_split(data, test_share)]
    return [(random_split if split == "random" else new_user_split)(data, test_share, seed)]


def _timeless(data: Matrices) -> Matrices:
    """Pairs from any time are to be found, so the model must not aim at the present."""
    return replace(data, times={sign: data.times[sign] for sign in SIGNS if sign in data.times})


def _places(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(checked("seed", seed, Seed)).permutation(count)


def _share(test_share: float) -> float:
    return checked("test_share", test_share, number(gt=0, le=0.99))


def _test_size(count: int, test_share: float, what: str) -> int:
    test_share = _share(test_share)
    if count < 2:
        raise InputError(f"A split needs at least 2 {what}, and the data has {count}.")
    return min(max(1, round(count * test_share)), count - 1)
