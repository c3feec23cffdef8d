"""The compiled loop that hears each pair's witnesses. evidence.py prepares its arrays.

The `graph` is (testimony, witnesses, voices, budgets, said). `testimony` is ordered by target: (spans, speakers,
whether each trusts, force, recency, time, whether verified, the force with which it earns `trust`). `witnesses` is by
user: (say, repute, standing, whether vetted, how many trust them). voices.py describes the next two. `said` has the
spans and the targets of trust, and then of distrust, struck or not.
"""

from typing import NamedTuple

import numpy as np

from trustgraph.compute.kernels import compiled, uncounted
from trustgraph.verdicts.voices import LOAN
from trustgraph.verdicts.voices_kernel import Arrays, Groups, clear_groups, has_voice, rounded, weigh

# What is found for each pair and side. From "near" on, they count statements.
KINDS = (
    *("community", "community lately", "voiceless", "friends", "circle", "near lately", "alike"),
    *("words", "earned", "largest", "latest", "near", "heard", "without a voice", "discredited", "foes"),
    *("own", "returned"),
)
COMMUNITY, LATELY, VOICELESS, FRIENDS, CIRCLE, NEAR_LATELY, ALIKE, WORDS, EARNED, LARGEST, LATEST = range(11)
NEAR, HEARD, WITHOUT_A_VOICE, DISCREDITED, FOES, OWN, RETURNED = range(11, len(KINDS))
NAMED = 3
# Those who judge alike are heard in full from this standing up, whatever their credibility.
ALIKE_STANDING = 0.05
# Bits of what a witness is to the viewer.
_FRIEND, _FOE, _IN_CIRCLE = 1, 2, 4


class Notes(NamedTuple):
    """By user, as in `_note`. A hearing takes clear ones, and leaves them so."""

    ties: np.ndarray
    agreed: np.ndarray


class _Scratch(NamedTuple):
    """For one pair: what is `found` by side and kind, one side's `cells` and their `parts`, and `_rank`'s keys."""

    found: np.ndarray
    cells: np.ndarray
    parts: np.ndarray
    keys: np.ndarray
    groups: Groups


@compiled(inline="always")
def _span(spans: np.ndarray, row: int) -> tuple[int, int]:
    return np.int64(spans[row, 0]), np.int64(spans[row, 1])  # type: ignore[return-value]


@compiled(inline="always")
def _foes(said: Arrays, user: int) -> np.ndarray:
    spans, targets = said[1]
    return targets[spans[user, 0] : spans[user, 1]]


@compiled(inline="always")
def _statements(said: Arrays, user: int) -> int:
    (first, end), (first_foe, foes_end) = _span(said[0][0], user), _span(said[1][0], user)
    return end - first + foes_end - first_foe


@uncounted
def _note(testimony: Arrays, said: Arrays, viewer: int, circle: np.ndarray, notes: Notes, keep: int) -> None:
    """Note what each user is to the viewer, and the product of the two's signs. With `keep` 0, wipe that."""
    spans, speakers, trusts = testimony[:3]
    ties, agreed = notes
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
            named[at + 1] = named[at]
            for part in range(3):
                keys[at + 1, part] = keys[at, part]
    if at < NAMED:
        named[at], keys[at, 0], keys[at, 1], keys[at, 2] = witness, key[0], key[1], key[2]


@compiled
def hear(
    graph: Arrays, circles: Arrays, notes: Notes, viewers: np.ndarray, targets: np.ndarray, for_members: bool
) -> Arrays:
    """The sums by kind, side and pair; the weightiest witnesses by pair and side; and what each statement counts for.

    Side 1 is trust. A viewer of -1 is the community, and a run of pairs with one viewer costs one search. `circles` has
    sources, ascending, and the members of their circles.
    """
    spans, known = graph[0][0], targets[targets >= 0]
    sizes = np.append((spans[known, 1] - spans[known, 0]).astype(np.int64), 0)
    results = np.empty((len(KINDS), 2, len(targets))), np.full((len(targets), 2, NAMED), -1), np.zeros(sizes.sum())
    cells, parts, groups = np.empty(sizes.max(), np.int64), np.empty(sizes.max()), clear_groups(graph[2], sizes.max())
    scratch = _Scratch(np.zeros((2, len(KINDS))), cells, parts, np.empty((NAMED, 3)), groups)
    _hear_pairs(graph, circles, notes, scratch, viewers, targets, for_members, results)
    return results


@uncounted
def _hear_pairs(
    graph: Arrays,
    circles: Arrays,
    notes: Notes,
    scratch: _Scratch,
    viewers: np.ndarray,
    targets: np.ndarray,
    for_members: bool,
    results: Arrays,
) -> None:
    testimony, _, voices, _, said = graph
    spans, speakers, trusts, _, _, time, _, _ = testimony
    (sums, named, counts), (found, cells), ties = results, scratch[:2], notes.ties
    circle, done = circles[1][:0], 0
    for pair in range(len(targets)):
        viewer, target = viewers[pair], targets[pair]
        if viewer >= 0 and (pair == 0 or viewer != viewers[pair - 1]):
            circle = circles[1][np.searchsorted(circles[0], viewer) : np.searchsorted(circles[0], viewer + 1)]
            _note(testimony, said, viewer, circle, notes, 1)
            for foe in _foes(said, viewer):
                scratch.groups.barred[voices.seat[foe]] = not for_members
        first, end = _span(spans, target) if target >= 0 else (0, 0)
        trusted_at = np.nan
        if viewer >= 0 and target >= 0:
            foes = _foes(said, target)
            found[0, RETURNED] = np.searchsorted(foes, viewer + 1) - np.searchsorted(foes, viewer)
            found[0, OWN] = ties[target] == _FOE
        for at in range(first, end if target >= 0 and ties[target] else first):
            if speakers[at] == viewer and trusts[at]:
                found[1, OWN], trusted_at = 1, time[at]
        for side in range(2):
            listed, heeded = 0, _FRIEND * side if for_members else _FRIEND | _FOE | _IN_CIRCLE
            for at in range(first, end):
                if trusts[at] != side or speakers[at] == viewer or (not side and time[at] <= trusted_at):
                    continue
                if ties[speakers[at]] & heeded == _FOE:
                    found[side, FOES] += 1
                else:
                    cells[listed], listed = at, listed + 1
            found[side, LATEST] = -np.inf
            if listed:
                _hear_side(graph, notes, scratch, viewer, side, listed, heeded, for_members, named[pair, side])
                for place in range(listed):
                    counts[done + cells[place] - first] = scratch.parts[place]
                if side:
                    found[side, EARNED] = rounded(_earned(graph, ties, scratch, listed) + found[side, FRIENDS])
            for kind in range(len(KINDS)):
                sums[kind, side, pair], found[side, kind] = found[side, kind], 0.0
        done += end - first
        if viewer >= 0 and (pair + 1 == len(targets) or viewer != viewers[pair + 1]):
            _note(testimony, said, viewer, circle, notes, 0)
            for foe in _foes(said, viewer):
                scratch.groups.barred[voices.seat[foe]] = False


@uncounted
def _hear_side(
    graph: Arrays,
    notes: Notes,
    scratch: _Scratch,
    viewer: int,
    side: int,
    listed: int,
    heeded: int,
    for_members: bool,
    named: np.ndarray,
) -> None:
    """Add up the first `listed` of the cells. Of what a witness is to the viewer, only the `heeded` bits count."""
    testimony, (say, repute, standing, vetted, trusters), voices, budgets, said = graph
    _, speakers, _, force, recency, time, verified, _ = testimony
    (ties, agreed), credibility, statements = notes, voices.credibility, (speakers, force, time, verified)
    found, cells, parts, keys = scratch.found[side], scratch.cells[:listed], scratch.parts, scratch.keys
    keys[:] = -1.0
    if side:
        found[COMMUNITY], largest, lone, added = weigh(voices, None, 1.0, statements, cells, scratch.groups, parts)
    else:
        found[COMMUNITY], largest, lone, added = weigh(
            voices, budgets[0], 1.0, statements, cells, scratch.groups, parts
        )
    for place in range(listed):
        at, weighed = cells[place], parts[place]
        witness, counted = speakers[at], weighed
        tie = ties[witness] & heeded
        found[LATELY] += counted * recency[at]
        if place == lone and not side:  # One buyer's complaint is heard, but in the fit it would tell far too much.
            counted = parts[place] = weighed + added
            largest = max(largest, counted)
        if tie:
            believed = credibility[witness] * force[at]
            found[FRIENDS if tie == _FRIEND else CIRCLE] += believed
            found[NEAR_LATELY] += believed * recency[at]
            if believed > 0:
                found[NEAR] += 1
            if tie == _FRIEND:
                counted, parts[place], largest = believed, believed, max(largest, believed)
        if agreed[witness] > 0:
            likeness = agreed[witness] / _statements(said, witness) * (agreed[witness] / _statements(said, viewer))
            heed = 1.0 if vetted[witness] else min(standing[witness] / ALIKE_STANDING, 1.0)
            found[ALIKE] += likeness * heed * force[at]
        if for_members and not side:  # Else a member could find an objector by lending them a voice.
            found[LATEST] = max(found[LATEST], time[at])
        if say[witness] == 0 or (weighed == 0 and not has_voice(voices, scratch.groups, witness)):
            found[VOICELESS] += repute[witness] * force[at]
            if counted == 0:
                found[WITHOUT_A_VOICE if credibility[witness] > 0 else DISCREDITED] += 1
                continue
        found[WORDS] += counted
        found[HEARD] += 1
        found[LATEST] = max(found[LATEST], time[at])
        if for_members:  # Any say may move with one distrust, so the order for members goes without it.
            _rank(named, keys, witness, (1.0 * (tie == _FRIEND), 1.0 * trusters[witness], 0.0))
        elif counted >= keys[-1, 0]:
            _rank(named, keys, witness, (counted, 1.0 * (tie > 0), standing[witness]))
    found[WORDS], found[LARGEST] = rounded(found[WORDS]), rounded(largest)


@uncounted
def _earned(graph: Arrays, ties: np.ndarray, scratch: _Scratch, listed: int) -> float:
    """What the listed vouches, the friends' aside, do towards `trust`. It uses the list up."""
    (_, speakers, _, _, _, time, verified, earning), _, voices, budgets, _ = graph
    cells, kept, statements = scratch.cells, 0, (speakers, earning, time, verified)
    for at in cells[:listed]:
        if earning[at] > 0 and ties[speakers[at]] != _FRIEND:
            cells[kept], kept = at, kept + 1
    return weigh(voices, budgets[1], LOAN, statements, cells[:kept], scratch.groups, scratch.parts)[0]
