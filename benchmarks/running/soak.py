"""The service on Epinions 665K: its lists, and ten minutes of mixed load with Neo4j killed midway."""

import os
import signal
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import psutil

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from benchmarks.running.service import random_edits, running_service
from benchmarks.speed.site import new_site
from trustgraph.compute.sparse import cells_at

MINUTES, DOWN_SECONDS = 10, 20


@contextmanager
def _trained_server():
    with new_site() as site:
        site.graph.load(**datasets.files("epinions-665k"))
        site.graph.infer()
        site.command("train")
        yield site.server


def lists():
    users = np.random.default_rng(0).choice(datasets.matrices("epinions-665k").users.ids, 10_000).tolist()
    with _trained_server() as server, running_service(server) as service:
        medians = [service.wrk("/v1/recommend", [{"user": user} for user in users], 1, 15)[0] for _ in range(2)]
    show_table("`/v1/recommend`, once warm", ["measure", "ms"], [["median, one connection", 1000 * medians[1]]])


def soak():
    with _trained_server() as server:
        endure(server)


def _outcome(answer):
    return type(answer.exception()).__name__ if answer.exception() else answer.result().status_code


def _waits(answers, *routes):
    done = (answer.result() for answer in answers if _outcome(answer) == 200)
    seconds = [answer.elapsed.total_seconds() for answer in done if answer.url.path in routes]
    return [
        f"{' or '.join(routes)}: median, 99th percentile",
        "{:.2f} s, {:.2f} s".format(*np.percentile(seconds, [50, 99])),
    ]


def endure(server):
    data, rng, memory = datasets.matrices("epinions-665k"), np.random.default_rng(0), []
    # Each pair is written once, so an acknowledged value must be the last.
    writes = list({(a, b): ("statements", a, b, w) for a, b, w in random_edits(data, 600 * MINUTES) if a != b}.values())
    for at in range(0, len(writes), 10):
        writes[at] = ("ratings", f"newcomer {at}", rng.choice(data.items.ids), 1 + at // 10 % 5)

    def write(kind, source, target, value):
        names = ("source", "target", "weight") if kind == "statements" else ("user", "item", "rating")
        return service.http.put(f"/v1/{kind}", json=dict(zip(names, (source, target, value), strict=True)))

    def view(user, *targets):
        answers = (
            service.http.post("/v1/assess", json={"source": user, "targets": targets}),
            service.http.post("/v1/recommend", json={"user": user}),
        )
        return max(answers, key=lambda answer: (answer.status_code, answer.elapsed))

    with running_service(server) as service:
        process, views = psutil.Process(service.process.pid), rng.choice(data.users.ids, (600 * MINUTES, 51)).tolist()
        with service.at_ten_a_second(write, writes) as written, service.at_ten_a_second(view, views) as viewed:
            for tick in range(60 * MINUTES):
                if tick == 30 * MINUTES:
                    os.kill(server.status().pid, signal.SIGKILL)
                if tick == 30 * MINUTES + DOWN_SECONDS:
                    server.start()
                memory.append(sum(some.memory_info().rss for some in (process, *process.children())))
                time.sleep(1)
                if len(viewed) == len(views):
                    break
        address = server.start()
        with tg.connect(address.uri, (address.username, address.password)) as graph:
            while not graph.status().fresh:
                time.sleep(10)
            verified, stored = graph.verify().ok, graph.matrices()

    statuses = list(map(_outcome, written))
    signed = stored.trust - stored.distrust
    lost = 0
    for (kind, source, target, value), status in zip(writes, statuses, strict=False):
        matrix, targets = (signed, stored.users) if kind == "statements" else (stored.ratings, stored.items)
        lost += status == 200 and cells_at(matrix, stored.users.match([source]), targets.match([target]))[0] != value
    rows = [
        ["edits by outcome", dict(Counter(statuses))],
        ["acknowledged edits lost", lost],
        *(_waits(written, f"/v1/{kind}") for kind in ("statements", "ratings")),
        ["page views by outcome", dict(Counter(map(_outcome, viewed)))],
        _waits(viewed, "/v1/assess", "/v1/recommend"),
        ["median MB by minute, helpers included", [round(np.median(m) / 1e6) for m in np.array_split(memory, MINUTES)]],
        ["`verify` passes", verified],
    ]
    show_table(f"{MINUTES} minutes of mixed load", ["measure", "found"], rows)
