"""Asking the server, over its HTTP port, whether its database answers."""

import base64
import json
import math
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import Any

import psutil

from trustgraph.core.errors import ServerError
from trustgraph.core.progress import task
from trustgraph.server.folder import DATABASE, LOOPBACK, Folder, ServerRecord
from trustgraph.server.java import complaint
from trustgraph.server.process import POLL_SECONDS, end, has_ended

LISTENING = "Remote interface available at"
ANSWER_SECONDS = 120
# The ports open even if the database failed to, and then every query is refused.
RETRY_SECONDS = 15


class PortTakenError(ServerError):
    """Another program took a port between the check and the server's own bind."""


def ask(
    folder: Folder, state: ServerRecord, query: str, parameters: Mapping[str, str], on: str, timeout: float | None
) -> list[Any]:
    """The first column of a query's answer. Raises `OSError` if there is none."""
    login = base64.b64encode(f"{state.address.username}:{state.password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    body = json.dumps({"statements": [{"statement": query, "parameters": parameters}]})
    try:
        with closing(HTTPConnection(LOOPBACK, state.http_port, timeout=timeout)) as connection:
            connection.request("POST", f"/db/{on}/tx/commit", body, headers)
            response = connection.getresponse()
            if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS):
                raise ServerError(f"The server's password was changed: put the new one in {folder.state_file}.")
            answer = json.load(response)
        if answer["errors"]:
            raise OSError(f"Neo4j refused a query: {answer['errors'][0]['message']}")
        return [row["row"][0] for row in answer["results"][0]["data"]]
    except (HTTPException, ValueError, LookupError) as error:
        raise OSError("Neo4j gave no answer") from error


def count_nodes(folder: Folder, state: ServerRecord, timeout: float = ANSWER_SECONDS) -> int | None:
    """The number of nodes, which Neo4j keeps at hand, or None while the database doesn't answer."""
    with suppress(OSError):
        return ask(folder, state, "MATCH (n) RETURN count(n)", {}, DATABASE, timeout)[0]
    return None


def is_listening(folder: Folder) -> bool:
    """Until the server says so, its port could be another program's, which mustn't be sent the password."""
    return LISTENING in _console(folder)


def ran_out_of_memory(folder: Folder) -> bool:
    """Whether that ended the latest server."""
    return "Terminating due to java.lang.OutOfMemoryError" in _console(folder)


def wait_until_listening(folder: Folder, server: psutil.Process, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not is_listening(folder) and not has_ended(server) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return is_listening(folder)


def answers(folder: Folder, state: ServerRecord, server: psutil.Process) -> bool:
    """Whether the database answers before the server ends. A refusal may pass, so it is asked again for a while."""
    deadline = time.monotonic() + RETRY_SECONDS
    while not has_ended(server):
        if count_nodes(folder, state, ANSWER_SECONDS) is not None:
            return True
        if time.monotonic() > deadline:
            break
        time.sleep(5 * POLL_SECONDS)
    return False


def wait_until_ready(folder: Folder, state: ServerRecord, server: psutil.Process) -> None:
    with task("Starting Neo4j"):
        # Recovery from a crash comes before the ports open, and takes as long as it takes.
        wait_until_listening(folder, server, seconds=math.inf)
        if answers(folder, state, server):
            return
        if not has_ended(server):
            end(server)
            raise ServerError(
                f"Neo4j started but can't open its database: see {folder.debug_log}, or restore a backup."
            )
    output = _console(folder)
    kind = PortTakenError if "already in use" in output else ServerError
    raise kind(f"Neo4j stopped while starting ({complaint(output)}): see {folder.console_log}.")


def _console(folder: Folder) -> str:
    return folder.console_log.read_text(errors="replace") if folder.console_log.exists() else ""
