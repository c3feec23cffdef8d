"""A running service, and the requests that are sent to it. wrk makes the reads."""

import json
import os
import secrets
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.common import start_command
from trustgraph.server.configuration import free_port

# Never used, but each client would spend long on making its own.
_TLS = httpx.create_ssl_context()
_IDLE_PERCENT = 20
_SCRIPT = """
local bodies, at = {}, 0
for line in io.lines(os.getenv("BODIES")) do bodies[#bodies + 1] = line end
wrk.headers["Authorization"], wrk.headers["Content-Type"] = "Bearer " .. os.getenv("TOKEN"), "application/json"
function request()
  at = at % #bodies + 1
  return wrk.format("POST", nil, nil, bodies[at])
end
function done(all, latency)
  local errors = all.errors
  io.stderr:write(string.format("[%f, %f, %f, %d]", latency:percentile(50) / 1e6, latency:percentile(99) / 1e6,
    all.requests / all.duration * 1e6, errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
"""


@dataclass
class Service:
    process: psutil.Popen
    url: str
    token: str
    _own: threading.local = field(default_factory=threading.local)

    @property
    def http(self):
        """One for each thread: a shared client's pool closes connections that other threads are reading."""
        if not hasattr(self._own, "client"):
            headers = {"Authorization": f"Bearer {self.token}"}
            self._own.client = httpx.Client(
                base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=_TLS
            )
        return self._own.client

    def wrk(self, path, bodies, connections, seconds):
        """The median and the 99th percentile in seconds, and the requests a second."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "script.lua").write_text(_SCRIPT)
            Path(folder, "bodies").write_text("\n".join(map(json.dumps, bodies)))
            command = [
                "wrk",
                "-t1",
                f"-c{connections}",
                f"-d{seconds}",
                "--timeout=30",
                "-sscript.lua",
                self.url + path,
            ]
            environment = os.environ | {"BODIES": "bodies", "TOKEN": self.token}
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
        *figures, failures = json.loads(done.stderr)
        assert not failures, done.stdout
        return figures

    def wait_until_idle(self):
        """After a start, the watcher looks at everyone once."""
        while self.process.cpu_percent(3) > _IDLE_PERCENT:
            pass

    def state(self, source, target, weight):
        return self.http.put("/v1/statements", json={"source": source, "target": target, "weight": weight})

    def from_when_due(self, send, arguments, jitter=False):
        """The futures give each request's seconds, from when it was due."""

        def timed(due, *some):
            send(*some).raise_for_status()
            return time.monotonic() - due

        return self._at_ten_a_second(timed, arguments, jitter)

    def at_ten_a_second(self, send, arguments):
        return self._at_ten_a_second(lambda _, *some: send(*some), arguments, jitter=False)

    @contextmanager
    def _at_ten_a_second(self, send, arguments, jitter):
        """Yields a list that gets each answer's future. A request doesn't wait for the one before.

        With `jitter`, each comes at a random moment of its tenth, so two series don't fall into step.
        """
        stop, sent = threading.Event(), []

        def keep_sending():
            started, rng = time.monotonic(), np.random.default_rng(0)
            for number, some in enumerate(arguments):
                due = started + (number + jitter * rng.random()) / 10
                if stop.wait(due - time.monotonic()):
                    break
                sent.append(pool.submit(send, due, *some))

        with ThreadPoolExecutor(64) as pool:
            sender = pool.submit(keep_sending)
            try:
                yield sent
            finally:
                stop.set()
                sender.result()


@contextmanager
def running_service(server):
    token, port = secrets.token_hex(16), free_port(0)
    process, url = (
        start_command(server.home, "serve", "--port", port, TRUSTGRAPH_TOKEN=token),
        f"http://127.0.0.1:{port}",
    )
    try:
        service = Service(process, url, token)
        while process.poll() is None:
            with suppress(httpx.TransportError):
                if service.http.get("/readyz").is_success:
                    break
            time.sleep(0.02)
        yield service
    finally:
        process.terminate()
        assert process.wait() == 0


def random_edits(data, count, seed=0):
    """At the start of a random trust edge, so busy users edit more: a retraction, a new trust and a foe in turn."""
    trust, ids = data.trust.tocoo(), data.users.ids
    edges = np.random.default_rng(seed).integers(trust.nnz, size=(count, 2))
    return [
        (ids[trust.row[own]], ids[trust.col[other if n % 3 == 1 else own]], (0, 1, -1)[n % 3])
        for n, (own, other) in enumerate(edges)
    ]
