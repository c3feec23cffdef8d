"""Going back in one user's history, and forward again. With no signature, each only says what it would do."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from trustgraph.changes.pairs import Pairs
from trustgraph.core.dates import When, to_datetimes
from trustgraph.core.errors import InputError
from trustgraph.core.remarks import Signature
from trustgraph.moderation.history import ids_of
from trustgraph.reports.community import RevertReport
from trustgraph.store.editing import history as stored
from trustgraph.store.editing.history import Past, Subject, Version
from trustgraph.store.editing.links import write_pairs
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store
from trustgraph.tables.times import one_time

_NOTHING = Version(0, 0, "statements", 0.0)
# By pair and ref: what it has now, and what it gets.
_Ways = dict[Subject, tuple[Version, Version]]


@dataclass(frozen=True)
class Cutoff:
    """Edits are undone from this `time` on, which is their own or, `by_arrival`, when they were written."""

    time: float
    by_arrival: bool = False

    @classmethod
    def of(cls, since: When, arrived_since: When) -> "Cutoff":
        if (since is None) == (arrived_since is None):
            raise InputError("Give one time to go back to: either by the edits' own times, or by when they arrived.")
        return cls(one_time(arrived_since if since is None else since), since is None)

    def undoes(self, version: Version) -> bool:
        """One that lacks the time counts as the oldest."""
        time = version.arrived if self.by_arrival else version.time
        return time is not None and time >= self.time


def revert(
    tx: Transaction, store: Store, node: int, cutoff: Cutoff, signature: Signature | None, at: float
) -> RevertReport:
    """The caller has locked the node."""
    past, chains = _read(tx, node, at)
    ways = {pair: way for pair, chain in chains.items() if (way := _way_back(chain, cutoff))}
    report, ways = _go(tx, store, node, chains, ways, signature)
    if ways and signature:
        note = Version(node, node, "revert", 1.0, at, at, signature.by, signature.reason, noted=at)
        wanted = {pair: _reverted(chains[pair], cutoff, at) for pair in ways}
        stored.write_past(tx, past, wanted | {note.subject: [*past.get(note.subject, ()), note]})
    return report


def unrevert(tx: Transaction, store: Store, node: int, at: float, signature: Signature | None) -> RevertReport:
    """Undo the revert of that time. A pair that has been edited since stays as it is."""
    past, chains = _read(tx, node, np.inf)
    ways = {pair: way for pair, chain in chains.items() if (way := _way_forward(chain, at))}
    report, ways = _go(tx, store, node, chains, ways, signature)
    if signature:
        notes = [one.changed(reverted=True) if one.noted == at else one for one in past.get((node, node, ""), ())]
        stored.write_past(tx, past, {pair: _restored(past[pair], at) for pair in ways} | {(node, node, ""): notes})
    return report


def _read(tx: Transaction, node: int, noted: float) -> tuple[Past, Past]:
    """All that is past, and each pair's statements with the standing one last."""
    past = stored.read_past(tx, [node])
    chains = {pair: list(versions) for pair, versions in past.items() if versions[0].what == "statements"}
    for version in stored.read_standing_at(tx, node):
        if version.source == node:
            chains.setdefault(version.subject, []).append(version.changed(noted=noted))
    return past, chains


def _go(
    tx: Transaction, store: Store, node: int, chains: Past, ways: _Ways, signature: Signature | None
) -> tuple[RevertReport, _Ways]:
    """Also gives the ways whose targets are still users."""
    ids = ids_of(tx, {subject[1] for subject in ways} | {node})
    ways = dict(sorted((way for way in ways.items() if way[0][1] in ids), key=lambda way: (ids[way[0][1]], way[0][2])))
    new = _as_pairs(ids, {subject: gets for subject, (_, gets) in ways.items()})
    if ways and signature:
        write_pairs(tx, store, replace(new, overrules=True, restores=True, by=signature.by))
    columns = {"target": new.targets, "before": np.array([has.weight for has, _ in ways.values()], float)}
    columns |= {"after": np.nan_to_num(new.values), "time": to_datetimes(new.times)}
    table = pd.DataFrame(columns).assign(ref=pd.Series([ref or None for *_, ref in ways], dtype=object))
    # A version that stands is no part of the past, and so has no number.
    whole = {key: chain[-1] for key, chain in chains.items() if key[1] in ids and chain[-1].number is None}
    whole |= {subject: gets for subject, (_, gets) in ways.items()}
    return RevertReport(ids[node], not signature, table, _as_pairs(ids, whole)), ways


def _as_pairs(ids: dict[int, str], versions: dict[Subject, Version]) -> Pairs:
    rows = [
        (ids[source], ids[target], one.value, one.time, ref, one.reason or "", one.verified)
        for (source, target, ref), one in versions.items()
    ]
    sources, targets, values, times, refs, reasons, verified = np.array(rows, object).reshape(-1, 7).T
    numbers = values.astype(float), times.astype(float)
    return Pairs("statements", sources, targets, *numbers, refs=refs, reasons=reasons, verified=verified.astype(bool))


def _as_it_stands(version: Version) -> Version:
    return version if version.weight else _NOTHING


def _differ(one: Version, other: Version) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in ("weight", "time", "reason", "verified"))


def _way_back(chain: list[Version], cutoff: Cutoff) -> tuple[Version, Version] | None:
    believed = [some for some in chain if not some.reverted]
    # A statement that has ended with no successor was deleted in Cypher, which isn't ours to undo.
    if not believed or not cutoff.undoes(believed[-1]) or (believed[-1].weight and believed[-1].until is not None):
        return None
    earlier = next((some for some in reversed(believed) if not cutoff.undoes(some)), _NOTHING)
    way = _as_it_stands(believed[-1]), _as_it_stands(earlier)
    return way if _differ(*way) else None


def _way_forward(chain: list[Version], at: float) -> tuple[Version, Version] | None:
    past = [some for some in chain if some.noted < np.inf]
    has = chain[-1] if len(past) < len(chain) else _NOTHING
    undone = [some for some in past if some.reverted_at == at]
    if not undone or past[-1].noted > at:
        return None
    restored = next((some for some in reversed(past) if not some.reverted), _NOTHING)
    return None if _differ(has, _as_it_stands(restored)) else (has, _as_it_stands(undone[-1]))


def _reverted(chain: list[Version], cutoff: Cutoff, at: float) -> list[Version]:
    """An undone version stood from its arrival until the next one's, whatever time it claimed."""
    ends = [*(some.arrived or at for some in chain[1:]), at]
    return [
        some.changed(reverted=True, reverted_at=at, until=end) if cutoff.undoes(some) and not some.reverted else some
        for some, end in zip(chain, ends, strict=True)
    ]


def _restored(past: list[Version], at: float) -> list[Version]:
    """The past as it was before that revert. Its last undone version stands again, so only a retraction stays here."""
    undone = [place for place, some in enumerate(past) if some.reverted_at == at]
    ends = {place: past[later].counts_from for place, later in pairwise(undone)}
    restored = [
        some.changed(reverted=False, reverted_at=None, until=ends.get(place)) if place in undone else some
        for place, some in enumerate(past)
    ]
    return [some for place, some in enumerate(restored) if place != undone[-1] or not some.weight]
