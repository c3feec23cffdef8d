"""The server's process: launching it, recognising it and ending it."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from trustgraph.server.folder import Folder
from trustgraph.server.java import OPTIONS, Runtime
from trustgraph.server.memory import MemoryPlan
from trustgraph.server.release import MAIN_CLASSES

POLL_SECONDS = 0.1


def _badge(home: Path) -> str:
    """An argument that names the folder itself: a move keeps it, while a copy or a new folder has another."""
    folder = home.stat()
    return f"-Dtrustgraph.folder={folder.st_dev}:{folder.st_ino}"


def launch(folder: Folder, runtime: Runtime, memory: MemoryPlan) -> psutil.Process:
    """Start the server in a session of its own, so that it outlives the command, its Ctrl-C and its pipes."""
    home = folder.path
    java = [str(runtime.java), *OPTIONS, *memory.java_options(), _badge(home), runtime.release.main_class]
    folder.console_log.parent.mkdir(exist_ok=True)
    with folder.console_log.open("wb") as log:
        child = subprocess.Popen(
            [*java, f"--home-dir={home}", f"--config-dir={home / 'conf'}", "--console-mode"],
            cwd=home,
            env=runtime.environment(home),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            umask=0o077,
        )
    server = psutil.Process(child.pid)
    threading.Thread(target=child.wait, name="trustgraph-server-reaper", daemon=True).start()
    return server


def find_process(home: Path, recorded_pid: int | None) -> psutil.Process | None:
    """This folder's server. The recorded pid is only a hint: it may be stale, or a cut start never recorded it."""
    badge, owners = _badge(home), (os.getuid(), home.stat().st_uid)

    def serving(pid: int) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            words = set(process.cmdline())
            if badge in words and words.intersection(MAIN_CLASSES) and process.uids().real in owners:
                return process
        return None

    hinted = serving(recorded_pid) if recorded_pid else None
    return hinted or next(filter(None, map(serving, psutil.pids())), None)


def has_ended(process: psutil.Process) -> bool:
    try:
        # A zombie's other threads may still hold the ports and the store's lock.
        return not process.is_running() or (process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1)
    except psutil.NoSuchProcess:
        return True


def wait_for_end(process: psutil.Process, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not has_ended(process) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return has_ended(process)


def wait_if_dying(pid: int) -> None:
    """A killed process loses its command line a moment before it lets go of its ports."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE or not process.cmdline():
            wait_for_end(process, 5)


def end(process: psutil.Process, patience: float = 120) -> bool:
    """Ask the server to stop, and kill it if it doesn't. Returns whether it stopped by itself."""
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        if not wait_for_end(process, patience):
            process.kill()
            wait_for_end(process, patience)
            return False
    return True
