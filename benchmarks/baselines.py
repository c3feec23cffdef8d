"""The two papers' models on public data, and their times beside Surprise's SVD, as Markdown tables.

    python -m benchmarks.baselines [PART ...]

The parts are filmtrust, neighbours, trustsvd, trustwalker, time and figures; with none, all but figures run. `time`
needs scikit-surprise. `figures` writes to experiment/.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.common import show_table
from benchmarks.datasets import matrices
from trustgraph.compute.sparse import row_of_cells
from trustgraph.evaluation.experiments.running import experiment
from trustgraph.evaluation.metrics import errors, mae, rmse
from trustgraph.evaluation.splits import k_fold, random_split
from trustgraph.inference import with_inferred
from trustgraph.models.catalog import MODELS, make_model
from trustgraph.schema.settings import InferenceSettings

NAMES = [name for name in MODELS if name not in ("recommender", "popularity", "biases")]
INFLUENCE = InferenceSettings(method="influence")


def over_folds(folds, name):
    misses = [errors(make_model(name).fit(fold.train), fold.test) for fold in folds]
    return np.mean([(mae(missed), rmse(missed)) for missed in misses], axis=0)


def covered_errors(model, test):
    """MAE, RMSE and coverage, from one pass."""
    ratings, covered = model.estimate(row_of_cells(test), test.indices)
    missed = ratings.clip(*model.state["scale"]) - test.data
    return mae(missed), rmse(missed), covered.mean()


def filmtrust():
    folds = k_fold(with_inferred(matrices("filmtrust"), method="walk"))
    rows = [[name, *over_folds(folds, name)] for name in ("biases", *NAMES)]
    show_table("FilmTrust, 5 folds, default settings", ["model", "MAE", "RMSE"], rows)


def neighbours():
    data = matrices("filmtrust")
    influence = with_inferred(data, INFLUENCE)
    variants = {
        "stated trust": (data, "none"),
        "linear decay (c = 0)": (with_inferred(data, INFLUENCE.updated(hub_gain=0)), "none"),
        "influence": (influence, "none"),
        "influence, trustee view": (influence, "trustee"),
        "influence, truster view": (influence, "truster"),
    }
    headings = "neighbours", "coverage", "MAE", "RMSE", "MAE, shrink 0", "RMSE, shrink 0"
    rows = [["none (biases)", "0%", *np.tile(over_folds(k_fold(data), "biases"), 2)]]
    for label, (graph, view) in variants.items():
        folds, scores = k_fold(graph), []
        for shrink in (None, 0):
            model = make_model("trustneighbours", reconstruction=view, shrink=shrink)
            scores.append(np.mean([covered_errors(model.fit(fold.train), fold.test) for fold in folds], axis=0))
        rows.append([label, f"{scores[0][2]:.1%}", *scores[0][:2], *scores[1][:2]])
    show_table("TrustNeighbours on FilmTrust, 5 folds", headings, rows)


def trustsvd():
    folds = k_fold(matrices("epinions-665k"))
    rows = [[name, *over_folds(folds, name)] for name in ("biases", "trustsvd")]
    show_table("Epinions 665K, 5 folds, default settings", ["model", "MAE", "RMSE"], rows)


def trustwalker():
    folds = k_fold(matrices("epinions-665k"))
    rows = []
    for follow_back in (False, True):
        scores = {0.0: [], 0.5: []}
        for fold in folds:
            model = make_model("trustwalker", follow_back=follow_back).fit(fold.train)
            # The walks don't depend on `shrink`, so one pass serves both values.
            biases, total, weight = model.evidence(row_of_cells(fold.test), fold.test.indices)
            for shrink, found in scores.items():
                ratings = biases + total / np.where(weight > 0, weight + shrink, 1)
                missed = ratings.clip(*model.state["scale"]) - fold.test.data
                found.append((mae(missed), rmse(missed), (weight > 0).mean()))
        for shrink, found in scores.items():
            absolute, root, covered = np.mean(found, axis=0)
            rows.append([f"shrink={shrink:g}, follow_back={follow_back}", absolute, root, f"{covered:.1%}"])
    show_table("TrustWalker on Epinions 665K, 5 folds", ["settings", "MAE", "RMSE", "coverage"], rows)
    rated = [np.isin(fold.test.indices, fold.train.ratings.indices) for fold in folds]
    print(f"\nOnly {np.mean(np.concatenate(rated)):.1%} of test pairs have an item that anyone rated in training.")


def timed_fit(name, split):
    """Seconds to fit and predict, RMSE, and this process's peak memory in GB. A small fit loads the kernels first."""
    small = random_split(matrices("filmtrust"))
    errors(make_model(name).fit(small.train), small.test)
    started = time.perf_counter()
    missed = errors(make_model(name).fit(split.train), split.test)
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, rmse(missed), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def surprise_seconds(split):
    """With its defaults. Its tables are built before the clock starts, as ours are."""
    import surprise

    train, test = (np.c_[row_of_cells(part), part.indices, part.data] for part in (split.train.ratings, split.test))
    train, test = (
        surprise.Dataset.load_from_df(pd.DataFrame(train), surprise.Reader()).build_full_trainset(),
        test.tolist(),
    )
    started = time.perf_counter()
    surprise.SVD(random_state=0).fit(train).test(test)
    return time.perf_counter() - started


def times(dataset="epinions-665k"):
    split = random_split(with_inferred(matrices(dataset), method="walk"))
    peer = surprise_seconds(split)
    title = f"Fitting four fifths of {dataset} and predicting the rest; Surprise's SVD takes {peer:.1f} s"
    rows = []
    for name in NAMES:
        # A process for each, so that the peak is that model's own.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, error, peak = pool.submit(timed_fit, name, split).result()
        rows.append([name, error, f"{seconds:.1f}", f"{seconds / peer:.1f}", f"{peak:.1f}"])
    show_table(title, ["model", "RMSE", "seconds", "times SVD", "peak GB"], rows)


def figures():
    print("\n```text", *experiment(matrices("epinions-core"), "experiment").lines(), "```", sep="\n")


PARTS = {part.__name__: part for part in (filmtrust, neighbours, trustsvd, trustwalker, figures)} | {"time": times}

if __name__ == "__main__":
    chosen = sys.argv[1:] or [name for name in PARTS if name != "figures"]
    if not set(chosen) <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    for part in chosen:
        PARTS[part]()
