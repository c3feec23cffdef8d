"""A real `trustgraph serve`, on a free port of loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

TOKEN, READ_TOKEN = "the-full-secret", "the-reading-secret"
GIVEN = {"TRUSTGRAPH_TOKEN": TOKEN, "TRUSTGRAPH_READ_TOKEN": READ_TOKEN}


def until(holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return found


@dataclass
class Service:
    process: psutil.Popen
    log: Path
    url: str
    http: httpx.Client

    def connect(self):
        return socket.create_connection(("127.0.0.1", int(self.url.rpartition(":")[2])), timeout=60)

    def ask(self, method, path, token=TOKEN, **values):
        place = "params" if method in ("GET", "DELETE") else "json"
        return self.http.request(method, path, headers={"Authorization": f"Bearer {token}"}, **{place: values})

    def ok(self, method, path, token=TOKEN, **values):
        answer = self.ask(method, path, token, **values)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def assess(self, source, *targets, token=TOKEN):
        return self.ok("POST", "/v1/assess", token, source=source, targets=targets)["results"]

    def sign_in(self, token=TOKEN):
        """The value of a new session's cookie."""
        answer = httpx.post(f"{self.url}/console/sign-in", data={"token": token}, trust_env=False, timeout=60)
        return answer.cookies["trustgraph_session"]

    def visit(self, cookie, page="log", **form):
        """Gets a page of the console, or with a form posts to it."""
        headers = {"Cookie": f"trustgraph_session={cookie}"}
        return self.http.request("POST" if form else "GET", f"/console/{page}", headers=headers, data=form or None)

    def metric(self, name):
        lines = self.ask("GET", "/metrics").text.splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"trustgraph_{name} "))

    def follow(self):
        """Wait until memory has all that was written before this call."""
        asked = time.monotonic()
        until(lambda: time.monotonic() - asked > self.metric("memory_lag_seconds"))


@contextmanager
def running_service(address, log, *options, tokens=GIVEN, **environment):
    own = {name: value for name, value in os.environ.items() if name not in GIVEN}
    with log.open("w") as file:
        process = psutil.Popen(
            [sys.executable, "-m", "trustgraph", "serve", "--port", "0", *options],
            env=own | address.environment() | tokens | environment,
            stdout=file,
            stderr=subprocess.STDOUT,
        )
    try:
        until(lambda: "Serving at" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        url = log.read_text().partition("Serving at ")[2].split()[0].rstrip(".")
        with httpx.Client(base_url=url, timeout=180, trust_env=False) as http:
            until(lambda: http.get("/readyz").status_code == 200)
            yield Service(process, log, url, http)
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait(120)
