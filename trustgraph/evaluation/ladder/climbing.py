"""Does trust help? One model, fitted with more and more kinds of edge, and tested on the same held-out data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from trustgraph.core.checks import Count, Number, checked, whole
from trustgraph.core.matrices import Matrices
from trustgraph.core.progress import Advance, task
from trustgraph.core.sparse import empty_csr
from trustgraph.evaluation.ladder.report import BASELINE, NO_TRUST, Evaluation, summarise
from trustgraph.evaluation.ladder.results import SplitResults, outcome
from trustgraph.evaluation.splits import Split, make_splits
from trustgraph.inference import with_inferred
from trustgraph.models.base import Model, require_matrices
from trustgraph.models.baselines.biases import Biases
from trustgraph.models.baselines.popularity import Popularity
from trustgraph.models.catalog import make_model

# Each rung above the baseline, and the kind of edge that it adds.
RUNGS = {NO_TRUST: None, "direct trust": "trust", "plus inferred": "inferred", "plus distrust": "distrust"}


def evaluate(
    data: Matrices,
    model: str | Model = "recommender",
    split: str = "random",
    *,
    test_share: float = 0.2,
    folds: int = 5,
    n: int = 10,
    liked: float | None = None,
    list_users: int | None = None,
    seed: int = 0,
) -> Evaluation:
    """Measure a model on each rung of the ladder, from popularity or biases up to all edges.

    `model` is a name, or a model whose settings are copied. `split` is "random", "k-fold" or "new-user". A list of
    `n` should find the held-out events, and the held-out ratings of at least `liked`, by default the median.
    `list_users` measures lists on a sample of so many users. Trust is inferred first, unless `data` already has it;
    inference reads no ratings, so the test part reaches no model.
    """
    require_matrices(data)
    data.require_shared_users()
    model = model if isinstance(model, Model) else make_model(model, seed=seed)
    n = checked("n", n, whole(ge=1, le=1000))
    liked = checked("liked", liked, Number | None)
    list_users = checked("list_users", list_users, Count | None)
    splits = make_splits(data, split, test_share=test_share, folds=folds, seed=seed)
    if data.settings is None:
        data = with_inferred(data)

    test = partial(outcome, n=n, liked=liked, list_users=list_users, seed=seed)
    with task("Evaluating", len(splits) * len(RUNGS)) as advance:
        climbs = [_climb(model, data, part, test, advance) for part in splits]
    outcomes = {rung: [climb[rung] for climb in climbs] for rung in (BASELINE, *RUNGS)}
    missing = [rung for rung, kind in RUNGS.items() if kind and not getattr(data, kind).nnz]
    return summarise(model.name, split, n, len(data.items), outcomes, missing)


def _climb(
    model: Model, data: Matrices, split: Split, test: Callable[[Model, Split], SplitResults], advance: Advance
) -> dict[str, SplitResults]:
    """Each rung's outcome on one split. A rung that adds no edges repeats the one below."""
    nothing = empty_csr(data.trust.shape)
    train = replace(split.train, trust=nothing, inferred=nothing, distrust=nothing, settings=data.settings)
    outcomes = {BASELINE: test(Popularity().fit(train), split)}
    if train.ratings.nnz:
        biases = outcome(Biases().fit(train), split, list_users=0)
        outcomes[BASELINE] = replace(outcomes[BASELINE], ratings=biases.ratings)
    for rung, kind in RUNGS.items():
        added = {kind: getattr(data, kind)} if kind else {}
        if all(edges.nnz for edges in added.values()):
            train = replace(train, **added)
            reached = test(model.fresh().fit(train), split)
        outcomes[rung] = reached
        advance(1)
    return outcomes
