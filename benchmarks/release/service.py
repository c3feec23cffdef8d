"""How fast `trustgraph serve` answers, with its watcher on."""

import time

import numpy as np

from benchmarks import datasets
from benchmarks.release.recommender import plain
from benchmarks.release.sides import NOW, new_server, options, released
from benchmarks.release.traffic import random_edits, running_service
from benchmarks.speed.results import Results
from trustgraph import with_inferred

SECONDS, TARGETS = 40, 50


def verdicts():
    data, results = datasets.matrices("epinions-signed"), Results()
    with new_server() as server:
        home = {"TRUSTGRAPH_HOME": server.home}
        graphs = map(datasets.paths, ("bitcoin-otc", "epinions-signed"))
        first_infer = released().work("time_first_infer", *graphs, **home)
        score = released().work("time_score", _views(data)[:8], **home)
        for command in ("infer", "calibrate"):
            NOW.command(command, **home)
        measure_verdicts(server, data, first_infer, score, results)
    print(results.markdown())


def _views(data):
    """A random viewer, and random targets."""
    ids = np.random.default_rng(0).choice(data.users.ids, (10_000, TARGETS + 1)).tolist()
    return [(source, targets) for source, *targets in ids]


def measure_verdicts(server, data, first_infer, score, results):
    bodies = [{"source": source, "targets": targets} for source, targets in _views(data)]

    def share(measure, taken):
        results.share(measure, float(taken), "0.1.0's first `infer`", first_infer)

    def until_reflected(source, target, weight):
        started = time.perf_counter()
        service.state(source, target, weight).raise_for_status()
        [answer] = service.http.post("/v1/assess", json={"source": source, "targets": [target]}).json()["results"]
        assert source == target or ("has said" in answer["reason"]) == bool(weight), answer
        return time.perf_counter() - started

    def reads(case):
        median, slowest, _ = service.wrk("/v1/assess", bodies, 1, SECONDS // (1 if case != "quiet" else 4))
        share(f"{case}: median, one connection", median)
        share(f"{case}: 99th percentile", slowest)
        rate = service.wrk("/v1/assess", bodies, 4, SECONDS // (1 if case != "quiet" else 4))[2]
        results.row(
            f"{case}: four connections",
            f"{rate:.0f} a second",
            f"0.1.0's `score`: {1 / score:.2f}",
            f"{rate * score:.0f}",
        )

    results.section(f"`/v1/assess` of {TARGETS} targets on signed Epinions")
    with running_service(server) as service:
        service.wrk("/v1/assess", bodies, 1, 10)  # The watcher's first scan ends meanwhile.
        reads("quiet")
        share(
            "an edit until its answer, one at a time",
            np.median([until_reflected(*e) for e in random_edits(data, 60, 1)]),
        )
        with service.at_ten_a_second(until_reflected, random_edits(data, 10_000, 2)) as edits:
            time.sleep(SECONDS / 2)
        share("the same, at 10 a second", np.median([edit.result() for edit in edits]))
        with service.at_ten_a_second(until_reflected, random_edits(data, 10_000, 3)) as edits:
            reads("beside 10 edits a second")
        share("an edit until its answer, beside those reads", np.median([edit.result() for edit in edits]))
        lags = (line.split() for line in service.http.get("/metrics").text.splitlines() if "_lag_" in line)
        for name, value in (words for words in lags if len(words) == 2):
            results.row(f"then, `{name}`", f"{float(value):.0f}")


def lists():
    data, results = with_inferred(datasets.matrices("epinions-665k")), Results()
    users = np.random.default_rng(0).choice(data.users.ids, 10_000).tolist()
    theirs = released().work("time_recommend", plain(data), users[:1000])
    with new_server() as server:
        prepare_lists(server)
        with running_service(server) as service:
            bodies = [{"user": user} for user in users]
            service.wrk("/v1/recommend", bodies, 1, 10)
            ours = service.wrk("/v1/recommend", bodies, 1, 15)[0]
    results.section("`/v1/recommend` on Epinions 665K")
    results.share("median, one connection", ours, "0.1.0's `model.recommend`", theirs)
    print(results.markdown())


def prepare_lists(server):
    for command in (["load", *options(datasets.paths("epinions-665k"))], ["infer"], ["train"]):
        NOW.command(*command, TRUSTGRAPH_HOME=server.home)
