"""How commands reach their data."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from trustgraph.client import Graph, connect
from trustgraph.core.errors import InputError, ServerError
from trustgraph.core.ids import as_ids
from trustgraph.files import read_apart, read_pairs
from trustgraph.recommending.model_file import IN_SERVER_FOLDER, last_model_link
from trustgraph.runtime.connection import folder_above, refuse_bulk_write
from trustgraph.schema.matrices import Matrices
from trustgraph.server import EmbeddedServer
from trustgraph.tables.kinds import INPUT_KINDS, ReadOptions


def open_graph() -> Graph:
    """The graph that is there. Only commands that bring data may make a new one."""
    return connect(create=False)


def has_graph() -> bool:
    """Whether there is a server to ask, running or not."""
    try:
        return bool(os.environ.get("NEO4J_URI") or EmbeddedServer.find(create=False))
    except InputError:
        return False


def read_data(inputs: dict[str, Any]) -> Matrices:
    """The files, if any were given, and else the database."""
    return read_data_and_test(inputs, {})[0]


def read_data_and_test(inputs: dict[str, Any], test_files: dict[str, Any]) -> tuple[Matrices, Matrices | None]:
    """Likewise, and the files to test on, if any. The options serve both."""
    files = {name: value for name, value in inputs.items() if name in INPUT_KINDS}
    options = {name: value for name, value in inputs.items() if name not in files}
    read = [
        Matrices.from_rows(rows) for rows in read_apart([given for given in (files, test_files) if given], **options)
    ]
    test = read.pop() if test_files else None
    if files:
        return read[0], test
    with open_graph() as graph:
        return graph.matrices(), test


def pairs_from(
    ids: list[str] | None, path: Path | None, roles: tuple[str, str], inputs: dict[str, Any]
) -> pd.DataFrame:
    """The pairs in a file, or else the first id with each of the others."""
    if path is not None and not ids:
        return read_pairs(path, roles, **inputs)
    if path is not None or len(ids or ()) < 2:
        raise InputError(f"Give either a {roles[0]} and one {roles[1]} or more, or --pairs FILE.")
    ReadOptions(**inputs).refuse_unused()
    first, *others = as_ids(ids or ())
    return pd.DataFrame({roles[0]: first, roles[1]: others})


def check_bulk_write() -> None:
    """Refuse early what `Graph.load` would refuse, before any file is read or a server is started."""
    refuse_bulk_write(None if os.environ.get("NEO4J_URI") else folder_above())


def model_path(given: Path | None) -> Path:
    """The given file, else the database's own model. Where there is no database, one in the working folder."""
    if given is not None or not has_graph():
        return given or Path("trustgraph-model.npz")
    if not os.environ.get("NEO4J_URI"):
        return EmbeddedServer.find(create=False).home / IN_SERVER_FOLDER
    try:
        with open_graph() as graph:
            return graph.model_path()
    except ServerError:
        if not last_model_link().exists():
            raise
        return last_model_link()
