"""The two sides, each run in processes of its own."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from trustgraph import EmbeddedServer

ROOT = Path(__file__).parents[2]
RELEASE = "c8f0968"
_folders: list[tempfile.TemporaryDirectory] = []


@dataclass(frozen=True)
class Side:
    name: str
    tree: Path

    def environment(self, **more: Any) -> dict[str, str]:
        own = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        own.pop("PYTHONDONTWRITEBYTECODE", None)
        return own | {"PYTHONPATH": str(self.tree)} | {name: str(value) for name, value in more.items()}

    def start(self, *arguments: Any, **environment: Any) -> subprocess.Popen:
        """A `trustgraph` command."""
        command = [sys.executable, "-m", "trustgraph", *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.tree, env=self.environment(**environment), stdout=subprocess.PIPE)

    def command(self, *arguments: Any, **environment: Any) -> bytes:
        process = self.start(*arguments, **environment)
        printed = process.communicate()[0]
        if process.returncode:
            sys.exit(f"trustgraph {arguments[0]} failed in {self.name}.")
        return printed

    def work(self, worker: str, *arguments: Any, **environment: Any) -> Any:
        """A function of workers.py."""
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("workers.py"), worker],
            cwd=self.tree,
            env=self.environment(**environment),
            input=pickle.dumps(arguments),
            stdout=subprocess.PIPE,
            check=True,
        )
        return pickle.loads(done.stdout)


@contextmanager
def new_server() -> Iterator[EmbeddedServer]:
    with tempfile.TemporaryDirectory() as home:
        server = EmbeddedServer(home)
        try:
            server.start()
            yield server
        finally:
            server.stop()


def options(files: dict[str, Path]) -> list[Any]:
    return [word for kind, path in files.items() for word in (f"--{kind}", path)]


NOW = Side("this tree", ROOT)


@cache
def released() -> Side:
    _folders.append(folder := tempfile.TemporaryDirectory())
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive, check=True)
    # Else an editable install would give it this tree's queries.
    Path(folder.name, "trustgraph/cypher").symlink_to("../cypher")
    return Side("0.1.0", Path(folder.name))
