"""Work that runs under either side, so it keeps to what both have. Arguments and results are pickled on the pipes."""

import pickle
import sys
import time
from dataclasses import fields

import numpy as np

import trustgraph as tg
from trustgraph.core.ids import IdIndex


def _matrices(parts):
    known = {field.name: parts[field.name] for field in fields(tg.Matrices) if field.name in parts}
    return tg.Matrices(**known | {"users": IdIndex(parts["users"]), "items": IdIndex(parts["items"], "item")})


def _seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def fit_and_answer(cases):
    """For each training set, with the users to list for and the pairs to predict: the lists and the ratings."""
    answers = []
    for parts, users, pairs in cases:
        model = tg.Recommender().fit(_matrices(parts))
        answers.append((model.top_positions(users, 10)[0], model.predict_positions(*pairs)))
    return answers


def time_fit(small, big):
    tg.Recommender().fit(_matrices(small))  # Compiles the kernels.
    return _seconds(tg.Recommender().fit, _matrices(big))


def time_recommend(parts, users):
    model = tg.Recommender().fit(_matrices(parts))
    model.recommend(users[0])
    return float(np.median([_seconds(model.recommend, user) for user in users]))


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(globals()[sys.argv[1]](*pickle.load(sys.stdin.buffer))))
