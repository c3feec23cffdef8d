"""Users' tables in, exports out."""

from trustgraph.files.reading import read_pairs, read_rows

__all__ = ["read_pairs", "read_rows"]
