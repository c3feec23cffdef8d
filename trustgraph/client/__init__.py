"""`connect` and `Graph`, with a file for each kind of call. The work is done in `trustgraph.operations`."""

from trustgraph.client.graph import Graph, connect

__all__ = ["Graph", "connect"]
