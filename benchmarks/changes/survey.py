"""Each call, command, route and page that is about users, right after an edit, for an ordinary member and for a hub.

The lists of items are in `benchmarks.shop` and `benchmarks.running`, as these graphs have no ratings.
"""

import json
import time

import numpy as np

import trustgraph as tg
from benchmarks.changes.answers import by_hand, edits_of
from benchmarks.changes.verdicts import ordinary_members
from benchmarks.running.service import running_service
from benchmarks.speed.results import duration, seconds

SINCE = "2015-06-01"
# Each gets a client, the user, and another.
CALLS = {
    "assess": lambda graph, user, other: graph.assess([(user, other)]),
    "explain": lambda graph, user, other: graph.explain(user, other).sentence,
    "trusted": lambda graph, user, _: graph.trusted(user),
    "trusted_html": lambda graph, user, _: graph.trusted_html(user),
    "score": lambda graph, user, other: graph.score([(user, other)]),
    "report": lambda graph, user, _: graph.report(user),
    "history": lambda graph, user, _: graph.history(user),
    "data_of": lambda graph, user, _: graph.data_of(user),
    "what_if": lambda graph, user, _: graph.what_if(ban=user),
    "clear, dry run": lambda graph, user, _: graph.clear(user, reason="a feud", dry_run=True),
    "revert, dry run": lambda graph, user, _: graph.revert(user, since=SINCE, dry_run=True),
    "forget, dry run": lambda graph, user, _: graph.forget(user, dry_run=True),
    "ban and unban": lambda graph, user, _: (graph.ban(user), graph.unban(user)),
    "matrices(hops=1)": lambda graph, user, _: graph.matrices([user], hops=1),
}
OF_THE_GRAPH = ("refresh", "status", "standing", "rings", "cases", "feed", "audit", "factions")
COMMANDS = {"assess": 2, "explain": 2, "trusted": 1, "report": 1, "history": 1, "trust": 2}
ROUTES = {
    "/v1/explain": lambda user, other: {"source": user, "target": other},
    **dict.fromkeys(
        (
            *(f"/v1/{name}" for name in ("trusted", "report", "history", "data", "account", "forget")),
            *(f"/console/{name}" for name in ("account", "own-data")),
        ),
        lambda user, _: {"user": user},
    ),
    "/v1/users": lambda user, _: {"containing": user},
    "/console/act": lambda user, _: {"action": "ban", "user": json.dumps(user)},
    **dict.fromkeys(("/v1/feed", "/v1/rings", "/v1/cases", "/v1/audit", "/console/", "/console/log"), lambda *_: {}),
}


def survey(site, results):
    site.graph.calibrate()
    site.graph.refresh()
    data = site.graph.snapshot().state.matrices()
    edits, (warming, member, other) = iter(edits_of(data, 500, 70)), ordinary_members(data, 3, 71)
    hub = data.users.ids[np.argsort(np.bincount(data.trust.indices))[-100]]

    def row(name, measure, users=(warming, member, hub)):
        taken = [(by_hand(site, *next(edits)), time.sleep(0.2), measure(user))[2] for user in users]
        results.row(name, "; ".join(map(duration, taken[1:])))

    for name, call in CALLS.items():
        row(f"`Graph.{name}`", lambda user, call=call: seconds(call, site.graph, user, other))
    for name in OF_THE_GRAPH:
        row(f"`Graph.{name}`", lambda _, name=name: seconds(getattr(site.graph, name)), (None, None))
    for name, ids in COMMANDS.items():
        row(f"`trustgraph {name}`", lambda user, n=name, ids=ids: site.command(n, *[user, other][:ids]).seconds)
    site.graph = tg.connect(driver=site.driver)  # The old client's memory goes to the service.
    with running_service(site.server) as running:
        running.http.post("/console/sign-in", data={"token": running.token})
        while not running.http.get("/v1/cases").is_success:
            time.sleep(0.5)

        def get(path, values):
            running.http.get(path, params=values).raise_for_status()

        for path, values in ROUTES.items():
            row(f"`GET {path}`", lambda user, path=path, values=values: seconds(get, path, values(user, other)))
