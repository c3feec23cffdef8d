"""How long an edit takes to reach TRUST_INF by `refresh`, and the service's answers."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from benchmarks.running.service import random_edits, running_service
from benchmarks.speed.results import duration, seconds

EDITS, TARGETS, BATCH, CONNECTIONS, SECONDS = 21, 50, 1000, 8, 20
BUSY_SECONDS = 100
BY_HAND = """
MATCH (source:User {id: $source}), (target:User {id: $target})
CALL (source, target) { MATCH (source)-[old:TRUST|DISTRUST]->(target) DELETE old }
FOREACH (once IN CASE $weight WHEN 1 THEN [1] ELSE [] END | CREATE (source)-[:TRUST {weight: 1}]->(target))
FOREACH (once IN CASE $weight WHEN -1 THEN [1] ELSE [] END | CREATE (source)-[:DISTRUST {weight: 1}]->(target))
"""


def by_hand(site, source, target, weight):
    """It is tried again after a deadlock with a watcher, as an application's own would be."""
    site.driver.execute_query(BY_HAND, database_="neo4j", source=source, target=target, weight=weight)


def edits_of(data, count, seed):
    return [edit for edit in random_edits(data, 2 * count, seed) if edit[0] != edit[1]][:count]


def refresh(site, results):
    def edit_and_refresh(edit):
        by_hand(site, *edit)
        site.graph.refresh(verdicts=False)

    data = site.graph.snapshot().state.matrices()
    for edit in edits_of(data, 9, 0):  # These warm the server up.
        edit_and_refresh(edit)
    taken = [seconds(edit_and_refresh, edit) for edit in edits_of(data, 3 * EDITS, 1)]
    results.row("a hand-written edit, then `refresh(verdicts=False)`", duration(np.median(taken)))
    results.row("the same, 95th percentile", duration(np.percentile(taken, 95)))
    taken = [seconds(edit_and_refresh, (source, target, 1)) for source, target in _newcomers(site, data, "a")]
    results.row("the same by a new user, median", duration(np.median(taken)))
    site.graph.refresh()
    taken = [seconds(by_hand, site, *edit) + seconds(site.graph.refresh) for edit in edits_of(data, EDITS, 3)]
    results.row("a hand-written edit, then `refresh()`, which also stores verdicts", duration(np.median(taken)))
    taken = [seconds(by_hand, site, *edit) + site.command("refresh").seconds for edit in edits_of(data, 3, 2)]
    results.row("a hand-written edit, then the command `refresh`", duration(np.median(taken)))
    assert site.graph.verify(sample=20_000, seed=0).ok


def _newcomers(site, data, series):
    for number, (_, target, _) in enumerate(edits_of(data, 9, 9)):
        site.run("CREATE (:User {id: $id})", id=(source := f"{number} is new, {series}"))
        yield source, target


def service(site, results):
    site.graph.refresh()
    data, rng = site.graph.snapshot().state.matrices(), np.random.default_rng(0)

    def ask(source, targets):
        return running.http.post("/v1/assess", json={"source": source, "targets": targets}).json()["results"]

    def verdicts(source):
        return seconds(ask, source, rng.choice(data.users.ids, TARGETS).tolist())

    def state(*edit):
        running.state(*edit).raise_for_status()

    def until_shown(write, source, target, weight):
        started, words = time.perf_counter(), {0: "has said", 1: "they trust", -1: "they distrust"}[weight]
        write(source, target, weight)
        while (words in ask(source, [target])[0]["reason"]) != bool(weight):
            time.sleep(0.005)
        return time.perf_counter() - started

    def one_at_a_time(measure, write, edits):
        """The second figure is for the verdicts that the edit's source asks for next."""
        taken = [(until_shown(write, *edit), verdicts(edit[0]), time.sleep(1))[:2] for edit in edits]
        results.row(f"{measure}, until the answer shows it", duration(np.median(taken, axis=0)[0]))
        results.row(f"{TARGETS} verdicts right after that", duration(np.median(taken, axis=0)[1]))

    with running_service(site.server) as running:
        for edit in edits_of(data, 200, 2):  # Java takes so long to compile what they need.
            until_shown(state, *edit)
        while "trustgraph_trust_inf_lag_seconds 0.0\n" not in running.http.get("/metrics").text:
            time.sleep(1)
        time.sleep(15)
        for who, viewers in (("random", rng.choice(data.users.ids, 300)), ("busy", edits_of(data, 300, 3))):
            taken = [verdicts(viewer if who == "random" else viewer[0]) for viewer in viewers]
            results.row(f"{TARGETS} verdicts at rest, for a {who} viewer", duration(np.median(taken)))
        one_at_a_time("an edit through the service", state, edits_of(data, EDITS, 4))
        new = [(f"{number} is new", target, 1) for number, (_, target, _) in enumerate(edits_of(data, 9, 5))]
        one_at_a_time("a new user's edit through the service", state, new)
        one_at_a_time("a hand-written edit", lambda *edit: by_hand(site, *edit), edits_of(data, EDITS, 6))
        process = psutil.Process(running.process.pid)
        memory = sum(some.memory_info().rss for some in (process, *process.children()))
        results.row("memory of the service, with any helpers", f"{memory / 1e9:.2f} GB")
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            taken = seconds(lambda: list(pool.map(lambda edit: state(*edit), edits_of(data, 400, 7))))
        results.row(f"single edits a second, on {CONNECTIONS} connections", f"{400 / taken:.0f}")
        taken = [seconds(_send_batch, running, edits_of(data, BATCH, seed)) for seed in range(10, 17)]
        results.row("edits a second through `POST /v1/edits`", f"{BATCH / np.median(taken):.0f}")


def busy(site, results):
    """The service with its watcher, at ten page views a second, without edits and with ten a second."""
    site.graph.calibrate()
    site.graph.refresh()
    data = site.graph.snapshot().state.matrices()
    views = np.random.default_rng(0).choice(data.users.ids, (10_000, TARGETS + 1)).tolist()
    pages = [({"source": source, "targets": targets},) for source, *targets in views]

    def ask(body):
        return running.http.post("/v1/assess", json=body)

    def row(measure, sent):
        taken = [one.result() for one in sent]
        results.row(f"{measure}: median, 99th percentile", ", ".join(map(duration, np.percentile(taken, [50, 99]))))

    with running_service(site.server) as running:
        running.wait_until_idle()
        process = psutil.Process(running.process.pid)
        results.row("the idle service, of one core", f"{process.cpu_percent(SECONDS / 2):.0f}%")
        with running.from_when_due(ask, pages) as asked:
            time.sleep(SECONDS)
        row(f"{TARGETS} verdicts with no edits", asked)
        with running.from_when_due(running.state, edits_of(data, 5000, 20)) as edits:
            time.sleep(SECONDS)  # Java compiles what edits need.
            with running.from_when_due(ask, pages, jitter=True) as asked:
                warming = len(edits)
                time.sleep(BUSY_SECONDS)
        row(f"{TARGETS} verdicts beside 10 edits a second", asked)
        row("one of those edits", edits[warming:])


def _send_batch(running, edits):
    rows = [{"kind": "statement", "source": a, "target": b, "weight": weight} for a, b, weight in edits]
    running.http.post("/v1/edits", json={"edits": rows}).raise_for_status()
