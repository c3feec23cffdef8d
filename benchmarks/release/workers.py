"""Work that runs under either side, so it keeps to what both have. Arguments and results are pickled on the pipes."""

import pickle
import sys
import time
from contextlib import contextmanager
from dataclasses import fields

import neo4j
import numpy as np

import trustgraph as tg
from trustgraph.core.ids import IdIndex
from trustgraph.server import EmbeddedServer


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


def time_first_infer(small, big):
    """After a small graph, which compiles the kernel and warms up the server."""
    with tg.connect() as graph:
        graph.load(**small)
        graph.infer("sparse")
        with _session() as session:
            session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 1000 ROWS").consume()
        graph.load(**big)
        return graph.infer("sparse").seconds


def time_score(views):
    with tg.connect() as graph:
        taken = [_seconds(graph.score, [(source, target) for target in targets]) for source, targets in views]
    return float(np.mean(taken[1:]))


def watcher_lags(edits, probes):
    """Make ten edits a second. A probe is one by a new user, whose first TRUST_INF shows that it was handled."""
    lags, waiting, every = [], {}, len(edits) // len(probes)
    with tg.connect() as graph, _session() as session:
        started, number = time.monotonic(), 0
        while number < len(edits) or waiting:
            if number < len(edits) and number % every == every - 1:
                graph.trust(*(probe := probes[number // every]))
                waiting[probe[0]] = time.monotonic()
            elif number < len(edits):
                source, target, weight = edits[number]
                (graph.distrust if weight < 0 else graph.trust)(source, target, abs(weight))
            query = "MATCH (user:User WHERE user.id IN $ids) WHERE (user)-[:TRUST_INF]->() RETURN user.id"
            lags += [time.monotonic() - waiting.pop(id) for id in session.run(query, ids=list(waiting)).value()]
            number += 1
            time.sleep(max(started + number / 10 - time.monotonic(), 0))
    return lags


@contextmanager
def _session():
    address = EmbeddedServer.find().start()
    options = {"auth": (address.username, address.password), "notifications_min_severity": "OFF"}
    with (
        neo4j.GraphDatabase.driver(address.uri, telemetry_disabled=True, **options) as driver,
        driver.session() as session,
    ):
        yield session


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(globals()[sys.argv[1]](*pickle.load(sys.stdin.buffer))))
