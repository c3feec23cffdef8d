"""Users and items by position, and relationships as matrices over those positions."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, summed_cells, with_values
from trustgraph.core.errors import UnreadableGraphError
from trustgraph.core.ids import IdIndex, composed, is_id, unknown_ids
from trustgraph.core.words import counted
from trustgraph.schema.links import NO_REF, Links, Terms
from trustgraph.schema.mapping import Mapping
from trustgraph.store.columns import read_node_columns, read_node_numbers, whole_numbers
from trustgraph.store.gateway import Transaction
from trustgraph.tables.rows import MAX_WEIGHT

log = logging.getLogger(__name__)

AnyLinks = TypeVar("AnyLinks", bound=Links)
_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Nodes:
    """Users or items in the order of their ids. `unusable` has the node numbers and values of ids that we can't use."""

    index: IdIndex
    numbers: np.ndarray
    unusable: dict[int, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, numbers: Sequence[int], ids: Sequence[Any], mapping: Mapping, kind: str = "user") -> "Nodes":
        usable = np.fromiter((mapping.is_id(id, kind) for id in ids), bool, len(ids))
        texts = np.array(list(map(str, ids)), dtype=object)
        usable[usable] = ~pd.Index(texts[usable], dtype=object).duplicated(keep=False)
        order = np.array(sorted(np.flatnonzero(usable).tolist(), key=texts.tolist().__getitem__), dtype=np.int64)
        unusable = {numbers[at]: ids[at] for at in np.flatnonzero(~usable).tolist()}
        return cls(IdIndex(texts[order], kind), whole_numbers(numbers)[order], unusable)

    def __len__(self) -> int:
        return len(self.numbers)

    def find(self, numbers: Any) -> np.ndarray:
        """The positions of these node numbers, with -1 for others."""
        return self._by_number.get_indexer(np.asarray(numbers, dtype=np.int64))

    def unlike(self, later: "Nodes") -> np.ndarray:
        """The node numbers of those whom the `later` lack, or have under another id."""
        return self.numbers[np.append(later.index.ids, [None])[later.find(self.numbers)] != self.index.ids]

    def prepare_for_threads(self) -> None:
        """pandas builds an index's table on first use, which threads can't share."""
        self.find(self.numbers[:1])
        self.index.prepare_for_threads()

    def identified(self, positions: np.ndarray, mapping: Mapping) -> dict[str, list[Any]]:
        """The parameters with which a later transaction finds these very nodes again."""
        ids = mapping.stored_ids(self.index.ids[positions], self.index.kind)
        return {"nodes": self.numbers[positions].tolist(), "ids": ids}

    @cached_property
    def _by_number(self) -> pd.Index:
        return pd.Index(self.numbers)


@dataclass
class Faults:
    """What a read met that can't be read, and the oddities that both engines read alike.

    `sources` are the node numbers of those whose edges can't all be read.
    """

    values: int = 0
    ids: int = 0
    self_loops: int = 0
    parallel: int = 0
    examples: list[str] = field(default_factory=list)
    sources: set[int] = field(default_factory=set)

    def lines(self) -> list[str]:
        """What can't be read, and what was done about it."""
        more = self.values + self.ids - len(self.examples)
        examples = list(dict.fromkeys(self.examples))
        return [*examples, f"{more:,} more edges, likewise"] if more > 0 else examples

    def warn(self) -> None:
        """Only how many, as a log is no place for ids."""
        if edges := self.values + self.ids:
            log.warning("Unreadable: %s; `trustgraph status` says which.", counted(edges, "edge"))


def read_nodes(tx: Transaction, kind: str, numbers: Sequence[int] | None = None) -> Nodes:
    """All users or items, or those among the given nodes."""
    columns = read_node_columns(tx, "nodes/ids", kind, read_node_numbers(tx, kind) if numbers is None else numbers)
    return Nodes.of(columns["nodes"], columns["ids"], tx.mapping, kind)


def spelled(tx: Transaction, kind: str, ids: Iterable[str]) -> list[str]:
    """Each id as the graph spells it: exactly so, else with the same accents in other bytes. A new one is composed."""
    ids = list(ids)
    accented = [id for id in set(ids) if not id.isascii()]
    if not accented:
        return ids
    both = list({*accented, *map(composed, accented)})
    stored = set(read_node_columns(tx, "nodes/find", kind, both, "ids")["ids"])
    missing = {composed(id) for id in accented if id not in stored} - stored
    others = {}
    if any(not unicodedata.is_normalized("NFD", id) for id in missing):
        others = {composed(id): id for id in sorted(tx.one("nodes/uncomposed", kind)["ids"]) if composed(id) in missing}
    return [id if id in stored else others.get(composed(id), composed(id)) for id in ids]


def find_users(tx: Transaction, ids: Iterable[str]) -> list[int]:
    return find_nodes(tx, "user", ids)


def find_nodes(tx: Transaction, kind: str, ids: Iterable[str]) -> list[int]:
    """The node numbers of these users or items. Raises `UnknownIdError`."""
    ids = list(dict.fromkeys(spelled(tx, kind, ids)))
    found = tx.one("nodes/find", kind, ids=tx.mapping.stored_ids(ids, kind))
    if missing := set(ids) - set(map(str, found["ids"])):
        raise unknown_ids(kind, (id for id in ids if id in missing))
    if len(found["nodes"]) > len(ids):
        raise shared_id(kind, found["ids"])
    return found["nodes"]


def nodes_still_there(tx: Transaction, kind: str, ids: Sequence[str]) -> list[int]:
    """The node numbers of those of these users or items that the graph has."""
    return tx.one("nodes/find", kind, ids=tx.mapping.stored_ids(ids, kind))["nodes"] if ids else []


def shared_id(kind: str, ids: list[Any]) -> UnreadableGraphError:
    shared = next(id for id in ids if ids.count(id) > 1)
    return UnreadableGraphError(f"Several {kind}s have the id {shared!r}: give each its own in Cypher.")


def placed(links: AnyLinks, kind: str, users: Nodes, targets: Nodes, faults: Faults) -> AnyLinks:
    """The links between these nodes, with positions for ends. Any other node is another application's."""
    source, target = users.find(links.source), targets.find(links.target)
    if users.unusable or targets.unusable:
        bad_source, bad_target = (
            np.isin(links.source, list(users.unusable)),
            np.isin(links.target, list(targets.unusable)),
        )
        bad = (bad_source | bad_target) & (bad_source | (source >= 0)) & (bad_target | (target >= 0))
        faults.ids += int(bad.sum())
        faults.sources.update(links.source[bad].tolist())
        for at in np.flatnonzero(bad)[:_EXAMPLES]:
            nodes, number = (users, links.source[at]) if bad_source[at] else (targets, links.target[at])
            faults.examples.append(f"{_about_id(nodes, int(number))}, so its edges are left out")
    ours = (source >= 0) & (target >= 0)
    if targets is users:
        faults.self_loops += int((ours & (source == target)).sum())
        ours &= source != target
    readable = _are_readable(links, kind)
    faults.values += int((ours & ~readable).sum())
    faults.sources.update(links.source[ours & ~readable].tolist())
    for at in np.flatnonzero(ours & ~readable)[:_EXAMPLES]:
        faults.examples.append(_about_value(kind, users.index.ids[source[at]], targets.index.ids[target[at]]))
    return as_read(replace(links, source=source, target=target)[ours], kind)


def as_read(links: AnyLinks, kind: str) -> AnyLinks:
    """What can't be read is taken on the safe side: distrust counts as 1, and all else is left out."""
    if (readable := _are_readable(links, kind)).all():
        return links
    return replace(links, value=np.where(readable, links.value, 1.0))[readable | (kind == "distrust")]


def _are_readable(links: Links, kind: str) -> np.ndarray:
    return np.isfinite(links.value) if kind == "ratings" else (links.value > 0) & (links.value <= MAX_WEIGHT)


def item_link_faults(tx: Transaction) -> Faults:
    """The unreadable ratings and event counts, found inside the database."""
    faults = Faults()
    for kind, least, absent in (("ratings", -np.inf, None), ("events", 0, 1)):
        found = tx.one("links/unreadable", kind, least=least, absent=absent, examples=_EXAMPLES)
        faults.values += found["links"]
        faults.examples += [_about_value(kind, user, item) for user, item in found["examples"]]
    return faults


def matrix_of(links: Links, kind: str, users: Nodes, targets: Nodes, faults: Faults) -> tuple[csr_array, csr_array]:
    """Links as a matrix, and their times. Parallel edges add up, or for ratings average, and have their newest time."""
    cells, shape = placed(links, kind, users, targets, faults), (len(users), len(targets))
    matrix, times = summed_cells(cells.source, cells.target, cells.value, cells.time, shape)
    if matrix.nnz == len(cells.value) or kind not in ("trust", "distrust", "ratings"):
        return matrix, times
    if kind == "ratings":
        repeats = csr_from(cells.source, cells.target, np.ones(len(cells.value)), shape)
        return with_values(matrix, matrix.data / repeats.data), times
    plain = cells[cells.slot == NO_REF] if isinstance(cells, Terms) else cells
    faults.parallel += len(plain.source) - len(pd.unique(plain.pairs))
    return matrix, times


def _about_value(kind: str, source: str, target: str) -> str:
    name = {"ratings": "rating", "events": "event count"}.get(kind, f"{kind} weight")
    wanted = "a finite number" if kind == "ratings" else "a finite positive number"
    taken = "counts as 1" if kind == "distrust" else "is left out"
    return f"the {name} of {source!r} → {target!r} isn't {wanted}, so it {taken}"


def _about_id(nodes: Nodes, number: int) -> str:
    value, kind = nodes.unusable[number], nodes.index.kind
    if value is False:
        return f"the {kind} with id(n) = {number} has no id"
    if isinstance(value, str) and not is_id(value):
        return f"the {kind} with id(n) = {number} has an id that is empty, too long or holds a NUL"
    return f"the {kind} id {value!r:.80} is shared or of another type than the rest"
