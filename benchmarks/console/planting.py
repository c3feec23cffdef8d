"""Cases of five kinds, planted in the last days of a real graph, with made-up ratings."""

import numpy as np
import pandas as pd

import trustgraph as tg
from trustgraph.cases.search import Findings
from trustgraph.core.dates import DAY

EACH, ITEMS, RATINGS_EACH = 4, 400, 8


def findings_of(snapshot, data):
    return Findings(snapshot.state.judge, data)


def planted(edges, seed):
    """The statements, the ratings, and each case's kind with the ids of which a moderator must be shown one."""
    rng, end = np.random.default_rng(seed), edges["time"].max()
    view = tg.Snapshot(tg.Matrices.from_frames(edges=edges))
    table = view.standing().set_index("user")
    established = view.users.ids[view.state.judge.community.established]
    good = table.loc[established].query("verdict == 'trust'")
    witnesses = good.query("standing >= 1").index.to_numpy()
    first_seen = edges.groupby("target")["time"].min()
    fans = edges.query("weight > 0").groupby("target").size()
    old = [user for user in rng.permutation(good.index) if first_seen.get(user, end) < end - 30 * DAY]
    small, large = (iter([user for user in old if (fans[user] > 5) == is_large]) for is_large in (False, True))
    statements, ratings, cases = [], _made_up_ratings(view.users.ids, edges["time"].min(), end, rng), []

    def burst(rows, pairs, value):
        start, span = end - rng.uniform(2, 6) * DAY, rng.uniform(0.05, 2) * DAY
        rows += [(a, b, value, start + span * rng.random()) for a, b in pairs]

    def fakes(name, least, most):
        return [f"{name}-{number}" for number in range(rng.integers(least, most))]

    for number in range(EACH):
        cheat, victim, taken, item = next(small), next(large), next(large), f"item {rng.integers(ITEMS)}"
        burst(statements, [(one, cheat) for one in rng.choice(witnesses, rng.integers(3, 5), replace=False)], -10)
        ring, gate = fakes(f"ring{number}", 5, 13), rng.choice(witnesses)
        burst(statements, [(a, b) for a in ring for b in ring if a != b and rng.random() < 0.7] + [(gate, ring[0])], 5)
        # Half of the mobs are fakes, and half of the stolen accounts smear.
        mob = (
            fakes(f"mob{number}", 6, 15) if number % 2 else rng.choice(established, rng.integers(6, 15), replace=False)
        )
        burst(statements, [(one, victim) for one in mob], -5)
        others = (
            rng.choice(established, rng.integers(10, 25), replace=False)
            if number % 2
            else fakes(f"pal{number}", 10, 25)
        )
        burst(statements, [(taken, other) for other in others], -10 if number % 2 else 10)
        burst(ratings, [(shill, item) for shill in fakes(f"shill{number}", 8, 25)], 5)
        cases += [
            ("avoid", {cheat}),
            ("ring", set(ring)),
            ("pile_on", {victim}),
            ("changed", {taken}),
            ("pushed", {item}),
        ]
    edges = pd.concat([edges, pd.DataFrame(statements, columns=edges.columns)], ignore_index=True)
    return (
        edges.drop_duplicates(["source", "target"], keep="last"),
        pd.DataFrame(ratings, columns=["user", "item", "rating", "time"]),
        cases,
    )


def _made_up_ratings(users, start, end, rng):
    count, fame = RATINGS_EACH * len(users), 1 / np.arange(10, 10 + ITEMS)
    items = rng.choice(ITEMS, count, p=fame / fame.sum())
    stars = np.clip(np.round(rng.normal(3.5, 0.6, ITEMS)[items] + rng.normal(0, 1, count)), 1, 5)
    columns = rng.choice(users, count), (f"item {item}" for item in items), stars, rng.uniform(start, end, count)
    return list(zip(*columns, strict=True))
