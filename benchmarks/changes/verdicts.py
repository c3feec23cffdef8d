"""What a verdict costs after a change, and how far it is from that of a full pass."""

import json
import time

import numpy as np

from benchmarks.changes.answers import EDITS, by_hand, edits_of
from benchmarks.running.service import running_service
from benchmarks.speed.results import duration, seconds

HISTORY = 300


def ordinary_members(data, count, seed):
    """They have spoken, and have 10 to 40 ties."""
    both = data.trust + data.distrust
    said = np.diff(both.indptr)
    ties = said + np.bincount(both.indices, minlength=len(said))
    return np.random.default_rng(seed).choice(data.users.ids[(said > 0) & (ties >= 10) & (ties <= 40)], count, False)


def verdicts(site, results):
    def edit_and_ask(source, target, weight):
        graph = site.graph
        {0: graph.retract, 1: graph.trust, -1: graph.distrust}[weight](source, target)
        graph.assess([(None, target)])

    def preview(user):
        running.http.get("/console/act", params={"action": "ban", "user": json.dumps(user)}).raise_for_status()

    site.graph.calibrate()
    data = site.graph.snapshot().state.matrices()
    for edit in edits_of(data, 30, 50):  # These warm the server up.
        edit_and_ask(*edit)
    taken = [seconds(edit_and_ask, *edit) for edit in edits_of(data, 3 * EDITS, 51)]
    results.row("an edit and then a verdict, in Python", duration(np.median(taken)))
    results.row("the same, 95th percentile", duration(np.percentile(taken, 95)))
    site.graph.refresh()
    with running_service(site.server) as running:
        running.http.post("/console/sign-in", data={"token": running.token})
        while not running.http.get("/v1/cases").is_success:
            time.sleep(0.5)
        running.wait_until_idle()
        taken = [seconds(preview, user) for user in ordinary_members(data, EDITS + 5, 52)][5:]
        results.row("the preview of a ban of an ordinary member", duration(np.median(taken)))
        hub = data.users.ids[np.bincount(data.trust.indices).argmax()]
        results.row("the same of the most trusted", duration(seconds(preview, hub)))


def drift(site, results):
    """The stored values after many edits, each followed by a refresh, beside those of a full pass."""
    site.graph.calibrate()
    site.graph.refresh()
    data = site.graph.snapshot().state.matrices()
    for edit in edits_of(data, HISTORY, 53):
        by_hand(site, *edit)
        site.graph.refresh()
    stored = site.graph.cypher(
        "MATCH (user:User) WHERE user.trustgraph_verdict IS NOT NULL RETURN user.id AS user, "
        "user.trustgraph_verdict AS verdict, user.trustgraph_standing AS standing, user.trustgraph_chance AS chance"
    ).set_index("user")
    passed = site.graph.standing().set_index("user").loc[stored.index]
    results.row(
        f"verdicts that differ after {HISTORY} edits", f"{(stored.verdict != passed.verdict).sum()} of {len(stored):,}"
    )
    shares = (abs(stored.standing - passed.standing) / passed.standing)[passed.standing > 1e-4]
    results.row("the largest error of a standing above 0.0001", f"{shares.max():.2%}")
    results.row("the largest error of a chance", f"{abs(stored.chance - passed.chance).max():.4f}")
