"""What a change costs, on signed Epinions or on linked copies of it."""

import argparse
from pathlib import Path

from benchmarks.changes import answers, lag, starts
from benchmarks.changes.site import linked_copies, prepared_site
from benchmarks.speed.results import Results

PARTS = {
    "refresh": answers.refresh,
    "service": answers.service,
    "busy": answers.busy,
    "starts": starts.starts,
    "leaving": starts.leaving,
    "lag": lag.lag,
    "load": lambda *_: None,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--copies", type=int, default=1)
parser.add_argument("--minutes", type=float, default=10, help="how long the part `lag` edits")
parser.add_argument("--keep", type=Path, help="a folder that keeps the loaded and inferred graph for later runs")
parser.add_argument("--no-trigger", action="store_true", help="load and infer with the trigger off")
arguments, results = parser.parse_args(), Results()
edges = linked_copies(arguments.copies)
results.section(f"Copies of signed Epinions: {arguments.copies}", ("measure", "found"))
for part in arguments.parts or list(PARTS)[:-1]:
    with prepared_site(edges, arguments.keep, not arguments.no_trigger, results) as site:
        PARTS[part](site, results, *[arguments.minutes] * (part == "lag"))
print(results.markdown())
