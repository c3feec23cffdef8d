"""A throw-away server, and commands run against it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import neo4j
import psutil

import trustgraph as tg
from trustgraph.server import EmbeddedServer, class_path

GDS_LOCK = Path(__file__).with_name("gds.lock")


@dataclass
class Finished:
    result: Any
    seconds: float
    # Samples of (seconds since the start, bytes of the command, bytes of the server).
    memory: list[tuple[float, int, int]]


@dataclass
class Site:
    server: EmbeddedServer
    driver: neo4j.Driver
    graph: tg.Graph

    def run(self, query: str, **parameters: Any) -> list[neo4j.Record]:
        with self.driver.session(database="neo4j") as session:
            return list(session.run(query, parameters))

    def empty(self) -> None:
        self.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 1000 ROWS")

    def start(self, *arguments: Any) -> psutil.Popen:
        own = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        command = [sys.executable, "-m", "trustgraph", *map(str, arguments), "--json"]
        return psutil.Popen(command, env=own | {"TRUSTGRAPH_HOME": str(self.server.home)}, stdout=subprocess.PIPE)

    def command(self, *arguments: Any) -> Finished:
        """Run one command in a process of its own."""
        server, memory = psutil.Process(self.server.status().pid), []
        started, process = time.perf_counter(), self.start(*arguments)
        while process.poll() is None:
            memory.append((time.perf_counter() - started, process.memory_info().rss, server.memory_info().rss))
            time.sleep(0.05)
        if process.returncode:
            sys.exit(f"trustgraph {arguments[0]} failed.")
        return Finished(json.load(process.stdout), time.perf_counter() - started, memory)


@contextmanager
def new_site(gds: bool = False) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as home:
        server = EmbeddedServer(home)
        if gds:
            jars = class_path(GDS_LOCK)
            plugins = [jar for jar in jars if jar.name.endswith("-2.13.9.jar")]
            settings = {"dbms.security.procedures.unrestricted": "gds.*"}
            server = EmbeddedServer(home, jars=jars, plugins=plugins, settings=settings)
        try:
            address = server.start()
            options = {"notifications_min_severity": "OFF", "telemetry_disabled": True}
            with neo4j.GraphDatabase.driver(
                address.uri, auth=(address.username, address.password), **options
            ) as driver:
                yield Site(server, driver, tg.connect(driver=driver, database=address.database))
        finally:
            server.stop()
