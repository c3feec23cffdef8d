"""Say and evidence, written the slow and plain way. Rows are (speaker, target, weight, time or None)."""

import math
from collections import Counter

import trustgraph as tg
from tests import oracle as plain

SCALE, CAP, DAY = 9.0, 2.0, 86400


class PlainCommunity:
    def __init__(self, rows, anchors, banned=(), vetted=()):
        self.anchors, self.banned, self.vetted = anchors, banned, set(vetted) - set(banned)
        self.users, self.given = plain.users_of(rows), [row for row in rows if row[0] not in banned]
        self.rows = [row for row in self.given if row[2] < 0 or row[1] not in banned]
        self.believe(dict.fromkeys(self.users, 1))
        latest = {row[0]: row[3] for row in sorted((row for row in self.rows if row[3]), key=lambda row: row[3])}

        def say_since(time):
            return sum(self.say[speaker] for speaker in latest if latest[speaker] >= time)

        self.present = max((t for t in latest.values() if say_since(t) > min(5, say_since(0) / 2)), default=0)
        for _ in range(2):
            self.dispute = {user: max(self.share(user, None), self.share(user, 90)) for user in self.users}
            self.believe({user: max(0, 1 - (share / 0.3) ** 2) for user, share in self.dispute.items()})

    def believe(self, credibility):
        self.credibility = credibility | dict.fromkeys(self.anchors, 1) | dict.fromkeys(self.banned, 0)
        self.standing, mass = Counter(), Counter(dict.fromkeys(self.anchors, 1 / len(self.anchors)))
        for step in range(30):
            self.standing.update({user: SCALE * 0.15 * 0.85**step * part for user, part in mass.items()})
            leaving, mass = mass, Counter()
            for a, b, weight, _ in (row for row in self.rows if row[2] > 0):
                total = sum(row[2] for row in self.given if row[0] == a and row[2] > 0)
                mass[b] += leaving[a] * self.credibility[a] * weight / total
        self.say = {u: min(self.standing[u] + (u in self.vetted), 1) * self.credibility[u] for u in self.users}
        self.established = {*self.anchors, *self.vetted}
        for user in self.users * len(self.users):
            vouchers = {a for a, b, weight, _ in self.rows if b == user and weight > 0} & self.established
            if sum(self.credibility[a] >= 0.5 for a in vouchers) >= 2 or vouchers & set(self.anchors):
                self.established.add(user)

    def force(self, row):
        def near(time):
            return abs(time - row[3]) <= 90 * DAY if time and row[3] else time == row[3]

        objections = sum(a == row[0] and weight < 0 and near(time) for a, _, weight, time in self.rows)
        return min(abs(row[2]) / CAP, 1) * (min(10 / objections, 1) if row[2] < 0 else 1)

    def recency(self, row, days):
        return 0.5 ** (max(self.present - row[3], 0) / DAY / days) if row[3] else 0

    def share(self, user, days):
        said = [
            math.copysign(self.say[row[0]] * self.force(row) * (self.recency(row, days) if days else 1), row[2])
            for row in self.rows
            if row[1] == user and row[0] in self.established
        ]
        against = [-part for part in said if part < 0]
        return (sum(against) - max(against, default=0)) / (sum(map(abs, said)) + 2)

    def amounts(self, a, b):
        """As viewer `a` hears of `b`."""
        signs = {user: {row[1]: math.copysign(1, row[2]) for row in self.rows if row[0] == user} for user in self.users}
        inferred = plain.oracle([row[:3] for row in self.given], tg.InferenceSettings(), self.banned)
        own = next((row[3] or 0 for row in self.rows if row[:2] == (a, b) and row[2] > 0), -1)
        heard = [row for row in self.rows if row[1] == b and row[0] != a and signs[a].get(row[0], 1) > 0]
        heard = [row for row in heard if row[2] > 0 or (row[3] or 0) > own]
        amounts = Counter(standing=self.standing[b], dispute=self.dispute[b])
        amounts["distrusts the viewer"] = self.say[b] * (signs[b].get(a, 1) < 0)

        def limited(row, unlimited):
            others = sum(self.say[r[0]] * self.force(r) for r in heard if r[2] * row[2] > 0 and r[0] not in unlimited)
            return self.say[row[0]] * self.force(row) * (1 if row[0] in unlimited or others < 0.5 else 0.5 / others)

        for row in heard:
            witness, believed = row[0], self.credibility[row[0]] * self.force(row)
            friend, in_circle, firm = witness in signs[a], (a, witness) in inferred, self.established | set(signs[a])
            agreed = max(sum(sign * signs[a].get(user, 0) for user, sign in signs[witness].items()), 0)
            heed = min(self.standing[witness] / 0.05 + (witness in self.vetted), 1)
            counts = believed if friend else limited(row, firm)
            says = {
                "community": limited(row, self.established),
                "community lately": limited(row, self.established) * self.recency(row, 30),
                "friends": believed * friend,
                "circle": believed * in_circle,
                "near lately": believed * (friend or in_circle) * self.recency(row, 30),
                "alike": agreed and agreed**2 / len(signs[a]) / len(signs[witness]) * heed * self.force(row),
                "words": counts,
                "backing": counts * (witness in firm),
                "assured": counts * (friend or witness in self.vetted),
                "heard": counts > 0,
            }
            side = "for" if row[2] > 0 else "against"
            amounts.update({f"{kind} {side}": part for kind, part in says.items()})
            amounts[f"largest {side}"] = max(amounts[f"largest {side}"], says["backing"])
        return amounts
