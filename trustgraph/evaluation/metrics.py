"""Measures of predicted ratings and of lists, and paired intervals for the difference between two models."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.models.base import Model
from trustgraph.models.gains import hits, ndcg

__all__ = ["Difference", "coverage", "errors", "mae", "ndcg", "paired_difference", "recall", "rmse"]


def errors(model: Model, test: csr_array) -> np.ndarray:
    """Predicted minus true rating, for each stored cell of `test`, which is on the model's indexes."""
    return model.predict_positions(row_of_cells(test), test.indices) - test.data


def mae(errors: np.ndarray) -> float:
    return float(np.abs(errors).mean())


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.square(errors).mean()))


def recall(lists: np.ndarray, relevant: csr_array) -> np.ndarray:
    """The share of each row's relevant items that its list holds."""
    return hits(lists, relevant).sum(axis=1) / np.maximum(np.diff(relevant.indptr), 1)


def coverage(lists: np.ndarray, items: int) -> float:
    """The share of all items that some list holds."""
    return len(np.unique(lists[lists >= 0])) / items


@dataclass(frozen=True)
class Difference:
    """After minus before, with its confidence interval. The ends are NaN where there are too few users for one."""

    change: float
    low: float
    high: float


def paired_difference(
    before: np.ndarray, after: np.ndarray, users: np.ndarray, *, root: bool = False, confidence: float = 0.95
) -> Difference:
    """The change in the mean of paired values; with `root`, in its square root, as for RMSE from squared errors.

    `users` names the owner of each value. One user's values aren't independent, so the t interval is over users:
    each contributes the sum of their values' first-order effects on the change.
    """
    from scipy.special import stdtrit

    def measure(values: np.ndarray) -> tuple[float, np.ndarray]:
        mean = float(values.mean())
        if not root or mean == 0:
            return mean, values - mean
        return mean**0.5, (values - mean) / (2 * mean**0.5)

    (old, old_effects), (new, new_effects) = measure(before), measure(after)
    effects = np.bincount(np.unique(users, return_inverse=True)[1], new_effects - old_effects) / len(users)
    count = len(effects)
    if count < 2:
        return Difference(new - old, np.nan, np.nan)
    margin = float(stdtrit(count - 1, (1 + confidence) / 2) * np.sqrt(effects @ effects * count / (count - 1)))
    return Difference(new - old, new - old - margin, new - old + margin)
