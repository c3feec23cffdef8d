"""The embedded Neo4j server."""

from trustgraph.server.embedded import EmbeddedServer
from trustgraph.server.jars import class_path
from trustgraph.server.reports import RestoreReport, ServerAddress, ServerStatus

__all__ = ["EmbeddedServer", "RestoreReport", "ServerAddress", "ServerStatus", "class_path"]
