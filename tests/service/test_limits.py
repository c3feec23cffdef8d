"""What a caller with no token can make the service hold."""

import json
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import pairwise

import pytest

from tests.running_service import until
from trustgraph.service.app import _listener
from trustgraph.service.connections import MAX_CONNECTIONS, MAX_HEAD_BYTES, MAX_HEADERS

START = b"GET /healthz HTTP/1.1\r\nHost: x\r\n"


def is_closed(connection):
    with suppress(ConnectionError):
        while select.select([connection], [], [], 0)[0]:
            if not connection.recv(10_000):
                return True
        return False
    return True


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (START + b"X: " + b"x" * MAX_HEAD_BYTES + b"\r\n\r\n", 431),
        (START + b"X: x\r\n" * MAX_HEADERS + b"\r\n", 431),
        (b"GET /" + b"x" * MAX_HEAD_BYTES, 431),
        (b"nonsense\r\n\r\n", 400),
        (START + b"Content-Length: 2000000\r\nConnection: close\r\n\r\n", 413),
    ],
)
def test_a_bad_head_gets_a_described_error(service, head, status):
    with service.connect() as connection:
        connection.sendall(head)
        top, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert top.startswith(b"HTTP/1.1 %d" % status) and list(json.loads(body)["error"]) == ["code", "message"]
    for operations in service.http.get("/openapi.json").json()["paths"].values():
        assert all("Failure" in json.dumps(about["responses"][str(status)]) for about in operations.values())


def test_the_longest_ids_fit_in_a_query(service):
    assert service.ask("GET", "/v1/explain", source="😀" * 1000, target="😁" * 1000).status_code == 404


def test_endless_headers_are_cut_off(service):
    with service.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(START + b"X: x\r\n" * 10_000_000)


def test_silent_and_dripping_connections_are_closed_and_a_pooled_one_stays(service):
    with service.connect() as pooled, service.connect() as silent, service.connect() as dripping:
        pooled.sendall(START + b"\r\n")
        dripping.sendall(START + b"X: ")

        def drip():
            with suppress(ConnectionError):
                dripping.sendall(b"x")
            return is_closed(dripping)

        until(lambda: drip() and is_closed(silent), 60)
        assert not is_closed(pooled)


def test_a_crowd_of_idle_connections_keeps_nobody_out(service):
    with ExitStack() as stack:
        first = stack.enter_context(service.connect())
        first.sendall(START + b"\r\n")
        assert first.recv(1000).startswith(b"HTTP/1.1 200")
        for _ in range(MAX_CONNECTIONS + 20):
            last = stack.enter_context(service.connect())
        last.sendall(START + b"\r\n")
        assert last.recv(1000).startswith(b"HTTP/1.1 200") and is_closed(first)
        port = last.getpeername()[1]
        assert (
            sum(link.laddr.port == port for link in service.process.net_connections() if link.raddr) <= MAX_CONNECTIONS
        )


def test_replies_are_not_delayed_on_any_event_loop():
    with _listener("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_edits_round_one_account_all_succeed(service, graph):
    users = [f"u{number}" for number in range(24)]
    graph.trust("hub", "first")
    graph.infer()
    edits = [
        {"source": source, "target": target, "weight": weight}
        for weight in (1, -1, 2)
        for user, neighbour in pairwise(users)
        for source, target in [(user, "hub"), ("hub", user), (user, neighbour), (neighbour, user)]
    ]
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda edit: service.ask("PUT", "/v1/statements", **edit).status_code, edits)
        assert set(answers) == {200}
    assert graph.status().trust + graph.status().distrust == len(edits) // 3 + 1
