"""What `make demo` runs: it loads the example community, asks two questions, and leaves the console running."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

import trustgraph as tg

EXAMPLES = Path(__file__).parent
SERVE = [sys.executable, "-m", "trustgraph", "serve", "--port", "0"]


def show(graph):
    graph.load(edges=EXAMPLES / "edges.csv", ratings=EXAMPLES / "ratings.csv")
    graph.calibrate(anchors=["ann", "nia"])
    graph.infer()
    graph.save_model(tg.Recommender().fit(graph.matrices()))

    [answer] = graph.assess([("lee", "mal")]).itertuples()
    print(f"\nA cheat caught. Can lee trust mal?\n  {answer.verdict}: {answer.reason}")
    print("\nA newcomer helped. nia has rated nothing, so what might she like?")
    for row in graph.recommend("nia", n=3, reasons=True).itertuples():
        print(f"  {row.item}: {row.reason[0]}")


def logged(folder, words):
    """The rest of the service's sentence that starts with these words."""
    return (folder / "demo.log").read_text().partition(words)[2].partition(".\n")[0]


def start_console(folder):
    """In the background, like the database. Returns its address once it answers."""
    folder.mkdir(exist_ok=True)
    log = folder / "demo.log"
    with log.open("w") as file:
        service = subprocess.Popen(SERVE, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True)
    (folder / "demo.pid").write_text(str(service.pid))
    while service.poll() is None:
        if address := logged(folder, "Serving at "):
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{address}/readyz", timeout=10):
                return address
        time.sleep(0.2)
    sys.exit(log.read_text())


def stop_console(folder):
    with suppress(FileNotFoundError, psutil.Error):
        service = psutil.Process(int((folder / "demo.pid").read_text()))
        if service.cmdline()[1:] == SERVE[1:]:  # The number may be another process's by now.
            service.terminate()
            service.wait(30)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stop", action="store_true", help="only stop the console")
    only_stop, home = parser.parse_args().stop, Path(os.environ.get("TRUSTGRAPH_HOME", ".trustgraph"))
    stop_console(home)
    if not only_stop:
        print("Starting Neo4j, which is downloaded the first time, and loading the example community.", flush=True)
        with tg.connect() as graph:
            show(graph)
        address = start_console(home)
        token = logged(home, "The token is in ") or "$TRUSTGRAPH_TOKEN"
        print(f"\nThe moderator's console is at {address}/\n  Sign in with the token in {token}.")
        print("  `make stop` ends it, and the database.")
