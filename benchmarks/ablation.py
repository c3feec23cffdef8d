"""What each of the Recommender's signals is worth: how much worse a blend does when it is fitted without it.

    python -m benchmarks.ablation

It uses validation data only, cut from the training part of each set's random split. Blends are fitted on half of the
users and measured on the other half, in turn. Signals of time are measured on CiaoDVD's first 70%.
"""

from dataclasses import replace

import numpy as np

from benchmarks import datasets
from benchmarks.common import show_table
from trustgraph import Recommender, with_inferred
from trustgraph.evaluation.splits import random_split, time_split
from trustgraph.models.recommender.blends import GROUPS
from trustgraph.models.recommender.lists import search as list_search
from trustgraph.models.recommender.lists import signals as list_signals
from trustgraph.models.recommender.lists.factors import fit_lists
from trustgraph.models.recommender.raters import Raters
from trustgraph.models.recommender.ratings import search as rating_search
from trustgraph.models.recommender.ratings import signals as rating_signals
from trustgraph.models.recommender.validation import validation_splits
from trustgraph.models.recommender.votes import edge_weights

SEED = 7


def list_losses(splits, fits, edges, half_life):
    """For each signal, the largest share of NDCG@10 that any group of users loses."""
    names, losses = list(list_signals.SIGNALS), {name: [] for name in list_signals.BLENDED}
    samples = [
        list_search.ValidationUsers(list_signals.Crowd(fit, edges, half_life), split.relevant(), len(splits), SEED)
        for fit, split in zip(fits, splits, strict=True)
    ]

    def ndcg(table, without):
        kept = [name for name in names if name != without]
        values = table.values[..., [names.index(name) for name in kept]]
        terms = table.log_terms * np.float32([name != without for name in list_signals.POWERS])
        columns = vars(replace(table, values=values, log_terms=terms)).values()
        halves = [list_search.Candidates(*(column[table.users % 2 == half] for column in columns)) for half in (0, 1)]
        return sum(
            tested.ndcg(list_search._scores(tested, kept, list_search._fit(fitted, kept, len(kept))[0])).sum()
            for fitted, tested in (halves, halves[::-1])
        )

    for group in GROUPS:
        rows = [sample.candidates(batch, names) for sample in samples for batch in sample.batches[group]]
        if rows and list_search._enough(table := list_search.Candidates(*map(np.concatenate, zip(*rows, strict=True)))):
            whole = ndcg(table, None)
            for name, found in losses.items():
                found.append(1 - ndcg(table, name) / whole)
    return {name: f"{max(found):.1%}" for name, found in losses.items()}


def rating_losses(splits, fits, edges, settings):
    """For each signal, the rise in RMSE."""
    names = list(rating_signals.SIGNALS)
    trials = [
        (rating_signals.fit_terms(s.train.ratings, fit), fit, s.test) for fit, s in zip(fits, splits, strict=True)
    ]
    held = rating_search.HeldRatings(trials, edges, SEED)
    everything = held.values(names, settings)

    def rmse(without):
        values, misses = everything * [name != without for name in names], held.truth.copy()
        prior, free = np.array([rating_search.STOCK_BLEND.get(name, 0) for name in names]), (-np.inf, np.inf)
        for fitted in (held.users % 2 == 0, held.users % 2 == 1):
            shared = rating_search._regress(values[fitted], held.truth[fitted], prior, values, free)
            for group in (held.groups == place for place in range(len(GROUPS))):
                own = rating_search._regress(values[fitted & group], held.truth[fitted & group], shared, values, free)
                misses[~fitted & group] -= values[~fitted & group] @ own
        return held.rmse(misses)

    return {name: f"{rmse(name) - rmse(None):.4f}" for name in names}


def main():
    lists, ratings = {}, {}
    for name in ("filmtrust", "ciaodvd", "epinions-core", "epinions-665k", "ciaodvd by time"):
        data, by_time = with_inferred(datasets.matrices(name.split()[0])), name.endswith("time")
        train = (time_split(data, 0.3) if by_time else random_split(data)).train
        settings, splits = Recommender().fit(train).report.settings, validation_splits(train, SEED, by_time)
        raters = Raters.of(train, must_be_sure=True).within(settings["budget"])
        fitted = splits, [fit_lists(split.train, settings, raters, SEED) for split in splits], edge_weights(train)
        lists[name] = list_losses(*fitted, settings["half_life"])
        if not by_time:
            ratings[name] = rating_losses(*fitted, settings)
    for title, losses in (("Lists: NDCG@10 lost", lists), ("Ratings: RMSE gained", ratings)):
        rows = [[signal, *(column[signal] for column in losses.values())] for signal in losses["filmtrust"]]
        show_table(title, ["without", *losses], rows)


if __name__ == "__main__":
    main()
