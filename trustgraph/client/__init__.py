"""`connect` and `Graph`, with a file for each kind of call. They only delegate."""

from trustgraph.client.graph import Graph, connect

__all__ = ["Graph", "connect"]
