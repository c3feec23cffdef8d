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
from trustgraph.store.columns import page_size, read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred
from trustgraph.store.nodes import Faults, Nodes, placed, read_nodes
from trustgraph.tables.kinds import EVIDENCE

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
    summed, written = tables["edges"], {}
    if "edges" in paths and store.ask(lambda tx: tx.one("links/evidence_any")):
        tables["edges"] = store.ask(_with_evidence)
    for name, path in paths.items():
        with task(f"Writing {path}"):
            if name == "graphml":
                write_graphml(path, data.users, data.items, summed, *map(tables.get, ("inferred", "ratings", "events")))
            else:
                write_table(tables[name], path)
        written[str(path)] = (
            len(tables[name]) if name in tables else sum(map(len, (tables | {"edges": summed}).values()))
        )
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


def _with_evidence(tx: Transaction) -> pd.DataFrame:
    """A row for each dealing. Only the database has the texts."""
    users, parts = read_nodes(tx, "user"), []
    struck = placed(read_links(tx, "struck"), "struck", users, users, Faults()).pairs
    for sign, factor in (("trust", 1), ("distrust", -1)):
        links = placed(read_links(tx, sign, dated=True, worded=True), sign, users, users, Faults())
        is_struck = np.isin(links.pairs, struck) & (sign == "distrust")
        rows = pd.DataFrame(vars(links) | {"weight": factor * links.value, "struck": is_struck})
        how = {"weight": "sum", "time": "max", "reason": "first", "verified": "max", "struck": "max"}
        is_parallel = rows.duplicated(keys := ["source", "target", "ref"], keep=False)
        added_up = rows[is_parallel].groupby(keys, as_index=False).agg(how)
        parts.append(pd.concat([rows[~is_parallel], added_up]).sort_values(keys))
    table = pd.concat(parts, ignore_index=True)
    ends = {end: users.index.ids[table[end]] for end in ("source", "target")}
    table = table.assign(**ends, time=to_datetimes(table["time"].to_numpy()))
    used = [name for name in (*EVIDENCE, "struck") if table[name].astype(bool).any()]
    return table[["source", "target", "weight", *(["time"] if table["time"].notna().any() else []), *used]]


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
