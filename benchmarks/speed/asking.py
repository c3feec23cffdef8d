"""The analyst's side: library queries, `explain` and `score`."""

import numpy as np

from benchmarks.speed.results import Results, seconds
from benchmarks.speed.site import Site
from trustgraph.store.library import library

USERS, EXPLAINED, SCORED, ASSESSED = 100, 40, 10_000, 50


def measure(site: Site, first_infer: float, results: Results) -> None:
    graph, rng = site.graph, np.random.default_rng(0)
    data = graph.matrices()
    ids, sources = data.users.ids, data.users.ids[np.diff(data.trust.indptr) > 0]
    users, others = rng.choice(sources, (2, USERS)).tolist()
    statements = data.trust + data.distrust
    hubs = [ids[statements.sum(axis=axis).argmax()] for axis in (0, 1)]

    def lookup(user: str) -> None:
        site.driver.execute_query("MATCH (u:User {id: $id}) RETURN u.id", id=user, database_="neo4j")

    def ask(name: str, user: str, other: str) -> None:
        needed = [parameter for parameter, default in library()[name].defaults.items() if default is None]
        graph.query(name, dict(zip(needed, (user, other), strict=False)))

    # Each is run for all users before it is timed, so that planning and compiling aren't counted.
    bare = float(np.median([seconds(lookup, user) for user in users * 2][USERS:]))
    whole = seconds(graph.matrices)
    usual, at_hub, overall = {}, {}, {}
    for name, query in library().items():
        if None not in query.defaults.values():
            overall[name] = [seconds(graph.query, name) for _ in range(2)][1]
            continue
        taken = [seconds(ask, name, *pair) for pair in list(zip(users, others, strict=True)) * 2][USERS:]
        usual[name] = float(np.median(taken))
        at_hub[name] = max(float(np.median([seconds(ask, name, hub, other) for other in others[:3]])) for hub in hubs)
    results.section("Asking")
    for about, times, *beside in (
        (f"a user, median of {USERS}", usual, "bare lookup", bare),
        ("the biggest hub", at_hub, "bare lookup", bare),
        ("the whole graph", overall, "`matrices()`", whole),
    ):
        slowest = max(times, key=times.__getitem__)
        results.share(f"slowest query about {about}: `{slowest}`", times[slowest], *beside)

    inferred = data.inferred.tocoo()
    some = rng.integers(inferred.nnz, size=EXPLAINED)
    pairs = {
        "inferred pairs": zip(ids[inferred.row[some]], ids[inferred.col[some]], strict=True),
        "random pairs": zip(rng.choice(sources, EXPLAINED), rng.choice(ids, EXPLAINED), strict=True),
    }
    for sort, chosen in pairs.items():
        taken = [seconds(graph.explain, *pair) for pair in chosen]
        results.share(
            f"`explain` with no snapshot or verdict, median of {EXPLAINED} {sort}",
            float(np.median(taken)),
            "first `infer`",
            first_infer,
        )
    results.share(
        "the same, from the biggest hub",
        max(seconds(graph.explain, hub, others[0]) for hub in hubs),
        "first `infer`",
        first_infer,
    )
    asked = list(zip(rng.choice(sources, SCORED), rng.choice(ids, SCORED), strict=True))

    def share(measure: str, taken: float) -> None:
        results.share(measure, taken, "first `infer`", first_infer)

    share("a first verdict, which reads a snapshot", seconds(lambda: graph.explain(users[0], others[0]).verdict))
    share(f"`score` of {SCORED:,} random pairs, from it", seconds(graph.score, asked))
    share("`calibrate`", seconds(graph.calibrate))
    # Targets are drawn as statements fall, so popular ones with many witnesses come up often.
    pages = [[(user, target) for target in ids[rng.choice(statements.indices, ASSESSED)]] for user in users]
    for asker, name in ((graph.snapshot(), "a snapshot"), (graph, "a client")):
        taken = [seconds(asker.assess, page) for page in pages]
        share(f"`assess` of {ASSESSED} targets from {name}, median of {USERS}", float(np.median(taken)))
