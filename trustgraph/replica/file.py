"""A replica in a file, with its place in the log, so that a new process needn't scan.

It is only a copy. Whatever is wrong with it, the answer is to scan, so no version of it has to stay readable.
"""

import json
import logging
import os
import shutil
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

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

Result = TypeVar("Result")

# Raise it with any change of what a replica or its annex holds.
_LAYOUT = 2
# Fewer are scanned in a moment.
LEAST_STATEMENTS = 50_000
# Only a scan finds what the log has missed, and commands may be all that ever runs.
_LONGEST_WITHOUT_A_SCAN = DAY
_FOLDER, _ENDING, _ANNEX = "replica", ".replica", ".annex"
_CSR_PARTS = ("data", "indices", "indptr")
_OF_LISTS = (*KINDS["ratings"], *KINDS["inferred"])


@dataclass(frozen=True)
class Annex:
    """What was worked out from the replica, on the terms that `key` names. Its arrays are at the `path`."""

    key: str
    outline: bytes
    path: Path


@dataclass(frozen=True, eq=False)
class Kept:
    """The graph and its roles' `holders` at a `place` in the log. It goes back to a scan at Unix time `scanned_at`."""

    whole: Whole
    holders: dict[str, np.ndarray]
    faults: Faults
    place: Place
    scanned_at: float
    annex: Annex | None = None


# An annex's key, and what writes its arrays and returns its outline.
Annexing = tuple[str, Callable[[BinaryIO], bytes]]


class ReplicaFile:
    """One database's, on this machine. It has a folder of its own, so that clearing also finds a half-written one.

    A replica without lists lies beside an earlier one that has them, or the next process that needs those would scan.
    """

    def __init__(self, store: Store) -> None:
        self._folder = own_file(store, _FOLDER, _ENDING)
        self._paths = {False: self._folder / "statements.npz", True: self._folder / "lists.npz"}

    def exists(self) -> bool:
        return any(map(os.path.exists, self._paths.values()))  # A folder that can't be read is no error here.

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def save(self, kept: Kept, valid_for: list[Any], annexing: Annexing | None = None) -> None:
        """A reader must name the same `valid_for`. If the file can't be written, there is none."""
        has_lists = "ratings" in kept.whole.weights
        if not is_worth_saving(kept.whole):
            self.clear()
            return
        if has_lists:
            self.clear()
        path, arrays = self._paths[has_lists], _arrays(kept, valid_for, annexing and annexing[0])
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.with_suffix(_ANNEX).unlink(missing_ok=True)
            if annexing:
                with replacing(path.with_suffix(_ANNEX), ServerError, private=True, durable=False) as file:
                    arrays["outline"] = np.frombuffer(annexing[1](file), np.uint8)
            with replacing(path, ServerError, private=True, durable=False) as file:
                np.savez(file, **arrays)
        except (OSError, TrustGraphError) as error:
            log.debug("The replica wasn't saved: %s", error)

    def load(self, lists: bool, valid_for: list[Any]) -> Kept | None:
        """With `lists`, only one that has them. Each array has a checksum."""

        def read(path: Path, arrays: Any, header: dict[str, Any]) -> Kept:
            key = _annex_key(path, header)
            annex = Annex(key, arrays["outline"].tobytes(), path.with_suffix(_ANNEX)) if key else None
            return replace(_kept(arrays, header, lists), annex=annex)

        return self._read(lists, valid_for, read)

    def tokens_at_annex(self, lists: bool, valid_for: list[Any], key: str) -> np.ndarray | None:
        """The place in the log of what `load` would give, if that has such an annex."""

        def read(path: Path, arrays: Any, header: dict[str, Any]) -> np.ndarray | None:
            return arrays["tokens"] if _annex_key(path, header) == key else None

        return self._read(lists, valid_for, read)

    def _read(
        self, lists: bool, valid_for: list[Any], read: Callable[[Path, Any, dict[str, Any]], Result]
    ) -> Result | None:
        damage = OSError, ValueError, LookupError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile
        for path in [self._paths[True]] if lists else self._paths.values():
            with suppress(*damage), path.open("rb") as file, np.load(file) as arrays:
                header = json.loads(arrays["header"].tobytes())
                is_recent = 0 <= time.time() - header["scanned_at"] < _LONGEST_WITHOUT_A_SCAN
                if header["valid_for"] == _identity(valid_for) and is_recent:
                    return read(path, arrays, header)
        return None


def _annex_key(path: Path, header: dict[str, Any]) -> str | None:
    """None if there is no annex, or it has been deleted."""
    return header["annex"] if path.with_suffix(_ANNEX).exists() else None


def is_worth_saving(whole: Whole) -> bool:
    return bool(sum(whole.weights[sign].nnz for sign in SIGNS) >= LEAST_STATEMENTS)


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


def _arrays(kept: Kept, valid_for: list[Any], annex: str | None) -> dict[str, Any]:
    whole, early = kept.whole, kept.whole.notes["early"]
    header = {
        "valid_for": _identity(valid_for),
        "scanned_at": kept.scanned_at,
        "annex": annex,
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
    arrays |= {f"holders.{role}": nodes for role, nodes in kept.holders.items()}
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

    def under(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}

    early = np.array([EarlyNote(tuple(times), counts_from) for times, counts_from in header["early"]], object)
    notes = {
        "past": Spans(**under("past.")),
        "early": Links(arrays["early.source"], arrays["early.target"], early, np.full(len(early), np.nan)),
    }
    return Kept(
        Whole(nodes, matrices("weights"), matrices("times"), notes),
        under("holders."),
        Faults(**header["faults"] | {"sources": set(header["faults"]["sources"])}),
        Place(arrays["tokens"], header["trimmed"]),
        header["scanned_at"],
    )
