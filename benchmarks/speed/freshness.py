"""Edits and refreshes, as a share of the first `infer`."""

import time

import numpy as np
import psutil

from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import Site

EDITS, HAND_MADE_EDITS, COMMANDS, IDLE_SECONDS = 60, 9, 3, 20


def measure(site: Site, first_infer: float, results: Results) -> None:
    """Edits are made at the start of a random trust edge, so busy users edit more: a retraction, a new trust, a foe."""
    graph, rng, data = site.graph, np.random.default_rng(0), site.graph.matrices()
    trust, ids = data.trust.tocoo(), data.users.ids

    def pair() -> tuple[str, str]:
        edge = rng.integers(trust.nnz)
        return ids[trust.row[edge]], ids[trust.col[edge]]

    def by_client(number: int, source: str | None = None) -> None:
        start, end = pair()
        edit, target = [(graph.retract, end), (graph.trust, pair()[1]), (graph.distrust, end)][number % 3]
        edit(source or start, target)
        graph.refresh(scan=False)

    def by_hand() -> None:
        source, target = pair()
        site.run("MATCH (:User {id: $source})-[r:TRUST]->(:User {id: $target}) DELETE r", source=source, target=target)

    def share(measure: str, taken: float) -> None:
        results.share(measure, float(taken), "first `infer`", first_infer)

    results.section("Keeping fresh")
    graph.refresh()
    live = [seconds(by_client, number) for number in range(EDITS)]
    share(f"edit and `refresh(scan=False)`, median of {EDITS}", np.median(live))
    share("the same, 95th percentile", np.percentile(live, 95))
    for side, degrees in (("most trusted", data.trust.sum(axis=0)), ("most trusting", data.trust.sum(axis=1))):
        share(f"the same, by the {side} user", seconds(by_client, 1, ids[degrees.argmax()]))
    scanned = [seconds(lambda: (by_hand(), graph.refresh())) for _ in range(HAND_MADE_EDITS)]
    share(f"hand-made edit and `refresh()`, median of {HAND_MADE_EDITS}", np.median(scanned))
    one_shot = [seconds(by_hand) + site.command("refresh").seconds for _ in range(COMMANDS)]
    share(f"hand-made edit and `trustgraph refresh`, median of {COMMANDS}", np.median(one_shot))
    assert graph.verify(sample=5000, seed=0).ok
    _idle_watcher(site, results)


def _idle_watcher(site: Site, results: Results) -> None:
    def share_of_a_core(*processes: psutil.Process) -> np.ndarray:
        before = np.array([sum(process.cpu_times()[:2]) for process in processes])
        time.sleep(IDLE_SECONDS)
        return (np.array([sum(process.cpu_times()[:2]) for process in processes]) - before) / IDLE_SECONDS

    watcher = site.start("watch")
    try:
        watcher.stdout.readline()
        own, server = share_of_a_core(watcher, psutil.Process(site.server.status().pid))
    finally:
        watcher.terminate()
        watcher.wait()
    results.row("an idle `watch`, of one core", f"{own:.1%}", f"the server meanwhile: {server:.1%}")
