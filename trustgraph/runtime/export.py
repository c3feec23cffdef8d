"""The graph as tables and as GraphML."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import pair_keys, row_of_cells
from trustgraph.core.dates import to_datetimes
from trustgraph.core.drafts import refuse_to_replace
from trustgraph.core.errors import InputError
from trustgraph.core.ids import IdIndex
from trustgraph.core.progress import task
from trustgraph.files import write_graphml, write_table
from trustgraph.inference.methods import batches
from trustgraph.replica.follower import Follower
from trustgraph.reports.loading import ExportReport
from trustgraph.runtime.status import pending
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.matrices import Matrices
from trustgraph.store.columns import page_size
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred
from trustgraph.store.nodes import Nodes

log = logging.getLogger(__name__)

_TABLE_ENDINGS = (".csv", ".csv.gz", ".parquet")


def export(follower: Follower, files: dict[str, str | Path | None], overwrite: bool) -> ExportReport:
    """`files` has a path for any of edges, inferred, ratings, events and graphml."""
    paths = {name: Path(path) for name, path in files.items() if path is not None}
    _check(paths, overwrite)
    now, stale = follower.current(lists=True), False
    store, data = now.store, now.replica.matrices()
    now.replica.faults.warn()
    # Distrust comes last, so that it wins when a pair that was given both signs by hand is loaded again.
    signs = [_frame(data, sign, data.users, "source", "target", "weight") for sign in ("trust", "distrust")]
    signs[1]["weight"] *= -1
    events = _frame(data, "events", data.items, "user", "item", "count")
    tables = {
        "edges": pd.concat(signs, ignore_index=True),
        "ratings": _frame(data, "ratings", data.items, "user", "item", "rating"),
        "events": events.assign(count=np.ceil(events["count"]).astype(np.int64)),
    }
    tables = {name: table.drop(columns=[] if table["time"].notna().any() else "time") for name, table in tables.items()}
    if paths.keys() & {"inferred", "graphml"}:
        tables["inferred"] = store.ask(lambda tx: _inferred(tx, now.replica.users, data))
        if stale := store.settings is not None and not pending(now).is_empty:
            log.warning("The inferred edges are stale: run `refresh`, and export them again.")
    written = {}
    for name, path in paths.items():
        with task(f"Writing {path}"):
            if name == "graphml":
                write_graphml(
                    path, data.users, data.items, *(tables[key] for key in ("edges", "inferred", "ratings", "events"))
                )
            else:
                write_table(tables[name], path)
        written[str(path)] = len(tables[name]) if name in tables else sum(map(len, tables.values()))
    return ExportReport(written, stale)


def _check(paths: dict[str, Path], overwrite: bool) -> None:
    if not paths:
        raise InputError("Name a file to write: edges, inferred, ratings, events or graphml.")
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise InputError("Two exports name the same file: give each its own.")
    for name, path in paths.items():
        if name != "graphml" and not path.name.lower().endswith(_TABLE_ENDINGS):
            raise InputError(f"The name {path} must end in .csv, .csv.gz or .parquet.")
        refuse_to_replace(path, overwrite)


def _frame(data: Matrices, kind: str, columns: IdIndex, *names: str) -> pd.DataFrame:
    matrix = getattr(data, kind)
    cells = (data.users.ids[row_of_cells(matrix)], columns.ids[matrix.indices], matrix.data)
    return pd.DataFrame(dict(zip(names, cells, strict=True)) | {"time": to_datetimes(data.times_of(kind))})


def _inferred(tx: Transaction, users: Nodes, data: Matrices) -> pd.DataFrame:
    """The edges that `data.inferred` has, with their hops and opposition."""
    counts = np.diff(data.inferred.indptr)
    pages = batches(np.flatnonzero(counts), counts[counts > 0], page_size(tx))
    edges = InferredEdges.joined([read_inferred(tx, users, page)[0] for page in pages])
    keys = pair_keys(edges.source, edges.target)
    edges = edges[pd.Index(keys).isin(pair_keys(row_of_cells(data.inferred), data.inferred.indices))]
    edges = edges[np.lexsort((edges.target, -edges.weight, edges.source))]
    ends = {"source": users.index.ids[edges.source], "target": users.index.ids[edges.target]}
    return pd.DataFrame(vars(edges) | ends | {"hops": np.nan_to_num(edges.hops).astype(np.int64)})
