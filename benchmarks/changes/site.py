"""Linked copies of signed Epinions, loaded and inferred on a throw-away server."""

import resource
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import neo4j
import numpy as np
import pandas as pd

import trustgraph as tg
from benchmarks import datasets
from benchmarks.common import start_command
from benchmarks.speed.results import duration, seconds
from benchmarks.speed.site import Site

CROSSING = 0.01


def linked_copies(copies):
    """One statement in a hundred is about its target's twin in a random copy."""
    one = pd.read_csv(datasets.paths("epinions-signed")["edges"], sep="\t", comment="#", header=None).to_numpy()
    rng, size, own = np.random.default_rng(0), one[:, :2].max() + 1, np.repeat(np.arange(copies), len(one))
    theirs = np.where(rng.random(len(own)) < CROSSING, rng.integers(copies, size=len(own)), own)
    sources, targets, weights = np.tile(one, (copies, 1)).T
    return pd.DataFrame({"source": sources + own * size, "target": targets + theirs * size, "weight": weights})


def bitcoin_otc():
    return pd.read_csv(datasets.paths("bitcoin-otc")["edges"], names=["source", "target", "weight", "time"])


@contextmanager
def site_in(home):
    server = tg.EmbeddedServer(home)
    try:
        address = server.start()
        options = {"notifications_min_severity": "OFF", "telemetry_disabled": True}
        with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password), **options) as driver:
            yield Site(server, driver, tg.connect(driver=driver, database=address.database))
    finally:
        server.stop()


@contextmanager
def prepared_site(edges, kept, trigger, results):
    """Each part starts from the same graph."""
    with tempfile.TemporaryDirectory() as scratch:
        kept = kept or Path(scratch, "kept")
        if not kept.exists():
            with site_in(kept) as site:
                if not trigger:
                    site.graph.remove_trigger()
                edges.to_parquet(file := Path(scratch, "edges.parquet"))
                results.row("`load`", duration(seconds(start_command(kept, "load", "--edges", file).wait)))
                results.row("first `infer`", duration(seconds(site.graph.infer, "sparse")))
                for who, process in (("`load`", resource.RUSAGE_CHILDREN), ("`infer`", resource.RUSAGE_SELF)):
                    results.row(f"most memory of {who}", f"{resource.getrusage(process).ru_maxrss / 1e6:.1f} GB")
            stored = sum(file.stat().st_size for file in (kept / "data/databases").rglob("*"))
            results.row("on disk", f"{stored / 1e9:.1f} GB")
        with site_in(shutil.copytree(kept, Path(scratch, "home"))) as site:
            yield site
