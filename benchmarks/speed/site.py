"""A throw-away server, and commands run against it."""

import json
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
from benchmarks.common import start_command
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

    def command(self, *arguments: Any) -> Finished:
        """Run one command in a process of its own."""
        server, memory = psutil.Process(self.server.status().pid), []
        with tempfile.TemporaryFile() as output:
            started, process = time.perf_counter(), start_command(self.server.home, *arguments, "--json", stdout=output)
            while process.poll() is None:
                memory.append((time.perf_counter() - started, process.memory_info().rss, server.memory_info().rss))
                time.sleep(0.05)
            taken = time.perf_counter() - started
            if process.returncode:
                sys.exit(f"trustgraph {arguments[0]} failed.")
            output.seek(0)
            return Finished(json.load(output), taken, memory)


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
