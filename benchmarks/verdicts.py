"""Verdicts beside counting and their peers, and rings that were planted.

pip install -r benchmarks/requirements-verdicts.txt   # only for peers
python -m benchmarks.verdicts [signs] [reach] [attacks] [peers] [rings]
"""

import sys
from functools import cache
from itertools import product

import numpy as np

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import show_table
from trustgraph.evaluation.inference_quality.verdict_attacks import MOST_ROUNDS, attack_verdicts
from trustgraph.inference import SignedGraph
from trustgraph.reports.calibration import PRECISION
from trustgraph.verdicts.backtest import backtest

OTC, EPINIONS = "bitcoin-otc", "epinions-signed"
RINGS = 20


@cache
def data(name):
    return datasets.matrices(name)


def signs_part():
    """What `evaluate-trust` prints of verdicts."""
    for name, split in ((OTC, "time"), (OTC, "random"), (EPINIONS, "random"), ("nostr", "time")):
        print(name, *backtest(SignedGraph.of(data(name)), None, PRECISION, split).quality.lines(), sep="\n", flush=True)


def reach_part():
    """Who gets which word, on each whole graph."""
    rows = []
    for name in (OTC, EPINIONS, "nostr"):
        view = tg.Snapshot(data(name)).calibrated()
        table, graph = view.state.judge.everyone, view.state.graph
        fans, critics = (np.bincount(side.indices, minlength=graph.size) for side in (graph.trust, graph.distrust))
        spotless = ((critics == 0) & (fans >= least) & (fans <= most) for least, most in ((4, 11), (12, np.inf)))
        trusted = [(table["verdict"][some] == "trust").mean() for some in spotless]
        avoided = table["chance"][table["verdict"] == "avoid"]
        rows.append([name, len(graph.introducers), view.calibration.quorum, *trusted, len(avoided), avoided.median()])
    header = [
        "data",
        "introducers",
        "quorum",
        "trust, 4 to 11 trusters",
        "12 or more",
        "avoided",
        "their median chance",
    ]
    show_table("Verdicts on whole graphs; `trust` is among the spotless", header, rows)


def attacks_part():
    """What `evaluate-trust` prints of attacks on verdicts."""
    test = backtest(SignedGraph.of(data(OTC)), None, PRECISION, "time")
    rows = [list(vars(row).values()) for row in attack_verdicts(test.known, test.anchors, test.fit, MOST_ROUNDS, 0)]
    show_table("Attacks on the first 70% of Bitcoin OTC", ["attack", "measured", "mean", "worst"], rows)


def peers_part():
    from benchmarks.verdict_peers import PEERS, measured

    graph = SignedGraph.of(data(OTC))
    rows = [
        [split, name, *measured(peer, graph, split)] for split in ("random", "time") for name, peer in PEERS.items()
    ]
    show_table(
        "Peers on Bitcoin OTC", ["split", "peer", "sign AUC", "within one viewer", f"caught at {PRECISION:.0%}"], rows
    )


def planted(view, wiring, rng):
    """Rings of 5 to 50. One to three random trusters lead in, half are trusted back, and each ring trusts 5 others."""
    trusters = view.standing().query("standing > 0")["user"].to_numpy()
    rings, said = [], []
    for number in range(RINGS):
        ring = [f"ring{number}-{n}" for n in range(rng.integers(5, 51))]
        for n, member in enumerate(ring):
            others = [other for other in ring if other != member]
            trusted = others if wiring == "clique" else {ring[n - 1], *rng.choice(others, 3, replace=False)}
            said += [(member, other, 1) for other in trusted]
        for outsider in rng.choice(trusters, rng.integers(1, 4), replace=False):
            member = rng.choice(ring)
            said += [(outsider, member, 1), *[(member, outsider, 1)] * (rng.random() < 0.5)]
        said += [(rng.choice(ring), other, 1) for other in rng.choice(trusters, 5)]
        rings += ring
    return set(rings), view.edited(statements=said)


def rings_part():
    """Real rings that rank among the top count against the precision."""
    rows = []
    for name, wiring in product((OTC, "ciaodvd", EPINIONS), ("clique", "each trusts 3 or 4")):
        view, found = tg.Snapshot(data(name)), []
        for seed in range(10, 15):
            accounts, attacked = planted(view, wiring, np.random.default_rng(seed))
            top = attacked.rings(RINGS)
            hits = top["user"].isin(accounts)
            whole = (hits.groupby(top["ring"]).mean() >= 0.9).mean()
            found.append((hits.mean(), hits.sum() / len(accounts), whole))
        rows.append([name, wiring, *np.mean(found, axis=0).tolist()])
    header = ["data", "wiring", "precision, by account", "recall, by account", "share of rings that were planted"]
    show_table(f"The top {RINGS} rings, with {RINGS} planted; means over 5 seeds", header, rows)


PARTS = {"signs": signs_part, "reach": reach_part, "attacks": attacks_part, "peers": peers_part, "rings": rings_part}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
