"""Starting and stopping one folder's server. Callers of `start` and `stop` hold the folder's lock."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from trustgraph.core.errors import ServerError
from trustgraph.server import trigger
from trustgraph.server.configuration import free_port, write_configuration
from trustgraph.server.folder import Folder, ServerRecord
from trustgraph.server.jars import class_path
from trustgraph.server.java import Runtime, find_java, quoted
from trustgraph.server.memory import MemoryPlan, plan_memory
from trustgraph.server.probe import PortTakenError, ran_out_of_memory, wait_until_listening, wait_until_ready
from trustgraph.server.process import end, find_process, launch, wait_if_dying
from trustgraph.server.release import release_of
from trustgraph.server.reports import OUT_OF_MEMORY

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lifecycle:
    folder: Folder
    jars: Sequence[Path] | None
    plugins: Sequence[Path]
    settings: Mapping[str, str]

    def runtime(self) -> Runtime:
        if not self.jars:
            find_java()  # Without any Java, the download would be in vain.
        jars = self.jars or class_path()
        release = release_of(jars)
        return Runtime(find_java(release.oldest_java), jars, release)

    def process(self) -> psutil.Process | None:
        return find_process(self.folder.path, self.folder.read().pid)

    def start(self, memory: MemoryPlan | None = None) -> bool:
        """Start the server unless it runs, and wait until its database answers. Returns false if it had started."""
        state, server = self.folder.read(), self.process()
        if server and state.started_in != str(self.folder.path):
            log.info("The folder was moved from %s while its server ran, so the server restarts.", state.started_in)
            self.stop()
        elif server:
            if not state.ready:  # The command that launched it was cut short.
                self._await(state, server)
            return not state.ready
        elif state.pid:
            wait_if_dying(state.pid)
            if ran_out_of_memory(self.folder):
                log.warning(OUT_OF_MEMORY)
        memory = memory or plan_memory(kept_mb=state.chosen_memory_mb)
        runtime = self.runtime()
        try:
            self._launch(runtime, memory)
        except PortTakenError:
            self._launch(runtime, memory)
        return True

    def stop(self) -> bool:
        """Returns false if the server wasn't running."""
        state, server = self.folder.read(), self.process()
        if server is None:
            return False
        # A signal in mid-start ends Java at once, which could leave a new store half made.
        listening = state.ready or wait_until_listening(self.folder, server, seconds=60)
        if end(server) and listening and state.started_in == str(self.folder.path):
            self.folder.write(replace(state, pid=None, ready=False))
        return True

    def _launch(self, runtime: Runtime, memory: MemoryPlan) -> None:
        home, kept = self.folder.path, self.folder.read()
        bolt_port = free_port(kept.bolt_port, other_than=kept.http_port)
        http_port = free_port(kept.http_port, other_than=bolt_port)
        for old, new in ((kept.bolt_port, bolt_port), (kept.http_port, http_port)):
            if old not in (0, new):
                log.warning("Another program has taken port %d, so the server moves to port %d.", old, new)
        state = replace(
            kept, bolt_port=bolt_port, http_port=http_port, ready=False, memory_mb=memory.total_mb, started_in=str(home)
        )
        self.folder.write(state)
        settings = trigger.set_up_plugins(home, runtime.jars, self.plugins, self.settings)
        write_configuration(home, state, runtime.release.settings | settings)
        # After a crash, Neo4j's own pid file may name a stranger, and would keep it from starting.
        (home / "run" / "neo4j.pid").unlink(missing_ok=True)
        self._set_first_password(runtime, state.password)
        server = launch(self.folder, runtime, memory)
        self._await(state, server)

    def _set_first_password(self, runtime: Runtime, password: str) -> None:
        if (self.folder.data / "dbms" / "auth.ini").exists():
            return
        if problem := runtime.admin(self.folder.path, "dbms", "set-initial-password", "--", quoted(password)):
            raise ServerError(f"Neo4j couldn't set up {self.folder.path} ({problem}).")

    def _await(self, state: ServerRecord, server: psutil.Process) -> None:
        self.folder.write(replace(state, pid=server.pid))
        wait_until_ready(self.folder, state, server)
        trigger.install_trigger(self.folder)
        self.folder.write(replace(state, pid=server.pid, ready=True))
