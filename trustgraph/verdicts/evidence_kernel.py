"""The compiled loop that hears each pair's witnesses. evidence.py prepares its arrays.

`testimony` is ordered by target: (spans, speakers, whether each trusts, force, recency, time). `witnesses` is by user:
(say, credibility, standing, whether established, whether vetted, how many trust them).
`said` has the spans and the targets of trust, and then of distrust.
"""

from typing import Any, NamedTuple

import numpy as np

from trustgraph.compute.kernels import compiled

Arrays = tuple[Any, ...]
# What is added up for each pair and side. From "near" on, they count statements.
KINDS = (
    *("community", "community lately", "friends", "circle", "near lately", "alike"),
    *("words", "backing", "assured", "largest", "near", "heard", "own", "returned"),
)
COMMUNITY, LATELY, FRIENDS, CIRCLE, NEAR_LATELY, ALIKE, WORDS, BACKING, ASSURED, LARGEST, NEAR, HEARD = range(12)
OWN, RETURNED = 12, 13
NAMED = 3
# On each side of a target, all who aren't established count for no more than this together.
OTHERS_AT_MOST = 0.5
# Those who judge alike are heard in full from this standing up, whatever their credibility.
ALIKE_STANDING = 0.05
# Bits of what a witness is to the viewer.
_FRIEND, _FOE, _IN_CIRCLE = 1, 2, 4


class Notes(NamedTuple):
    """By user, as in `_note`. A hearing takes clear ones, and leaves them so."""

    ties: np.ndarray
    agreed: np.ndarray


@compiled(inline="always")
def _span(spans: np.ndarray, row: int) -> tuple[int, int]:
    return np.int64(spans[row, 0]), np.int64(spans[row, 1])  # type: ignore[return-value]


@compiled(inline="always")
def _statements(said: Arrays, user: int) -> int:
    (first, end), (first_foe, foes_end) = _span(said[0][0], user), _span(said[1][0], user)
    return end - first + foes_end - first_foe


@compiled
def _note(
    testimony: Arrays, said: Arrays, viewer: int, circle: np.ndarray, ties: np.ndarray, agreed: np.ndarray, keep: int
) -> None:
    """Note what each user is to the viewer, and the product of the two's signs. With `keep` 0, wipe that."""
    spans, speakers, trusts = testimony[:3]
    for user in circle:
        ties[user] = _IN_CIRCLE * keep
    for side in range(2):  # Distrust comes last, so it decides a pair with both signs.
        rows, targets = said[side]
        for target in targets[rows[viewer, 0] : rows[viewer, 1]]:
            ties[target] = (_FOE if side else _FRIEND) * keep
            for at in range(spans[target, 0], spans[target, 1]):
                agreed[speakers[at]] = (agreed[speakers[at]] + (1 if trusts[at] != side else -1)) * keep


@compiled(inline="always")
def _rank(named: np.ndarray, keys: np.ndarray, witness: int, key: tuple[float, float, float]) -> None:
    """Put a witness among the weightiest, if they belong there."""
    at = NAMED
    while at and key > (keys[at - 1, 0], keys[at - 1, 1], keys[at - 1, 2]):
        at -= 1
        if at + 1 < NAMED:
            named[at + 1], keys[at + 1] = named[at], keys[at]
    if at < NAMED:
        named[at], keys[at, 0], keys[at, 1], keys[at, 2] = witness, key[0], key[1], key[2]


@compiled
def hear(
    testimony: Arrays,
    witnesses: Arrays,
    said: Arrays,
    circles: Arrays,
    notes: Notes,
    viewers: np.ndarray,
    targets: np.ndarray,
    for_members: bool,
) -> Arrays:
    """The sums by pair, kind and side; the weightiest witnesses by pair and side; and what each statement counts for.

    Side 1 is trust. A viewer of -1 is the community, and a run of pairs with one viewer costs one search. `circles` has
    sources, ascending, and the members of their circles.
    """
    spans, speakers, trusts, force, recency, time = testimony
    say, credibility, standing, established, vetted, trusters = witnesses
    sums, named = np.zeros((len(targets), len(KINDS), 2)), np.full((len(targets), 2, NAMED), -1)
    ties, agreed = notes
    known, others, keys = targets[targets >= 0], np.empty((2, 2)), np.empty((2, NAMED, 3))
    counts, done = np.zeros(np.int64((spans[known, 1] - spans[known, 0]).sum())), 0
    for pair in range(len(targets)):
        viewer, target, found = viewers[pair], targets[pair], sums[pair]
        circle = circles[1][np.searchsorted(circles[0], viewer) : np.searchsorted(circles[0], viewer + 1)]
        if viewer >= 0 and (pair == 0 or viewer != viewers[pair - 1]):
            _note(testimony, said, viewer, circle, ties, agreed, 1)
        first, end = _span(spans, target) if target >= 0 else (0, 0)
        trusted_at = np.nan
        if target >= 0:
            foes = said[1][1][said[1][0][target, 0] : said[1][0][target, 1]]
            found[RETURNED, 0] = np.searchsorted(foes, viewer + 1) - np.searchsorted(foes, viewer)
        for at in range(first, end if target >= 0 and ties[target] else first):
            if speakers[at] == viewer:
                found[OWN, int(trusts[at])], trusted_at = 1, time[at] if trusts[at] else trusted_at
        others[:], keys[:] = 0.0, -1.0
        for adding in (False, True):  # The first turn only finds how much the unestablished say.
            for at in range(first, end):
                witness, side = speakers[at], int(trusts[at])
                if established[witness] and not adding:
                    continue
                tie = ties[witness] & (_FRIEND * side) if for_members else ties[witness]
                if witness == viewer or tie == _FOE or (not side and time[at] <= trusted_at):
                    continue
                shared, friend = say[witness] * force[at], tie == _FRIEND
                counted = shared
                if not established[witness]:
                    if not adding:
                        others[0, side] += shared
                        if not friend:
                            others[1, side] += shared
                        continue
                    shared *= OTHERS_AT_MOST / max(others[0, side], OTHERS_AT_MOST)
                    counted *= OTHERS_AT_MOST / max(others[1, side], OTHERS_AT_MOST)
                if tie:
                    believed = credibility[witness] * force[at]
                    counted = believed if friend else counted
                    found[FRIENDS if friend else CIRCLE, side] += believed
                    found[NEAR_LATELY, side] += believed * recency[at]
                    if believed > 0:
                        found[NEAR, side] += 1
                if agreed[witness] > 0:
                    likeness = (
                        agreed[witness] / _statements(said, witness) * (agreed[witness] / _statements(said, viewer))
                    )
                    heed = 1.0 if vetted[witness] else min(standing[witness] / ALIKE_STANDING, 1.0)
                    found[ALIKE, side] += likeness * heed * force[at]
                found[COMMUNITY, side] += shared
                found[LATELY, side] += shared * recency[at]
                found[WORDS, side] += counted
                if friend or vetted[witness]:
                    found[ASSURED, side] += counted
                if friend or established[witness]:
                    found[BACKING, side] += counted
                    found[LARGEST, side] = max(found[LARGEST, side], counted)
                counts[done + at - first] = counted
                if counted > 0:
                    found[HEARD, side] += 1
                    # Any say may move with one distrust, so the order for members goes without it.
                    key = (1.0 * friend, 1.0 * established[witness], 1.0 * trusters[witness])
                    key = key if for_members else (counted, 1.0 * (tie > 0), standing[witness])
                    if key > (keys[side, -1, 0], keys[side, -1, 1], keys[side, -1, 2]):
                        _rank(named[pair, side], keys[side], witness, key)
        done += end - first
        if viewer >= 0 and (pair + 1 == len(targets) or viewer != viewers[pair + 1]):
            _note(testimony, said, viewer, circle, ties, agreed, 0)
    return sums, named, counts
