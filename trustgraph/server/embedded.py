"""A real Neo4j that trustgraph runs for the user, with its data in one folder."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from trustgraph.core.errors import InputError, ServerError, ServerUnavailableError
from trustgraph.core.words import counted
from trustgraph.server import backups, importing
from trustgraph.server.copies import discard_copy
from trustgraph.server.folder import Folder, find_home
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.memory import MB, MemoryPlan, parse_memory, plan_memory
from trustgraph.server.probe import answers, count_nodes, is_listening, ran_out_of_memory
from trustgraph.server.process import wait_for_end
from trustgraph.server.reports import OUT_OF_MEMORY, RestoreReport, ServerAddress, ServerStatus

log = logging.getLogger(__name__)


class EmbeddedServer:
    """The Neo4j that trustgraph runs for you. Any number of threads and processes may hold one for the same folder.

    Args:
        home: The folder of its data.
        jars: A class path to run in place of the usual one. See `class_path`.
        plugins: Jars to copy to Neo4j's plugins folder.
        settings: Lines to add to its configuration.
    """

    def __init__(
        self,
        home: Path | str,
        *,
        jars: Sequence[Path] | None = None,
        plugins: Sequence[Path] = (),
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self._folder = Folder(Path(home))
        self._server = Lifecycle(self._folder, jars, plugins, settings or {})
        self.home = self._folder.path

    @classmethod
    def find(cls, create: bool = False) -> "EmbeddedServer":
        """Find the server in TRUSTGRAPH_HOME, or else in the nearest `.trustgraph`.

        Args:
            create: Make a folder if there is none.

        Returns:
            The server, running or not.

        Raises:
            InputError: If there is no folder.
        """
        if os.name != "posix":
            raise ServerError("The embedded server needs Linux, macOS or WSL: set NEO4J_URI to use another server.")
        server = cls(find_home(create))
        if create:
            server._folder.create()
        return server

    def start(self, memory: str | None = None) -> ServerAddress:
        """Start the server unless it runs, and return once its database answers.

        One that runs but doesn't answer is reported and left running, since it may only be busy.

        Args:
            memory: Its whole allowance, such as "4g". It is kept for later starts, until "auto" is given.

        Returns:
            Its address and login.

        Raises:
            ServerError: If the server can't be started or reached.
        """
        address, started = self._start(memory)
        if started:
            log.info("Started Neo4j at %s. It stays up until `trustgraph server stop`.", address.uri)
        return address

    def serve(self, memory: str | None = None) -> None:
        """Start the server or take over a running one, and block until it is stopped. An interrupt stops it.

        Args:
            memory: Its whole allowance, such as "4g". It is kept for later starts, until "auto" is given.

        Raises:
            ServerError: If it can't be started, or crashes.
        """
        try:
            address, _ = self._start(memory)
            log.info("Neo4j answers at %s until this command is interrupted.", address.uri)
            while True:
                with self._locked():  # A backup holds the lock until it has started the server again.
                    process, crashed = self._server.process(), self._folder.read().pid is not None
                if process is None:
                    break
                while not wait_for_end(process, 60):
                    pass
        except KeyboardInterrupt:
            self.stop()
            return
        if crashed and ran_out_of_memory(self._folder):
            raise ServerError(OUT_OF_MEMORY)
        if crashed:
            raise ServerError(f"The server ended unexpectedly: see {self._folder.console_log}.")

    def stop(self) -> bool:
        """Stop the server, and wait until it has.

        Returns:
            False if it wasn't running.
        """
        if not self._folder.exists():
            return False
        with self._folder.locked():
            discard_copy(self._folder)  # A killed backup leaves one, with a server of its own.
            return self._server.stop()

    def status(self) -> ServerStatus:
        """Look at the server. This never starts it, and never waits for another command.

        Returns:
            Whether it runs and answers, and where.
        """
        with self._folder.plain_errors(), suppress(psutil.NoSuchProcess):
            if self._folder.exists() and (process := self._server.process()):
                state = self._folder.read()
                memory = MemoryPlan(state.memory_mb)
                listening = state.ready or is_listening(self._folder)
                return ServerStatus(
                    home=self.home,
                    running=True,
                    ready=listening and count_nodes(self._folder, state, timeout=10) is not None,
                    pid=process.pid,
                    uri=state.address.uri,
                    browser_url=state.address.browser_url,
                    resident_mb=process.memory_info().rss // MB,
                    heap_mb=memory.heap_mb,
                    page_cache_mb=memory.page_cache_mb,
                )
        with self._folder.plain_errors():
            return ServerStatus(self.home, running=False, out_of_memory=ran_out_of_memory(self._folder))

    def backup(self, path: Path | str) -> Path:
        """Write the database to a new file that only its owner can read. A running server stops meanwhile.

        Args:
            path: The file to write.

        Returns:
            Where the backup is.

        Raises:
            InputError: If the file exists.
            ServerError: If the backup fails.
        """
        if not self._folder.exists():
            raise InputError(f"There is no database in {self.home} to back up.")
        target = Path(path).expanduser().absolute()
        with self._locked():
            backups.back_up(self._server, target)
        return target

    def restore(self, path: Path | str, overwrite: bool = False) -> RestoreReport:
        """Make a backup the database, and leave the server running. Revoked tokens and forgotten users stay so.

        Args:
            path: The backup.
            overwrite: Replace a database that isn't empty.

        Returns:
            The server's address, and the later decisions that are undone.

        Raises:
            InputError: If there is data to replace, and no `overwrite`.
            ServerError: If the backup can't be opened. The old data stays.
        """
        source = Path(path).expanduser()
        if not source.is_file():
            raise InputError(f"There is no file {source}.")
        self._folder.create()
        with self._locked():
            carried = backups.restore(self._server, source, overwrite)
            report = RestoreReport(**vars(self._folder.read().address), **vars(carried))
        for warning in report.warnings:
            log.warning("%s", warning)
        if report.undone:
            log.warning("The restore undid %s, which its report lists.", counted(len(report.undone), "later decision"))
        return report

    def address_for_client(self) -> ServerAddress:
        """Under systemd a process belongs to the unit that started it, so only the server's own unit may start it.

        :meta private:
        """
        if os.environ.get("TRUSTGRAPH_SERVER_START") in (None, "", "auto"):
            return self.start()
        if os.environ["TRUSTGRAPH_SERVER_START"] != "never":
            raise InputError("TRUSTGRAPH_SERVER_START must be auto or never.")
        if not self.status().ready:
            raise ServerUnavailableError(
                f"The server in {self.home} doesn't answer, and TRUSTGRAPH_SERVER_START is never: start it first."
            )
        return self._folder.read().address

    def fill_if_empty(self, files: importing.Files) -> bool:
        """Run the bulk importer, unless the database holds anything.

        :meta private:
        """
        with self._locked():
            return importing.fill_if_empty(self._server, files)

    def _start(self, memory: str | None) -> tuple[ServerAddress, bool]:
        asked_mb = None if memory is None else parse_memory(memory)
        plan = None if memory is None else plan_memory(asked_mb)
        self._folder.create()
        with self._locked(plan):
            if plan:
                state = self._folder.read()
                if self._server.process() and state.memory_mb != plan.total_mb:
                    raise InputError(
                        f"The server is running with {state.memory_mb:,} MB: run `trustgraph server stop` first."
                    )
                self._folder.write(replace(state, chosen_memory_mb=asked_mb))
            started = self._server.start(plan)
            if not started and not self._answers():
                if self._server.process():
                    raise ServerUnavailableError(
                        f"The server runs, but its database doesn't answer: see {self._folder.debug_log}, free some "
                        "disk space if it is full, then run `trustgraph server stop` and `trustgraph server start`."
                    )
                started = self._server.start(plan)
            return self._folder.read().address, started

    def _answers(self) -> bool:
        process = self._server.process()
        return process is not None and answers(self._folder, self._folder.read(), process)

    @contextmanager
    def _locked(self, memory: MemoryPlan | None = None) -> Iterator[None]:
        with self._folder.locked():
            backups.recover_from_killed_command(self._server, memory)
            yield

    def __repr__(self) -> str:
        return f"EmbeddedServer({str(self.home)!r})"
