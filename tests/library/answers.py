"""What each library query should return, in plain Python. A method has the name of its query, and gives all rows."""

from collections import defaultdict
from fractions import Fraction
from itertools import permutations
from statistics import mean

from tests.oracle import by_sign


def descending(number):
    """A sort key under which sums that differ only by rounding tie."""
    return -float(f"{number * (1 + 3e-12):.10g}")


class Answers:
    def __init__(self, world):
        self.world, self.users = world, sorted(world.users, key=str)
        self.trust, self.distrust = by_sign(world.statements)
        self.unopposed = {pair: weight for pair, weight in self.trust.items() if pair not in self.distrust}
        stated = self.trust.keys() | self.distrust.keys()
        self.inferred = {(a, b): values for a, b, values in world.inferred if (a, b) not in stated}

    def trusted(self, user):
        return self._trust_rows({other: (user, other) for other in self.users})

    def trusted_by(self, user):
        return self._trust_rows({other: (other, user) for other in self.users})

    def foes(self, user):
        rows = [(b, self.distrust.get((user, b), 0), self.distrust.get((b, user), 0)) for b in self.users]
        return sorted((row for row in rows if any(row[1:])), key=lambda row: (descending(row[1]), descending(row[2])))

    def mutual_trust(self, user):
        rows = [(b, self.unopposed.get((user, b)), self.unopposed.get((b, user))) for b in self.users]
        return sorted((row for row in rows if all(row[1:])), key=lambda row: descending(min(row[1:])))

    def most_trusted(self):
        return sorted((row for row in self._camps() if row[1]), key=lambda row: -row[1])

    def most_distrusted(self):
        return sorted((row for row in self._camps() if row[2]), key=lambda row: -row[2])

    def controversial_users(self):
        rows = [(user, a, b, min(a, b) ** 2 / max(a, b)) for user, a, b, _, _ in self._camps() if a and b]
        return sorted(rows, key=lambda row: (-row[3], -row[1] - row[2]))

    def trust_met_with_distrust(self):
        rows = [(a, b, self.trust.get((a, b)), self.distrust.get((b, a))) for a, b in permutations(self.users, 2)]
        return sorted((row for row in rows if all(row[2:])), key=lambda row: descending(min(row[2:])))

    def opposed_trust(self, user):
        rows = [
            (other, weight, opposition, sorted(self._in_circle(user, self.distrust, other), key=str))
            for other, weight, kind, _, opposition in self.trusted(user)
            if kind != "direct" and opposition > 0
        ]
        return sorted(rows, key=lambda row: (descending(row[2] / row[1]), str(row[0])))

    def single_voucher(self, user):
        return [
            (other, weight, hops, *vouchers)
            for other, weight, kind, hops, _ in sorted(
                self.trusted(user), key=lambda row: (descending(row[1]), str(row[0]))
            )
            if kind != "direct" and len(vouchers := self._in_circle(user, self.trust, other)) == 1
        ]

    def friends_trusting_foes(self, user):
        rows = [
            (friend, [foe for foe in self.users if (user, foe) in self.distrust and (friend, foe) in self.trust])
            for friend in self.users
            if (user, friend) in self.unopposed
        ]
        return sorted((row for row in rows if row[1]), key=lambda row: -len(row[1]))

    def unbalanced_triangles(self, user):
        signs = [(1, self.trust, "friend", "trusts"), (-1, self.distrust, "foe", "distrusts")]
        rows = [
            (a, b, f"{first} {verb} {second}", between[a, b])
            for a, b in permutations(self.users, 2)
            for x, to_a, first, _ in signs
            for y, to_b, second, _ in signs
            for z, between, _, verb in signs
            if x * y * z < 0 and (user, a) in to_a and (user, b) in to_b and (a, b) in between
        ]
        return sorted(rows, key=lambda row: (descending(row[3]), str(row[0]), str(row[1]), row[2]))

    def trust_chain(self, user, other, max_hops=6, avoid_foes=True):
        """Every shortest chain, of which the query gives any one."""
        chains = [[user]]
        for hops in range(1, max_hops + 1):
            chains = [
                [*chain, b]
                for chain in chains
                for a, b in self.trust
                if a == chain[-1] and b not in chain and not (avoid_foes and (user, b) in self.distrust)
            ]
            if arrived := [(chain, hops) for chain in chains if chain[-1] == other]:
                return arrived
        return []

    def circle_likes(self, user):
        circle, leans, rows = self._circle(user), self._leans(), []
        for item in self.world.items:
            voters = {friend: leans[friend, item] for friend in circle if (friend, item) in leans}
            score = sum(circle[friend] * lean for friend, lean in voters.items())
            if score > 1e-12 * sum(circle.values()) and (user, item) not in leans:
                sides = ([friend for friend, lean in voters.items() if lean * sign > 0] for sign in (1, -1))
                rows.append((item, float(score), *sides))
        return sorted(rows, key=lambda row: (descending(row[1]), str(row[0])))

    def recommended(self, user):
        circle, leans = self._circle(user), self._leans()
        return [
            (item, rank, score, [friend for friend in circle if leans.get((friend, item), 0) > 0])
            for owner, item, (rank, score) in self.world.recommended
            if owner == user and (user, item) not in {edge[:2] for edge in (*self.world.ratings, *self.world.events)}
        ]

    def summary(self):
        world, trusting = self.world, {a for a, _ in self.trust}
        pairs = [len({edge[:2] for edge in edges}) for edges in (world.ratings, world.events, world.recommended)]
        edges = map(len, (self.trust, self.distrust, self.inferred))
        return [(len(self.users), len(self.users) - len(trusting), *edges, len(world.items), *pairs)]

    def _trust_rows(self, pairs):
        rows = [(other, self.trust[pair], "direct", 1, None) for other, pair in pairs.items() if pair in self.unopposed]
        for other, pair in pairs.items():
            if pair in self.inferred:
                weight, hops, opposition = self.inferred[pair]
                rows.append(
                    (other, weight, "opposed" if opposition >= weight * (1 - 1e-9) else "inferred", hops, opposition)
                )
        return sorted(rows, key=lambda row: (row[2], descending(row[1])))

    def _camps(self):
        for user in self.users:
            fans, critics = ([w for (_, b), w in side.items() if b == user] for side in (self.trust, self.distrust))
            yield user, len(fans), len(critics), sum(fans), sum(critics)

    def _circle(self, user):
        """Each member's weight, the most trusted first."""
        rows = sorted(self.trusted(user), key=lambda row: (descending(row[1]), str(row[0])))
        return {other: weight for other, weight, *_ in rows if (user, other) not in self.distrust}

    def _in_circle(self, user, side, target):
        return [friend for friend in self._circle(user) if (friend, target) in side]

    def _leans(self):
        ratings = defaultdict(list)
        for user, item, rating in self.world.ratings:
            ratings[user, item].append(Fraction(str(rating)))
        scale = [rating for given in ratings.values() for rating in given]
        middle, half = (max(scale) + min(scale)) / 2, (max(scale) - min(scale)) / 2
        rated = {pair: (mean(given) - middle) / half if half else 1 for pair, given in ratings.items()}
        return {(user, item): 1 for user, item, _ in self.world.events} | rated
