"""Which of a pair's rows stands, when a clock may run ahead.

A row is *early* if its time is still to come when it arrives. It keeps that time, but counts from its arrival.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

# An edit that follows an early row may be dated a little before that arrived: by a slow clock, or in whole minutes.
LEEWAY_SECONDS = 300.0
MOST_EARLY_TIMES = 100
_MICROSECOND = 1e-6


@dataclass(frozen=True)
class EarlyNote:
    """The early times that a pair has had, by which a repeat is known, and from when its row counts if it is early."""

    times: tuple[float, ...] = ()
    counts_from: float | None = None


def counts_from(times: np.ndarray, arrival: float) -> np.ndarray:
    """The leeway is no more than the clock's lead, so that the least skew doesn't let old rows in."""
    return np.where(times > arrival, arrival - np.minimum(times - arrival, LEEWAY_SECONDS), times)


def weigh(
    given: np.ndarray, stored: np.ndarray, notes: Mapping[int, EarlyNote], arrival: float
) -> tuple[np.ndarray, dict[int, EarlyNote]]:
    """From pairs' given and stored times: which given rows are older, and the notes for pairs if those are written."""
    older, next_notes = given < stored, {}
    # A time that is ahead and has no note was stored by hand, by an earlier release or by a client on a fast clock.
    given_from, stored_from = counts_from(given, arrival), counts_from(stored, arrival)
    for pair in {*notes, *np.flatnonzero((given > arrival) | (stored > arrival)).tolist()}:
        new, old, note = float(given[pair]), float(stored[pair]), notes.get(pair, EarlyNote())
        old_from = note.counts_from if old in note.times and note.counts_from else float(stored_from[pair])
        older[pair] = new < old_from or (new != old and new in note.times)

        new_from = float(given_from[pair])
        if new > arrival and old_from >= new_from:  # The leeway mustn't let the row that it replaces back in.
            new_from = old_from + _MICROSECOND
        early = {*note.times, *(time for time in (old, new) if time > arrival)}
        # A repeat from before the new row is older anyway, so a note goes with the first edit after its times.
        needed = sorted(time for time in early if math.isnan(new_from) or time > new_from)
        next_notes[pair] = EarlyNote(tuple(needed[-MOST_EARLY_TIMES:]), new_from if new > arrival else None)
    return older, next_notes
