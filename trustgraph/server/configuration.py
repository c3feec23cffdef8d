"""The server's ports and its neo4j.conf."""

import secrets
import socket
from collections.abc import Mapping
from pathlib import Path

from trustgraph.core.errors import ServerError
from trustgraph.server.folder import LOOPBACK, ServerRecord
from trustgraph.server.memory import MemoryPlan

# Below the ports that systems give to outgoing connections, which could take a kept port while the server is down.
PORTS = range(20000, 32000)
SETTINGS = {
    "server.default_listen_address": LOOPBACK,
    "server.default_advertised_address": LOOPBACK,
    "server.https.enabled": "false",
    # These three reach outside the machine by default.
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "browser.remote_content_hostname_whitelist": "localhost",
    # Even so, the Browser's page would call analytics, feedback and font services.
    "dbms.security.http_static_content_security_policy_header": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
        f"object-src 'none'; frame-ancestors 'none'; connect-src 'self' ws://{LOOPBACK}:* ws://localhost:*"
    ),
    # By default LOAD CSV could read the whole folder, password included.
    "server.directories.import": "import",
    "dbms.security.allow_csv_import_from_file_urls": "false",
    # A short transaction log saves gigabytes, and minutes of recovery after a crash.
    "db.checkpoint": "VOLUME",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.tx_log.preallocate": "false",
    # Otherwise every stop waits ten seconds.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
}


def free_port(kept: int, other_than: int = 0) -> int:
    """The kept port if it is free, or else a random free one."""
    for port in (kept, *(secrets.choice(PORTS) for _ in range(100))):
        if port not in (0, other_than) and _is_free(port):
            return port
    raise ServerError(f"The server can't listen on {LOOPBACK}: allow that, or set NEO4J_URI to use another server.")


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def write_configuration(home: Path, state: ServerRecord, extra: Mapping[str, str]) -> None:
    bolt, http = f"{LOOPBACK}:{state.bolt_port}", f"{LOOPBACK}:{state.http_port}"
    memory = MemoryPlan(state.memory_mb)
    settings = {
        **SETTINGS,
        "server.bolt.listen_address": bolt,
        "server.bolt.advertised_address": bolt,
        "server.http.listen_address": http,
        "server.http.advertised_address": http,
        "server.memory.pagecache.size": f"{memory.page_cache_mb}m",
        "db.memory.transaction.max": f"{memory.transaction_mb}m",
        **extra,
    }
    lines = ["# trustgraph rewrites this file at every start.", *(f"{key}={value}" for key, value in settings.items())]
    (home / "conf").mkdir(exist_ok=True)
    (home / "conf" / "neo4j.conf").write_text("\n".join(lines) + "\n")
