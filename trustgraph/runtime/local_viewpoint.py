"""One user's surroundings, read from the database where there is no replica yet."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from trustgraph.inference import method_for
from trustgraph.inference.graph import SIGNS
from trustgraph.replica.reading import signed_graph
from trustgraph.schema.links import Links
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.explain.viewpoint import Viewpoint
from trustgraph.store.columns import read_links, read_node_columns
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes, find_users, spelled
from trustgraph.store.roles import read_banned


class LocalViewpoint(Viewpoint):
    """Read without a scan: the statements of the source, of all whom its walk expands, and of those `include`d.

    It reads in `tx`, so use it only inside that transaction. Positions change with each `include`.
    """

    def __init__(self, tx: Transaction, settings: InferenceSettings, source: str) -> None:
        self._tx, self.settings, [self.source_id] = tx, settings, spelled(tx, "user", [source])
        self._chains: dict[tuple[Any, ...], list[str]] = {}
        self._links: dict[str, list[Links]] = {kind: [] for kind in (*SIGNS, "struck")}
        self._read = self._met = np.empty(0, np.int64)
        self._named: dict[str, list[Any]] = {"nodes": [], "ids": []}
        unread = np.array(find_users(tx, [source]))
        while len(unread):  # Each pass gets one more step of the walk right.
            unread = np.setdiff1d(self._read_rows(unread), self._read)

    def include(self, ids: Iterable[str]) -> None:
        if len(unread := np.setdiff1d(find_users(self._tx, ids), self._read)):
            self._read_rows(unread)

    def chain(self, target: str, avoided: np.ndarray, despite_bans: bool = False) -> list[str]:
        """The database finds it, as it may leave our part."""
        key = (target, despite_bans, *self.users.numbers[avoided].tolist())
        if key not in self._chains:
            source, end = self._tx.mapping.stored_ids([self.source_id, target])
            chain = self._tx.one(
                "links/chain_avoiding", source=source, target=end, avoided=key[2:], despite_bans=despite_bans
            ).get("chain", [])
            self._chains[key] = list(map(str, chain)) if len(chain) <= self.method.max_hops + 1 else []
        return self._chains[key]

    def _read_rows(self, numbers: np.ndarray) -> np.ndarray:
        """Read these users' statements, and return the node numbers of all whom the walk now expands."""
        for kind, parts in self._links.items():
            parts.append(read_links(self._tx, kind, numbers.tolist(), dated=self.settings.half_life > 0))
        met = np.setdiff1d(np.concatenate([numbers, *(side[-1].target for side in self._links.values())]), self._met)
        for name, values in read_node_columns(self._tx, "nodes/ids", "user", met.tolist()).items():
            self._named[name] += values
        self._read, self._met = np.append(self._read, numbers), np.append(self._met, met)
        self.users = Nodes.of(self._named["nodes"], self._named["ids"], self._tx.mapping)
        links = {kind: Links.joined(parts) for kind, parts in self._links.items()}
        self.index, self.graph = (
            self.users.index,
            signed_graph(links, self.users, read_banned(self._tx, self.users)),
        )
        self.method = method_for(self.graph, self.settings)
        return self.users.numbers[self.method.expanded(self.source)]
