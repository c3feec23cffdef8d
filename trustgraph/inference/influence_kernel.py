"""The compiled searches of inference by influence. influence.py prepares their arrays and explains the costs.

`links` is (trust, trusted_by, distrust), each as (starts, neighbours). `rules` is (tolls, the most users between a
source and a target, through_distrusted, a cost above that of any path).

A search is Dijkstra's with a limit on length, so a user is passed again when a dearer way to them is shorter. Its
state is (arrivals, parents, queue, touched): `arrivals[user, i]` is the least cost of getting to the user past at most
i others, `parents[user, i]` is the last of those, and the queue holds (cost with the user's own toll, user).
"""

import heapq
from typing import Any

import numpy as np

from trustgraph.compute.kernels import compiled
from trustgraph.inference.influence_costs import NO_PATH, PASSED
from trustgraph.inference.ranking import best_targets
from trustgraph.inference.slack import TIE_MARGIN

Arrays = tuple[Any, ...]
THROUGH_TARGET = -1
# numba compiles a function again for each width of integer, and for each literal, that it is called with.
_whole: Any = np.int64


@compiled
def _search(size: int, most: int) -> Arrays:
    return np.full((size, most), NO_PATH, np.int64), np.empty((size, most), np.int32), [(0, 0)], [0]


@compiled
def _clear(search: Arrays) -> None:
    arrivals, _, queue, touched = search
    for user in touched:
        for passed in range(arrivals.shape[1]):
            arrivals[user, passed] = NO_PATH
    queue.clear()
    touched.clear()


@compiled
def _row(links: Arrays, user: int) -> np.ndarray:
    return links[1][links[0][user] : links[0][user + 1]]


@compiled
def _bar(barred: np.ndarray, links: Arrays, rules: Arrays, source: int, state: bool) -> None:
    """Mark, or unmark, the users whom no path from the source may pass."""
    barred[source] = state
    if not rules[2]:
        for foe in _row(links[2], source):
            barred[foe] = state


@compiled
def _reach(
    search: Arrays, users: np.ndarray, parent: int, cost: int, tolls: np.ndarray, barred: np.ndarray, useless: int
) -> None:
    """Arrive at each user from the parent at this cost. Queue those who can be passed for less than `useless`."""
    arrivals, parents, queue, touched = search
    passed, most = cost % PASSED, arrivals.shape[1]
    if passed == most:
        return
    for user in users:
        if cost < arrivals[user, passed] and not barred[user]:
            if arrivals[user, most - 1] == NO_PATH:
                touched.append(_whole(user))
            for allowed in range(passed, most):
                if cost < arrivals[user, allowed]:
                    arrivals[user, allowed], parents[user, allowed] = cost, parent
            if cost + tolls[user] < useless:
                heapq.heappush(queue, (cost + tolls[user], _whole(user)))


@compiled
def _next(search: Arrays, tolls: np.ndarray) -> tuple[int, int]:
    """The cheapest entry of the queue that a better way hasn't replaced. It stays in the queue."""
    arrivals, _, queue, _ = search
    while queue:
        cost, user = queue[0]
        if arrivals[user, cost % PASSED - 1] + tolls[user] == cost:
            return cost, user
        heapq.heappop(queue)
    return NO_PATH, 0


@compiled
def top_costs(
    links: Arrays, rules: Arrays, sources: np.ndarray, units: np.ndarray, budget: int, top_k: int, min_weight: float
) -> Arrays:
    """The source, target and cost of each kept edge. Targets turn up best first, so a search ends at the k-th."""
    tolls, most = rules[:2]
    size = len(tolls)
    search, barred, done_for = _search(size, most), np.zeros(size, np.bool_), np.full(size, -1, np.int32)
    found, weights, costs = np.empty(size, np.int32), np.empty(size), np.empty(size, np.int64)
    room = len(sources) * (min(top_k, size) if top_k else size)
    kept_sources, kept_targets, kept_costs = (
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.int64),
    )
    filled = 0
    for number, source in enumerate(sources):
        done_for[source] = number
        for stated in (links[0], links[2]):
            for user in _row(stated, source):
                done_for[user] = number
        _bar(barred, links, rules, source, True)
        _clear(search)
        user, cost, count, floor = _whole(source), _whole(0), 0, min_weight
        while True:
            _reach(search, _row(links[0], user), user, cost, tolls, barred, _whole(NO_PATH))
            cost, user = _next(search, tolls)
            weight = (budget - cost // PASSED) / budget * units[source]
            if cost == NO_PATH or weight <= floor:
                break
            heapq.heappop(search[2])
            # One user's targets all tie, and come in the order of ids: only the first k can be kept.
            enough = count + (top_k or size)
            for target in _row(links[0], user):
                if done_for[target] != number and count < enough:
                    done_for[target] = number
                    found[count], weights[count], costs[count] = target, weight, cost
                    count += 1
            if 0 < top_k <= count:
                floor = max(floor, weights[top_k - 1] * TIE_MARGIN)
        _bar(barred, links, rules, source, False)
        for best in best_targets(found[:count], weights[:count], top_k, min_weight):
            kept_sources[filled], kept_targets[filled], kept_costs[filled] = source, found[best], costs[best]
            filled += 1
    return kept_sources[:filled].copy(), kept_targets[:filled].copy(), kept_costs[:filled].copy()


@compiled
def _meet(
    links: Arrays, rules: Arrays, searches: Arrays, barred: np.ndarray, work: np.ndarray, target: int, ends: Any
) -> int:
    """The cost of the best path that ends with one of `ends` and then the target, or `THROUGH_TARGET`.

    Search 0 goes on from where the source's earlier targets left it, and search 1 comes back from this target. The
    one that has done less `work` for the source moves. They stop when no path that they have yet to join can be better.
    """
    tolls, most, _, ceiling = rules
    arrivals, parents = searches[0][:2]
    was_barred, best, meeting, before = barred[target], ceiling, -1, 0
    _clear(searches[1])
    side, user, cost, users = 1, target, _whole(0), ends
    ahead = _next(searches[0], tolls)
    while True:
        spare, others = most - 1 - cost % PASSED, searches[1 - side][0]
        if spare >= 0:
            for joint in users:
                if others[joint, spare] < NO_PATH and joint != target:
                    total = cost + tolls[joint] + others[joint, spare]
                    if total < best:
                        best = total
                        meeting, before = (_whole(joint), spare) if side else (user, cost % PASSED - 1)
            # Later targets share search 0, so only search 1 may shun this target or drop what is useless to it.
            barred[target] = was_barred or side == 1
            useless = 0 if spare == 0 else best - ahead[0] if side else NO_PATH
            _reach(searches[side], users, user, cost, tolls, barred, useless)
            barred[target] = was_barred
            work[side] += len(users)
        ahead, behind = _next(searches[0], tolls), _next(searches[1], tolls)
        if ahead[0] + behind[0] >= best:
            break
        side = int(work[1] + len(_row(links[1], behind[1])) < work[0] + len(_row(links[0], ahead[1])))
        cost, user = heapq.heappop(searches[side][2])
        users = _row(links[0] if side == 0 else links[1], user)
    while meeting >= 0 and before >= 0:
        if meeting == target:
            return THROUGH_TARGET
        meeting, before = parents[meeting, before], arrivals[meeting, before] % PASSED - 1
    return best if best < ceiling else NO_PATH


@compiled
def pair_costs(links: Arrays, rules: Arrays, last_edges: Arrays, sources: np.ndarray, targets: np.ndarray) -> Any:
    """The cost of each pair's best path whose last edge is among `last_edges`, which are listed by their target."""
    tolls, most = rules[:2]
    searches = (_search(len(tolls), most), _search(len(tolls), most))
    barred, work = np.zeros(len(tolls), np.bool_), np.zeros(2, np.int64)
    costs = np.full(len(sources), NO_PATH, np.int64)
    # Pairs with one source share a search, which may pass any target. The few whose best path then visits their own
    # target twice get a search to themselves.
    for alone in (False, True):
        started = -1
        for at in range(len(sources)):
            source, target = _whole(sources[at]), _whole(targets[at])
            ends = _row(last_edges, target)
            if source == target or not len(ends) or (alone and costs[at] != THROUGH_TARGET):
                continue
            _bar(barred, links, rules, source, True)
            barred[target] |= alone
            if alone or source != started:
                _clear(searches[0])
                _reach(searches[0], _row(links[0], source), source, _whole(0), tolls, barred, _whole(NO_PATH))
                started, work[0], work[1] = source, 0, 0
            costs[at] = _meet(links, rules, searches, barred, work, target, ends)
            barred[target] = False
            _bar(barred, links, rules, source, False)
    return costs
