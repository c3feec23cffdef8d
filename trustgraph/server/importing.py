"""Filling an empty database with Neo4j's bulk importer. Callers hold the folder's lock."""

import logging
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from trustgraph.core.errors import ServerError
from trustgraph.core.progress import task
from trustgraph.server.backups import drafting, keep_swapped, swap
from trustgraph.server.copies import discard_copy, private_copy
from trustgraph.server.folder import DATABASE, Folder
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.memory import SMALLEST_MB, MemoryPlan
from trustgraph.server.probe import ask, count_nodes

log = logging.getLogger(__name__)

# Writes the importer's files into a folder, and returns the options that name them.
Files = Callable[[Path], list[str]]
_OPTIONS = ("--id-type=integer", "--legacy-style-quoting=false", "--report-file=import.report", "--bad-tolerance=0")


def fill_if_empty(server: Lifecycle, files: Files) -> bool:
    """Import into a draft, and swap that in whole. Returns false, with nothing changed, if the database isn't empty."""
    folder = server.folder
    if not server.process() or not _is_empty(folder):
        log.info("The database has nodes or indexes already, so this load goes in batches, and not by the importer.")
        return False
    memory = MemoryPlan(folder.read().memory_mb)
    with drafting(server) as draft, ThreadPoolExecutor(1) as beside:
        log.info("Stopping the server for the import; it starts again afterwards.")
        server.stop()
        stayed_empty = beside.submit(_stayed_empty, server)
        with task("Writing files for the importer"):
            named = files(draft)
        with task("Importing"):
            words = "database", "import", "full", *_OPTIONS, *named, "--", DATABASE
            if problem := server.runtime().admin(draft, *words, java_options=[f"-Xmx{min(memory.heap_mb, 1024)}m"]):
                raise ServerError(f"Nothing was changed, because Neo4j's importer failed ({problem}).")
        if not stayed_empty.result():
            log.info("Somebody has written meanwhile, so this load goes in batches.")
            return False
        # Logins are in the system database.
        for part in ("databases", "transactions"):
            shutil.copytree(folder.data / part / "system", draft / "data" / part / "system")
        shutil.copytree(folder.data / "dbms", draft / "data" / "dbms")
        swap(folder, draft)
        # Before the server starts: others may write from then on, and the old data is empty.
        keep_swapped(folder, draft)
    return True


def _stayed_empty(server: Lifecycle) -> bool:
    """A write may be acknowledged up to the moment of the stop, so Neo4j is asked again where no client can reach it.

    Community edition doesn't tell a running database's last transaction, and the size of its log proves nothing.
    """
    try:
        copy = private_copy(server, with_log=True)
        copy.start(MemoryPlan(SMALLEST_MB))
        return _is_empty(copy.folder)
    finally:
        discard_copy(server.folder)


def _is_empty(folder: Folder) -> bool:
    """Another application's index or constraint would be lost too. Every database has the two of type LOOKUP."""
    try:
        indexes = ask(folder, folder.read(), "SHOW INDEXES YIELD type", {}, DATABASE, 60)
    except OSError:
        return False
    return set(indexes) == {"LOOKUP"} and count_nodes(folder, folder.read()) == 0
