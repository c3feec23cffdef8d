"""The folder that holds a server's data, and what trustgraph records in it."""

import json
import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from trustgraph.core.errors import InputError, ServerError
from trustgraph.server.reports import ServerAddress

log = logging.getLogger(__name__)

FOLDER_NAME = ".trustgraph"
FORMAT = 1
LOOPBACK = "127.0.0.1"
DATABASE = "neo4j"


@dataclass(frozen=True)
class ServerRecord:
    """The contents of server.json."""

    password: str = field(repr=False)
    bolt_port: int = 0
    http_port: int = 0
    chosen_memory_mb: int | None = None
    # The latest run. `pid` stays set until a clean stop, so with no such process it marks a crash.
    pid: int | None = None
    ready: bool = False
    memory_mb: int = 0
    started_in: str = ""

    @property
    def address(self) -> ServerAddress:
        browser_url = f"http://{LOOPBACK}:{self.http_port}/browser/"
        return ServerAddress(f"bolt://{LOOPBACK}:{self.bolt_port}", "neo4j", self.password, DATABASE, browser_url)


def find_home(create: bool) -> Path:
    """TRUSTGRAPH_HOME, else the nearest `.trustgraph`, else (with `create`) where a new one belongs."""
    advice = "run `trustgraph load` to make one, or set NEO4J_URI to use another server"
    if chosen := os.environ.get("TRUSTGRAPH_HOME"):
        if not create and not Folder(Path(chosen)).exists():
            raise InputError(f"There is no database in {chosen}, which TRUSTGRAPH_HOME names: {advice}.")
        return Path(chosen)
    here = Path.cwd()
    for place in (here, *here.parents):
        if (found := place / FOLDER_NAME).is_dir():
            # Another user's folder, say in /tmp, must not receive this user's data unasked.
            if found.stat().st_uid != os.getuid():
                raise InputError(f"{found} belongs to another user: set TRUSTGRAPH_HOME to the folder that you mean.")
            return found
    if not create:
        raise InputError(f"There is no {FOLDER_NAME} folder in {here} or above it: {advice}.")
    return here / FOLDER_NAME


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.data = self.path / "data"
        self.console_log = self.path / "logs" / "console.log"
        self.debug_log = self.path / "logs" / "debug.log"
        self.state_file = self.path / "server.json"
        self._draft = self.path / "server.json.new"
        self._lock_file = self.path / "server.lock"

    def exists(self) -> bool:
        return self.state_file.exists()

    def has_database(self) -> bool:
        return (self.data / "databases" / DATABASE).exists()

    def create(self) -> None:
        """Make the folder, unless it is made. One that holds other things is never taken over."""
        with self.plain_errors():
            if self.exists():
                return
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            others = set(self.path.iterdir()) - {self._lock_file, self._draft, self.path / "lost+found"}
            if others and not self.exists():
                raise InputError(f"{self.path} holds other files and no server.json: choose a new or empty folder.")
            with self.locked():
                if not self.exists():
                    self.path.chmod(0o700)
                    self.write(ServerRecord(password=secrets.token_hex(16)))
                    (self.path / ".gitignore").write_text("*\n")
                    log.info("Made %s to hold the database.", self.path)

    def read(self) -> ServerRecord:
        try:
            with self.plain_errors():
                stored = json.loads(self.state_file.read_bytes())
            if stored.pop("format") > FORMAT:
                raise ServerError(f"{self.path} was made by a newer trustgraph: upgrade trustgraph to use it.")
            return ServerRecord(**stored)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ServerError(f"{self.state_file} is damaged: mend it, or restore a backup in a new folder.") from error

    def write(self, state: ServerRecord) -> None:
        """Replace the state in one step, since losing it would lose the password."""
        self._draft.touch(mode=0o600)
        with self._draft.open("w") as file:
            json.dump({"format": FORMAT, **asdict(state)}, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        self._draft.replace(self.state_file)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands and threads from starting, stopping or replacing this server."""
        with self.plain_errors():
            lock = FileLock(self._lock_file)
            try:
                lock.acquire(timeout=2)
            except Timeout:
                log.info("Waiting for another command that is working on the server in %s.", self.path)
                lock.acquire()
            try:
                yield
            finally:
                lock.release()

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ServerError(f"Can't use {error.filename or self.path}: {error.strerror or error}.") from error
