"""Neo4j's jars: downloaded once into the user's cache, and checked against the lock before every use."""

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from trustgraph.compute.threads import threaded
from trustgraph.core.errors import ServerError
from trustgraph.core.progress import task

log = logging.getLogger(__name__)

LOCK = Path(__file__).with_name("jars.lock")
ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.group, self.artifact, self.version, self.classifier))) + ".jar"

    def matches(self, file: Path) -> bool:
        return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == self.sha256


def read_lock(lock: Path) -> list[Jar]:
    entries = (line.split() for line in lock.read_text().splitlines() if not line.startswith("#"))
    return [Jar(sha256, *coordinates.split(":")) for sha256, coordinates in entries]


def class_path(lock: Path = LOCK) -> list[Path]:
    """Fetch the jars of a lock that scripts/lock_jars.py wrote, where any is missing or damaged.

    Args:
        lock: The lock. By default it is the embedded server's own.

    Returns:
        Their paths.

    Raises:
        ServerError: If one can't be downloaded, or fails its checksum.
    """
    cache = user_cache_path("trustgraph").absolute() / "jars"
    jars = read_lock(lock)
    if missing := [jar for jar in jars if not jar.matches(cache / jar.name)]:
        cache.mkdir(parents=True, exist_ok=True)
        log.info("Downloading Neo4j (%d files) into %s. This happens once.", len(missing), cache)
        with FileLock(cache / "download.lock"), task("Downloading Neo4j", len(missing)) as advance:
            shutil.rmtree(cache / "partial", ignore_errors=True)
            for _ in threaded(lambda jar: _download(jar, cache), missing, threads=8):
                advance(1)
            shutil.rmtree(cache / "partial", ignore_errors=True)
    return [cache / jar.name for jar in jars]


def _download(jar: Jar, cache: Path) -> None:
    from jgo.maven import MavenContext

    if jar.matches(cache / jar.name):  # Another command fetched it while this one waited.
        return
    mirror = os.environ.get("TRUSTGRAPH_MAVEN_MIRROR", "").rstrip("/")
    for attempt in range(ATTEMPTS):
        # jgo writes in place and trusts whatever it finds there, so each attempt gets an empty folder.
        scratch = cache / "partial" / str(attempt)
        maven = MavenContext(repo_cache=scratch, remote_repos={"mirror": mirror} if mirror else None, timeout=30)
        component = maven.project(jar.group, jar.artifact).at_version(jar.version)
        try:
            file = component.artifact(classifier=jar.classifier).resolve()
        except RuntimeError:
            problem = "the repository didn't serve it"
        except OSError as error:  # The errors of requests are among these.
            log.debug("Downloading %s failed: %s", jar.name, error)
            problem = error.strerror or "the connection failed or was cut"
        else:
            if jar.matches(file):
                file.replace(cache / jar.name)
                return
            problem = "it arrived cut or altered"
    raise ServerError(
        f"Couldn't download Neo4j's {jar.artifact} ({problem}): check the network and run the command again, "
        "which keeps the files that arrived whole, or set TRUSTGRAPH_MAVEN_MIRROR to a Maven mirror."
    )
