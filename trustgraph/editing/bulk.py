"""A big first load, through Neo4j's bulk importer. It leaves the graph that `load` would."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from trustgraph.changes.early import counts_from
from trustgraph.core.dates import now, to_micros, to_seconds
from trustgraph.server import EmbeddedServer
from trustgraph.store.state import Store
from trustgraph.tables.rows import Rows

# Below this, restarting the server costs more than the importer saves.
LEAST_ROWS = 1_000_000


def imported(store: Store, server: EmbeddedServer | None, rows: Rows, by: str | None) -> bool:
    """Whether the rows were many, the embedded database was empty, and it now holds them."""
    count = sum(len(frame) for frame in (rows.statements, rows.ratings, rows.events) if frame is not None)
    if server is None or count < LEAST_ROWS or not server.fill_if_empty(partial(_write_files, rows, by)):
        return False
    store.gateway.forget_writes()
    store.again().prepare().constrain_ids()
    return True


def _write_files(rows: Rows, by: str | None, folder: Path) -> list[str]:
    """Relationships name their ends by position, so an id is written once, and quoted."""

    def option(kind: str, name: str, columns: dict[str, pa.Array | np.ndarray]) -> str:
        with (folder / f"{name}.csv").open("wb") as file:
            file.write(",".join(columns).encode() + b"\n")
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=False))
        return f"--{kind}={name}={name}.csv"

    options, broken_lines = [], bool({"\n", "\r"} & set(by or ""))
    for label, ids in (("User", rows.users), ("Item", rows.items)):
        if len(ids):
            columns = {f":ID({label})": np.arange(len(ids)), "id:string": pa.array(ids, pa.large_string())}
            options.append(option("nodes", label, columns))
            broken_lines |= any("\n" in id or "\r" in id for id in ids)
    for role in ("ref", "reason"):
        if rows.statements is not None and role in rows.statements:
            texts = pa.array(rows.statements[role], pa.large_string())
            broken_lines |= bool(pc.any(pc.match_substring_regex(texts, "[\\n\\r]")).as_py())
    for name, frame, target, value, sign in (
        ("TRUST", rows.statements, "User", "weight:double", 1),
        ("DISTRUST", rows.statements, "User", "weight:double", -1),
        ("RATED", rows.ratings, "Item", "rating:double", 0),
        ("INTERACTED", rows.events, "Item", "count:long", 0),
    ):
        if frame is not None and len(frame := frame[frame.iloc[:, 2] * sign > 0] if sign else frame):
            stamp = {"trustgraph_arrived:double": now(), "trustgraph_by:string": by} if sign else {}
            stamps = {key: pa.repeat(same, len(frame)) for key, same in stamp.items() if same}
            options.append(option("relationships", name, _columns(frame, target, value, sign or 1) | stamps))
    if rows.statements is not None and (retractions := _retractions(rows.statements, by)):
        options.append(option("relationships", "TRUSTGRAPH_PAST", retractions))
    # That option makes the importer read in one thread.
    return [*options, f"--multiline-fields={str(broken_lines).lower()}"]


def _retractions(frame: pd.DataFrame, by: str | None) -> dict[str, pa.Array | np.ndarray]:
    """The dated ones, as `history.Version` has them. They hold against older rows that come later."""
    if "time" not in frame or not len(frame := frame[(frame.iloc[:, 2] == 0) & frame["time"].notna()]):
        return {}
    sources, targets = (frame.iloc[:, end].cat.codes.to_numpy() for end in (0, 1))
    same = {"what:string": "statements", "weight:double": 0.0, "reverted:boolean": False, "by:string": by}
    same |= dict.fromkeys(("arrived:double", "noted:double"), now())
    columns = {":START_ID(User)": sources, ":END_ID(User)": targets, "time:double": to_seconds(frame["time"])}
    columns |= _evidence(frame.drop(columns="verified", errors="ignore"), slice(None))
    return columns | {key: pa.repeat(value, len(frame)) for key, value in same.items() if value is not None}


def _columns(frame: pd.DataFrame, target: str, value: str, sign: int) -> dict[str, pa.Array | np.ndarray]:
    sources, targets = (frame.iloc[:, end].cat.codes.to_numpy() for end in (0, 1))
    # A user's relationships lie together on disk, as they are read together.
    order = np.argsort(sources, kind="stable")
    values = frame.iloc[:, 2].to_numpy(np.int64 if value.endswith("long") else np.float64)[order] * sign
    columns = {":START_ID(User)": sources[order], f":END_ID({target})": targets[order], value: values}
    columns |= _evidence(frame, order)
    if "time" in frame:
        seconds = to_seconds(frame["time"])[order]
        micros = pa.array(to_micros(seconds), mask=np.isnan(seconds))
        columns["time:datetime"] = pc.strftime(micros.cast(pa.timestamp("us")), "%Y-%m-%dT%H:%M:%SZ")
        arrival = now()
        if (early := seconds > arrival).any():
            columns["trustgraph_early_times:double[]"] = pa.array(seconds, mask=~early)
            columns["trustgraph_counts_from:double"] = pa.array(counts_from(seconds, arrival), mask=~early)
    return columns


def _evidence(frame: pd.DataFrame, order: np.ndarray | slice) -> dict[str, pa.Array]:
    """What is empty or false isn't stored."""
    types = {"ref": "string", "reason": "string", "verified": "boolean"}
    columns = {role: frame[role].to_numpy()[order] for role in types if role in frame}
    return {f"{role}:{types[role]}": pa.array(cells, mask=~cells.astype(bool)) for role, cells in columns.items()}
