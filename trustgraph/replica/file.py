"""A replica in a file, with its place in the log, so that a new process needn't scan.

It is only a copy. Whatever is wrong with it, the answer is to scan, so no version of it has to stay readable.
"""

import json
import logging
import os
import shutil
import time
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.changes.early import EarlyNote
from trustgraph.core.dates import DAY
from trustgraph.core.drafts import replacing
from trustgraph.core.errors import ServerError, TrustGraphError
from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import SIGNS
from trustgraph.replica.reading import KINDS, NO_ITEMS, Whole, leads_to
from trustgraph.schema.links import Links, Spans
from trustgraph.server.own_files import own_file
from trustgraph.store.log import Place
from trustgraph.store.nodes import Faults, Nodes
from trustgraph.store.state import Store

log = logging.getLogger(__name__)

# Raise it with any change of what a replica holds.
_LAYOUT = 1
# Fewer are scanned in a moment.
LEAST_STATEMENTS = 50_000
# Only a scan finds what the log has missed, and commands may be all that ever runs.
_LONGEST_WITHOUT_A_SCAN = DAY
_FOLDER, _ENDING = "replica", ".replica"
_CSR_PARTS = ("data", "indices", "indptr")
_OF_LISTS = (*KINDS["ratings"], *KINDS["inferred"])


@dataclass(frozen=True, eq=False)
class Kept:
    """The graph at a `place` in the log. It goes back to a scan at the Unix time `scanned_at`."""

    whole: Whole
    faults: Faults
    place: Place
    scanned_at: float


class ReplicaFile:
    """One database's, on this machine. It has a folder of its own, so that clearing also finds a half-written one."""

    def __init__(self, store: Store) -> None:
        self._folder = own_file(store, _FOLDER, _ENDING)
        self._path = self._folder / "replica.npz"

    def exists(self) -> bool:
        return os.path.exists(self._path)  # noqa: PTH110 (a folder that can't be read is no error here)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def save(self, kept: Kept, valid_for: list[Any]) -> None:
        """A reader must name the same `valid_for`. If the file can't be written, there is none."""
        self.clear()
        if sum(kept.whole.weights[sign].nnz for sign in SIGNS) < LEAST_STATEMENTS:
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path, ServerError, private=True) as file:
                np.savez(file, **_arrays(kept, valid_for))
        except (OSError, TrustGraphError) as error:
            log.debug("The replica wasn't saved: %s", error)

    def load(self, lists: bool, valid_for: list[Any]) -> Kept | None:
        """With `lists`, only one that has them. Each array has a checksum."""
        damage = OSError, ValueError, LookupError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile
        with suppress(*damage), self._path.open("rb") as file, np.load(file) as arrays:
            header = json.loads(arrays["header"].tobytes())
            is_recent = 0 <= time.time() - header["scanned_at"] < _LONGEST_WITHOUT_A_SCAN
            if header["valid_for"] == _identity(valid_for) and is_recent and ("ratings" in header["kinds"]) >= lists:
                return _kept(arrays, header, lists)
        return None


def clear_replica_file(store: Store) -> None:
    """Those beside it go too, as one may be from before the database was copied, or loaded anew."""
    folder = own_file(store, _FOLDER, _ENDING)
    for some in (folder, *folder.parent.glob(f"*{_ENDING}")):
        shutil.rmtree(some, ignore_errors=True)


@cache
def _release() -> str:
    return version("trustgraph-neo4j")


def _identity(valid_for: list[Any]) -> str:
    return json.dumps([_LAYOUT, _release(), *valid_for])


def _arrays(kept: Kept, valid_for: list[Any]) -> dict[str, Any]:
    whole, early = kept.whole, kept.whole.notes["early"]
    header = {
        "valid_for": _identity(valid_for),
        "scanned_at": kept.scanned_at,
        "trimmed": kept.place.trimmed,
        "kinds": list(whole.weights),
        "faults": asdict(kept.faults) | {"sources": list(kept.faults.sources)},
        "unusable": {kind: list(nodes.unusable.items()) for kind, nodes in whole.nodes.items()},
        "early": [[note.times, note.counts_from] for note in early.value],
    }
    arrays = {"header": _as_bytes(json.dumps(header, default=str)), "tokens": kept.place.tokens}
    for kind, nodes in whole.nodes.items():  # No id holds a NUL.
        arrays |= {f"{kind}.ids": _as_bytes("\0".join(nodes.index.ids)), f"{kind}.numbers": nodes.numbers}
    for what, matrices in (("weights", whole.weights), ("times", whole.times)):
        arrays |= {f"{what}.{kind}.{part}": getattr(matrices[kind], part) for kind in matrices for part in _CSR_PARTS}
    arrays |= {f"past.{name}": column for name, column in vars(whole.notes["past"]).items()}
    return arrays | {"early.source": early.source, "early.target": early.target}


def _as_bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def _kept(arrays: Any, header: dict[str, Any], lists: bool) -> Kept:
    def nodes_of(kind: str) -> Nodes:
        numbers, ids = arrays[f"{kind}.numbers"], arrays[f"{kind}.ids"].tobytes().decode().split("\0")
        return Nodes(IdIndex(ids[: len(numbers)], kind), numbers, dict(header["unusable"][kind]))

    nodes = {"user": nodes_of("user"), "item": nodes_of("item") if lists else NO_ITEMS}

    def matrices(what: str) -> dict[str, csr_array]:
        return {
            kind: csr_array(
                tuple(arrays[f"{what}.{kind}.{part}"] for part in _CSR_PARTS),
                shape=(len(nodes["user"]), len(nodes[leads_to(kind)])),
            )
            for kind in header["kinds"]
            if lists or kind not in _OF_LISTS
        }

    past = Spans(**{name.removeprefix("past."): arrays[name] for name in arrays if name.startswith("past.")})
    early = np.array([EarlyNote(tuple(times), counts_from) for times, counts_from in header["early"]], object)
    notes = {
        "past": past,
        "early": Links(arrays["early.source"], arrays["early.target"], early, np.full(len(early), np.nan)),
    }
    return Kept(
        Whole(nodes, matrices("weights"), matrices("times"), notes),
        Faults(**header["faults"] | {"sources": set(header["faults"]["sources"])}),
        Place(arrays["tokens"], header["trimmed"]),
        header["scanned_at"],
    )
