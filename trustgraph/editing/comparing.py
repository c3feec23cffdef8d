"""A load's input beside what is stored, for a sync and a dry run. It only reads."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import LINK_KINDS, EarlyNotes, Pairs, keys_of
from trustgraph.changes.rules import check_room, needed_writes
from trustgraph.compute.sparse import dealing_keys
from trustgraph.core.dates import now
from trustgraph.reports.loading import PairChanges
from trustgraph.schema.links import WordedTerms
from trustgraph.store.columns import read_links
from trustgraph.store.editing import replays
from trustgraph.store.editing.forgotten import names_forgotten, read_forgotten
from trustgraph.store.editing.links import early_by_ids, read_early, standing_of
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
    links: dict[str, WordedTerms]
    notes: EarlyNotes

    @classmethod
    def read(cls, tx: Transaction, kind: str, dated: bool = False) -> "StoredPairs":
        users = read_nodes(tx, "user")
        targets, parts = users if kind == "statements" else read_nodes(tx, "item"), {}
        for link_kind in LINK_KINDS[kind]:
            links = cast("WordedTerms", read_links(tx, link_kind, dated=dated, worded=True))
            source, target = users.find(links.source), targets.find(links.target)
            parts[link_kind] = replace(links, source=source, target=target)[(source >= 0) & (target >= 0)]
        early, refs = read_early(tx, kind, users.numbers.tolist() if dated else [])
        return cls(kind, users, targets, parts, early_by_ids(early, users, targets, refs))

    def absent(self, given: Pairs, link_kinds: tuple[str, ...], owner: str | None = None) -> tuple[Pairs, Shares]:
        """Removals for the pairs that `given` lacks, and their numbers. With an `owner`, only of that user's pairs."""
        keys, absent, shares = self._keys(given), [], {}
        for link_kind in link_kinds:
            links = self.links[link_kind]
            if owner is not None:
                links = links[links.source == self.users.index.match([owner])[0]]
            links = _distinct(links)
            absent.append(links[given.places_of(keys, links.pairs, links.ref) < 0])
            shares[link_kind] = len(absent[-1].source), len(links.source)
        links = _distinct(WordedTerms.joined(absent))
        ends = self.users.index.ids[links.source], self.targets.index.ids[links.target]
        nothing = np.full(len(links.source), np.nan)
        return Pairs(self.kind, *ends, nothing, nothing, only=link_kinds, refs=links.ref), shares

    def changes(self, tx: Transaction, store: Store, given: Pairs) -> PairChanges:
        """What writing these pairs would do."""
        keys, links = self._keys(given), [self.links[kind] for kind in given.link_kinds]
        stored = {kind: standing_of(given, keys, self.links[kind])[0] for kind in given.link_kinds}
        ends = (
            np.append(nodes.numbers, -1)[nodes.index.find(ids)]
            for nodes, ids in ((self.users, given.sources), (self.targets, given.targets))
        )
        forgotten = names_forgotten(given, read_forgotten(tx, store.secret, given.users))
        before = replays.precedents(given, replays.read_past_of(tx, given, *ends), forgotten)
        needed = needed_writes(given, stored, given.notes_among(self.notes), before, now())
        check_room(given, needed, keys, np.concatenate([some.pairs[some.ref != ""] for some in links]))
        return PairChanges.of(needed.outcomes)

    def _keys(self, pairs: Pairs) -> np.ndarray:
        return keys_of(self.users.index.find(pairs.sources), self.targets.index.find(pairs.targets))


def _distinct(links: WordedTerms) -> WordedTerms:
    """One for each pair and ref, grouped by source."""
    links = links[~pd.Index(dealing_keys(links.pairs, links.ref)).duplicated()]
    return links[np.argsort(links.source, kind="stable")]


def too_many_removed(shares: Shares) -> str:
    """The counts, in words, if a sync would remove too much of any type; else nothing."""
    if not any(absent > max(1, MOST_REMOVED * stored) for absent, stored in shares.values()):
        return ""
    return in_words(shares)


def in_words(shares: Shares) -> str:
    return " and ".join(f"{absent:,} of {stored:,} {kind}" for kind, (absent, stored) in shares.items() if absent)
