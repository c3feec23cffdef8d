"""Edits and refreshes, as a share of the first `infer`."""

import time

import numpy as np
import psutil

from benchmarks import datasets
from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import Site, new_site

EDITS, HAND_MADE_EDITS, COMMANDS, IDLE_SECONDS = 60, 9, 3, 20


class Editor:
    """Edits are made at the start of a random trust edge, so busy users edit more: a retraction, a new trust, a foe."""

    def __init__(self, site: Site) -> None:
        self.graph, self.rng, self.data = site.graph, np.random.default_rng(0), site.graph.matrices()
        self.trust = self.data.trust.tocoo()

    def pair(self) -> tuple[str, str]:
        edge, ids = self.rng.integers(self.trust.nnz), self.data.users.ids
        return ids[self.trust.row[edge]], ids[self.trust.col[edge]]

    def edit_and_refresh(self, number: int, source: str | None = None) -> None:
        (start, end), graph = self.pair(), self.graph
        edit, target = [(graph.retract, end), (graph.trust, self.pair()[1]), (graph.distrust, end)][number % 3]
        edit(source or start, target)
        graph.refresh(scan=False)


def flow_beside_walk(results: Results) -> None:
    """Each method gets a new server, warmed up on a small graph, and the same edits."""
    taken = {}
    for method in ("walk", "flow"):
        with new_site() as site:
            for name in ("bitcoin-otc", "epinions-signed"):
                site.empty()
                site.graph.load(**datasets.files(name))
                first = site.graph.infer("sparse", method=method).seconds
            editor = Editor(site)
            taken[method] = first, float(np.median([seconds(editor.edit_and_refresh, n) for n in range(EDITS)]))
    results.section("Flow beside walks")
    measures = "first `infer`", f"edit and `refresh(scan=False)`, median of {EDITS}"
    for measure, flow, walk in zip(measures, taken["flow"], taken["walk"], strict=True):
        results.share(measure, flow, "`--method walk`", walk)


def measure(site: Site, first_infer: float, results: Results) -> None:
    editor, graph = Editor(site), site.graph
    by_client, data, ids = editor.edit_and_refresh, editor.data, editor.data.users.ids

    def by_hand() -> None:
        source, target = editor.pair()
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
