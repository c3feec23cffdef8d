"""Where the files that belong to a database are kept on this machine."""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from trustgraph.core.errors import ServerError
from trustgraph.server.folder import Folder
from trustgraph.store.state import Store


def own_file(store: Store, in_server_folder: str, ending: str) -> Path:
    """In the embedded server's folder, however that server was reached. Else with the user's data, by database."""
    with suppress(ServerError, OSError):  # Someone's own server may not show its settings.
        settings = {row["name"]: row["value"] for row in store.read(lambda tx: tx.rows("server/settings"))}
        folder = Folder(Path(settings.get("server.directories.neo4j_home") or "/"))
        # The port is random, so another machine's server with the same path doesn't pass.
        if folder.read().address.uri == f"bolt://{settings.get('server.bolt.listen_address')}":
            return folder.path / in_server_folder
    return in_user_data(store.read(lambda tx: tx.one("server/database_id"))["id"], ending)


def in_user_data(key: str, ending: str) -> Path:
    return user_data_path("trustgraph") / "models" / (hashlib.sha256(key.encode()).hexdigest()[:16] + ending)
