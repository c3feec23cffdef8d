"""Measure first runs, and the service under load."""

import argparse

from benchmarks.running import soak, waits

PARTS = {"help": waits.help_text, "demo": waits.demo, "load": waits.first_load, "lists": soak.lists, "soak": soak.soak}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="+", choices=PARTS, metavar="PART", help=f"any of {', '.join(PARTS)}")
for part in parser.parse_args().parts:
    PARTS[part]()
