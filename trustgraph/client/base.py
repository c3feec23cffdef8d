"""What every part of `Graph` shares."""

from typing import Any, Self, Unpack

from trustgraph.core.dates import When
from trustgraph.runtime.connection import Connection
from trustgraph.runtime.runtime import Runtime
from trustgraph.runtime.topics import snapshot_on
from trustgraph.schema.settings import SettingChanges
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

    def snapshot(
        self, as_of: When = None, *, where: dict[str, Any] | None = None, **settings: Unpack[SettingChanges]
    ) -> Snapshot:
        """Give the graph in memory. The client keeps it until the graph changes.

        Args:
            as_of: Go by the statements and bans that stood at this time.
            where: Go by another topic, such as `{"topic": "loans"}`, or by all with `{}`. That reads the graph again.
            **settings: Go by other fields of `InferenceSettings`. Like a topic, they aren't stored.

        Returns:
            A snapshot, which never changes.

        Raises:
            InputError: If an argument can't be used.
        """
        whole = self._runtime.snapshot() if where is None else snapshot_on(self._runtime, where)
        return whole.with_settings(**settings).as_of(as_of)
