"""Backups, as Neo4j's own dump files. Callers hold the folder's lock."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from trustgraph.core.errors import InputError, ServerError, TrustGraphError
from trustgraph.core.progress import task
from trustgraph.server.copies import discard_copy
from trustgraph.server.folder import DATABASE, Folder
from trustgraph.server.java import quoted
from trustgraph.server.later_decisions import carry_into, gateway_to
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.memory import MB, MemoryPlan
from trustgraph.server.model_aside import model_set_aside
from trustgraph.server.probe import count_nodes
from trustgraph.server.scrubbing import has_forgotten, make_scrubbed_copy
from trustgraph.store.carrying_over import Carried, end_sessions

log = logging.getLogger(__name__)

# While this folder exists a restore or an import is unfinished, and it holds the data from before.
SET_ASIDE = "data-before-restore"
SCRATCH = "restoring"
# To stop and start again, Neo4j writes a checkpoint, its logs and our record of it.
_RESTART_BYTES = 16 * MB


def back_up(server: Lifecycle, path: Path) -> None:
    folder = server.folder
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and a backup never replaces a file: choose a new name.")
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError(f"{path.parent} isn't a folder that you can write to.")
    if not folder.has_database():
        raise InputError(f"There is no database in {folder.path} to back up.")
    for place in (folder.path, path.parent):
        if shutil.disk_usage(place).free < _RESTART_BYTES:
            raise ServerError(f"The disk that holds {place} is full, so no backup was made: free some space first.")
    runtime, memory = server.runtime(), _running_memory(server)
    if memory or folder.read().pid:
        server.start()  # Neo4j dumps only what was stopped cleanly, so first recover from any crash.
    if memory:
        log.info("Stopping the server for the backup; it starts again afterwards.")
    try:
        server.stop()
        home = _home_to_dump(server, memory)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=path.parent) as scratch, task("Backing up"):
            # Not to standard output, where Java hides a failed write, and a cut backup would pass for a whole one.
            if problem := runtime.admin(home, "database", "dump", DATABASE, quoted(f"--to-path={scratch}")):
                raise ServerError(f"No backup was made, because Neo4j couldn't write in {path.parent} ({problem}).")
            draft = Path(scratch, f"{DATABASE}.dump")
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            path.touch(mode=0o600, exist_ok=False)  # Claims the name, in case it was taken meanwhile.
            draft.replace(path)
    finally:
        discard_copy(folder)
        if memory:
            server.start(memory)


def _home_to_dump(server: Lifecycle, memory: MemoryPlan | None) -> Path:
    """The server's own home, or after a `forget` that of a copy with no trace of the user."""
    if has_forgotten(server.folder):
        log.info("A user was forgotten, so the backup is made from a scrubbed copy, which takes longer.")
        try:
            return make_scrubbed_copy(server, memory)
        except (ServerError, OSError) as error:
            # A full disk is no time to be left without a backup.
            reason = str(error).rstrip(".")[:300]
            log.warning("This backup holds traces of forgotten users, as the copy couldn't be scrubbed (%s).", reason)
            discard_copy(server.folder)
    return server.folder.path


def restore(server: Lifecycle, path: Path, overwrite: bool) -> Carried:
    """Unpack beside the data, swap, and drop the old data only when the new has answered a query."""
    if not overwrite:
        _refuse_to_replace_data(server)
    memory = _running_memory(server)
    with drafting(server) as draft:
        _unpack(server, path, draft)
        if not overwrite:
            _refuse_to_replace_data(server)  # Other clients could write while it unpacked.
        try:
            carried = carry_into(server, draft)
        except TrustGraphError as error:
            raise ServerError(f"Nothing was changed, because {path} couldn't be opened: {error}") from error
        finally:
            if not memory:
                server.stop()  # It was started only to be read.
        server.stop()
        with model_set_aside(server.folder.path) if overwrite else nullcontext():
            swap(server.folder, draft)
            try:
                server.start(memory)
                with closing(gateway_to(server)) as gateway:
                    end_sessions(gateway)
            except TrustGraphError as error:
                raise ServerError(f"Nothing was changed, because {path} couldn't be opened: {error}") from error
            keep_swapped(server.folder, draft)
    return carried


@contextmanager
def drafting(server: Lifecycle) -> Iterator[Path]:
    """A home for new data beside the old. However it ends, the data is whole, and a running server runs again."""
    draft, running = _scratch(server.folder), _running_memory(server)
    try:
        (draft / "data").mkdir()
        yield draft
    finally:
        _undo_unfinished_restore(server)
        if running:
            server.start(running)


def swap(folder: Folder, draft: Path) -> None:
    """Put a draft in place of a stopped server's data. Until `keep_swapped`, that can be undone."""
    folder.data.mkdir(exist_ok=True)
    folder.data.rename(folder.path / SET_ASIDE)
    (draft / "data").rename(folder.data)


def keep_swapped(folder: Folder, draft: Path) -> None:
    (folder.path / SET_ASIDE).rename(draft / SET_ASIDE)


def recover_from_killed_command(server: Lifecycle, memory: MemoryPlan | None) -> None:
    """A killed restore's server may have come up all the same, and taken writes. So its data is never deleted."""
    folder = server.folder
    discard_copy(folder)  # A killed backup leaves one.
    if (folder.path / SET_ASIDE).exists() and folder.has_database():
        server.runtime()  # A lack of Java or of the jars is no fault of the data.
        try:
            server.start(memory)
        except ServerError as error:
            server.stop()
            kept = folder.data.replace(tempfile.mkdtemp(prefix="unopened-", dir=folder.path))
            log.warning("%s The data of a restore that was cut short is kept in %s.", error, kept)
        else:
            keep_swapped(folder, _scratch(folder))
            log.warning("A restore or an import was cut short, and is now finished.")
    _undo_unfinished_restore(server)


def _scratch(folder: Folder) -> Path:
    """Under a new name, as Neo4j's tool outlives a killed command, and may still be writing its draft."""
    return Path(tempfile.mkdtemp(prefix=SCRATCH, dir=folder.path))


def _undo_unfinished_restore(server: Lifecycle) -> None:
    folder, set_aside = server.folder, server.folder.path / SET_ASIDE
    if set_aside.exists():
        log.warning("A restore or an import didn't finish, so the data from before it is put back.")
        state = folder.read()
        server.stop()
        folder.write(state)  # The data that comes back may not have been stopped cleanly.
        with suppress(FileNotFoundError):  # In one step, so that half of it can never be taken for the whole.
            folder.data.rename(_scratch(folder) / "data")
        set_aside.rename(folder.data)
    for draft in folder.path.glob(f"{SCRATCH}*"):
        shutil.rmtree(draft, ignore_errors=True)


def _unpack(server: Lifecycle, path: Path, scratch: Path) -> None:
    runtime = server.runtime()
    with path.open("rb") as file, task("Unpacking the backup"):
        problem = runtime.admin(scratch, "database", "load", DATABASE, "--from-stdin", stdin=file)
    if problem or not (scratch / "data" / "databases" / DATABASE / "neostore").exists():
        reason = problem or "it holds no database"
        raise InputError(f"{path} can't be read as a whole Neo4j backup ({reason}), so nothing was changed.")


def _refuse_to_replace_data(server: Lifecycle) -> None:
    folder, state = server.folder, server.folder.read()
    if folder.has_database() and not (state.ready and server.process() and count_nodes(folder, state) == 0):
        raise InputError(
            f"{folder.path} already holds a database: pass --overwrite to replace it, or restore in another folder."
        )


def _running_memory(server: Lifecycle) -> MemoryPlan | None:
    return MemoryPlan(server.folder.read().memory_mb) if server.process() else None
