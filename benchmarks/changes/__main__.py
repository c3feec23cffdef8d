"""What a change costs, on signed Epinions or on linked copies of it."""

import argparse
from pathlib import Path

from benchmarks.changes import answers, lag, large, starts, survey, verdicts
from benchmarks.changes.site import bitcoin_otc, linked_copies, prepared_site
from benchmarks.speed.results import Results

PARTS = {
    "refresh": answers.refresh,
    "service": answers.service,
    "busy": answers.busy,
    "verdicts": verdicts.verdicts,
    "drift": verdicts.drift,
    "starts": starts.starts,
    "leaving": starts.leaving,
    "lag": lag.lag,
    "survey": survey.survey,
    "large": large.large,
    "load": lambda *_: None,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parser.add_argument("--copies", type=int, default=1)
parser.add_argument("--data", choices=("epinions-signed", "bitcoin-otc"), default="epinions-signed")
parser.add_argument("--minutes", type=float, default=10, help="how long the part `lag` edits")
parser.add_argument("--keep", type=Path, help="a folder that keeps the loaded and inferred graph for later runs")
parser.add_argument("--no-trigger", action="store_true", help="load and infer with the trigger off")
arguments, results = parser.parse_args(), Results()
edges = linked_copies(arguments.copies) if arguments.data == "epinions-signed" else bitcoin_otc()
results.section(f"Copies of {arguments.data}: {arguments.copies}", ("measure", "found"))
for part in arguments.parts or list(PARTS)[:-3]:
    with prepared_site(edges, arguments.keep, not arguments.no_trigger, results) as site:
        PARTS[part](site, results, *[arguments.minutes] * (part == "lag"))
print(results.markdown())
