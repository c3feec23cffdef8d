"""What the console's pages cost on signed Epinions, beside a first `infer`."""

import json
import time

import numpy as np

from benchmarks import datasets
from benchmarks.running.service import running_service
from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import new_site

REPEATS = 9


def measure():
    results = Results()
    with new_site() as site:
        site.graph.load(**datasets.files("epinions-signed"))
        first_infer = site.graph.infer("sparse").seconds
        site.graph.calibrate()
        site.graph.refresh()
        with running_service(site.server) as service:
            time_pages(service, datasets.matrices("epinions-signed"), first_infer, results)
    print(results.markdown())


def time_pages(service, data, first_infer, results):
    def page(name, **values):
        service.http.get(f"/console/{name}", params=values).raise_for_status()

    def row(measure, name, **values):
        taken = np.median([seconds(page, name, **values) for _ in range(REPEATS)])
        results.share(measure, taken, "first `infer`", first_infer)

    results.section("The console on signed Epinions")
    service.http.post("/console/sign-in", data={"token": service.token})
    started = time.perf_counter()
    while not (cases := service.http.get("/v1/cases")).is_success:
        time.sleep(0.1)
    results.share(
        f"finding all {cases.json()['total']:,} cases, in the background",
        time.perf_counter() - started,
        "first `infer`",
        first_infer,
    )
    time.sleep(10)
    row("the queue", "")
    row("its first case", "case", id=cases.json()["results"][0]["id"])
    both = data.trust + data.distrust
    ties = np.diff(both.indptr) + np.diff(both.tocsc().indptr)
    for who, user in (("an account with 20 ties", np.flatnonzero(ties == 20)[0]), ("the biggest hub", ties.argmax())):
        row(f"the page of {who}", "account", user=(id := data.users.ids[user]))
        for action in ("ban", "revert"):
            row(f"the preview of its {action}", "act", action=action, user=json.dumps(id))
