"""Bringing a backup up to date with the data that it replaces, before any client can reach it."""

from contextlib import closing
from pathlib import Path

from trustgraph.core.errors import ServerError
from trustgraph.core.progress import task
from trustgraph.server.copies import discard_copy, private_server
from trustgraph.server.lifecycle import Lifecycle
from trustgraph.server.memory import SMALLEST_MB, MemoryPlan
from trustgraph.server.probe import count_nodes
from trustgraph.store.carrying_over import Carried, Decisions, carry_over, read_decisions
from trustgraph.store.gateway import Gateway

_ANSWER_SECONDS = 10
_UNKNOWN = (
    "{}, so it isn't known what was decided after the backup was made: revoke again every token, and forget again "
    "every user, that you have revoked or forgotten since. Later bans and other decisions are undone."
)


def carry_into(server: Lifecycle, draft: Path) -> Carried:
    """The old server answers meanwhile. The caller stops it at once, so that nothing more is decided there."""
    if not server.folder.has_database():
        return Carried(warnings=[_UNKNOWN.format("This folder held no database")])
    try:
        server.start()
        old = _decisions_of(server)
    except ServerError:
        return Carried(warnings=[_UNKNOWN.format("The data that was replaced couldn't be opened")])
    if not old:
        return Carried() if old.secret else Carried(warnings=[_UNKNOWN.format("This folder held no decisions")])
    with task("Carrying revocations and erasures over"):
        return _carried(server, draft, old)


def gateway_to(server: Lifecycle) -> Gateway:
    address = server.folder.read().address
    return Gateway.to(address.uri, (address.username, address.password), address.database)


def _carried(server: Lifecycle, draft: Path, old: Decisions) -> Carried:
    private = private_server(server)
    try:
        (draft / "data").rename(private.folder.data)
        # It runs beside the old server, and writes little at a time.
        private.start(MemoryPlan(max(SMALLEST_MB, server.folder.read().memory_mb // 2)))
        with closing(gateway_to(private)) as gateway:
            carried = carry_over(old, gateway)
            while (latest := _decisions_of(server)) != old:  # Somebody has decided something meanwhile.
                old, carried = latest, carried.followed_by(carry_over(latest, gateway))
            server.stop()
        private.stop()
        private.folder.data.rename(draft / "data")
        return carried
    finally:
        discard_copy(server.folder)


def _decisions_of(server: Lifecycle) -> Decisions:
    if count_nodes(server.folder, server.folder.read(), _ANSWER_SECONDS) is None:  # The driver would wait for minutes.
        raise ServerError("The server doesn't answer.")
    with closing(gateway_to(server)) as gateway:
        return read_decisions(gateway)
