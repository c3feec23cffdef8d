"""A copy of the database with no trace of forgotten users. The database itself is only read."""

from pathlib import Path
from typing import Any

from trustgraph.core.errors import ServerError
from trustgraph.schema.query_files import rendered
from trustgraph.server.copies import private_copy
from trustgraph.server.folder import DATABASE, Folder
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.memory import MemoryPlan
from trustgraph.server.probe import ask
from trustgraph.server.records import FORMAT, blank_free_space

# The property that forget_lock.cypher sets.
_FORGOT = b"trustgraph_forgot"


def has_forgotten(folder: Folder) -> bool:
    """Whether `forget` ever ran on this stopped database."""
    names = folder.data / "databases" / DATABASE / "neostore.propertystore.db.index.keys"
    return names.exists() and _FORGOT in names.read_bytes()


def make_scrubbed_copy(server: Lifecycle, memory: MemoryPlan | None) -> Path:
    """Returns the copy's home. The server must be stopped, and the caller ends with `discard_copy`."""
    if server.folder.read().pid:
        raise ServerError("the server didn't stop cleanly")
    copy = private_copy(server, with_log=False)
    folder = copy.folder
    try:
        blank_free_space(folder.data / "databases" / DATABASE)
    except (ValueError, LookupError, ZeroDivisionError) as error:
        raise ServerError(f"its files aren't in the format {FORMAT}") from error
    copy.start(memory)
    if _run(folder, _query("server/scrub_format"), "system", database=DATABASE) != [FORMAT]:
        raise ServerError(f"its files aren't in the format {FORMAT}")
    for create in _run(folder, _query("server/scrub_constraint_find")):
        _run(folder, _query("server/scrub_constraint_drop"))
        _run(folder, create)
    copy.stop()
    return folder.path


def _query(name: str) -> str:
    return rendered(f"engine/{name}")


def _run(folder: Folder, query: str, on: str = DATABASE, /, **parameters: str) -> list[Any]:
    """The first column of the answer. Building an index takes as long as it takes, so there is no timeout."""
    return ask(folder, folder.read(), query, parameters, on, timeout=None)
