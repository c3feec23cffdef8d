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

    def sponsors(self, user):
        return [] if user in self.known else [above := min(self.claims[user])[1], *self.sponsors(above)]

    def admitted(self, rank):
        least, top_k, taken, admitted = self.settings.min_weight * (1 + SLACK), self.settings.top_k, Counter(), []
        strangers = [user for user in self.weight.keys() - self.known if self.weight[user] > least]
        for user in sorted(strangers, key=lambda user: (-rank(self.weight[user]), user)):
            fits = len(admitted) < top_k and all(taken[above] < self.room(above) for above in self.sponsors(user))
            if not self.is_opposed(user) and (fits or not top_k):
                taken.update(self.sponsors(user))
                admitted.append(user)
        return admitted
