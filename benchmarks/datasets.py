"""The public data sets, as arguments for `graph.load` and as matrices."""

import os
import sys
from pathlib import Path
from typing import Any

from trustgraph.files import read_rows
from trustgraph.schema.matrices import Matrices

_PATHS = {
    "filmtrust": {"trust": "filmtrust/trust.txt", "ratings": "filmtrust/ratings.txt"},
    "ciaodvd": {"trust": "ciaodvd/trusts.txt", "ratings": "ciaodvd/movie-ratings.txt"},
    "epinions-665k": {"trust": "epinions-665k/trust_data.txt.gz", "ratings": "epinions-665k/ratings_data.txt.gz"},
    "epinions-core": {"edges": "epinions-signed/core-edges.tsv.gz", "ratings": "epinions-signed/core-ratings.tsv.gz"},
    "epinions-signed": {"edges": "epinions-signed/soc-sign-epinions.txt.gz"},
    "bitcoin-otc": {"edges": "bitcoin-otc/soc-sign-bitcoinotc.csv.gz"},
    "nostr": {"edges": "nostr/edges.csv.gz"},
}
NAMES = tuple(_PATHS)


def paths(name: str) -> dict[str, Path]:
    """A data set's files by kind, as they were published."""
    if not (folder := os.environ.get("TRUSTGRAPH_DATA")):
        sys.exit("Set TRUSTGRAPH_DATA to the folder of public data sets; docs/results.md lists them.")
    return {kind: Path(folder) / path for kind, path in _PATHS[name].items()}


def files(name: str) -> dict[str, Any]:
    """Keyword arguments for `read_rows` or `graph.load`."""
    inputs: dict[str, Any] = paths(name)
    if name == "ciaodvd":
        inputs["rating_columns"] = "user=1,item=2,rating=5,time=6"
    if name == "epinions-core":
        # Its publisher says that a rating of 6 means 5.
        ratings = read_rows(ratings=inputs["ratings"]).ratings
        inputs["ratings"] = ratings.assign(rating=ratings["rating"].clip(upper=5))
    return inputs


def matrices(name: str) -> Matrices:
    return Matrices.from_rows(read_rows(**files(name)))
