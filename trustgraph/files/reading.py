"""Paths and DataFrames in, checked rows out."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.core.errors import InputError
from trustgraph.core.frames import frame_origin, frame_table
from trustgraph.core.kinds import KINDS, Kind, ReadOptions
from trustgraph.core.rows import Rows, checked_rows
from trustgraph.core.table import Origin, Table


def _file_table(path: Path, origin: Origin) -> Table:
    with pd.io.common.get_handle(path, "r", compression="infer") as opened:
        line = next(line for line in opened.handle if not line.startswith("#"))
    header = 0 if line[0].isalpha() else None
    frame = pd.read_csv(
        path, sep="," if "," in line else r"\s+", header=header, comment="#", dtype=str, na_filter=False
    )
    return frame_table(frame, origin)


Source = str | os.PathLike[str] | pd.DataFrame


def read_rows(
    edges: Source | None = None,
    trust: Source | None = None,
    distrust: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    **options: Any,
) -> Rows:
    """Read and check every input. The options are the fields of `ReadOptions`; docs/files.md gives the rules."""
    given = {"edges": edges, "trust": trust, "distrust": distrust, "ratings": ratings, "events": events}
    chosen = ReadOptions.of(options)
    return checked_rows(_filled(source, KINDS[name], chosen) for name, source in given.items() if source is not None)


def read_pairs(source: Source, roles: tuple[str, str] = ("source", "target"), **options: Any) -> pd.DataFrame:
    """Two columns of text ids, in input order and with repeats. `roles` may also be `("user", "item")`."""
    table = _table(source, Kind("pairs", roles, None, "columns"), ReadOptions.of(options))
    columns = {role: table.ids(role) for role in roles}
    return pd.DataFrame({role: np.asarray(ids)[codes] for role, (ids, codes) in columns.items()})


def _filled(source: Source, kind: Kind, options: ReadOptions) -> Table:
    table = _table(source, kind, options)
    if not len(table):
        raise InputError(f"{table.origin.name} has no rows.")
    return table


def _table(source: Source, kind: Kind, options: ReadOptions) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source, frame_origin(kind, options))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{kind.name} must be a path or a DataFrame, not {type(source).__name__}.")
    return _file_table(Path(source).expanduser(), Origin(os.fspath(source), kind, options))
