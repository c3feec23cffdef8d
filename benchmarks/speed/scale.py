"""`trustgraph run` from files to recommendations: on public data, and on synthetic data up to the paper's size."""

import tempfile
from pathlib import Path

from benchmarks import datasets, synthetic
from benchmarks.speed.results import Results
from benchmarks.speed.site import Finished, new_site

STAGES = ("read", "load", "infer", "matrices", "train", "recommend")
COLUMNS = ("data", "edges stored", *STAGES, "Python", "with the server", "on disk")
PUBLIC = {"Epinions 665K": "epinions-665k", "signed Epinions core": "epinions-core"}


def _run(files: dict[str, Path]) -> tuple[Finished, float]:
    """The run on a new server, and the bytes that the database then takes on disk."""
    with new_site() as site:
        inputs = (part for kind, path in files.items() for part in (f"--{kind}", path))
        finished = site.command("run", "--method", "walk", *inputs)
        site.server.stop()
        stored = sum(file.stat().st_size for file in (site.server.home / "data/databases/neo4j").rglob("*"))
    return finished, stored


def _edges(run: Finished) -> int:
    load = run.result["load"]
    return load["statements"]["added"] + load["ratings"]["added"] + run.result["infer"]["added"]


def _peaks(run: Finished) -> dict[str, int]:
    """The most memory of Python and the server together, in each stage."""
    taken, peaks = run.result["seconds"], {}
    start = run.seconds - sum(taken.values())
    for stage, length in taken.items():
        during = [own + server for at, own, server in run.memory if start - 1 <= at <= start + length]
        peaks[stage], start = max(during), start + length
    return peaks


def _row(results: Results, name: str, run: Finished, stored: float) -> None:
    memory = (max(own for _, own, _ in run.memory), max(own + server for _, own, server in run.memory), stored)
    times = (f"{run.result['seconds'][stage]:.1f} s" for stage in STAGES)
    results.row(name, f"{_edges(run):,}", *times, *(f"{size / 1e9:.2f} GB" for size in memory))


def on_public_data(results: Results) -> None:
    results.section("`trustgraph run` on public data", COLUMNS)
    for name, dataset in PUBLIC.items():
        _row(results, name, *_run(datasets.paths(dataset)))


def at_the_papers_size(results: Results) -> None:
    results.section("`trustgraph run` on synthetic data", COLUMNS)
    runs = []
    for name, scale in (("synthetic, a tenth", 0.1), ("synthetic, the paper's size", 1.0)):
        with tempfile.TemporaryDirectory() as folder:
            run, stored = _run(synthetic.write(Path(folder), scale))
        _row(results, name, run, stored)
        runs.append(run)
    small, big = runs
    results.section(
        "Growth per stored edge, from a tenth of the paper's size to the whole", ("stage", "time", "memory")
    )
    for stage in STAGES:
        time, memory = (
            of(big)[stage] / of(small)[stage] * _edges(small) / _edges(big)
            for of in (lambda run: run.result["seconds"], _peaks)
        )
        results.row(stage, f"{time:.2f}", f"{memory:.2f}")
