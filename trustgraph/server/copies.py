"""A copy of a stopped server, to be run where no client finds it."""

import shutil
from dataclasses import replace
from pathlib import Path

from trustgraph.server.folder import DATABASE, Folder, ServerRecord
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.process import end, find_process

SCRATCH = "scrubbing"
# A database that was stopped cleanly needs nothing from its log, and Neo4j may start a new one.
_WITHOUT_LOG = {"db.recovery.fail_on_missing_files": "false"}


def private_server(server: Lifecycle) -> Lifecycle:
    """One with no data yet, and ports of its own. The caller ends with `discard_copy`."""
    folder, state = Folder(server.folder.path / SCRATCH), server.folder.read()
    folder.path.mkdir(mode=0o700)
    folder.write(ServerRecord(state.password, chosen_memory_mb=state.chosen_memory_mb))
    # A chosen folder could be one of the real server's.
    settings = {key: value for key, value in server.settings.items() if not key.startswith("server.directories.")}
    return replace(server, folder=folder, settings=settings)


def private_copy(server: Lifecycle, with_log: bool) -> Lifecycle:
    """Such a server, with a copy of the data."""
    copy = private_server(server)
    logs, skipped = server.folder.data / "transactions", [] if with_log else [DATABASE]
    shutil.copytree(server.folder.data, copy.folder.data, ignore=lambda at, _: skipped if Path(at) == logs else [])
    return copy if with_log else replace(copy, settings={**copy.settings, **_WITHOUT_LOG})


def discard_copy(folder: Folder) -> None:
    """Remove the copy, and end its server, which outlives a killed command."""
    home = folder.path / SCRATCH
    if home.exists():
        if process := find_process(home, None):
            end(process)
        shutil.rmtree(home, ignore_errors=True)
