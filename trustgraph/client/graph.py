"""`connect` and `Graph`."""

from typing import Any

from trustgraph.client.asking import Asking
from trustgraph.client.community import Community
from trustgraph.client.editing import Editing
from trustgraph.client.inferring import Inferring
from trustgraph.client.moderating import Moderating
from trustgraph.client.recommending import Recommending
from trustgraph.runtime.connection import open_connection


class Graph(Editing, Inferring, Asking, Community, Moderating, Recommending):
    """A trust graph in Neo4j. `connect` gives one, and threads may share it.

    Any method raises `ServerError` if Neo4j can't be reached, or refuses a query. Ids are text, and `7` means `"7"`.
    """


def connect(
    uri: str | None = None, auth: Any = None, *, database: str | None = None, driver: Any = None, create: bool = True
) -> Graph:
    """Connect to Neo4j.

    It takes your own `driver`, else `uri`, else NEO4J_URI, and else the embedded server, which it starts if need
    be.

    Args:
        uri: An address such as bolt://host:7687.
        auth: A user name and a password. By default they come from NEO4J_USERNAME and NEO4J_PASSWORD.
        database: The database's name, if it isn't the default one.
        driver: A driver of your own, which is left open.
        create: Make a folder for the embedded server if there is none.

    Returns:
        A client. Close it, or use it in a `with` block.

    Raises:
        ServerError: If the server can't be started or reached.

    Example:
        >>> graph = tg.connect()
        >>> graph.status().users
        15
    """
    return Graph(open_connection(uri, auth, database, driver, create))
