"""The one door to Neo4j: transactions, retries, and the driver's errors as plain sentences."""

import random
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import neo4j
import neo4j.graph
from neo4j import exceptions

from trustgraph.core.errors import InputError, LimitError, QueryError, ServerError, ServerUnavailableError
from trustgraph.schema.mapping import Mapping
from trustgraph.store.patterns import parameters_of
from trustgraph.store.queries import query_text

Result = TypeVar("Result")
OLDEST_SERVER = (5, 23)
# From the first failure, as the driver counts it: a cluster takes over 20 s to notice that its leader is lost.
RETRY_SECONDS = 30
# After running out of memory, a transaction reads pages this many times smaller, down to the last.
_SHRINKS = {"read": (1, 4, 16, 64, 256), "write": (1, 64)}
MAX_ROWS = 1_000_000
# A transaction that touches more nodes logs "everything". trigger.cypher has the same limit.
MOST_LOGGED_NODES = 10_000
# By this, the trigger knows the transactions that log themselves.
_OURS = {"trustgraph": True}
_CONTENDED = "other writers kept changing the same users or items, so this write was not stored: try again."
_ADDRESSES = "bolt://host:7687 or neo4j+s://host"


def in_halves(work: Callable[[Any], Result], batch: Any) -> list[Result]:
    """`[work(batch)]`, or the results for its parts in order if Neo4j runs out of memory on the whole."""
    try:
        return [work(batch)]
    except QueryError as error:
        if not error.out_of_memory or len(batch) < 2:
            raise
    middle = len(batch) // 2
    return in_halves(work, batch[:middle]) + in_halves(work, batch[middle:])


class Transaction:
    """Runs the files of cypher/engine by name, under one mapping. `kind` is as in `placeholders`.

    `shrink` says how many times smaller than usual a page of rows must be, for the server's memory to hold it.
    """

    def __init__(self, transaction: neo4j.Transaction, mapping: Mapping, shrink: int) -> None:
        self._transaction = transaction
        self.mapping, self.shrink = mapping, shrink
        self._news: dict[str, Any] = {}

    def note(self, **touched: Any) -> None:
        """Log what this transaction changes, when it commits. The names are those of `log.Touched`.

        `outdates` says that the change outdates all stored values, as one of statements does.
        """
        for name, value in touched.items():
            if value is True:
                self._news[name] = True
            elif value is not False and len(value):
                self._news[name] = list({*self._news.get(name, ()), *map(int, value)})

    def run(self, work: Callable[["Transaction"], Result]) -> Result:
        result = work(self)
        if self._news:
            named = sum(len(value) for value in self._news.values() if value is not True)
            self.rows("log/note", news=self._news if named <= MOST_LOGGED_NODES else {"everything": True})
        return result

    def table(self, text: str, parameters: dict[str, Any]) -> tuple[list[str], list[Any]]:
        """The columns and rows of a query from `query_text`."""
        result = self._transaction.run(text, parameters_of(self.mapping) | parameters)
        table = list(result.keys()), result.values()
        # A result is in a reference cycle, and would hold our long lists until Python's rare full collection.
        (result.consume().parameters or {}).clear()
        return table

    def rows(
        self, name: str, kind: str | None = None, more: dict[str, Any] | None = None, /, **parameters: Any
    ) -> list[dict[str, Any]]:
        """`more` has placeholders that only this query uses."""
        columns, rows = self.table(query_text(f"engine/{name}", self.mapping, kind, **more or {}), parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def one(
        self, name: str, kind: str | None = None, more: dict[str, Any] | None = None, /, **parameters: Any
    ) -> dict[str, Any]:
        """The first row, or an empty one."""
        return next(iter(self.rows(name, kind, more, **parameters)), {})


class Gateway:
    """A driver and a database. It closes the driver only if it made it, and can so make it `again`, in any process."""

    def __init__(
        self, driver: neo4j.Driver, database: str | None, where: str = "", again: Callable[[], "Gateway"] | None = None
    ) -> None:
        self._driver, self._database, self.again, self._closed = driver, database, again, False
        self.retry_seconds: float | None = None
        self._where = f"Neo4j at {where}" if where else "Neo4j"
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    @classmethod
    def to(cls, uri: str, auth: Any, database: str | None) -> "Gateway":
        if uri.lower().startswith(("http://", "https://")):
            raise InputError(
                f"An http address is that of Neo4j's Browser: give the Bolt address, such as {_ADDRESSES}."
            )
        try:
            driver = neo4j.GraphDatabase.driver(uri, auth=auth, telemetry_disabled=True, connection_timeout=10)
        except (exceptions.ConfigurationError, ValueError) as error:
            raise InputError(f"The address of Neo4j must look like {_ADDRESSES}.") from error
        return cls(driver, database, uri, again=partial(cls.to, uri, auth, database))

    def check(self) -> str:
        """Log in, refuse a server that is too old for our queries, and return its address."""
        with self._plain_errors():
            server = self._driver.get_server_info()
        if tuple(map(int, re.findall(r"\d+", server.agent.partition("/")[2])[:2])) < OLDEST_SERVER:
            raise ServerError(f"The server is {server.agent}, and trustgraph needs Neo4j 5.23 or later.")
        return str(server.address)

    def close(self) -> None:
        self._closed = True
        if self.again:
            self._driver.close()

    def transact(
        self,
        work: Callable[[Transaction], Result],
        mapping: Mapping,
        write: bool,
        timeout: float | None = None,
        *,
        leader: bool = True,
        patient: bool = True,
    ) -> Result:
        """Run `work` in one transaction. It may run again, even after a commit whose answer was lost.

        Without `leader`, any member of a cluster may answer once it has caught up with this client's last transaction.
        Unless `patient`, it doesn't wait for a lost server to come back.
        """
        shrinks, first_failure, pause = list(_SHRINKS["write" if write else "read"]), None, 0.02
        with self._plain_errors():
            while True:
                try:
                    with self._session(leader) as session, session.begin_transaction(_OURS, timeout) as transaction:
                        return Transaction(transaction, mapping, shrinks[0]).run(work)
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    first_failure, code = first_failure or time.monotonic(), getattr(error, "code", None) or ""
                    # A deadlock says nothing against the server, so even a caller in a hurry waits for it to pass.
                    hurry = None if "Deadlock" in code else self.retry_seconds
                    deadline = first_failure + (hurry or RETRY_SECONDS)
                    if "Memory" in code and len(shrinks) > 1:
                        del shrinks[0]
                    elif "Bookmark" in code and self._bookmarks.get_bookmarks():
                        self.forget_writes()
                    elif "Memory" in code or not _may_pass(error, patient) or time.monotonic() >= deadline:
                        raise
                    _detached(error)
                time.sleep(pause * (1 + random.random()))
                pause = min(2 * pause, 1)

    def forget_writes(self) -> None:
        """A database that was put in place of ours has never seen our last transaction, and would wait for it."""
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def last_write(self) -> frozenset[str]:
        """The server's bookmark, which moves when anybody writes. Later transactions wait until they see that write."""
        with self._plain_errors(), self._driver.session(database=self._database) as session:
            session.run("RETURN 1").consume()
            latest = session.last_bookmarks().raw_values
        self._bookmarks.update_bookmarks((), latest)
        return latest

    def last_administration(self) -> frozenset[str]:
        """The system database's bookmark, which moves when anybody changes a trigger, a login or a database."""
        with self._plain_errors(), self._driver.session(database="system") as session:
            session.begin_transaction().commit()
            return session.last_bookmarks().raw_values

    def on_system(self, text: str, parameters: dict[str, Any]) -> None:
        with self._plain_errors(), self._driver.session(database="system") as session:
            session.run(text, parameters).consume()

    def read_only(self, text: str, parameters: dict[str, Any]) -> tuple[list[str], list[list[Any]]]:
        """The columns and rows of anyone's query. The server refuses writes in this mode, and nothing is committed."""
        with self._plain_errors(), self._session(False, 10_000) as session, closing(session.begin_transaction()) as own:
            try:
                result = own.run(text, parameters)
            except (TypeError, ValueError, OverflowError) as error:
                raise InputError(f"Neo4j can't take this query or its parameters: {error}") from error
            rows = [plain_values(list(record.values())) for record in islice(result, MAX_ROWS + 1)]
            if len(rows) > MAX_ROWS:
                raise LimitError(f"The query gives over {MAX_ROWS:,} rows: add a LIMIT, or use `export`.")
            return list(result.keys()), rows

    @contextmanager
    def even_if_closed(self) -> Iterator["Gateway"]:
        """This gateway or, once it has closed its own driver, a like one for a moment."""
        if self._closed and self.again:
            with closing(self.again()) as gateway:
                yield gateway
        else:
            yield self

    def _session(self, leader: bool, fetch_size: int = -1) -> neo4j.Session:
        return self._driver.session(
            database=self._database,
            default_access_mode=neo4j.WRITE_ACCESS if leader else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
            fetch_size=fetch_size,
        )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise ServerError(
                f"{self._where} refused the user name or password: check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from _detached(error)
        except (exceptions.DriverError, exceptions.DatabaseUnavailable, OSError) as error:
            if problem := _misconfiguration(error):
                raise ServerError(f"{self._where} {problem}.") from _detached(error)
            raise ServerUnavailableError(
                f"{self._where} doesn't answer: check NEO4J_URI and that the server is running "
                "(for the embedded one, run `trustgraph server start`)."
            ) from _detached(error)
        except exceptions.Neo4jError as error:
            message = _CONTENDED if "Deadlock" in (error.code or "") else (error.message or "")
            raise QueryError(message.strip().partition("\n")[0], error.code or "") from _detached(error)


def plain_values(value: Any) -> Any:
    """Python's own types for the driver's. A node or a relationship is its properties, and a path its nodes."""
    if isinstance(value, neo4j.graph.Path):
        return plain_values(list(value.nodes))
    if isinstance(value, dict | neo4j.graph.Entity):
        return {name: plain_values(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(plain_values, value))
    return value.to_native() if hasattr(value, "to_native") else value


def _may_pass(error: exceptions.Neo4jError | exceptions.DriverError, patient: bool) -> bool:
    if isinstance(error, exceptions.DriverError):
        return patient and isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired)
    deleted_meanwhile = (error.code or "").endswith("EntityNotFound")
    return error.is_retryable() or deleted_meanwhile


def _misconfiguration(error: BaseException) -> str | None:
    """Why a server that answers can't be talked to. Waiting would mend none of these."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"has a TLS certificate that isn't trusted ({cause.verify_message}): have this machine trust it or, "
                "for a self-signed one, write +ssc in place of +s in the address"
            )
    if any("encrypted connection" in str(cause) for cause in causes):
        return "accepted the connection, but not TLS: turn TLS on there, or take +s or +ssc out of the address"
    if any("looks like HTTP" in str(cause) for cause in causes):
        return "speaks HTTP on that port: give its Bolt port"
    return None


def _detached(error: BaseException) -> BaseException:
    """Without tracebacks. The driver keeps its errors in cycles, where those would hold every caller's arrays."""
    for cause in _causes(error):
        cause.__traceback__ = None
    return error


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and all behind it. A routing driver gathers one for each address that it tried."""
    if error is not None:
        yield error
        for behind in (*getattr(error, "exceptions", ()), error.__cause__):
            yield from _causes(behind)
