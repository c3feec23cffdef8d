"""A copy of the database with no trace of forgotten users. The database itself is only read."""

import shutil
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from trustgraph.core.errors import ServerError
from trustgraph.server.folder import DATABASE, Folder, ServerRecord
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.memory import MemoryPlan
from trustgraph.server.probe import ask
from trustgraph.server.process import end, find_process
from trustgraph.server.records import FORMAT, blank_free_space

SCRATCH = "scrubbing"
# The property that forget_lock.cypher sets.
_FORGOT = b"trustgraph_forgot"
# The copy was stopped cleanly, so it needs nothing from its log, and Neo4j may start a new one.
_SETTINGS = {"db.recovery.fail_on_missing_files": "false"}


def has_forgotten(folder: Folder) -> bool:
    """Whether `forget` ever ran on this stopped database."""
    names = folder.data / "databases" / DATABASE / "neostore.propertystore.db.index.keys"
    return names.exists() and _FORGOT in names.read_bytes()


def make_scrubbed_copy(server: Lifecycle, memory: MemoryPlan | None) -> Path:
    """Returns the copy's home. The server must be stopped, and the caller ends with `discard_copy`."""
    folder, state = Folder(server.folder.path / SCRATCH), server.folder.read()
    if state.pid:
        raise ServerError("the server didn't stop cleanly")
    folder.path.mkdir(mode=0o700)
    # With ports of its own, so that no client takes it for the real server.
    folder.write(ServerRecord(state.password, chosen_memory_mb=state.chosen_memory_mb))
    logs = server.folder.data / "transactions"
    shutil.copytree(server.folder.data, folder.data, ignore=lambda place, _: [DATABASE] if Path(place) == logs else [])
    try:
        blank_free_space(folder.data / "databases" / DATABASE)
    except (ValueError, LookupError, ZeroDivisionError) as error:
        raise ServerError(f"its files aren't in the format {FORMAT}") from error
    # A chosen folder could be one of the real server's.
    settings = {key: value for key, value in server.settings.items() if not key.startswith("server.directories.")}
    copy = replace(server, folder=folder, settings=settings | _SETTINGS)
    copy.start(memory)
    if _run(folder, _query("scrub_format"), "system", database=DATABASE) != [FORMAT]:
        raise ServerError(f"its files aren't in the format {FORMAT}")
    for create in _run(folder, _query("scrub_constraint_find")):
        _run(folder, _query("scrub_constraint_drop"))
        _run(folder, create)
    copy.stop()
    return folder.path


def discard_copy(folder: Folder) -> None:
    """Remove the copy, and end its server, which outlives a killed backup."""
    home = folder.path / SCRATCH
    if home.exists():
        if process := find_process(home, None):
            end(process)
        shutil.rmtree(home, ignore_errors=True)


def _query(name: str) -> str:
    return files("trustgraph.cypher").joinpath(f"engine/{name}.cypher").read_text(encoding="utf-8")


def _run(folder: Folder, query: str, on: str = DATABASE, /, **parameters: str) -> list[Any]:
    """The first column of the answer. Building an index takes as long as it takes, so there is no timeout."""
    return ask(folder, folder.read(), query, parameters, on, timeout=None)
