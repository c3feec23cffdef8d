"""Who gets a place on a flow's list: the stranger with the most support, charged to the sponsors who give most of it.

flow_kernel.py describes the arrays. Once a flow is over, two columns of its sums are free, and are used here.
"""

from typing import NamedTuple

import numpy as np

from trustgraph.compute.kernels import compiled
from trustgraph.inference.flow_kernel import (
    CLAIM,
    KNOWN,
    MASS,
    WALK,
    WEIGHT,
    Arrays,
    Scratch,
    clear,
    flow,
    is_opposed,
    sponsor_of,
    whole,
)
from trustgraph.inference.ranking import best_targets, rank_key
from trustgraph.inference.slack import LEAST_TOTAL, SLACK, TIE_MARGIN

SUPPORT, LAST_GIFT = MASS, WALK
ROOM_FACTOR, LEAST_ROOM = 1.5, 2
# Weaker walks can't be told apart, so their sponsors might lead in a circle.
_WEAKEST = 1e-300


class Vouchers(NamedTuple):
    """The users that one flow expands, numbered from 1, and their gifts. Number 0 is the source, or no gift.

    `number` is by slot. `above` is a voucher's sponsor, and `taken` the places charged to them. `own` and `branch`
    are what a voucher gives one target, alone and with all behind them. A target's gifts are a linked list, from its
    LAST_GIFT through `earlier`, and each has its `giver` and the square `root` of its size.
    """

    number: np.ndarray
    slot: np.ndarray
    visits: np.ndarray
    above: np.ndarray
    room: np.ndarray
    taken: np.ndarray
    own: np.ndarray
    branch: np.ndarray
    touched: np.ndarray
    giver: np.ndarray
    root: np.ndarray
    earlier: np.ndarray


def new_vouchers(size: int, edges: int) -> Vouchers:
    return Vouchers(
        np.zeros(size, np.uint32),
        np.empty(size + 1, np.uint32),
        np.empty(size + 1),
        np.empty(size + 1, np.int64),
        np.empty(size + 1, np.int64),
        np.empty(size + 1, np.int64),
        np.empty(size + 1),
        np.empty(size + 1),
        np.empty(size + 1, np.int64),
        np.empty(edges + 1, np.uint32),
        np.empty(edges + 1),
        np.empty(edges + 1, np.uint32),
    )


@compiled
def _enlist(rules: Arrays, scratch: Scratch, vouchers: Vouchers, top_k: int) -> int:
    """Number the vouchers, give each their room and sponsor, and return how many there are."""
    gains, slots = rules[0], rules[3][1]
    number, slot_of, visits, above, room, taken, own, branch = vouchers[:8]
    count = 0
    for step in range(len(gains)):
        for at in range(scratch.ends[step], scratch.ends[step + 1]):
            slot, mass = scratch.expanded[at], scratch.masses[at]
            if not number[slot]:
                count += 1
                number[slot], slot_of[count], room[count] = count, slot, LEAST_ROOM
                visits[count], taken[count], own[count], branch[count] = 0.0, 0, 0.0, 0.0
            voucher = number[slot]
            visits[voucher] += gains[step] * mass
            room[voucher] = max(room[voucher], int(np.ceil(ROOM_FACTOR * top_k * mass * (1 - SLACK))))
    for voucher in range(1, count + 1):
        slot, above[voucher] = slot_of[voucher], 0
        if scratch.role[slot] == KNOWN:
            continue
        if scratch.sums[slot, CLAIM] < _WEAKEST:
            room[voucher] = 0
        else:
            above[voucher] = number[sponsor_of(scratch.sums, slots, slot)]
    number[slot_of[1 : count + 1]] = 0
    return count


@compiled(inline="always")
def _full_above(above: np.ndarray, room: np.ndarray, taken: np.ndarray, voucher: int) -> int:
    """The nearest of a voucher and their sponsors who has no room left, or 0."""
    voucher = whole(voucher)
    while voucher and taken[voucher] < room[voucher]:
        voucher = above[voucher]
    return voucher


@compiled(fastmath={"nnan", "nsz"})
def _give(trust: Arrays, scratch: Scratch, vouchers: Vouchers, count: int) -> None:
    """List each target's gifts from the vouchers who still count, and add up its support."""
    (spans, targets, weights, totals), sums = trust, scratch.sums
    _, slot_of, visits, above, room, taken, _, _, _, giver, root, earlier = vouchers
    for slot in scratch.reached[: scratch.reached_ends[-1]]:
        sums[slot, SUPPORT], sums[slot, LAST_GIFT] = 0.0, 0.0
    gift = 0
    for voucher in range(1, count + 1):
        if _full_above(above, room, taken, voucher):
            continue
        user = slot_of[voucher]
        # Three roots, as the gift itself may be too small for a float.
        unit = np.sqrt(visits[voucher]) / np.sqrt(max(totals[user], LEAST_TOTAL))
        for edge in range(spans[user, 0], spans[user, 1]):
            target, amount = targets[edge], unit * np.sqrt(weights[edge])
            gift += 1
            giver[gift], root[gift], earlier[gift] = voucher, amount, whole(sums[target, LAST_GIFT])
            sums[target, SUPPORT] += amount
            sums[target, LAST_GIFT] = gift


@compiled
def _contenders(scratch: Scratch, users: np.ndarray, by: int, most: int, min_weight: float) -> np.ndarray:
    """Where in `reached` the best `most` stand who may still get a place, best first `by` a column. 0 takes all."""
    sums, against, role, last_step, reached = scratch[:5]
    count, least = scratch.reached_ends[-1], min_weight * (1 + SLACK)
    places, values = np.empty(count, np.int64), np.empty(count)
    found, floor, review_at = 0, 0.0, 4 * most
    for at in range(count):
        slot = reached[at]
        if sums[slot, by] <= floor or sums[slot, WEIGHT] <= least or role[slot] == KNOWN or not last_step[slot]:
            continue
        if not is_opposed(sums, against, slot):
            places[found], values[found] = at, sums[slot, by]
            found += 1
            if found == review_at:
                floor = np.partition(values[:found], found - most)[found - most] * TIE_MARGIN
                review_at *= 3
    return places[best_targets(users[reached[places[:found]]].astype(np.int32), values[:found], most, 0.0)]


@compiled
def _support_left(vouchers: Vouchers, last_gift: float) -> float:
    gift, support = whole(last_gift), 0.0
    while gift:
        if not _full_above(vouchers.above, vouchers.room, vouchers.taken, vouchers.giver[gift]):
            support += vouchers.root[gift]
        gift = whole(vouchers.earlier[gift])
    return support


@compiled
def _charge(vouchers: Vouchers, users: np.ndarray, last_gift: float) -> None:
    """Charge one place down the tree of sponsors, each time to the branch that gives most. A tie goes by id."""
    _, slot_of, _, above, room, taken, own, branch, touched, giver, root, earlier = vouchers
    gift, count = whole(last_gift), 0
    while gift:
        voucher = whole(giver[gift])
        if root[gift] > 0 and not _full_above(above, room, taken, voucher):
            own[voucher] = root[gift]
            while voucher:
                touched[count] = voucher
                count += branch[voucher] == 0
                branch[voucher] += root[gift]
                voucher = above[voucher]
        gift = whole(earlier[gift])
    sponsor = whole(0)
    while True:
        most, chosen = 0.0, whole(0)
        for voucher in touched[:count]:
            most = max(most, branch[voucher] * (1 - SLACK) * (above[voucher] == sponsor))
        if sponsor and own[sponsor] >= most:
            break
        for voucher in touched[:count]:
            first = not chosen or users[slot_of[voucher]] < users[slot_of[chosen]]
            if above[voucher] == sponsor and branch[voucher] >= most and first:
                chosen = voucher
        sponsor = chosen
        taken[sponsor] += 1
    for voucher in touched[:count]:
        own[voucher], branch[voucher] = 0.0, 0.0


@compiled
def _admit(
    trust: Arrays, rules: Arrays, scratch: Scratch, vouchers: Vouchers, top_k: int, min_weight: float
) -> tuple[np.ndarray, float]:
    """Where in `reached` the admitted stand, and the support that won the last place, or 0 if some are left.

    Support only falls, so a queue of the best few needs checking only at its head. Whoever falls behind the queue's
    last leaves it, and when it is empty all support is added up again.
    """
    users, sums, reached = rules[3][0], scratch.sums, scratch.reached
    if not top_k:
        return _contenders(scratch, users, whole(WEIGHT), top_k, min_weight), 0.0
    count, most = _enlist(rules, scratch, vouchers, top_k), top_k + top_k // 2
    admitted, filled = np.empty(min(top_k, len(users)), np.int64), 0
    while True:
        _give(trust, scratch, vouchers, count)
        queue = _contenders(scratch, users, whole(SUPPORT), most, min_weight)
        ranks = [(-rank_key(sums[reached[place], SUPPORT]), whole(users[reached[place]])) for place in queue]
        head, last = 0, ranks[-1] if len(queue) == most else (np.inf, whole(0))
        while head < len(queue):
            place, slot = queue[head], reached[queue[head]]
            support = _support_left(vouchers, sums[slot, LAST_GIFT])
            rank, at = (-rank_key(support) if support else np.inf, whole(users[slot])), head
            if not support or rank > last:
                head += 1
                continue
            while at + 1 < len(queue) and ranks[at + 1] < rank:
                queue[at], ranks[at] = queue[at + 1], ranks[at + 1]
                at += 1
            queue[at], ranks[at] = place, rank
            if at == head:
                _charge(vouchers, users, sums[slot, LAST_GIFT])
                admitted[filled], scratch.last_step[slot] = place, 0  # That keeps them out of a later queue.
                filled, head = filled + 1, head + 1
                if filled == top_k:
                    return admitted, support
        if len(queue) < most:
            return admitted[:filled], 0.0


@compiled
def top_edges(
    trust: Arrays,
    distrust: Arrays,
    rules: Arrays,
    scratch: Scratch,
    vouchers: Vouchers,
    sources: np.ndarray,
    top_k: int,
    min_weight: float,
) -> Arrays:
    """How many edges each source keeps, and their targets, weights, hops and opposition, the heaviest first."""
    size, users = len(trust[3]), rules[3][0]
    room = len(sources) * (min(top_k, size) if top_k else size)
    counts, targets, hops = np.zeros(len(sources), np.int64), np.empty(room, np.int32), np.empty(room, np.int8)
    weights, opposition, filled = np.empty(room), np.empty(room), 0
    for number, source in enumerate(sources):
        flow(trust, distrust, rules, whole(source), scratch)
        places = _admit(trust, rules, scratch, vouchers, top_k, min_weight)[0]
        slots = scratch.reached[places]
        for at in best_targets(users[slots].astype(np.int32), scratch.sums[:, WEIGHT][slots], top_k, 0.0):
            targets[filled], weights[filled] = users[slots[at]], scratch.sums[slots[at], WEIGHT]
            hops[filled] = 1 + np.searchsorted(scratch.reached_ends, places[at], side="right")
            opposition[filled] = scratch.against[slots[at]]
            filled += 1
            counts[number] += 1
        clear(trust, distrust, rules, whole(source), scratch)
    return counts, targets[:filled].copy(), weights[:filled].copy(), hops[:filled].copy(), opposition[:filled].copy()


@compiled
def full_sponsor(
    trust: Arrays,
    distrust: Arrays,
    rules: Arrays,
    scratch: Scratch,
    vouchers: Vouchers,
    source: int,
    target: int,
    top_k: int,
    min_weight: float,
) -> tuple[int, int]:
    """The full sponsor who cost the target their largest gift, and that room. -1 if no quota kept the target out."""
    users, slots = rules[3]
    flow(trust, distrust, rules, source, scratch)
    needed, slot = _admit(trust, rules, scratch, vouchers, top_k, min_weight)[1], slots[target]
    waiting = scratch.reached[_contenders(scratch, users, whole(WEIGHT), whole(0), min_weight)]
    taken, gift, largest, blamed = vouchers.taken.copy(), whole(0), 0.0, 0
    if top_k and (waiting == slot).any():
        _give(trust, scratch, vouchers, _enlist(rules, scratch, vouchers, top_k))
        if scratch.sums[slot, SUPPORT] >= needed * TIE_MARGIN:
            gift = whole(scratch.sums[slot, LAST_GIFT])
    while gift:
        full = _full_above(vouchers.above, vouchers.room, taken, vouchers.giver[gift])
        if full and vouchers.root[gift] >= largest:
            largest, blamed = vouchers.root[gift], full
        gift = whole(vouchers.earlier[gift])
    clear(trust, distrust, rules, source, scratch)
    return (whole(users[vouchers.slot[blamed]]), vouchers.room[blamed]) if blamed else (-1, 0)
