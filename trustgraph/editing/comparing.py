"""A load's input beside what is stored, for a sync and a dry run. It only reads."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import LINK_KINDS, EarlyNotes, Pairs
from trustgraph.changes.rules import Standing, needed_writes
from trustgraph.compute.sparse import pair_keys
from trustgraph.core.dates import now
from trustgraph.reports.loading import PairChanges
from trustgraph.store.columns import Links, read_links
from trustgraph.store.editing import replays
from trustgraph.store.editing.forgotten import names_forgotten, read_forgotten
from trustgraph.store.editing.links import early_by_ids, read_early
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Nodes, read_nodes
from trustgraph.store.state import Store

# A sync that would remove more than one row, and more than this share of a kind, is taken for a cut or wrong file.
MOST_REMOVED = 0.1

# For each type of relationship: how many stored pairs an input lacks, and how many there are.
Shares = dict[str, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class StoredPairs:
    """Stored statements, ratings or events. `links` has those of each type, with positions for ends."""

    kind: str
    users: Nodes
    targets: Nodes
    links: dict[str, Links]
    notes: EarlyNotes

    @classmethod
    def read(cls, tx: Transaction, kind: str, dated: bool = False) -> "StoredPairs":
        users = read_nodes(tx, "user")
        targets, parts = users if kind == "statements" else read_nodes(tx, "item"), {}
        for link_kind in LINK_KINDS[kind]:
            links = read_links(tx, link_kind, dated=dated)
            source, target = users.find(links.source), targets.find(links.target)
            parts[link_kind] = replace(links, source=source, target=target)[(source >= 0) & (target >= 0)]
        notes = early_by_ids(read_early(tx, kind, users.numbers.tolist()), users, targets) if dated else {}
        return cls(kind, users, targets, parts, notes)

    def absent(self, given: Pairs, link_kinds: tuple[str, ...], owner: str | None = None) -> tuple[Pairs, Shares]:
        """Removals for the pairs that `given` lacks, and their numbers. With an `owner`, only of that user's pairs."""
        keys, absent, shares = self._keys(given), [], {}
        for link_kind in link_kinds:
            links = self.links[link_kind]
            if owner is not None:
                links = links[links.source == self.users.index.match([owner])[0]]
            stored = pd.unique(pair_keys(links.source, links.target))
            absent.append(np.setdiff1d(stored, keys))
            shares[link_kind] = len(absent[-1]), len(stored)
        pairs = np.unique(np.concatenate(absent))
        ends = self.users.index.ids[pairs >> 32], self.targets.index.ids[pairs % 2**32]
        nothing = np.full(len(pairs), np.nan)
        return Pairs(self.kind, *ends, nothing, nothing, only=link_kinds), shares

    def changes(self, tx: Transaction, store: Store, given: Pairs) -> PairChanges:
        """What writing these pairs would do."""
        keys, stored = self._keys(given), {}
        known = np.flatnonzero(keys >= 0)
        for link_kind in given.link_kinds:
            links = self.links[link_kind]
            at = pd.Index(keys[known]).get_indexer(pair_keys(links.source, links.target))
            stored[link_kind] = Standing(known[at[at >= 0]], links.value[at >= 0], links.time[at >= 0])
        ends = (
            np.append(nodes.numbers, -1)[nodes.index.find(ids)]
            for nodes, ids in ((self.users, given.sources), (self.targets, given.targets))
        )
        forgotten = names_forgotten(given, read_forgotten(tx, store.secret, given.users))
        before = replays.precedents(given, replays.read_past_of(tx, self.kind, *ends), forgotten)
        return PairChanges.of(needed_writes(given, stored, given.notes_among(self.notes), before, now()).outcomes)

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
