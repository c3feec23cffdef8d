"""The compiled inner loops of inference by flow. flow.py prepares their arrays.

A flow's time goes to fetching its targets' sums from memory. So those are kept by *slot*, with the most trusted users
first, where they share the cache. `names` is (the user in each slot, the slot of each user). `trust` and `distrust`
are (starts, the targets' slots, weights, totals), by user, where `totals` is what a user's weights are divided by.
`rules` is (gains, floors, 1 − ξ, names), with one gain and one floor for each step.
"""

from typing import Any, NamedTuple

import numpy as np

from trustgraph.core.kernels import compiled
from trustgraph.inference.ranking import best_targets
from trustgraph.inference.slack import LEAST_TOTAL, NUDGE, SLACK, TIE_MARGIN

Arrays = tuple[Any, ...]
# A row of `sums`. MASS and WALK are the p and the strongest walk of the last step that reached the user. CLAIM is their
# strongest walk of any length, cut to 20 binary places, with the complement of the user before them in its low bits.
# So one `max` finds the sponsor, and breaks a tie by id.
WEIGHT, MASS, WALK, CLAIM = range(4)
_LOW = 2**32 - 1
# A user's `role`. A stranger is HALTED once they would have been expanded but for their opposition.
STRANGER, HALTED, KNOWN = range(3)
ROOM_FACTOR, LEAST_ROOM = 1.5, 2
# Weaker walks can't be told apart, so their sponsors might lead in a circle.
_WEAKEST = 1e-300
# numba compiles a function again for each width of integer, and for each literal, that it is called with.
_whole: Any = np.int64


class Scratch(NamedTuple):
    """One flow's state, in slots.

    `reached[reached_ends[t - 1]:reached_ends[t]]` were first given weight by step t, and the like slice of `expanded`
    holds those whom step t expanded, with their `masses` and `walks`. `room` has the places left behind each of those.
    """

    sums: np.ndarray
    against: np.ndarray
    role: np.ndarray
    last_step: np.ndarray
    reached: np.ndarray
    reached_ends: np.ndarray
    expanded: np.ndarray
    masses: np.ndarray
    walks: np.ndarray
    ends: np.ndarray
    room: np.ndarray


@compiled
def _scratch(size: int, steps: int) -> Scratch:
    return Scratch(
        np.zeros((size, 4)),
        np.zeros(size),
        np.zeros(size, np.uint8),
        np.zeros(size, np.uint8),
        np.empty(size + 1, np.uint32),
        np.zeros(steps + 1, np.int64),
        np.empty(size * steps + 1, np.uint32),
        np.empty(size * steps + 1),
        np.empty(size * steps + 1),
        np.zeros(steps + 2, np.int64),
        np.empty(size, np.int64),
    )


@compiled(inline="always")
def _is_opposed(sums: np.ndarray, against: np.ndarray, slot: int) -> bool:
    return against[slot] >= sums[slot, WEIGHT] * (1 - SLACK)


@compiled(fastmath={"nnan", "nsz"})
def _flow(trust: Arrays, distrust: Arrays, rules: Arrays, source: int, scratch: Scratch) -> None:
    """Flow from one source. The caller must `_clear` it."""
    starts, targets, weights, totals = trust
    gains, floors, survival, (users, slots) = rules
    sums, against, role, last_step, reached, reached_ends, expanded, masses, walks, ends, _ = scratch
    role[slots[source]], queued, count = KNOWN, 0, np.uint64(0)
    for edge in range(distrust[0][source], distrust[0][source + 1]):
        role[distrust[1][edge]] = KNOWN
    for edge in range(starts[source], starts[source + 1]):
        friend, share = targets[edge], weights[edge] / totals[source]
        if role[friend] != KNOWN:
            role[friend], expanded[queued], masses[queued], walks[queued] = KNOWN, friend, share, share
            queued += 1
    # By `last_step`: 1 if a mass is this step's. The compiler would turn a comparison into a branch.
    ends[1], lasts = queued, np.zeros(len(gains) + 1)

    for step in range(1, len(gains) + 1):
        gain, floor = gains[step - 1] * totals[source], floors[step] if step < len(gains) else np.inf
        lasts[step - 1], lasts[step] = 0, 1
        for at in range(ends[step - 1], ends[step]):
            user = users[expanded[at]]
            for edge in range(distrust[0][user], distrust[0][user + 1]):
                against[distrust[1][edge]] += gain * masses[at] * (distrust[2][edge] / distrust[3][user])
            if totals[user] == 0:
                continue
            total = max(totals[user], LEAST_TOTAL)
            mass, walk, name = masses[at] / total, walks[at] * survival / total, _LOW - _whole(user)
            for edge in range(starts[user], starts[user + 1]):
                target, arriving, strength = targets[edge], mass * weights[edge], walk * weights[edge]
                # Written without branches: whether a target is new is a coin toss to the processor.
                seen = last_step[target]
                reached[count] = target
                count += np.uint64(seen == 0)
                last_step[target] = step
                before = sums[target, MASS] * lasts[seen]
                claim = _whole(np.float64(strength * NUDGE).view(np.int64) & ~_LOW | name).view(np.float64)
                sums[target, WEIGHT] += gain * arriving
                sums[target, MASS] = before + arriving
                sums[target, WALK] = max(sums[target, WALK] * lasts[seen], strength)
                sums[target, CLAIM] = max(sums[target, CLAIM], claim)
                if before + arriving >= floor and before < floor and role[target] != KNOWN:
                    expanded[queued] = target
                    queued += 1
        arrived, queued = expanded[ends[step] : queued], ends[step]
        for slot in arrived:
            if _is_opposed(sums, against, slot):
                role[slot] = HALTED
            else:
                expanded[queued], masses[queued], walks[queued] = slot, sums[slot, MASS], sums[slot, WALK]
                queued += 1
        reached_ends[step], ends[step + 1] = count, queued


@compiled
def _clear(trust: Arrays, distrust: Arrays, rules: Arrays, source: int, scratch: Scratch) -> None:
    (sums, against, role, last_step), (users, slots) = scratch[:4], rules[3]
    for slot in scratch.reached[: scratch.reached_ends[-1]]:
        sums[slot, WEIGHT], sums[slot, CLAIM], last_step[slot], role[slot] = 0.0, 0.0, 0, STRANGER
    for slot in scratch.expanded[: scratch.ends[-1]]:
        for edge in range(distrust[0][users[slot]], distrust[0][users[slot] + 1]):
            against[distrust[1][edge]] = 0.0
    role[slots[source]] = STRANGER
    for starts, stated in (trust[:2], distrust[:2]):
        for edge in range(starts[source], starts[source + 1]):
            role[stated[edge]] = STRANGER


@compiled(inline="always")
def _sponsor(sums: np.ndarray, slots: np.ndarray, slot: int) -> int:
    return _whole(slots[_LOW - (np.float64(sums[slot, CLAIM]).view(np.int64) & _LOW)])


@compiled(inline="always")
def _full_above(sums: np.ndarray, role: np.ndarray, room: np.ndarray, slots: np.ndarray, slot: int) -> int:
    """The nearest sponsor above a stranger who has no room left, or -1."""
    full, above = -1, _whole(slot)
    while full < 0 and role[above] != KNOWN:
        above = _sponsor(sums, slots, above)
        full = -1 if room[above] else above
    return full


@compiled(inline="always")
def _room(mass: float, top_k: int) -> int:
    return max(LEAST_ROOM, int(np.ceil(ROOM_FACTOR * top_k * mass * (1 - SLACK))))


@compiled
def _contenders(
    scratch: Scratch, slots: np.ndarray, most: int, asked: int, again: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Where in `reached` those stand who could be admitted now and may be among the best `most`, and their weights."""
    sums, against, role, last_step, reached = scratch[:5]
    count, room = scratch.reached_ends[-1], scratch.room
    places, weights = np.empty(count, np.int64), np.empty(count)
    found, floor, review_at = 0, 0.0, 4 * most
    for at in range(count):
        slot = reached[at]
        if sums[slot, WEIGHT] <= floor or role[slot] == KNOWN or _is_opposed(sums, against, slot):
            continue
        if sums[slot, CLAIM] < _WEAKEST or not last_step[slot]:
            continue
        if not again or slot == asked or _full_above(sums, role, room, slots, slot) < 0:
            places[found], weights[found] = at, sums[slot, WEIGHT]
            found += 1
            if found == review_at:
                floor = np.partition(weights[:found], found - most)[found - most] * TIE_MARGIN
                review_at *= 3
    return places[:found], weights[:found]


@compiled
def _admit(rules: Arrays, scratch: Scratch, top_k: int, min_weight: float, asked: int) -> tuple[np.ndarray, int]:
    """Where in `reached` the admitted stand, best first, and the sponsor whose want of room kept `asked` out, or -1.

    The best few are tried in turn. If that doesn't fill the list, so are the best of those who still have a chance.
    """
    (users, slots), sums, role, room = rules[3], scratch.sums, scratch.role, scratch.room
    expanded = scratch.expanded[: scratch.ends[-1]]
    room[expanded] = 0
    for at, slot in enumerate(expanded):
        room[slot] = max(room[slot], _room(scratch.masses[at], top_k))
    admitted, filled, blamed, most = np.empty(min(top_k, len(users)), np.int64), 0, -1, top_k + top_k // 2
    while True:
        places, weights = _contenders(scratch, slots, most, asked, filled > 0)
        ranked = places[best_targets(users[scratch.reached[places]].astype(np.int32), weights, most, min_weight)]
        if not top_k:
            return ranked, -1
        for place in ranked:
            slot = _whole(scratch.reached[place])
            scratch.last_step[slot] = 0  # They have had their turn.
            full = _full_above(sums, role, room, slots, slot)
            blamed = full if slot == asked else blamed
            if full < 0:
                while role[slot] != KNOWN:
                    slot = _sponsor(sums, slots, slot)
                    room[slot] -= 1
                admitted[filled] = place
                filled += 1
                if filled == top_k:
                    break
        if filled == top_k or len(ranked) < most:
            return admitted[:filled], blamed


@compiled
def top_edges(
    trust: Arrays, distrust: Arrays, rules: Arrays, sources: np.ndarray, top_k: int, min_weight: float
) -> Arrays:
    """How many edges each source keeps, and their targets, weights, hops and opposition."""
    size = len(trust[3])
    scratch, room = _scratch(size, len(rules[0])), len(sources) * (min(top_k, size) if top_k else size)
    counts, targets, hops = np.zeros(len(sources), np.int64), np.empty(room, np.int32), np.empty(room, np.int8)
    weights, opposition, filled = np.empty(room), np.empty(room), 0
    for number, source in enumerate(sources):
        _flow(trust, distrust, rules, _whole(source), scratch)
        for place in _admit(rules, scratch, top_k, min_weight, _whole(-1))[0]:
            slot = scratch.reached[place]
            targets[filled], weights[filled] = rules[3][0][slot], scratch.sums[slot, WEIGHT]
            hops[filled] = 1 + np.searchsorted(scratch.reached_ends, place, side="right")
            opposition[filled] = scratch.against[slot]
            filled += 1
            counts[number] += 1
        _clear(trust, distrust, rules, _whole(source), scratch)
    return counts, targets[:filled].copy(), weights[:filled].copy(), hops[:filled].copy(), opposition[:filled].copy()


@compiled
def pair_values(trust: Arrays, distrust: Arrays, rules: Arrays, sources: np.ndarray, targets: np.ndarray) -> Arrays:
    """The weight, hops and opposition of each pair. A run of pairs with one source costs one flow."""
    scratch = _scratch(len(trust[3]), len(rules[0]))
    weights, hops, opposition = np.zeros(len(sources)), np.zeros(len(sources), np.int8), np.zeros(len(sources))
    for at, source in enumerate(sources):
        if at == 0 or source != sources[at - 1]:
            _flow(trust, distrust, rules, _whole(source), scratch)
            for step in range(1, len(scratch.reached_ends)):
                for slot in scratch.reached[scratch.reached_ends[step - 1] : scratch.reached_ends[step]]:
                    scratch.last_step[slot] = step + 1
        slot = rules[3][1][targets[at]]
        weights[at], hops[at], opposition[at] = (
            scratch.sums[slot, WEIGHT],
            scratch.last_step[slot],
            scratch.against[slot],
        )
        if at + 1 == len(sources) or source != sources[at + 1]:
            _clear(trust, distrust, rules, _whole(source), scratch)
    return weights, hops, opposition


@compiled
def halted_users(trust: Arrays, distrust: Arrays, rules: Arrays, sources: np.ndarray) -> Arrays:
    """Pairs of a source and a user whom its flow never expands, though it would but for their opposition."""
    scratch = _scratch(len(trust[3]), len(rules[0]))
    owners, users = [_whole(0)][:0], [_whole(0)][:0]
    for source in sources:
        _flow(trust, distrust, rules, _whole(source), scratch)
        for slot in scratch.expanded[: scratch.ends[-1]]:
            scratch.role[slot] = STRANGER
        for slot in scratch.reached[: scratch.reached_ends[-1]]:
            if scratch.role[slot] == HALTED:
                owners.append(_whole(source))
                users.append(_whole(rules[3][0][slot]))
        _clear(trust, distrust, rules, _whole(source), scratch)
    return np.array(owners, np.int64), np.array(users, np.int64)


@compiled
def full_sponsor(
    trust: Arrays, distrust: Arrays, rules: Arrays, source: int, target: int, top_k: int, min_weight: float
) -> tuple[int, int]:
    """The sponsor whose want of room kept the target out, or -1, and that room."""
    scratch, (users, slots) = _scratch(len(trust[3]), len(rules[0])), rules[3]
    _flow(trust, distrust, rules, source, scratch)
    full, mass = _admit(rules, scratch, top_k, min_weight, _whole(slots[target]))[1], 0.0
    for at in range(scratch.ends[-1]):
        mass = max(mass, scratch.masses[at] * (scratch.expanded[at] == full))
    return _whole(users[full]) if full >= 0 else -1, _room(mass, top_k)


@compiled
def expansions(trust: Arrays, distrust: Arrays, rules: Arrays, source: int) -> Arrays:
    """The users that one flow expands, their mass, and where each step's users end."""
    scratch = _scratch(len(trust[3]), len(rules[0]))
    _flow(trust, distrust, rules, source, scratch)
    count = scratch.ends[-1]
    return rules[3][0][scratch.expanded[:count]], scratch.masses[:count].copy(), scratch.ends[:-1]
