"""What differs between the releases of Neo4j that the embedded server can be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trustgraph.core.errors import ServerError

# Neo4j 5, and the releases that are named by year and month.
MAIN_CLASSES = ("org.neo4j.server.CommunityEntryPoint", "org.neo4j.server.Neo4jCommunity")
FIRST_TO_BROADCAST = (2026, 5)
_SERVER_JAR = re.compile(r"(?:org\.neo4j-)?neo4j-(\d+)\.(\d+)\.[\w.-]+\.jar")


@dataclass(frozen=True)
class Release:
    main_class: str
    oldest_java: int
    settings: dict[str, str]


def release_of(jars: Sequence[Path]) -> Release:
    """The release on a class path. One that might reach beyond this machine is refused."""
    versions = [(int(found[1]), int(found[2])) for jar in jars if (found := _SERVER_JAR.fullmatch(jar.name))]
    if not versions:
        raise ServerError("The jars hold no neo4j-VERSION.jar: give those of a lock from scripts/lock_jars.py.")
    if max(versions) >= FIRST_TO_BROADCAST:
        raise ServerError(
            "Neo4j from 2026.05 on announces itself on the local network, so trustgraph doesn't start it: "
            "lock 2026.04 or earlier, or run it yourself and set NEO4J_URI."
        )
    # The fleet manager reaches outside. Where it is absent its setting is unknown, which is fatal.
    settings = {"dbms.fleet_manager.enabled": "false"} if any("fleet-management" in jar.name for jar in jars) else {}
    if max(versions) < (2025, 1):
        return Release(MAIN_CLASSES[0], 17, settings)
    return Release(MAIN_CLASSES[1], 21, settings)
