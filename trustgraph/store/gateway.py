"""The one door to Neo4j: transactions, retries, and the driver's errors as plain sentences."""

import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from trustgraph.core.errors import InputError, ServerError, ServerUnavailableError
from trustgraph.core.mapping import Mapping
from trustgraph.store.queries import source, translated

Result = TypeVar("Result")
OLDEST_SERVER = (5, 23)
_RETRY_SECONDS = 30
_RECONNECT_SECONDS = 2


class QueryError(ServerError):
    """Neo4j refused a query. `code` is its status code."""

    def __init__(self, error: exceptions.Neo4jError) -> None:
        super().__init__(f"Neo4j refused a query: {(error.message or '').strip().splitlines()[0]}")
        self.code = error.code or ""


class Transaction:
    """Runs the files of cypher/engine by name, under one mapping. `kind` is as in `queries.translated`."""

    def __init__(self, transaction: neo4j.Transaction, mapping: Mapping) -> None:
        self._transaction = transaction
        self.mapping = mapping

    def table(self, text: str, parameters: dict[str, Any], kind: str | None = None) -> tuple[list[str], list[Any]]:
        """The columns and rows of a query that is written under trustgraph's names."""
        result = self._transaction.run(translated(text, self.mapping, kind), parameters)
        return list(result.keys()), result.values()

    def rows(self, name: str, kind: str | None = None, /, **parameters: Any) -> list[dict[str, Any]]:
        columns, rows = self.table(source(f"engine/{name}"), parameters, kind)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def one(self, name: str, kind: str | None = None, /, **parameters: Any) -> dict[str, Any]:
        """The first row, or an empty one."""
        return next(iter(self.rows(name, kind, **parameters)), {})


class Gateway:
    """A driver and a database. It closes the driver only if it made it."""

    def __init__(self, driver: neo4j.Driver, database: str | None, where: str = "", owned: bool = False) -> None:
        self._driver, self._database, self._owned = driver, database, owned
        self._where = f"Neo4j at {where}" if where else "Neo4j"

    @classmethod
    def to(cls, uri: str, auth: Any, database: str | None) -> "Gateway":
        try:
            driver = neo4j.GraphDatabase.driver(uri, auth=auth, telemetry_disabled=True, connection_timeout=10)
        except (exceptions.ConfigurationError, ValueError) as error:
            raise InputError("The address of Neo4j must look like bolt://host:7687 or neo4j+s://host.") from error
        return cls(driver, database, uri, owned=True)

    def check(self) -> None:
        """Log in, and refuse a server that is too old for our queries."""
        with self._plain_errors():
            agent = self._driver.get_server_info().agent
        if tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2])) < OLDEST_SERVER:
            raise ServerError(f"The server is {agent}, and trustgraph needs Neo4j 5.23 or later.")

    def close(self) -> None:
        if self._owned:
            self._driver.close()

    def transact(
        self, work: Callable[[Transaction], Result], mapping: Mapping, write: bool, timeout: float | None = None
    ) -> Result:
        """Run `work` in one transaction. It may run again, even after a commit whose answer was lost."""
        started, pause = time.monotonic(), 0.02
        with self._plain_errors():
            while True:
                try:
                    with self._session(write) as session, session.begin_transaction(timeout=timeout) as transaction:
                        return work(Transaction(transaction, mapping))
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    if time.monotonic() - started >= _patience(error):
                        raise
                time.sleep(pause * (1 + random.random()))
                pause = min(2 * pause, 1)

    def last_write(self) -> frozenset[str]:
        """A value that moves when anybody writes. Neo4j doesn't promise that, so use it only to skip idle scans."""
        with self._plain_errors(), self._driver.session(database=self._database) as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values

    def _session(self, write: bool) -> neo4j.Session:
        return self._driver.session(
            database=self._database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
            fetch_size=-1,
        )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise ServerError(
                f"{self._where} refused the user name or password: check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except (exceptions.DriverError, exceptions.DatabaseUnavailable, OSError) as error:
            raise ServerUnavailableError(
                f"{self._where} doesn't answer: check NEO4J_URI and that the server is running "
                "(for the embedded one, run `trustgraph server start`)."
            ) from error
        except exceptions.Neo4jError as error:
            raise QueryError(error) from error


def _patience(error: exceptions.Neo4jError | exceptions.DriverError) -> float:
    """For how many seconds a transaction that fails in this way is tried again."""
    if isinstance(error, exceptions.DriverError):
        return _RECONNECT_SECONDS
    code = error.code or ""
    if "Memory" in code:  # Neo4j calls it transient, but the same batch would fail again.
        return 0
    deleted_meanwhile = code.endswith("EntityNotFound")
    return _RETRY_SECONDS if error.is_retryable() or deleted_meanwhile else 0
