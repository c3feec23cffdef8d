"""How long a new process takes to answer, and how long the service takes to show that a user has gone."""

import subprocess
import sys
import time

import numpy as np

from benchmarks.changes.answers import by_hand, edits_of
from benchmarks.running.service import running_service
from benchmarks.speed.results import duration, seconds

RUNS = 7
# What takes a user away, under their id.
LEAVING = {
    "deleted in Cypher": "MATCH (user:User {id: $id}) DETACH DELETE user",
    "renamed in Cypher": "MATCH (user:User {id: $id}) SET user.id = $id + ' renamed'",
    "forgotten": None,
}


def starts(site, results):
    """Each start follows an edit, so there is something to catch up with."""

    def until_ready():
        started = time.perf_counter()
        with running_service(site.server):
            return time.perf_counter() - started

    def after_an_edit(edit, measure):
        by_hand(site, *edit)
        return measure(edit)

    site.graph.calibrate()
    data = site.graph.matrices()
    measures = {
        "`import trustgraph as tg; tg.Snapshot`": lambda _: seconds(
            subprocess.run, [sys.executable, "-c", "import trustgraph as tg; tg.Snapshot"], check=True
        ),
        "`trustgraph assess`": lambda edit: site.command("assess", *edit[:2]).seconds,
        "`trustgraph explain`": lambda edit: site.command("explain", *edit[:2]).seconds,
        "`trustgraph refresh`": lambda _: site.command("refresh").seconds,
        "the service, until it is ready": lambda _: until_ready(),
    }
    for seed, (name, measure) in enumerate(measures.items(), start=30):
        taken = [after_an_edit(edit, measure) for edit in edits_of(data, RUNS + 1, seed)][1:]  # The first compiles.
        results.row(name, duration(np.median(taken)))


def leaving(site, results):
    """The users are the targets of random statements, so hubs are among them."""
    site.graph.calibrate()
    data = site.graph.matrices()
    users = iter(dict.fromkeys(target for _, target, _ in edits_of(data, 20 * RUNS, 40)))

    def until_gone(query, user):
        started = time.perf_counter()
        if query:
            site.run(query, id=user)
        else:
            running.http.post("/v1/forget", json={"user": user}, timeout=600).raise_for_status()
        while "There is no user" not in running.http.post("/v1/assess", json={"targets": [user]}).text:
            time.sleep(0.02)
        return time.perf_counter() - started

    with running_service(site.server) as running:
        for how, query in LEAVING.items():
            taken = []
            for _ in range(RUNS):
                while "trustgraph_trust_inf_lag_seconds 0.0\n" not in running.http.get("/metrics").text:
                    time.sleep(0.5)
                running.wait_until_idle()
                taken.append(until_gone(query, next(users)))
            results.row(f"a user is {how}, until the service's answers show it", duration(np.median(taken)))
