"""The compiled loops that carry a change along trust. They write to the arrays by user that they are given.

`trust` is by speaker: (spans, targets, shares). `about` is by target: (spans, speakers, whether each trusts).
"""

import numpy as np

from trustgraph.compute.kernels import compiled
from trustgraph.verdicts.voices_kernel import Arrays

# Standing and credibility are passed on once they have moved by this share, and standing by this amount too.
SLACK, LEAST_MOVE = 1e-3, 1e-9
_ALL = 2**31 - 1


@compiled
def _has_moved(standing: float, arriving: float) -> bool:
    return abs(arriving - standing) > SLACK * standing + LEAST_MOVE


@compiled
def push(trust: Arrays, passed_on: float, users: Arrays, at: np.ndarray) -> np.ndarray:
    """Let standing follow what is arriving, beginning `at` some users. Returns all who may have moved.

    What is held back stays in `arriving`, so errors don't add up from one change to the next.
    """
    (spans, targets, shares), (credibility, standing, arriving, in_time) = trust, users
    waiting, done = list(at), 0
    while done < len(waiting):
        user, done = waiting[done], done + 1
        due = max(arriving[user], 0.0) * in_time[user]
        if _has_moved(standing[user], due):
            more, standing[user] = (due - standing[user]) * passed_on * credibility[user], due
            for cell in range(spans[user, 0], spans[user, 1]):
                target = np.int64(targets[cell])
                waits = _has_moved(standing[target], arriving[target] * in_time[target])
                arriving[target] += more * shares[cell]
                if not waits and _has_moved(standing[target], arriving[target] * in_time[target]):
                    waiting.append(target)
    return np.array(waiting, np.int64)


@compiled
def _backing(
    about: Arrays, votes: np.ndarray, wave: np.ndarray, user: int, before: int, enough: int
) -> tuple[int, int]:
    """A user's votes from the waves `before` one, counted until they are `enough`, and the latest of those waves."""
    spans, speakers, trusts = about
    received, latest = 0, 0
    for cell in range(spans[user, 0], spans[user, 1]):
        voter = speakers[cell]
        if trusts[cell] and votes[voter] and 0 < wave[voter] < before:
            received, latest = received + int(votes[voter]), max(latest, int(wave[voter]))
            if received >= enough:
                break
    return received, latest


@compiled
def _wave_due(about: Arrays, terms: Arrays, needed: int, wave: np.ndarray, user: int) -> int:
    """A wave in which a user may be, or 0. A member can't count the votes of those who came later."""
    seeds, eligible, votes = terms
    if seeds[user] or not eligible[user]:
        return int(seeds[user])
    received, latest = _backing(about, votes, wave, user, int(wave[user]) or _ALL, needed)
    return latest + 1 if received >= needed else 0


@compiled
def misplaced(about: Arrays, terms: Arrays, needed: int, wave: np.ndarray, users: np.ndarray) -> np.ndarray:
    """A mask of those users who are in and shouldn't be, or the other way round. It changes nothing."""
    return np.array([(wave[user] > 0) != (_wave_due(about, terms, needed, wave, user) > 0) for user in users])


@compiled
def spread_again(trust: Arrays, about: Arrays, terms: Arrays, needed: int, wave: np.ndarray, at: np.ndarray) -> None:
    """Mend what `spread` gave, beginning `at` those who are misplaced.

    Only votes from earlier waves keep a user in, so a ring can't hold itself up. Those who drop out may get in later.
    """
    (spans, targets, _), (seeds, _, votes) = trust, terms
    leaving, hopeful = [user for user in at if wave[user]], [user for user in at if not wave[user]]
    # One more than a user's votes, once counted. To count them after each loss could take quadratic time.
    counted = np.zeros(len(wave), np.int32)
    while leaving:
        user = leaving.pop()
        was, wave[user] = wave[user], 0
        hopeful.append(user)
        for target in targets[spans[user, 0] : spans[user, 1] if was and votes[user] else 0]:
            if wave[target] > was and not seeds[target]:
                left = counted[target] - 1 - votes[user]
                if not counted[target]:
                    left = _backing(about, votes, wave, target, wave[target], _ALL)[0]
                counted[target] = left + 1
                if left < needed:
                    leaving.append(np.int64(target))
    while hopeful:
        user = hopeful.pop()
        if not wave[user]:
            wave[user] = _wave_due(about, terms, needed, wave, user)
            for target in targets[spans[user, 0] : spans[user, 1] if wave[user] and votes[user] else 0]:
                hopeful.append(np.int64(target))
