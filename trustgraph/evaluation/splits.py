"""Seeded ways to cut data into a training part and a test part."""

from typing import Literal

import numpy as np

from trustgraph.core.checks import Seed, checked, number, whole
from trustgraph.core.errors import InputError
from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import row_of_cells
from trustgraph.models.base import seen
from trustgraph.models.holdout import Split, hold_out

__all__ = ["SPLITS", "Split", "k_fold", "make_splits", "new_user_split", "random_split"]

SPLITS = ("random", "k-fold", "new-user")


def random_split(data: Matrices, test_share: float = 0.2, seed: int = 0) -> Split:
    """Hold out a random share of the user-item pairs."""
    pairs = seen(data).nnz
    return hold_out(data, _places(pairs, seed) < _test_size(pairs, test_share, "ratings or events"))


def k_fold(data: Matrices, folds: int = 5, seed: int = 0) -> list[Split]:
    """Splits that between them hold out each pair once."""
    folds = checked("folds", folds, whole(ge=2, le=100))
    pairs = seen(data).nnz
    if pairs < folds:
        raise InputError(f"{pairs:,} ratings or events are too few for {folds} folds.")
    fold_of_pair = _places(pairs, seed) % folds
    return [hold_out(data, fold_of_pair == fold) for fold in range(folds)]


def new_user_split(data: Matrices, test_share: float = 0.2, seed: int = 0) -> Split:
    """Hold out every pair of a random share of the users. They keep their edges."""
    owners, owner_of_pair = np.unique(row_of_cells(seen(data)), return_inverse=True)
    new = _places(len(owners), seed) < _test_size(len(owners), test_share, "users with ratings or events")
    return hold_out(data, new[owner_of_pair])


def make_splits(
    data: Matrices, split: str = "random", *, test_share: float = 0.2, folds: int = 5, seed: int = 0
) -> list[Split]:
    """The splits of one of the kinds in `SPLITS`."""
    split = checked("split", split, Literal[SPLITS])
    if split == "k-fold":
        return k_fold(data, folds, seed)
    return [(random_split if split == "random" else new_user_split)(data, test_share, seed)]


def _places(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(checked("seed", seed, Seed)).permutation(count)


def _test_size(count: int, test_share: float, what: str) -> int:
    test_share = checked("test_share", test_share, number(gt=0, le=0.99))
    if count < 2:
        raise InputError(f"A split needs at least 2 {what}, and the data has {count}.")
    return min(max(1, round(count * test_share)), count - 1)
