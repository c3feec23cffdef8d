"""APOC on the embedded server. It is there for our trigger alone, so nothing else of it can be called."""

import logging
import shutil
import string
import time
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from trustgraph.core.errors import ServerError
from trustgraph.schema.query_files import rendered
from trustgraph.server.folder import DATABASE, Folder
from trustgraph.server.probe import ANSWER_SECONDS, ask
from trustgraph.server.process import POLL_SECONDS

log = logging.getLogger(__name__)

ALLOWED, UNRESTRICTED = "dbms.security.procedures.allowlist", "dbms.security.procedures.unrestricted"
# Others can read files and call addresses.
NEEDED = "apoc.trigger.install,apoc.trigger.drop,apoc.trigger.list,apoc.rel.type,apoc.rel.startNode"
APOC_SETTINGS = {"apoc.trigger.enabled": "true", "apoc.trigger.refresh": "500"}
_JARS = "org.neo4j.procedure-apoc-*.jar"
_TRIGGER_CLASS = "apoc/trigger/TriggerHandler.class"


def set_up_plugins(
    home: Path, jars: Sequence[Path], plugins: Sequence[Path], settings: Mapping[str, str]
) -> dict[str, str]:
    """Put our APOC beside the owner's plugins, and give the owner's `settings` with what the trigger needs."""
    folder = home / "plugins"
    folder.mkdir(exist_ok=True)
    for earlier in folder.glob(_JARS):
        earlier.unlink()
    for plugin in plugins:
        shutil.copy(plugin, folder)
    owners_apoc = _apoc_classes(folder)
    if _TRIGGER_CLASS not in owners_apoc:
        for jar in jars:
            if jar.match(_JARS):
                shutil.copy(jar, folder)
    _enable_triggers(home / "conf" / "apoc.conf")
    # An owner who brings some of APOC means to call it.
    allowed = settings.get(ALLOWED, "*" if owners_apoc else _names_that_do_not_start_with("apoc."))
    unrestricted = f"{NEEDED},{settings[UNRESTRICTED]}" if UNRESTRICTED in settings else NEEDED
    return {**settings, ALLOWED: f"{NEEDED},{allowed}", UNRESTRICTED: unrestricted}


def install_trigger(folder: Folder) -> None:
    """Unless the server lacks APOC's triggers. It returns once ours is at work, or gone if it can't run."""
    if _TRIGGER_CLASS not in _apoc_classes(folder.path / "plugins"):
        return
    state, names = folder.read(), {"database": DATABASE, "statement": rendered("engine/log/trigger")}

    def run(query: str, on: str = DATABASE) -> list[Any]:
        return ask(folder, state, rendered(f"engine/log/{query}"), names, on, ANSWER_SECONDS)

    def wait_until(fact: str, wanted: bool) -> None:
        deadline = time.monotonic() + ANSWER_SECONDS
        while run("trigger_read")[0][fact] != wanted:
            if time.monotonic() > deadline:
                raise ServerError(f"APOC didn't act on a change of the trigger: see {folder.debug_log}.")
            time.sleep(POLL_SECONDS)

    try:
        run("trigger_try")
    except OSError as refusal:
        log.warning("The trigger can't run, so hand-written changes take a scan to notice. %s", refusal)
        with suppress(OSError):  # An owner's APOC may not have loaded at all.
            run("trigger_remove", "system")
            wait_until("installed", False)
        return
    if not run("trigger_read")[0]["at_work"]:
        run("trigger_install", "system")
        wait_until("at_work", True)


def _apoc_classes(folder: Path) -> set[str]:
    names: set[str] = set()
    for jar in filter(zipfile.is_zipfile, folder.glob("*.jar")):
        with zipfile.ZipFile(jar) as archive:
            names.update(name for name in archive.namelist() if name.startswith("apoc/"))
    return names


def _enable_triggers(file: Path) -> None:
    file.parent.mkdir(exist_ok=True)
    lines = file.read_text().splitlines() if file.exists() else []
    owners = [line for line in lines if line.partition("=")[0].strip() not in APOC_SETTINGS]
    file.write_text("\n".join([*owners, *(f"{key}={value}" for key, value in APOC_SETTINGS.items())]) + "\n")


def _names_that_do_not_start_with(prefix: str) -> str:
    """Neo4j can only be told what to allow, so this has a pattern for each way to depart from the prefix."""
    characters = string.ascii_letters + string.digits + "_."
    return ",".join(
        f"{prefix[:length]}{character}*"
        for length, barred in enumerate(prefix)
        for character in characters
        if character.lower() != barred
    )
