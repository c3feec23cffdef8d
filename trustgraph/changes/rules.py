"""Which of some pairs' rows stand against what a graph holds, and what must be written for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from trustgraph.changes.early import EarlyNote, weigh
from trustgraph.changes.pairs import Pairs
from trustgraph.reports.loading import OUTCOMES
from trustgraph.tables.dealings import refuse_too_many


class Standing(NamedTuple):
    """The relationships of one type that some pairs have: which `pair` each is of, and what it holds."""

    pair: np.ndarray
    value: np.ndarray
    time: np.ndarray
    reason: np.ndarray
    verified: np.ndarray


@dataclass(frozen=True, eq=False)
class Precedents:
    """By a pair's place: when it was `retracted`, or NaN, and masks of the rows that must not come back."""

    retracted: np.ndarray
    repeated: np.ndarray
    reverted: np.ndarray
    forgotten: np.ndarray

    @classmethod
    def none(cls, pairs: Pairs) -> "Precedents":
        return cls(np.full(len(pairs), np.nan), *np.zeros((3, len(pairs)), bool))


@dataclass(frozen=True, eq=False)
class Writes:
    """For one type: masks of the stored relationships to delete and to update, and of the pairs that need one."""

    surplus: np.ndarray
    outdated: np.ndarray
    missing: np.ndarray


@dataclass(frozen=True, eq=False)
class Needed:
    """What must be written for some pairs. `touched` masks those that change, and `notes` are theirs.

    `outcomes` has each pair's place among `OUTCOMES`.
    """

    by_kind: dict[str, Writes]
    touched: np.ndarray
    outcomes: np.ndarray
    notes: dict[int, EarlyNote]


def needed_writes(
    pairs: Pairs, stored: Mapping[str, Standing], notes: Mapping[int, EarlyNote], before: Precedents, arrival: float
) -> Needed:
    """`stored` goes by type of relationship, and `notes` by the pairs' places."""
    had, stands, touched = np.zeros((3, len(pairs)), bool)
    newest, has = np.full(len(pairs), np.nan), ~np.isnan(pairs.values)
    for kind, (row, old_values, old_times, *evidence) in stored.items():
        had[row], same = True, (old_values == pairs.values_as(kind)[row]) & (old_times == pairs.times[row])
        stands[row[same & pairs.has_evidence_of(row, *evidence)]] = True
        np.fmax.at(newest, row, old_times)
    stands |= ~had & ~has & (before.retracted == pairs.times)
    older, next_notes = weigh(pairs.times, np.where(had, newest, before.retracted), notes, arrival)
    older = (older | (before.repeated & ~stands & ~np.asarray(pairs.fresh))) & ~np.asarray(pairs.overrules)
    reverted = before.reverted & ~stands & (had | has)
    by_kind, skipped = {}, older | reverted | before.forgotten | (had & pairs.keeps)
    for kind, (row, old_values, old_times, *evidence) in stored.items():
        values, times = pairs.values_as(kind), pairs.times[row]
        surplus = (np.isnan(values[row]) | pd.Index(row).duplicated()) & ~skipped[row]
        # A row with no time says nothing against the time of the same value.
        differs = (old_values != values[row]) | (~np.isnan(times) & (old_times != times)) | pairs.restores
        differs |= np.logical_not(pairs.has_evidence_of(row, *evidence))
        outdated, missing = differs & ~surplus & ~skipped[row], ~np.isnan(values) & ~skipped
        missing[row] = False
        touched |= missing
        touched[row[surplus | outdated]] = True
        by_kind[kind] = Writes(surplus, outdated, missing)
    first_that_holds = {"forgotten": before.forgotten, "reverted": reverted, "older": older, "unchanged": ~touched}
    first_that_holds |= {"added": ~had, "replaced": has, "removed": ~has}
    outcomes = np.select(list(first_that_holds.values()), list(map(OUTCOMES.index, first_that_holds)))
    return Needed(by_kind, touched, outcomes, {pair: note for pair, note in next_notes.items() if touched[pair]})


def completed(pairs: Pairs, stored: Mapping[str, Standing]) -> Pairs:
    """A row with the stored weight keeps the time and the evidence of which it says nothing."""
    times, reasons, verified = pairs.times.copy(), np.full(len(pairs), "", object), np.zeros(len(pairs), bool)
    for kind, old in stored.items():
        rows = old.pair[same := old.value == pairs.values_as(kind)[old.pair]]
        times[rows] = np.where(np.isnan(times[rows]), old.time[same], times[rows])
        reasons[rows], verified[rows] = old.reason[same], old.verified[same]
    if pairs.reasons is None and any(reasons):
        pairs = replace(pairs, reasons=reasons)
    if pairs.verified is None and verified.any():
        pairs = replace(pairs, verified=verified)
    return replace(pairs, times=times)


def check_room(pairs: Pairs, needed: Needed, keys: np.ndarray, stored_dealings: np.ndarray) -> None:
    """Refuse to take a pair past its limit. `keys` are those of the pairs' ends, as `stored_dealings` are."""
    new = np.flatnonzero((needed.outcomes == OUTCOMES.index("added")) & (pairs.all_refs != "") & (keys >= 0))
    refuse_too_many(keys[new], stored_dealings, lambda at: (pairs.sources[new[at]], pairs.targets[new[at]]))
