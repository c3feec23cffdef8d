"""The APOC trigger, which logs what other programs write."""

import time
from contextlib import suppress

from trustgraph.core.errors import QueryError, ServerError
from trustgraph.schema.query_files import rendered
from trustgraph.store.gateway import Transaction
from trustgraph.store.queries import query_text
from trustgraph.store.state import Store

# APOC looks for new triggers once a minute, unless it is told otherwise.
_PATIENCE_SECONDS = 90


def is_at_work(tx: Transaction) -> bool:
    """On a server that has no APOC, this fails the transaction."""
    return tx.one("log/trigger_read").get("query") == query_text("engine/log/trigger", tx.mapping)


def is_installed(store: Store) -> bool:
    """Also if it is paused, or has an earlier release's text."""
    with suppress(QueryError):
        return bool(store.read(lambda tx: tx.rows("log/trigger_find")))
    return False


def has_trigger(store: Store) -> bool:
    with suppress(QueryError):
        return store.read(is_at_work)
    return False


def set_trigger(store: Store, installed: bool) -> None:
    """It returns once the change has taken effect."""
    store = store.prepare()
    names = {
        "database": store.read(lambda tx: tx.one("server/database_id"))["name"],
        "statement": rendered("engine/log/trigger"),
    }
    try:
        store.gateway.on_system(rendered(f"engine/log/trigger_{'install' if installed else 'remove'}"), names)
    except QueryError as error:
        raise ServerError(
            "The trigger needs APOC on the server, apoc.trigger.enabled=true in its apoc.conf, and a login that may "
            f"administer it. Neo4j said: {error}"
        ) from error
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (has_trigger if installed else is_installed)(store) != installed:
        if time.monotonic() > deadline:
            raise ServerError("APOC has stored the change, but hasn't acted on it yet: see apoc.trigger.refresh.")
        time.sleep(0.1)
    # Readers can't know what was written while there was no trigger.
    store.write(lambda tx: tx.note(everything=True))
