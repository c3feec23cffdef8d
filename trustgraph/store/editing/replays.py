"""What a write of pairs owes to their history: which rows are replays, and what it keeps of those that it replaces."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import Pairs
from trustgraph.changes.rules import Precedents
from trustgraph.compute.sparse import pair_keys
from trustgraph.store.editing import history
from trustgraph.store.editing.history import Past, Version
from trustgraph.store.gateway import Transaction


def precedents(pairs: Pairs, past: Mapping[int, list[Version]], forgotten: np.ndarray) -> Precedents:
    retracted, (repeated, reverted) = np.full(len(pairs), np.nan), np.zeros((2, len(pairs)), bool)
    for place, versions in past.items():
        value, time = _or_none(pairs.values[place]), _or_none(pairs.times[place])
        if versions[-1].is_open:
            retracted[place] = versions[-1].counts_from
        if value is not None or time is not None:
            same = [version for version in versions if (version.value, version.time) == (value, time)]
            repeated[place] = bool(same) and time is not None
            reverted[place] = any(version.reverted for version in same)
    return Precedents(retracted, repeated, reverted, forgotten)


def read_past_of(tx: Transaction, kind: str, sources: np.ndarray, targets: np.ndarray) -> dict[int, list[Version]]:
    """By the places of these pairs of node numbers."""
    found = history.read_past(tx, np.unique(sources[sources >= 0]).tolist(), np.unique(targets).tolist())
    found = {pair: versions for pair, versions in found.items() if versions[0].what == kind}
    there = np.flatnonzero((sources >= 0) & (targets >= 0))
    at = pd.Index(pair_keys(sources, targets)[there]).get_indexer(pair_keys(*np.reshape(list(found), (-1, 2)).T))
    return {int(there[place]): versions for place, versions in zip(at, found.values(), strict=True) if place >= 0}


def next_past(
    pairs: Pairs, place: int, ends: tuple[int, int], past: list[Version], replaced: list[Version], arrival: float
) -> list[Version]:
    """A pair's past once its row is written."""
    time = _or_none(pairs.times[place])
    until = arrival if time is None else time
    versions = [version.changed(until=until) if version.is_open else version for version in past]
    versions += [version.changed(until=until, noted=arrival) for version in replaced]
    if np.isnan(pairs.values[place]):
        versions.append(Version(*ends, pairs.kind, 0.0, time, arrival, pairs.by, noted=arrival))
    return versions


def keep_past(
    tx: Transaction,
    pairs: Pairs,
    ends: np.ndarray,
    past: Mapping[int, list[Version]],
    replaced: Past,
    written: np.ndarray,
    arrival: float,
) -> None:
    """`written` masks the rows that replace something, or that retract."""
    stored, wanted = {}, {}
    for place in np.flatnonzero(written).tolist():
        pair = int(ends[0, place]), int(ends[1, place])
        stored[pair] = past.get(place, [])
        wanted[pair] = next_past(pairs, place, pair, stored[pair], replaced.get(pair, []), arrival)
    history.write_past(tx, stored, wanted)


def _or_none(time: float) -> float | None:
    return None if np.isnan(time) else float(time)
