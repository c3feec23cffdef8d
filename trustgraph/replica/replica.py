"""`Replica`: the graph at one moment. Applying a change gives a new one, at the cost of the change."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np

from trustgraph.compute.growing import NONE
from trustgraph.compute.sparse import moved, pair_keys, row_of_cells, unstated, values_at, widened, with_rows
from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import ROLES, SIGNS, SignedGraph
from trustgraph.replica.reading import MARKS, NOTES, Reading, Whole, leads_to, signed_graph
from trustgraph.schema.links import NO_LINKS, Links
from trustgraph.schema.matrices import Matrices
from trustgraph.store.log import Touched
from trustgraph.store.nodes import Faults, Nodes, matrix_of, placed
from trustgraph.store.roles import Roles

# Each `apply` copies the table of changed rows, so past this many they are merged.
_MOST_CHANGED_ROWS = 20_000
_REMEMBERED_CHANGES = 5000
_HEARD = (*SIGNS, "verified", "struck")
_serials = count()


class MisfitError(Exception):
    """A change that only a scan can take in: an id is shared or can't be used, or something can't be read."""


@dataclass(frozen=True, eq=False)
class _Layers:
    """A `base` as of a serial number, and on top the rows and the nodes that have come since.

    `rows` go by kind and source, each with the serial number that brought it. The base's nodes that are `gone` have
    been deleted or renamed, and may be among the `newcomers` again.
    """

    serial: int
    base: Whole
    rows: Mapping[str, Mapping[int, tuple[int, Links]]]
    newcomers: Mapping[str, Mapping[int, str]]
    gone: np.ndarray = field(default_factory=lambda: NONE)

    def find(self, kind: str, numbers: np.ndarray) -> np.ndarray:
        """Positions in the base, or -1."""
        found = self.base.nodes[kind].find(numbers)
        return np.where(np.isin(numbers, self.gone), -1, found) if len(self.gone) else found

    def on(self, serial: int, base: Whole) -> "_Layers":
        rows = {kind: {node: row for node, row in some.items() if row[0] > serial} for kind, some in self.rows.items()}
        newcomers = {
            kind: {node: some[node] for node, at in zip(some, base.nodes[kind].find(list(some)), strict=True) if at < 0}
            for kind, some in self.newcomers.items()
        }
        return _Layers(serial, base, rows, newcomers)


class Replica:
    """It never changes, and threads may share it. Users and items are node numbers here, so a new one moves nobody.

    `faults` are those of the statements. `judged` is the serial number of the last change that can move a verdict,
    and `rated` that of the last change of ratings or events.
    """

    def __init__(self, whole: Whole, roles: Roles, faults: Faults) -> None:
        self.roles, self.faults, self.has_lists = roles, faults, "ratings" in whole.weights
        self.serial = self.judged = self.rated = next(_serials)
        rows: dict[str, Mapping[int, tuple[int, Links]]] = {kind: {} for kind in (*whole.weights, *whole.notes)}
        self._layers = _Layers(self.serial, whole, rows, {"user": {}, "item": {}})
        # Each change, with the serial number of the replica that it was applied to.
        self._changes: tuple[tuple[int, Touched], ...] = ()
        # The latest merge. Later replicas share this list, and go on from what any earlier one has merged.
        self._merged = [(self.serial, whole)]

    def apply(self, touched: Touched, reading: Reading) -> "Replica":
        """Raises `MisfitError`."""
        if sum(map(len, self._newest().rows.values())) > _MOST_CHANGED_ROWS:
            _ = self.whole
        other: Replica = copy(self)
        layers, serial = self._newest(), next(_serials)
        rows = {kind: {**layers.rows[kind], **_by_source(reading, kind, serial)} for kind in reading.rows}
        newcomers = {kind: self._with_newcomers(kind, reading) for kind in reading.nodes}
        other._layers = replace(layers, rows={**layers.rows, **rows}, newcomers={**layers.newcomers, **newcomers})
        other.serial, other.roles = serial, reading.roles or self.roles
        other._changes = (*self._changes[-_REMEMBERED_CHANGES:], (self.serial, touched))
        has_new_users = len(other._layers.newcomers["user"]) > len(layers.newcomers["user"])
        other.judged = serial if len(touched.statements) or touched.roles or has_new_users else self.judged
        other.rated = serial if len(touched.ratings) else self.rated
        vars(other).pop("whole", None)
        faults = Faults()
        for sign in reading.rows.keys() & SIGNS:
            users = other.nodes("user", np.append(touched.statements, reading.rows[sign].target))
            placed(reading.rows[sign], sign, users, users, faults)
        if faults.values or not self.faults.sources.isdisjoint(touched.statements.tolist()):
            raise MisfitError
        return other

    def without(self, nodes: np.ndarray) -> "Replica":
        """These users and items are deleted or renamed. Apply what they are now, next.

        Once it is whole, every position may have moved, so it descends from no other replica.
        """
        other: Replica = copy(self)
        layers = self._newest()
        newcomers = {
            kind: {n: some[n] for n in some.keys() - nodes.tolist()} for kind, some in layers.newcomers.items()
        }
        other._layers = replace(layers, newcomers=newcomers, gone=np.union1d(layers.gone, nodes))
        other.serial = other.judged = other.rated = next(_serials)
        other._changes, other._merged = (*self._changes, (self.serial, Touched())), [(layers.serial, layers.base)]
        vars(other).pop("whole", None)
        return other

    def descends_from(self, earlier: Self) -> bool:
        return earlier._merged is self._merged

    def since(self, earlier: Self, despite_departures: bool = False) -> Touched | None:
        """None if a scan lies in between, or more changes than are remembered, or somebody is deleted or renamed."""
        later = [change for change in self._changes if change[0] >= earlier.serial]
        is_chained = (later[0][0] if later else self.serial) == earlier.serial
        if not (is_chained and (despite_departures or self.descends_from(earlier))):
            return None
        return Touched.joined(vars(touched) for _, touched in later)

    def unknown(self, numbers: np.ndarray) -> np.ndarray:
        """Those that are no user and no item here."""
        layers = self._layers
        for kind in layers.base.nodes:
            numbers = numbers[layers.find(kind, numbers) < 0]
            numbers = numbers[[node not in layers.newcomers[kind] for node in numbers.tolist()]]
        return numbers

    def nodes(self, kind: str, numbers: np.ndarray) -> Nodes:
        """The users, or the items, among these."""
        layers = self._layers
        base, later = layers.base.nodes[kind], layers.newcomers[kind]
        at = layers.find(kind, numbers := np.unique(numbers))
        new = {node: later[node] for node in numbers[at < 0].tolist() if node in later}
        at = np.sort(at[at >= 0])
        return _with_nodes(Nodes(IdIndex(base.index.ids[at], kind), base.numbers[at]), new)[0]

    def links(self, kind: str, sources: np.ndarray) -> Links:
        """All that leave these distinct users. `kind` is no note."""
        layers = self._layers
        base, rows, users = layers.base, layers.rows[kind], layers.base.nodes["user"]
        changed = np.array([node in rows for node in sources.tolist()], bool)
        at = users.find(sources[~changed])
        newer = [rows[node][1] for node in sources[changed].tolist()]
        if not base.weights[kind].nnz:
            return Links.joined([NO_LINKS, *newer])
        weights, times = base.weights[kind][at := at[at >= 0]], base.times[kind][at]
        ends = users.numbers[at][row_of_cells(weights)], base.nodes[leads_to(kind)].numbers[weights.indices]
        return Links.joined([Links(*ends, weights.data, values_at(times, weights)), *newer])

    def targets_changed(self, earlier: "Replica", speakers: np.ndarray) -> np.ndarray:
        """Those about whom these distinct users said something else in an earlier replica."""
        found = []
        for kind in _HEARD:
            sides = earlier.links(kind, speakers), self.links(kind, speakers)
            both, side = Links.joined(sides), np.repeat([-1, 1], [len(links.source) for links in sides])
            pairs, pair = np.unique(pair_keys(both.source, both.target), return_inverse=True)
            weights, times = (np.bincount(pair, side * np.nan_to_num(column)) for column in (both.value, both.time))
            found.append(pairs[(weights != 0) | (times != 0)] % 2**32)
        return np.unique(np.concatenate(found))

    def part(self, speakers: np.ndarray) -> tuple[Nodes, SignedGraph]:
        """These distinct users' statements, as a graph of just the users whom they name."""
        links = {kind: self.links(kind, speakers) for kind in _HEARD}
        users = self.nodes("user", np.concatenate([speakers, *(side.target for side in links.values())]))
        roles: dict[str, Any] = {role: self.roles.among(role, users) for role in ROLES}
        return users, replace(signed_graph(links, users, roles["banned"]), **roles)

    @cached_property
    def whole(self) -> Whole:
        """With everything in its place. That costs a copy of each matrix that has changed."""
        whole = _merged(self._newest())
        if self.serial > self._merged[0][0]:
            self._merged[0] = self.serial, whole
        self._layers = self._layers.on(self.serial, whole)
        return whole

    @property
    def users(self) -> Nodes:
        return self.whole.nodes["user"]

    @property
    def graph(self) -> SignedGraph:
        weights, times = self.whole.weights, {sign: self.whole.times[sign] for sign in SIGNS}
        roles: dict[str, Any] = {role: self.roles.among(role, self.users) for role in ROLES}
        marks = {mark: weights[mark] for mark in MARKS}
        return SignedGraph(weights["trust"], weights["distrust"], times, **roles, marks=marks)

    def matrices(self) -> Matrices:
        """They share this replica's arrays, so don't change them."""
        whole, items = self.whole, self.whole.nodes["item"]
        weights = {**whole.weights, "inferred": unstated(*map(whole.weights.__getitem__, ("inferred", *SIGNS)))}
        times = {kind: times for kind, times in whole.times.items() if kind not in ("inferred", *MARKS)}
        marks = {mark: cells for mark in MARKS if (cells := weights.pop(mark, None)) is not None and cells.nnz}
        roles = self.roles.by_ids(self.users, items)
        return Matrices(self.users.index, items.index, **weights, times=times, marks=marks, **roles)

    def _newest(self) -> _Layers:
        layers, (serial, base) = self._layers, self._merged[0]
        return layers.on(serial, base) if layers.serial < serial <= self.serial else layers

    def _with_newcomers(self, kind: str, reading: Reading) -> dict[int, str]:
        layers, found, known = self._newest(), reading.nodes[kind], self.nodes(kind, reading.asked)
        base, later, new = layers.base.nodes[kind], layers.newcomers[kind], known.find(found.numbers) < 0
        unreadable = found.unusable or not base.unusable.keys().isdisjoint(reading.asked.tolist())
        as_known = np.array_equal(found.numbers[~new], known.numbers) and IdIndex(found.index.ids[~new]) == known.index
        ids = found.index.ids[new]
        at = base.index.find(ids)
        holders = base.numbers[at[at >= 0]]
        taken = np.setdiff1d(holders, layers.gone).size or {*ids} & {*later.values(), *map(str, base.unusable.values())}
        if unreadable or taken or not as_known:
            raise MisfitError
        return {**later, **dict(zip(found.numbers[new].tolist(), ids, strict=True))}


def _by_source(reading: Reading, kind: str, serial: int) -> dict[int, tuple[int, Links]]:
    sources, links = reading.sources[kind], reading.rows[kind]
    links = links[np.argsort(links.source, kind="stable")]
    starts, ends = (np.searchsorted(links.source, sources, side).tolist() for side in ("left", "right"))
    return {node: (serial, links[start:end]) for node, start, end in zip(sources.tolist(), starts, ends, strict=True)}


def _with_nodes(nodes: Nodes, new: Mapping[int, str]) -> tuple[Nodes, np.ndarray]:
    """With the new ones in their places, and where each old position has moved."""
    old = np.arange(len(nodes))
    if not new:
        return nodes, old
    numbers = sorted(new, key=new.__getitem__)
    ids = np.array([new[node] for node in numbers], object)
    places = np.searchsorted(nodes.index.ids, ids)
    index = IdIndex(np.insert(nodes.index.ids, places, ids), nodes.index.kind)
    shifted = old + np.searchsorted(places, old, "right")
    return Nodes(index, np.insert(nodes.numbers, places, numbers), nodes.unusable), shifted


def _merged(layers: _Layers) -> Whole:
    base, nodes, places = layers.base, {}, {}
    for kind, old in base.nodes.items():
        stays = ~np.isin(old.numbers, layers.gone) if len(layers.gone) else None
        staying = old if stays is None else Nodes(IdIndex(old.index.ids[stays], kind), old.numbers[stays], old.unusable)
        nodes[kind], places[kind] = _with_nodes(staying, layers.newcomers[kind])
        if stays is not None:
            places[kind] = nodes[kind].find(old.numbers)
    in_place = moved if len(layers.gone) else widened
    users, weights, times, notes = nodes["user"], dict(base.weights), dict(base.times), dict(base.notes)
    for kind, rows in layers.rows.items():
        new, targets = [links for _, links in rows.values()], leads_to(kind)
        if kind in NOTES:
            notes[kind] = Links.joined([notes[kind][~np.isin(notes[kind].source, list(rows))], *new])
            continue
        shape, sources = (len(users), len(nodes[targets])), users.find(list(rows))
        changes = matrix_of(Links.joined(new), kind, users, nodes[targets], Faults()) if new else (None, None)
        for matrices, change in zip((weights, times), changes, strict=True):
            matrices[kind] = in_place(matrices[kind], places["user"], places[targets], shape)
            if change is not None:
                matrices[kind] = with_rows(matrices[kind], np.sort(sources[sources >= 0]), change)
    return Whole(nodes, weights, times, notes)
