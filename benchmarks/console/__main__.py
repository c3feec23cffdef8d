"""Measure the moderator's queue and console."""

import argparse

from benchmarks.console import attacks, pages, queue

PARTS = {"planted": queue.planted_cases, "attacks": attacks.measure, "weekly": queue.weekly, "pages": pages.measure}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
for part in parser.parse_args().parts or PARTS:
    PARTS[part]()
