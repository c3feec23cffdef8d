"""Measure this tree beside the first release, which it takes from the clone's history."""

import argparse

from benchmarks.release import recommender, service, soak, waits

PARTS = {
    "at-random": recommender.at_random,
    "fit": recommender.fit_time,
    "lists": service.lists,
    "soak": soak.soak,
    "help": waits.help_text,
    "demo": waits.demo,
    "load": waits.first_load,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="+", choices=PARTS, metavar="PART", help=f"any of {', '.join(PARTS)}")
for part in parser.parse_args().parts:
    PARTS[part]()
