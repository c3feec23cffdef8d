"""Calibrating and serving, once each, for a graph on which more runs would take too long."""

import time

import numpy as np
import psutil

from benchmarks.changes.answers import EDITS, TARGETS
from benchmarks.running.service import running_service
from benchmarks.speed.results import duration, seconds

SOME_TRUST = "MATCH (a)-[:TRUST]->(b) WHERE rand() < 1e-4 RETURN a.id, b.id ORDER BY rand()"


def large(site, results):
    for name in ("calibrate", "refresh"):
        done = site.command(name)
        memory = max(own for _, own, _ in done.memory)
        results.row(f"the first `{name}`", f"{duration(done.seconds)}, in {memory / 1e9:.1f} GB")
    # Drawn in Neo4j, as another copy of the graph wouldn't fit beside the service's.
    pairs, rng = np.array([pair.values() for pair in site.run(SOME_TRUST)]), np.random.default_rng(0)
    edits = [(source, target, (0, -1)[n % 2]) for n, (source, target) in enumerate(pairs[: 3 * EDITS].tolist())]
    views = rng.choice(pairs.ravel(), (300, TARGETS + 1)).tolist()
    results.row("`trustgraph assess`", duration(site.command("assess", *edits[0][:2]).seconds))
    started = time.perf_counter()
    with running_service(site.server) as running:
        results.row("the service, until it is ready", duration(time.perf_counter() - started))
        running.wait_until_idle()
        bodies = [{"source": source, "targets": targets} for source, *targets in views]
        taken = [seconds(running.http.post, "/v1/assess", json=body) for body in bodies]
        results.row(f"{TARGETS} verdicts", duration(np.median(taken)))
        taken = [seconds(lambda edit=edit: running.state(*edit).raise_for_status()) for edit in edits]
        results.row("an edit through the service", duration(np.median(taken)))
        results.row("memory of the service", f"{psutil.Process(running.process.pid).memory_info().rss / 1e9:.1f} GB")
