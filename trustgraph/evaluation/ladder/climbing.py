"""Does trust help? One model, fitted with more and more kinds of edge, and tested on the same held-out data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from trustgraph.compute.sparse import empty_csr
from trustgraph.core.checks import Count, Number, checked, number, whole
from trustgraph.core.dates import is_dated
from trustgraph.core.errors import InputError
from trustgraph.core.progress import Advance, task
from trustgraph.evaluation.ladder.attacks import attacked
from trustgraph.evaluation.ladder.report import BASELINE, LATELY, NO_TRUST, OWN_SPLIT, Evaluation, summarise
from trustgraph.evaluation.ladder.results import SplitResults, outcome
from trustgraph.evaluation.splits import Split, make_splits, own_split, usual_split
from trustgraph.inference import with_inferred
from trustgraph.models.base import Model, require_matrices
from trustgraph.models.baselines.biases import Biases
from trustgraph.models.baselines.popularity import MostRatedLately, Popularity
from trustgraph.models.catalog import make_model
from trustgraph.models.history import seen_at
from trustgraph.schema.matrices import Matrices

# Each rung above the baseline, and the kind of edge that it adds.
RUNGS = {NO_TRUST: None, "direct trust": "trust", "plus inferred": "inferred", "plus distrust": "distrust"}
# By rung, a model and what it was fitted on.
Fitted = dict[str, tuple[Model, Matrices]]


def evaluate(
    data: Matrices,
    model: str | Model = "recommender",
    split: str | None = None,
    *,
    test: Matrices | pd.DataFrame | None = None,
    test_share: float = 0.2,
    folds: int = 5,
    n: int = 10,
    liked: float | None = None,
    list_users: int | None = None,
    variety: float = 0,
    attacks: int = 0,
    seed: int = 0,
) -> Evaluation:
    """Test whether trust helps a model, by fitting it with more and more kinds of edge.

    Trust is inferred first, unless the data has it. Inference reads no ratings, so the test part reaches no model.

    Args:
        data: The ratings, events and statements.
        model: A model's name, or a model whose settings are copied.
        split: "time" holds out the newest pairs, "random" any, "k-fold" each pair once, and "new-user" all pairs of
            some users. By default it is "time" for dated data, and else "random".
        test: Your own test ratings or `Matrices`, in place of a split. A pair that is also in training is refused.
        test_share: The share to hold out.
        folds: How many folds "k-fold" has.
        n: The length of a list.
        liked: A list should find the held-out events, and the ratings of at least this. By default it is the
            median.
        list_users: Measure lists on a sample of so many users, to save time.
        variety: As in `recommend`, to see what it does to accuracy and coverage.
        attacks: How many times to try each attack by fake raters.
        seed: The seed of every random choice.

    Returns:
        The accuracy at each step, with intervals, and a verdict in words.

    Raises:
        InputError: If an argument can't be used.

    Example:
        >>> result = tg.evaluate(graph.matrices(), split="random")
        >>> "NDCG@10" in set(result.table["measure"])
        True
    """
    require_matrices(data)
    data.require_shared_users()
    model = model if isinstance(model, Model) else make_model(model, seed=seed)
    n = checked("n", n, whole(ge=1, le=1000))
    liked = checked("liked", liked, Number | None)
    list_users = checked("list_users", list_users, Count | None)
    variety = checked("variety", variety, number(ge=0, le=1))
    attacks = checked("attacks", attacks, whole(ge=0, le=100))
    if test is None:
        split = usual_split(data) if split is None else split
        splits = make_splits(data, split, test_share=test_share, folds=folds, seed=seed)
    elif split is None:
        split, splits = OWN_SPLIT, [own_split(data, test)]
    else:
        raise InputError("Give a split or a test set, not both.")
    edges = splits[0].train  # All folds have the same.
    if edges.settings is None:
        edges = with_inferred(edges, data.settings)

    measure = partial(outcome, n=n, liked=liked, list_users=list_users, seed=seed, variety=variety)
    with task("Evaluating", len(splits) * len(RUNGS)) as advance:
        first, fitted = _climb(model, edges, splits[0], measure, advance, keep_models=attacks > 0)
        climbs = [first, *(_climb(model, edges, part, measure, advance)[0] for part in splits[1:])]
    outcomes = {rung: [climb[rung] for climb in climbs] for rung in first}
    missing = [rung for rung, kind in RUNGS.items() if kind and not getattr(edges, kind).nnz]
    found = summarise(model.name, split, n, len(edges.items), outcomes, missing)
    return replace(found, attacks=attacked(fitted, attacks, n, seed)) if attacks else found


def _climb(
    model: Model,
    edges: Matrices,
    split: Split,
    test: Callable[[Model, Split], SplitResults],
    advance: Advance,
    keep_models: bool = False,
) -> tuple[dict[str, SplitResults], Fitted]:
    """Each rung's outcome on one split. A rung that adds no edges repeats the one below.

    The models that it keeps are those to attack: the baseline, the one with no trust, and the highest.
    """
    nothing = empty_csr(edges.trust.shape)
    train = replace(split.train, trust=nothing, inferred=nothing, distrust=nothing, settings=edges.settings)
    baseline = Popularity().fit(train)
    outcomes = {BASELINE: test(baseline, split)}
    kept: Fitted = {BASELINE: (baseline, train)} if keep_models else {}
    if is_dated(seen_at(train)):
        outcomes[LATELY] = test(MostRatedLately().fit(train), split)
    if train.ratings.nnz:
        biases = outcome(Biases().fit(train), split, list_users=0)
        outcomes = {rung: replace(lists, ratings=biases.ratings) for rung, lists in outcomes.items()}
    for rung, kind in RUNGS.items():
        added = {kind: getattr(edges, kind)} if kind else {}
        if all(some.nnz for some in added.values()):
            train = replace(train, **added)
            fitted = model.fresh().fit(train)
            reached = test(fitted, split)
            if keep_models:
                kept = {name: kept[name] for name in (BASELINE, NO_TRUST) if name in kept} | {rung: (fitted, train)}
        outcomes[rung] = reached
        advance(1)
    return outcomes, kept
