"""The APOC trigger, which logs what other programs write."""

import time
from contextlib import suppress

from trustgraph.core.errors import QueryError, ServerError
from trustgraph.core.query_files import source
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store

# APOC looks for new triggers once a minute, unless it is told otherwise.
_PATIENCE_SECONDS = 90


def is_at_work(tx: Transaction) -> bool:
    """On a server that has no APOC, this fails the transaction."""
    return tx.one("trigger_read").get("query") == source("engine/trigger")


def has_trigger(store: Store) -> bool:
    with suppress(QueryError):
        return store.read(is_at_work)
    return False


def set_trigger(store: Store, installed: bool) -> None:
    """It returns once the change has taken effect."""
    store = store.prepare()
    names = {"database": store.read(lambda tx: tx.one("database_id"))["name"], "statement": source("engine/trigger")}
    try:
        store.gateway.on_system(source(f"engine/trigger_{'install' if installed else 'remove'}"), names)
    except QueryError as error:
        raise ServerError(
            "The trigger needs APOC on the server, apoc.trigger.enabled=true in its apoc.conf, and a login that may "
            f"administer it. Neo4j said: {error}"
        ) from error
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while has_trigger(store) != installed:
        if time.monotonic() > deadline:
            raise ServerError("APOC has stored the change, but hasn't acted on it yet: see apoc.trigger.refresh.")
        time.sleep(0.1)
    # Readers can't know what was written while there was no trigger.
    store.write(lambda tx: tx.note(everything=True))
