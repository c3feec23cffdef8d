"""Choose a server, and open the gateway to it."""

import os
from typing import Any

from trustgraph.core.errors import InputError
from trustgraph.server import EmbeddedServer
from trustgraph.store.gateway import Gateway
from trustgraph.store.state import Store


def open_gateway(uri: str | None, auth: Any, database: str | None, driver: Any, create: bool) -> Gateway:
    """The caller's driver, else `uri`, else NEO4J_URI, else the embedded server, whose folder `create` may make."""
    if driver is not None and (uri or auth):
        raise InputError("Give either a driver, or an address and its login, not both.")
    from_environment = os.environ.get("NEO4J_URI")
    if driver is not None:
        gateway = Gateway(driver, database or os.environ.get("NEO4J_DATABASE") or None)
    elif address := uri or from_environment:
        # The password in the environment is for the server that the environment names, if it names one.
        if from_environment in (None, "", address):
            auth, database = auth or _environment_login(), database or os.environ.get("NEO4J_DATABASE") or None
        gateway = Gateway.to(address, auth, database)
    else:
        embedded = EmbeddedServer.find(create).start()
        gateway = Gateway.to(embedded.uri, (embedded.username, embedded.password), embedded.database)
    try:
        gateway.check()
        Store.open(gateway)
    except BaseException:
        gateway.close()
        raise
    return gateway


def _environment_login() -> tuple[str, str] | None:
    password = os.environ.get("NEO4J_PASSWORD")
    return (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
