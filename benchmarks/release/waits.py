"""What a person waits for: the help, a first run and a big first load."""

import hashlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import trustgraph as tg
from benchmarks import synthetic
from benchmarks.release.sides import NOW, ROOT, new_server, options, released
from benchmarks.speed.results import Results, seconds


def _report(title, measure, ours, beside, theirs):
    results = Results()
    results.section(title)
    results.share(measure, ours, beside, theirs)
    print(results.markdown(), flush=True)


def help_text():
    def run(*arguments):
        subprocess.run([sys.executable, *arguments], env=NOW.environment(), capture_output=True, check=True)

    taken = [(seconds(run, "-m", "trustgraph", "--help"), seconds(run, "-c", "pass")) for _ in range(30)]
    ours, bare = np.median(taken, axis=0)
    _report("The help", "`--help`, median of 30", ours, "`python -c pass`", bare)


def demo():
    def run(side):
        side.command("run", "--help")  # Python's own bytecode.
        files = {kind: ROOT / f"examples/{kind}.csv" for kind in ("edges", "ratings")}
        with new_server() as server, tempfile.TemporaryDirectory() as cache:
            return seconds(side.command, "run", *options(files), TRUSTGRAPH_HOME=server.home, NUMBA_CACHE_DIR=cache)

    _report("The demo, on a new server with nothing compiled", "`run`", run(NOW), "0.1.0", run(released()))


def _digest(server):
    address, digest = server.start(), hashlib.sha256()
    with tg.connect(address.uri, (address.username, address.password)) as graph:
        data = graph.matrices()
        counts = graph.cypher("RETURN COUNT { () } AS nodes, COUNT { ()-->() } AS links")
        constraints = graph.cypher("SHOW CONSTRAINTS YIELD name RETURN name ORDER BY name")
    digest.update(repr((list(data.users), list(data.items), counts.to_dict(), constraints.to_dict())).encode())
    for matrix in (data.trust, data.distrust, data.ratings):
        for part in (matrix.indptr, matrix.indices, matrix.data):
            digest.update(part.tobytes())
    return digest.hexdigest()


def first_load():
    with tempfile.TemporaryDirectory() as folder:
        load, taken, digests = ["load", *options(synthetic.write(Path(folder)))], {}, {}
        for case, side in (("now", NOW), ("killed", NOW), ("released", released())):
            with new_server() as server:
                if case == "killed":
                    process = side.start(*load, TRUSTGRAPH_HOME=server.home)
                    time.sleep(taken["now"] / 2)
                    process.kill()
                    process.communicate()
                taken[case] = seconds(side.command, *load, TRUSTGRAPH_HOME=server.home)
                digests[case] = _digest(server)
            print(case, f"{taken[case]:.0f} s", digests[case], file=sys.stderr, flush=True)
    assert len(set(digests.values())) == 1, digests
    title = "A first `load` at the paper's size (synthetic); all three graphs are the same"
    _report(title, "`load`", taken["now"], "0.1.0", taken["released"])
    _report(title, "`load` after one that was killed halfway", taken["killed"], "0.1.0", taken["released"])
