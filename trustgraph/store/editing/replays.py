"""What a write of pairs owes to their history: which rows are replays, and what it keeps of those that it replaces."""

from collections.abc import Mapping

import numpy as np

from trustgraph.changes.pairs import Pairs, keys_of
from trustgraph.changes.rules import Precedents
from trustgraph.compute.sparse import pair_keys
from trustgraph.store.editing import history
from trustgraph.store.editing.history import Past, Subject, Version
from trustgraph.store.gateway import Transaction


def precedents(pairs: Pairs, past: Mapping[int, list[Version]], forgotten: np.ndarray) -> Precedents:
    retracted, (repeated, reverted) = np.full(len(pairs), np.nan), np.zeros((2, len(pairs)), bool)
    for place, versions in past.items():
        value, time = _or_none(pairs.values[place]), _or_none(pairs.times[place])
        if versions[-1].is_open:
            retracted[place] = versions[-1].counts_from
        if value is not None or time is not None:
            same = [version for version in versions if (version.value, version.time) == (value, time)]
            repeats = (pairs.has_evidence_of(place, one.reason or "", one.verified) for one in same)
            repeated[place] = time is not None and (bool(same) if value is None else any(repeats))
            reverted[place] = any(version.reverted for version in same)
    return Precedents(retracted, repeated, reverted, forgotten)


def read_past_of(tx: Transaction, pairs: Pairs, sources: np.ndarray, targets: np.ndarray) -> dict[int, list[Version]]:
    """By the places of the pairs, whose ends have these node numbers."""
    found = history.read_past(tx, np.unique(sources[sources >= 0]).tolist(), np.unique(targets).tolist())
    found = {subject: versions for subject, versions in found.items() if versions[0].what == pairs.kind}
    *ends, refs = np.array(list(found), object).reshape(-1, 3).T
    at = pairs.places_of(keys_of(sources, targets), pair_keys(*ends), refs)
    return {int(place): versions for place, versions in zip(at, found.values(), strict=True) if place >= 0}


def next_past(
    pairs: Pairs, place: int, subject: Subject, past: list[Version], replaced: list[Version], arrival: float
) -> list[Version]:
    """A pair's past once its row is written."""
    time = _or_none(pairs.times[place])
    until = arrival if time is None else time
    versions = [version.changed(until=until) if version.is_open else version for version in past]
    versions += [version.changed(until=until, noted=arrival) for version in replaced]
    if np.isnan(pairs.values[place]):
        ends, ref = subject[:2], subject[2]
        reason = None if pairs.reasons is None else pairs.reasons[place] or None
        versions.append(
            Version(*ends, pairs.kind, 0.0, time, arrival, pairs.by, reason, noted=arrival, ref=ref or None)
        )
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
    stored, wanted, refs = {}, {}, pairs.all_refs
    for place in np.flatnonzero(written).tolist():
        pair = int(ends[0, place]), int(ends[1, place]), refs[place]
        stored[pair] = past.get(place, [])
        wanted[pair] = next_past(pairs, place, pair, stored[pair], replaced.get(pair, []), arrival)
    history.write_past(tx, stored, wanted)


def _or_none(time: float) -> float | None:
    return None if np.isnan(time) else float(time)
