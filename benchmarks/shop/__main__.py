"""Measure the Recommender as a shop uses it."""

import argparse

from benchmarks.shop import attacks, nightly, pages

PARTS = {
    "ciao": attacks.ciao,
    "epinions": attacks.epinions,
    "lists": pages.lists,
    "reviewers": pages.reviewers,
    "classifier": nightly.classifier,
    "refit": nightly.refit,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
for part in parser.parse_args().parts or PARTS:
    PARTS[part]()
