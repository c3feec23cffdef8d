"""Inference by flow, written the slow and plain way. `trust` and `distrust` map pairs to positive weights."""

import math
from collections import Counter, defaultdict

SLACK = 1e-9


def binary_rank(strength):
    fraction, exponent = math.frexp(strength * (1 + 3e-12))
    return math.ldexp(math.floor(fraction * 2**21), exponent - 21)


class PlainFlow:
    """One source's flow."""

    def __init__(self, trust, distrust, source, settings, banned=()):
        self.settings, stop = settings, settings.stop_probability

        def row(side, user):
            return {b: weight for (a, b), weight in side.items() if a == user}

        friends, foes = row(trust, source), row(distrust, source)
        self.known, total = {source, *friends, *foes, *banned}, sum(friends.values())
        self.weight, self.opposition, self.largest = Counter(), Counter(), Counter()
        self.gifts = defaultdict(Counter)
        self.hops, self.claims, opposed_at = {}, defaultdict(list), set()
        # Each expanded user's mass, and the strength of their strongest walk of this length.
        frontier = {friend: (weight / total,) * 2 for friend, weight in friends.items() if friend not in foes}
        for t in range(1, settings.max_hops):
            gain, masses, walks = total * stop * (1 - stop) ** (t - 1), Counter(), Counter()
            for user, (mass, walk) in frontier.items():
                self.largest[user] = max(self.largest[user], mass)
                trusted, distrusted = row(trust, user), row(distrust, user)
                for target, weight in trusted.items():
                    share = weight / sum(trusted.values())
                    masses[target] += mass * share
                    self.gifts[target][user] += gain / total * mass * share
                    walks[target] = max(walks[target], walk * share * (1 - stop))
                    self.claims[target].append((-binary_rank(walk * share * (1 - stop)), user))
                for target, weight in distrusted.items():
                    self.opposition[target] += gain * mass * weight / (sum(trusted.values()) + sum(distrusted.values()))
            for target, mass in masses.items():
                self.weight[target] += gain * mass
                self.hops.setdefault(target, t + 1)
            strong = {
                user for user, mass in masses.items() if (1 - stop) ** t * mass >= settings.precision * (1 - SLACK)
            }
            strong = strong - self.known if t + 1 < settings.max_hops else set()
            opposed_at |= set(filter(self.is_opposed, strong))
            frontier = {user: (masses[user], walks[user]) for user in strong if not self.is_opposed(user)}
        self.halted = opposed_at - self.largest.keys()

    def is_opposed(self, user):
        return self.opposition[user] >= self.weight[user] * (1 - SLACK)

    def values(self, user):
        return self.weight[user], self.hops.get(user, 0), self.opposition[user]

    def room(self, user):
        return max(2, math.ceil(1.5 * self.settings.top_k * self.largest[user] * (1 - SLACK)))

    def chain(self, voucher):
        """From a friend down to the voucher."""
        return [voucher] if voucher in self.known else [*self.chain(min(self.claims[voucher])[1]), voucher]

    def charged(self, roots):
        """The sponsors who pay for a place that these vouchers support."""
        path = []
        while True:
            branches = Counter()
            for voucher, root in roots.items():
                if len(chain := self.chain(voucher)) > len(path) and chain[: len(path)] == path:
                    branches[chain[len(path)]] += root
            most = max(branches.values(), default=0) * (1 - SLACK)
            if path and roots.get(path[-1], 0) >= most:
                return path
            path.append(min(user for user, given in branches.items() if given >= most))

    def admitted(self, rank):
        least, top_k, taken, admitted = self.settings.min_weight * (1 + SLACK), self.settings.top_k, Counter(), []
        waiting = {user for user in self.weight.keys() - self.known if self.weight[user] > least}
        waiting = {user for user in waiting if not self.is_opposed(user)}
        while len(admitted) < top_k:
            counting = {user for user in self.largest if all(taken[up] < self.room(up) for up in self.chain(user))}
            roots = {
                user: {voucher: math.sqrt(gift) for voucher, gift in self.gifts[user].items() if voucher in counting}
                for user in waiting - set(admitted)
            }
            if not (supported := [user for user in roots if roots[user]]):
                break
            admitted.append(min(supported, key=lambda user: (-rank(sum(roots[user].values())), user)))
            taken.update(self.charged(roots[admitted[-1]]))
        return sorted(admitted if top_k else waiting, key=lambda user: (-rank(self.weight[user]), user))
