"""What the benchmarks share."""

import os
import sys
from pathlib import Path


def data_folder() -> Path:
    """The public data sets, laid out as docs/benchmarks.md describes."""
    if not os.environ.get("TRUSTGRAPH_DATA"):
        sys.exit("Set TRUSTGRAPH_DATA to the folder of public data sets; docs/benchmarks.md lists them.")
    return Path(os.environ["TRUSTGRAPH_DATA"])
