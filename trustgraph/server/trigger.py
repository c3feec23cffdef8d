"""APOC on the embedded server. It is there for our trigger alone, so nothing else of it can be called."""

import time
from collections.abc import Sequence
from pathlib import Path

from trustgraph.core.errors import ServerError
from trustgraph.schema.query_files import rendered
from trustgraph.server.folder import DATABASE, Folder
from trustgraph.server.probe import ANSWER_SECONDS, ask
from trustgraph.server.process import POLL_SECONDS

# Others can read files and call addresses.
_NEEDED = "apoc.trigger.install,apoc.trigger.drop,apoc.trigger.list,apoc.rel.type,apoc.rel.startNode"
SETTINGS = {"dbms.security.procedures.allowlist": _NEEDED, "dbms.security.procedures.unrestricted": _NEEDED}
_JARS = "org.neo4j.procedure-apoc-*.jar"


def apoc_for(home: Path, jars: Sequence[Path], plugins: Sequence[Path]) -> list[Path]:
    """Clear away an earlier start's APOC, and give the jars to put in. None beside plugins, which we would bar."""
    for earlier in (home / "plugins").glob(_JARS):
        earlier.unlink()
    if plugins or any((home / "plugins").glob("*.jar")):
        return []
    (home / "conf").mkdir(exist_ok=True)
    (home / "conf" / "apoc.conf").write_text("apoc.trigger.enabled=true\napoc.trigger.refresh=500\n")
    return [jar for jar in jars if jar.match(_JARS)]


def install_trigger(folder: Folder) -> None:
    """Unless the server lacks our APOC, or has the trigger from an earlier start. It returns once that is at work."""
    if not any((folder.path / "plugins").glob(_JARS)):
        return
    state, names = folder.read(), {"database": DATABASE, "statement": rendered("engine/log/trigger")}

    def is_at_work() -> bool:
        return ask(folder, state, rendered("engine/log/trigger_read"), {}, DATABASE, ANSWER_SECONDS) == [
            names["statement"]
        ]

    if not is_at_work():
        ask(folder, state, rendered("engine/log/trigger_install"), names, "system", ANSWER_SECONDS)
        deadline = time.monotonic() + ANSWER_SECONDS
        while not is_at_work():
            if time.monotonic() > deadline:
                raise ServerError(f"The trigger for hand-written changes didn't start: see {folder.debug_log}.")
            time.sleep(POLL_SECONDS)
