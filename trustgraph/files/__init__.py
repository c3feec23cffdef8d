"""Users' tables in, exports out."""

from trustgraph.files.graphml import write_graphml
from trustgraph.files.reading import read_apart, read_pairs, read_rows
from trustgraph.files.writing import write_table

__all__ = ["read_apart", "read_pairs", "read_rows", "write_graphml", "write_table"]
