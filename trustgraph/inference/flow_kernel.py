"""The compiled inner loops of inference by flow. flow.py prepares their arrays, and flow_places.py fills the lists.

A flow's time goes to fetching its targets' sums from memory. So those are kept by *slot*, with the most trusted users
first, where they share the cache. `names` is (the user in each slot, the slot of each user). `trust` and `distrust`
are (spans, the targets' slots, weights, totals), by slot, where `totals` is what a user's weights are divided by.
`rules` is (gains, floors, 1 − ξ, names), with one gain and one floor for each step.
"""

from typing import Any, NamedTuple

import numpy as np

from trustgraph.compute.kernels import compiled
from trustgraph.inference.slack import LEAST_TOTAL, NUDGE, SLACK

Arrays = tuple[Any, ...]
# A row of `sums`. MASS and WALK are the p and the strongest walk of the last step that reached the user. CLAIM is their
# strongest walk of any length, cut to 20 binary places, with the complement of the user before them in its low bits.
# So one `max` finds the sponsor, and breaks a tie by id.
WEIGHT, MASS, WALK, CLAIM = range(4)
_LOW = 2**32 - 1
# A user's `role`. A stranger is HALTED once they would have been expanded but for their opposition.
STRANGER, HALTED, KNOWN = range(3)
# numba compiles a function again for each width of integer, and for each literal, that it is called with.
whole: Any = np.int64


class Scratch(NamedTuple):
    """One flow's state, in slots. Each kernel takes a clear one, and leaves it so.

    `reached[reached_ends[t - 1]:reached_ends[t]]` were first given weight by step t, and the like slice of `expanded`
    holds those whom step t expanded, with their `masses` and `walks`.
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


def new_scratch(size: int, steps: int) -> Scratch:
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
    )


@compiled(inline="always")
def is_opposed(sums: np.ndarray, against: np.ndarray, slot: int) -> bool:
    return against[slot] >= sums[slot, WEIGHT] * (1 - SLACK)


@compiled(fastmath={"nnan", "nsz"})
def flow(trust: Arrays, distrust: Arrays, rules: Arrays, source: int, scratch: Scratch) -> None:
    """Flow from one source. The caller must `clear` it."""
    spans, targets, weights, totals = trust
    gains, floors, survival, (users, slots) = rules
    sums, against, role, last_step, reached, reached_ends, expanded, masses, walks, ends = scratch
    origin = slots[source]
    role[origin], queued, count = KNOWN, 0, np.uint64(0)
    for edge in range(distrust[0][origin, 0], distrust[0][origin, 1]):
        role[distrust[1][edge]] = KNOWN
    for edge in range(spans[origin, 0], spans[origin, 1]):
        friend, share = targets[edge], weights[edge] / totals[origin]
        if role[friend] != KNOWN:
            role[friend], expanded[queued], masses[queued], walks[queued] = KNOWN, friend, share, share
            queued += 1
    # By `last_step`: 1 if a mass is this step's. The compiler would turn a comparison into a branch.
    ends[1], lasts = queued, np.zeros(len(gains) + 1)

    for step in range(1, len(gains) + 1):
        gain, floor = gains[step - 1] * totals[origin], floors[step] if step < len(gains) else np.inf
        lasts[step - 1], lasts[step] = 0, 1
        for at in range(ends[step - 1], ends[step]):
            user = expanded[at]
            for edge in range(distrust[0][user, 0], distrust[0][user, 1]):
                against[distrust[1][edge]] += gain * masses[at] * (distrust[2][edge] / distrust[3][user])
            if totals[user] == 0:
                continue
            total = max(totals[user], LEAST_TOTAL)
            mass, walk, name = masses[at] / total, walks[at] * survival / total, _LOW - whole(users[user])
            for edge in range(spans[user, 0], spans[user, 1]):
                target, arriving, strength = targets[edge], mass * weights[edge], walk * weights[edge]
                # Written without branches: whether a target is new is a coin toss to the processor.
                seen = last_step[target]
                reached[count] = target
                count += np.uint64(seen == 0)
                last_step[target] = step
                before = sums[target, MASS] * lasts[seen]
                claim = whole(np.float64(strength * NUDGE).view(np.int64) & ~_LOW | name).view(np.float64)
                sums[target, WEIGHT] += gain * arriving
                sums[target, MASS] = before + arriving
                sums[target, WALK] = max(sums[target, WALK] * lasts[seen], strength)
                sums[target, CLAIM] = max(sums[target, CLAIM], claim)
                if before + arriving >= floor and before < floor and role[target] != KNOWN:
                    expanded[queued] = target
                    queued += 1
        arrived, queued = expanded[ends[step] : queued], ends[step]
        for slot in arrived:
            if is_opposed(sums, against, slot):
                role[slot] = HALTED
            else:
                expanded[queued], masses[queued], walks[queued] = slot, sums[slot, MASS], sums[slot, WALK]
                queued += 1
        reached_ends[step], ends[step + 1] = count, queued


@compiled
def clear(trust: Arrays, distrust: Arrays, rules: Arrays, source: int, scratch: Scratch) -> None:
    (sums, against, role, last_step), origin = scratch[:4], rules[3][1][source]
    for slot in scratch.reached[: scratch.reached_ends[-1]]:
        sums[slot, WEIGHT], sums[slot, CLAIM], last_step[slot], role[slot] = 0.0, 0.0, 0, STRANGER
    for slot in scratch.expanded[: scratch.ends[-1]]:
        for edge in range(distrust[0][slot, 0], distrust[0][slot, 1]):
            against[distrust[1][edge]] = 0.0
    role[origin] = STRANGER
    for spans, stated in (trust[:2], distrust[:2]):
        for edge in range(spans[origin, 0], spans[origin, 1]):
            role[stated[edge]] = STRANGER


@compiled(inline="always")
def sponsor_of(sums: np.ndarray, slots: np.ndarray, slot: int) -> int:
    return whole(slots[_LOW - (np.float64(sums[slot, CLAIM]).view(np.int64) & _LOW)])


@compiled
def pair_values(
    trust: Arrays, distrust: Arrays, rules: Arrays, scratch: Scratch, sources: np.ndarray, targets: np.ndarray
) -> Arrays:
    """The weight, hops and opposition of each pair. A run of pairs with one source costs one flow."""
    weights, hops, opposition = np.zeros(len(sources)), np.zeros(len(sources), np.int8), np.zeros(len(sources))
    for at, source in enumerate(sources):
        if at == 0 or source != sources[at - 1]:
            flow(trust, distrust, rules, whole(source), scratch)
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
            clear(trust, distrust, rules, whole(source), scratch)
    return weights, hops, opposition


@compiled
def halted_users(trust: Arrays, distrust: Arrays, rules: Arrays, scratch: Scratch, sources: np.ndarray) -> Arrays:
    """Pairs of a source and a user whom its flow never expands, though it would but for their opposition."""
    owners, users = [whole(0)][:0], [whole(0)][:0]
    for source in sources:
        flow(trust, distrust, rules, whole(source), scratch)
        for slot in scratch.expanded[: scratch.ends[-1]]:
            scratch.role[slot] = STRANGER
        for slot in scratch.reached[: scratch.reached_ends[-1]]:
            if scratch.role[slot] == HALTED:
                owners.append(whole(source))
                users.append(whole(rules[3][0][slot]))
        clear(trust, distrust, rules, whole(source), scratch)
    return np.array(owners, np.int64), np.array(users, np.int64)


@compiled
def expansions(trust: Arrays, distrust: Arrays, rules: Arrays, scratch: Scratch, source: int) -> Arrays:
    """The users that one flow expands, their mass, and where each step's users end."""
    flow(trust, distrust, rules, source, scratch)
    clear(trust, distrust, rules, source, scratch)
    count = scratch.ends[-1]
    return rules[3][0][scratch.expanded[:count]], scratch.masses[:count].copy(), scratch.ends[:-1].copy()
