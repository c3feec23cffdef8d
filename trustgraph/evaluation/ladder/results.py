"""What one model did on the test part of one split, rating by rating and list by list."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import row_of_cells
from trustgraph.evaluation import metrics
from trustgraph.evaluation.splits import Split
from trustgraph.models.base import Model
from trustgraph.models.history import seen
from trustgraph.models.recommender.blends import FEW, GROUPS

# Each group's fewest and most training ratings.
REPORTED_GROUPS = {"all users": (0, np.inf), GROUPS["few"]: (1, FEW - 1), GROUPS["none"]: (0, 0)}


@dataclass(frozen=True)
class SplitResults:
    """`ratings` has user, known and error. `lists` has user, known, ndcg and recall. `known` counts training pairs."""

    ratings: pd.DataFrame
    lists: pd.DataFrame
    listed: np.ndarray


def in_group(rows: pd.DataFrame, group: str) -> np.ndarray:
    return rows["known"].between(*REPORTED_GROUPS[group]).to_numpy()


def outcome(
    model: Model,
    split: Split,
    n: int = 10,
    liked: float | None = None,
    list_users: int | None = None,
    seed: int = 0,
    variety: float = 0,
) -> SplitResults:
    """Test a model that was fitted on `split.train`. Users with a relevant held-out item get a list of `n`."""
    known = np.diff(seen(split.train).indptr)
    raters, errors = (
        (row_of_cells(split.test), metrics.errors(model, split.test)) if model.predicts else (np.empty(0, int), [])
    )
    relevant = split.relevant(liked)
    users = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(relevant.indptr)))[:list_users])
    listed = model.top_positions(users, min(n, len(model.items)), variety=variety)[0]
    gains = {"ndcg": metrics.ndcg(listed, relevant[users]), "recall": metrics.recall(listed, relevant[users])}
    return SplitResults(
        pd.DataFrame({"user": raters, "known": known[raters], "error": np.asarray(errors, dtype=float)}),
        pd.DataFrame({"user": users, "known": known[users], **gains}),
        listed,
    )
