"""What a person waits for: the help, a first run, and a big first load with its fit."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

import trustgraph as tg
from benchmarks import synthetic
from benchmarks.common import show_table, start_command
from benchmarks.speed.results import duration, seconds
from benchmarks.speed.site import new_site

EXAMPLES = Path(__file__).parents[2] / "examples"


def _timed(home, *arguments, **environment):
    def run():
        assert start_command(home, *arguments, stdout=subprocess.DEVNULL, **environment).wait() == 0

    return seconds(run)


def _options(files):
    return [word for kind, path in files.items() for word in (f"--{kind}", path)]


def _show(title, **taken):
    show_table(title, ["measure", "time"], [(name, duration(spent)) for name, spent in taken.items()])


def help_text():
    _show("`--help`", median=np.median([_timed("", "--help") for _ in range(30)]))


def demo():
    files = {kind: EXAMPLES / f"{kind}.csv" for kind in ("edges", "ratings")}
    with new_site() as site, tempfile.TemporaryDirectory() as cache:
        taken = _timed(site.server.home, "run", *_options(files), NUMBA_CACHE_DIR=cache)
    _show("The examples, on a new server with nothing compiled", run=taken)


def first_load():
    with tempfile.TemporaryDirectory() as folder:
        files = synthetic.write(Path(folder))
        with new_site() as site:
            load = _timed(site.server.home, "load", *_options(files))
        data = tg.with_inferred(tg.Matrices.from_rows(tg.read_rows(**files)))
    _show("At the first paper's size (synthetic)", load=load, fit=seconds(tg.Recommender().fit, data))
