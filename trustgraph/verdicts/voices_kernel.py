"""The compiled loops that admit accounts and share out voices. admission.py and voices.py prepare their arrays.

A `budget` is (its size, the months, where each seat's row starts, and what the seat's borrowers have spent around each
month).
"""

from typing import Any, NamedTuple

import numpy as np

from trustgraph.compute.kernels import compiled, uncounted
from trustgraph.verdicts.voices import LAST_MONTH, LOAN, MONTH, UNDATED_MONTH, VERIFIED, VoiceArrays

Arrays = tuple[Any, ...]
_NOTHING = 1e-100


class Groups(NamedTuple):
    """Scratch memory for one side of one account, mostly by seat. `weigh` takes it clear, and leaves it so.

    The seats of a viewer's foes are `barred` from lending.
    """

    own: np.ndarray
    asked: np.ndarray
    granted: np.ndarray
    given: np.ndarray
    speaking: np.ndarray
    barred: np.ndarray
    borrowing: np.ndarray


@compiled
def spread(
    starts: np.ndarray, trusted: np.ndarray, seeds: np.ndarray, eligible: np.ndarray, votes: np.ndarray, needed: int
) -> np.ndarray:
    """The wave in which each user gets in, or 0. The seeds are wave 1, and others need votes from earlier waves."""
    wave, received, waiting = seeds.astype(np.int32), np.zeros(len(seeds), np.int32), np.empty(len(seeds), np.int64)
    done, end = 0, seeds.sum()
    waiting[:end] = np.flatnonzero(seeds)
    while done < end:
        voter, done = waiting[done], done + 1
        for user in trusted[starts[voter] : starts[voter + 1]]:
            received[user] += votes[voter]
            if received[user] >= needed and eligible[user] and not wave[user]:
                wave[user], waiting[end] = wave[voter] + 1, user
                end += 1
    return wave


@compiled
def clear_groups(voices: VoiceArrays, most_statements: int) -> Groups:
    seats = len(voices.seated)
    sums = np.zeros((4, seats))
    speaking, borrowing = np.empty(seats + 1, np.uint32), np.empty(most_statements, np.uint32)
    return Groups(sums[0], sums[1], sums[2], sums[3], speaking, np.zeros(seats, np.bool_), borrowing)


@compiled(inline="always")
def rounded(total: float) -> float:
    """So that the order of ids can't tip a sum over a threshold."""
    return np.rint(total * 1e9) / 1e9


@compiled(inline="always")
def _column(budget: Arrays, time: float) -> int:
    month = UNDATED_MONTH if time == -np.inf else min(max(np.floor(time / MONTH), 0.0), LAST_MONTH)
    return np.searchsorted(budget[1], month)  # type: ignore[return-value]


@compiled(inline="always")
def _afforded(budget: Arrays | None, seat: int, column: int) -> float:
    if budget is None:
        return 1.0
    size, _, rows, spent = budget
    return size / max(spent[rows[seat, 0] + column], size)


@uncounted
def has_voice(voices: VoiceArrays, groups: Groups, user: int) -> bool:
    has = voices.has_own_voice[user]
    for loan in range(voices.spans[user, 0], voices.spans[user, 1]):
        has |= not groups.barred[voices.lenders[loan]]
    return has and voices.credibility[user] > 0


@uncounted
def weigh(
    voices: VoiceArrays,
    budget: Arrays | None,
    room: float,
    statements: Arrays,
    cells: np.ndarray,
    groups: Groups,
    counts: np.ndarray,
) -> tuple[float, float, int, float]:
    """What some statements on one side of one account count for: in all, and from the largest witness or group.

    `statements` has speakers, force, time and whether each is verified. `counts` gets each one's part, in the order of
    `cells`. A seat's borrowers have the `room`, or what its introducer leaves of one voice. A borrower is held to one
    voice last of all, so that a hostile lender takes nothing from them. With no budget, as for praise, the largest
    leaves groups out.

    If being verified adds to just one statement, that is left out, and comes last: its place or -1, and the amount.
    """
    credibility, has_own_voice, seat_of, loans, lenders, _ = voices
    speakers, force, time, verified = statements
    own, asked, granted, given, speaking, barred, borrowing = groups
    seats, borrowers, column, total, largest = 0, 0, 0, 0.0, 0.0
    raised, lone, added = 0, -1, 0.0
    for place in range(len(cells)):
        witness, counts[place] = speakers[cells[place]], 0.0
        first, end = loans[witness, 0], loans[witness, 1]
        if first == end and not has_own_voice[witness]:
            raised += verified[cells[place]] and credibility[witness] * force[cells[place]] > 0
            continue
        amount = credibility[witness] * force[cells[place]]
        counts[place] = amount
        if first == end:
            own[seat_of[witness]], total, largest = amount, total + amount, max(largest, amount)
        elif amount > _NOTHING:
            borrowing[borrowers], borrowers = place, borrowers + 1
            if budget is not None:
                column = _column(budget, time[cells[place]])
            for loan in range(first, end):
                seat = lenders[loan]
                speaking[seats] = seat
                seats += int(asked[seat] == 0)  # A branch here is mostly mispredicted.
                asked[seat] += amount * LOAN * _afforded(budget, seat, column)
    for seat in speaking[:seats]:
        share = min(min(room, 1 - own[seat]) / asked[seat], 1.0)
        granted[seat] = 0.0 if barred[seat] else LOAN * share
    for place in borrowing[:borrowers]:
        witness, borrowed = speakers[cells[place]], 0.0
        if budget is not None:
            column = _column(budget, time[cells[place]])
        for loan in range(loans[witness, 0], loans[witness, 1]):
            borrowed += granted[lenders[loan]] * _afforded(budget, lenders[loan], column)
        if budget is not None:
            part = counts[place] / max(borrowed, 1.0)
            for loan in range(loans[witness, 0], loans[witness, 1]):
                given[lenders[loan]] += part * granted[lenders[loan]] * _afforded(budget, lenders[loan], column)
        counts[place] *= min(borrowed, 1.0)
        total, largest = total + counts[place], max(largest, counts[place])
        raised += verified[cells[place]] and borrowed < VERIFIED
    for place in range(len(cells) if raised else 0):
        least = VERIFIED * credibility[speakers[cells[place]]] * force[cells[place]]
        if verified[cells[place]] and least > counts[place]:
            if raised == 1:
                lone, added = place, least - counts[place]
            else:
                total, largest, counts[place] = total + least - counts[place], max(largest, least), least
    for seat in speaking[:seats]:
        largest, asked[seat], given[seat] = max(largest, own[seat] + given[seat]), 0.0, 0.0
    for at in cells:
        own[seat_of[speakers[at]]] = 0.0
    return rounded(total), rounded(largest), lone, added


@compiled
def disputes(
    voices: VoiceArrays, budget: Arrays, spans: np.ndarray, trusts: np.ndarray, statements: Arrays, doubt: float
) -> np.ndarray:
    """By user, the share of opposition without the largest objector's. Each span has its trust first."""
    most = np.int64((spans[:, 1] - spans[:, 0]).max()) if len(spans) else 0
    groups, shares, counts = clear_groups(voices, most), np.zeros(len(spans)), np.empty(most)
    for user in range(len(spans)):
        first, end = np.int64(spans[user, 0]), np.int64(spans[user, 1])
        if end - first > 1 and not trusts[end - 2]:
            middle = first + trusts[first:end].sum()
            against, largest, _, _ = weigh(voices, budget, 1.0, statements, np.arange(middle, end), groups, counts)
            if against > largest:
                praise = weigh(voices, None, 1.0, statements, np.arange(first, middle), groups, counts)[0]
                shares[user] = (against - largest) / (praise + against + doubt)
    return shares
