"""How fast `trustgraph serve` answers, with its watcher on."""

import numpy as np

from benchmarks import datasets
from benchmarks.release.recommender import plain
from benchmarks.release.sides import NOW, new_server, options, released
from benchmarks.release.traffic import running_service
from benchmarks.speed.results import Results
from trustgraph import with_inferred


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
