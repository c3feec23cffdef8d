"""Choose a server, and open the gateway to it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trustgraph.core.errors import InputError
from trustgraph.replica.file import clear_replica_file
from trustgraph.server import EmbeddedServer
from trustgraph.server.folder import FOLDER_NAME
from trustgraph.store import trigger
from trustgraph.store.gateway import Gateway
from trustgraph.store.stamps import UNLOGGED
from trustgraph.store.state import Store, set_state


@dataclass(frozen=True)
class Connection:
    """`name` tells a person which database this is. `above` is its folder, if that lies above the working folder.

    `server` is the embedded one, if the database was reached through it.
    """

    gateway: Gateway
    name: str
    above: Path | None = None
    server: EmbeddedServer | None = None


def open_connection(uri: str | None, auth: Any, database: str | None, driver: Any, create: bool) -> Connection:
    """The caller's driver, else `uri`, else NEO4J_URI, else the embedded server, whose folder `create` may make."""
    if driver is not None and (uri or auth):
        raise InputError("Give either a driver, or an address and its login, not both.")
    from_environment, name, above, server = os.environ.get("NEO4J_URI"), "", None, None
    if driver is not None:
        database = database or os.environ.get("NEO4J_DATABASE") or None
        gateway = Gateway(driver, database)
    elif name := uri or from_environment or "":
        # The password in the environment is for the server that the environment names, if it names one.
        if from_environment in (None, "", name):
            auth, database = auth or _environment_login(), database or os.environ.get("NEO4J_DATABASE") or None
        gateway = Gateway.to(name, auth, database)
    else:
        server = EmbeddedServer.find(create)
        name, database, above, embedded = str(server.home), None, folder_above(), server.address_for_client()
        gateway = Gateway.to(embedded.uri, (embedded.username, embedded.password), embedded.database)
    try:
        address = gateway.check()
        Store.open(gateway)
    except BaseException:
        gateway.close()
        raise
    return Connection(gateway, f"{database} at {name or address}" if database else name or address, above, server)


def set_trigger(store: Store, installed: bool) -> None:
    if installed:
        trigger.install_trigger(store)
    else:
        trigger.remove_trigger(store)
        clear_replica_file(store)
        if store.stamps:
            store.write(lambda tx: set_state(tx, **UNLOGGED))


def folder_above() -> Path | None:
    """The embedded server's folder, if nobody chose it and it was found by looking upwards."""
    if os.environ.get("TRUSTGRAPH_HOME") or Path(FOLDER_NAME).is_dir():
        return None
    return next((found for place in Path.cwd().parents if (found := place / FOLDER_NAME).is_dir()), None)


def refuse_bulk_write(above: Path | None) -> None:
    """Files in a subfolder may well be another project's."""
    if above:
        raise InputError(
            f"The nearest database is {above}, above this folder, so nothing was written: to use it, set "
            f"TRUSTGRAPH_HOME to that path or work in {above.parent}; for a new one here, run `mkdir {FOLDER_NAME}`."
        )


def _environment_login() -> tuple[str, str] | None:
    password = os.environ.get("NEO4J_PASSWORD")
    return (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
