"""A load's input beside what is stored, for a sync and a dry run. It only reads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.core.reports import PairChanges
from trustgraph.core.sparse import pair_keys
from trustgraph.store.columns import read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.links import LINK_KINDS, Pairs
from trustgraph.store.nodes import Nodes, read_nodes

# A sync that would remove more than one row, and more than this share of a kind, is taken for a cut or wrong file.
MOST_REMOVED = 0.1

# For each type of relationship: how many stored pairs an input lacks, and how many there are.
Shares = dict[str, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class StoredPairs:
    """Stored statements, ratings or events. `links` has a table of pair and value for each type."""

    kind: str
    users: Nodes
    targets: Nodes
    links: dict[str, pd.DataFrame]

    @classmethod
    def read(cls, tx: Transaction, kind: str) -> "StoredPairs":
        users = read_nodes(tx, "user")
        targets, parts = users if kind == "statements" else read_nodes(tx, "item"), {}
        for link_kind in LINK_KINDS[kind]:
            links = read_links(tx, link_kind)
            source, target = users.find(links.source), targets.find(links.target)
            part = pd.DataFrame({"pair": pair_keys(source, target), "value": links.value})
            parts[link_kind] = part[(source >= 0) & (target >= 0)]
        return cls(kind, users, targets, parts)

    def absent(self, given: Pairs, link_kinds: tuple[str, ...]) -> tuple[Pairs, Shares]:
        """Removals for the pairs that `given` lacks, and their numbers."""
        keys, absent, shares = self._keys(given), [], {}
        for link_kind in link_kinds:
            stored = self.links[link_kind]["pair"].unique()
            absent.append(np.setdiff1d(stored, keys))
            shares[link_kind] = len(absent[-1]), len(stored)
        pairs = np.unique(np.concatenate(absent))
        ends = self.users.index.ids[pairs >> 32], self.targets.index.ids[pairs % 2**32]
        return Pairs(self.kind, *ends, np.full(len(pairs), np.nan), link_kinds), shares

    def changes(self, given: Pairs) -> PairChanges:
        """What writing these pairs would do."""
        keys, links, equal = self._keys(given), *np.zeros((2, len(given)))
        known = np.flatnonzero(keys >= 0)
        for link_kind in given.only or LINK_KINDS[self.kind]:
            stored = self.links[link_kind]
            at = pd.Index(keys[known]).get_indexer(stored["pair"])
            rows, values = known[at[at >= 0]], stored["value"].to_numpy()[at >= 0]
            links += np.bincount(rows, minlength=len(given))
            equal += np.bincount(rows, given.values_as(link_kind)[rows] == values, len(given))
        has = ~np.isnan(given.values)
        return PairChanges.of(had=links > 0, has=has, touched=(links != has) | (equal != has))

    def _keys(self, pairs: Pairs) -> np.ndarray:
        sources, targets = self.users.index.find(pairs.sources), self.targets.index.find(pairs.targets)
        return np.where((sources >= 0) & (targets >= 0), pair_keys(sources, targets), -1)


def too_many_removed(shares: Shares) -> str:
    """The counts, in words, if a sync would remove too much of any type; else nothing."""
    if not any(absent > max(1, MOST_REMOVED * stored) for absent, stored in shares.values()):
        return ""
    return in_words(shares)


def in_words(shares: Shares) -> str:
    return " and ".join(f"{absent:,} of {stored:,} {kind}" for kind, (absent, stored) in shares.items() if absent)
