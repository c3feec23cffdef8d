"""The APOC trigger, which logs what other programs write."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from trustgraph.core.errors import QueryError, ServerError, some_of
from trustgraph.schema.query_files import rendered
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store

# APOC looks for new triggers once a minute, unless it is told otherwise.
_PATIENCE_SECONDS = 90
_SCANS = "so hand-written changes take a scan to notice"
_NONE = f"There is no trigger, {_SCANS}: see `trustgraph trigger`."


@dataclass(frozen=True)
class Trigger:
    """`installed` is None if this login can't see that. `problem` says why the log may lack hand-written changes."""

    installed: bool | None
    problem: str | None = None


def logs_everything(tx: Transaction) -> bool:
    """Where the triggers can't be listed, this fails the transaction."""
    found = _listed(tx)
    return found["at_work"] and not found["others"]


def inspect_trigger(store: Store) -> Trigger:
    try:
        found = store.read(_listed)
    except QueryError as error:
        # A barred procedure isn't found either. But with APOC's functions gone too, no trigger of ours could run.
        if error.code.endswith("ProcedureNotFound") and _refusal(store, "trigger_try"):
            return Trigger(False, _NONE)
        return Trigger(None, f"This login can't see whether there is a trigger, {_SCANS}. {error}")
    if not found["installed"]:
        return Trigger(False, _NONE)
    if refusal := _refusal(store, "trigger_try"):
        return Trigger(True, f"The trigger can't run, and aborts writes: run `trustgraph trigger --remove`. {refusal}")
    if not found["at_work"]:
        return Trigger(True, f"The trigger is paused or from another release, {_SCANS}: run `trustgraph trigger`.")
    if found["others"]:
        others = some_of(found["others"])
        return Trigger(True, f"The trigger can't see what other `before` triggers write ({others}), {_SCANS}.")
    return Trigger(True)


def install_trigger(store: Store) -> None:
    """It returns once the trigger is at work."""
    if refusal := _refusal(store, "trigger_try") or _refusal(store, "trigger_plan"):
        if inspect_trigger(store).installed:
            remove_trigger(store)
        raise ServerError(
            "The trigger can't run on this server, so it isn't installed: it needs APOC, with apoc.rel.type and "
            f"apoc.rel.startNode allowed. {refusal}"
        )
    try:
        store.read(_listed)
    except QueryError as error:
        raise ServerError(
            "A trigger that can't be seen spares no scan, so none was installed: write apoc.trigger.enabled=true in "
            f"the server's apoc.conf, and let this login call apoc.trigger.list. {error}"
        ) from error
    _administer(store, "trigger_install")
    _wait_until(lambda: store.read(_listed)["at_work"])
    # Readers can't know what was written while there was no trigger.
    store.prepare().write(lambda tx: tx.note(everything=True))


def remove_trigger(store: Store) -> None:
    """It writes nothing to the graph, which a broken trigger would forbid. It waits for APOC, if it can see that."""
    _administer(store, "trigger_remove")
    with suppress(QueryError):
        _wait_until(lambda: not store.read(_listed)["installed"])


def _listed(tx: Transaction) -> dict[str, Any]:
    return tx.one("log/trigger_read", statement=rendered("engine/log/trigger"))["found"]


def _refusal(store: Store, trial: str) -> QueryError | None:
    try:
        store.read(lambda tx: tx.rows(f"log/{trial}"))
    except QueryError as error:
        return error
    return None


def _administer(store: Store, query: str) -> None:
    database = store.read(lambda tx: tx.one("server/database_id"))["name"]
    try:
        store.gateway.on_system(
            rendered(f"engine/log/{query}"), {"database": database, "statement": rendered("engine/log/trigger")}
        )
    except QueryError as error:
        raise ServerError(
            "The trigger needs APOC on the server, apoc.trigger.enabled=true in its apoc.conf, and a login that may "
            f"administer it. {error}"
        ) from error


def _wait_until(is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise ServerError("APOC has stored the change, but hasn't acted on it yet: see apoc.trigger.refresh.")
        time.sleep(0.1)
