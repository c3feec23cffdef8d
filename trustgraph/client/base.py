"""What every part of `Graph` shares."""

from typing import Self

from trustgraph.core.dates import When
from trustgraph.runtime.connection import Connection
from trustgraph.runtime.runtime import Runtime
from trustgraph.snapshot.snapshot import Snapshot


class Client:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._runtime = Runtime(connection.gateway)
        self._store = self._runtime.store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The caller's own driver stays open, and the embedded server stays up."""
        self._connection.gateway.close()

    def snapshot(self, as_of: When = None) -> Snapshot:
        """Give the graph in memory. The client keeps it until the graph changes.

        Args:
            as_of: Go by the statements and bans that stood at this time.

        Returns:
            A snapshot, which never changes.

        Raises:
            InputError: If an argument can't be used.
        """
        return self._runtime.snapshot().as_of(as_of)
