"""Voices and evidence, written the slow and plain way. Rows are (speaker, target, weight, time or None)."""

import math
from collections import Counter
from functools import cached_property

import trustgraph as tg
from tests import oracle as plain

SCALE, CAP, QUORUM, DAY = 14.0, 2.0, 3, 86400


def within_90_days(one, other):
    return abs(one - other) <= 90 * DAY if one and other else one == other


def within_3_months(one, other):
    return abs(one // (30 * DAY) - other // (30 * DAY)) <= 3 if one and other else one == other


class PlainCommunity:
    """There are fewer than ten anchors."""

    def __init__(self, rows, anchors, banned=(), vetted=(), kept=(), verified=(), struck=()):
        self.inferred = {}
        self.verified, self.struck = set(verified), [row for row in rows if row[2] < 0 and row[:2] in struck]
        self.anchors, self.banned, self.vetted, self.kept = set(anchors), banned, set(vetted) - set(banned), set(kept)
        self.users, self.given = plain.users_of(rows), [row for row in rows if row[0] not in banned]
        self.rows = [row for row in self.given if row[2] < 0 or row[1] not in banned]
        self.trusters = {user: {row[0] for row in self.rows if row[1] == user and row[2] > 0} for user in self.users}
        objections = [row for row in self.rows if row[2] < 0]
        self.force = {row: min(abs(row[2]) / CAP, 1) for row in self.rows}
        self.force |= self.within_own_budget(objections, 10)
        self.rows, self.said = [row for row in self.rows if row not in self.struck], self.rows
        self.objections = {row: self.force[row] for row in objections if row not in self.struck}
        self.believe(dict.fromkeys(self.users, 1))
        dated = sorted((row for row in self.rows if row[3] and row[0] in self.introducers), key=lambda row: row[3])
        latest = sorted({row[0]: row[3] for row in dated}.values(), reverse=True)
        self.present = latest[min(5, len(latest) // 2)] if latest else 0
        for _ in range(2):
            self.dispute = {user: max(self.share(user, None), self.share(user, 90)) for user in self.users}
            self.believe({user: max(0, 1 - (share / 0.3) ** 2) for user, share in self.dispute.items()})

    def within_own_budget(self, rows, budget):
        def spent(row):
            return sum(other[0] == row[0] and within_90_days(other[3], row[3]) for other in rows)

        return {row: self.force[row] * min(budget / spent(row), 1) for row in rows}

    def believe(self, credibility):
        self.credibility = credibility | dict.fromkeys(self.anchors, 1) | dict.fromkeys(self.banned, 0)
        self.standing, mass = Counter(), Counter(dict.fromkeys(self.anchors, 1 / len(self.anchors)))
        totals = {user: sum(row[2] for row in self.given if row[0] == user and row[2] > 0) for user in self.users}
        for step in range(30):
            self.standing.update({user: SCALE * 0.15 * 0.85**step * part for user, part in mass.items()})
            leaving, mass = mass, Counter()
            for a, b, weight, _ in (row for row in self.rows if row[2] > 0):
                mass[b] += leaving[a] * self.credibility[a] * weight / totals[a]
        credible = {user for user in self.users if self.credibility[user] >= 0.5}
        self.established = self.grown(self.anchors | self.vetted, self.users, credible, 2)
        eligible = {user for user in credible & self.established if self.standing[user] >= 0.25}
        stored = self.anchors | (self.kept & eligible)
        self.introducers = self.grown(stored, list(eligible), stored, QUORUM)
        self.own_voice = self.introducers | self.vetted
        borrowers = self.established - self.own_voice
        self.lenders = {
            user: self.trusters[user] & self.introducers if user in borrowers else () for user in self.users
        }
        self.say = {
            user: self.credibility[user] * (1 if user in self.own_voice else min(len(self.lenders[user]) / 3, 1))
            for user in self.users
        }

    def grown(self, admitted, eligible, voters, needed):
        for user in eligible * len(eligible):
            if len(self.trusters[user] & admitted & voters) >= needed or self.trusters[user] & self.anchors:
                admitted = admitted | {user}
        return admitted

    def recency(self, row, days):
        return 0.5 ** (max(self.present - row[3], 0) / DAY / days) if row[3] else 0

    def weighed(self, forces, budget=None, spending=None, room=1, barred=()):
        """What each statement on one side of one account counts for, and the largest witness or group."""
        amounts = {row: self.credibility[row[0]] * force for row, force in forces.items()}
        counts = {row: amount if row[0] in self.own_voice else 0 for row, amount in amounts.items()}
        loans, own = {}, Counter({row[0]: count for row, count in counts.items()})
        for lender in self.introducers - set(barred):
            asked = {}
            for row in (row for row in forces if lender in self.lenders[row[0]]):
                spent = sum(
                    self.credibility[other[0]] * force / 3
                    for other, force in (spending or {}).items()
                    if lender in self.lenders[other[0]] and within_3_months(other[3], row[3])
                )
                asked[row] = amounts[row] / 3 * (budget / max(spent, budget) if budget else 1)
            left, wanted = min(room, 1 - own[lender]), sum(asked.values())
            loans |= {(row, lender): part * (left / wanted if wanted > left else 1) for row, part in asked.items()}
        for row in (row for row in forces if self.lenders[row[0]]):
            parts = {lender: part for (other, lender), part in loans.items() if other == row and part}
            counts[row] = min(sum(parts.values()), amounts[row])
            own.update({lender: part * counts[row] / sum(parts.values()) for lender, part in parts.items()})
        raised = {
            row: amounts[row] / 10 for row in forces if row[:2] in self.verified and amounts[row] / 10 > counts[row]
        }
        counts, self.lone = (counts, raised) if len(raised) == 1 else (counts | raised, {})
        return counts, max([0, *counts.values(), *own.values()])

    def share(self, user, days):
        about = {row: self.force[row] * (self.recency(row, days) if days else 1) for row in self.rows if row[1] == user}
        objections, largest = self.weighed({row: about[row] for row in about if row[2] < 0}, 5, self.objections)
        praise, against = self.weighed({row: about[row] for row in about if row[2] > 0})[0], sum(objections.values())
        return max(against - largest, 0) / (sum(praise.values()) + against + 2)

    @cached_property
    def vouches(self):
        return self.within_own_budget([row for row in self.rows if row[2] > 0 and row[1] not in self.introducers], 20)

    def circle_of(self, viewer):
        author = viewer if any(row[0] == viewer for row in self.struck) else None
        if author not in self.inferred:
            rows = [row[:3] for row in self.given if row not in self.struck or row[0] == author]
            self.inferred[author] = plain.oracle(rows, tg.InferenceSettings(), self.banned)
        return self.inferred[author]

    def amounts(self, a, b):
        """As viewer `a` hears of `b`."""
        signs = {user: {row[1]: math.copysign(1, row[2]) for row in self.said if row[0] == user} for user in self.users}
        foes = [user for user, sign in signs[a].items() if sign < 0]
        own = next((row[3] or 0 for row in self.rows if row[:2] == (a, b) and row[2] > 0), -1)
        heard = [row for row in self.rows if row[1] == b and row[0] != a and row[0] not in foes]
        amounts = Counter(standing=self.standing[b], dispute=self.dispute[b])
        amounts["distrusts the viewer"] = self.say[b] * (signs[b].get(a, 1) < 0)
        praise = {row: self.force[row] for row in heard if row[2] > 0}
        objections = {row: self.force[row] for row in heard if row[2] < 0 and (row[3] or 0) > own}
        counts, amounts["largest against"] = self.weighed(objections, 5, self.objections, barred=foes)
        lone = self.lone
        counts |= self.weighed(praise, barred=foes)[0]
        for row, counted in counts.items():
            witness, believed = row[0], self.credibility[row[0]] * self.force[row]
            friend, in_circle = witness in signs[a], (a, witness) in self.circle_of(a)
            own_rows = (other for other in self.rows if other[0] == witness)
            agreed = max(sum(math.copysign(1, other[2]) * signs[a].get(other[1], 0) for other in own_rows), 0)
            heed = min(self.standing[witness] / 0.05 + (witness in self.vetted), 1)
            has_voice = self.say[witness] > 0 and (witness in self.own_voice or bool(self.lenders[witness] - set(foes)))
            says = {
                "community": counted,
                "voiceless": 0 if has_voice else min(self.standing[witness], 1) * believed,
                "community lately": counted * self.recency(row, 30),
                "friends": believed * friend,
                "circle": believed * in_circle,
                "near lately": believed * (friend or in_circle) * self.recency(row, 30),
                "alike": agreed and agreed**2 / len(signs[a]) / len(signs[witness]) * heed * self.force[row],
                "words": believed if friend else lone.get(row, counted),
                "heard": has_voice or counted > 0 or row in lone or (friend and believed > 0),
            }
            side = "for" if row[2] > 0 else "against"
            amounts.update({f"{kind} {side}": part for kind, part in says.items()})
            if row[2] < 0:
                amounts["largest against"] = max(amounts["largest against"], says["words"])
            elif says["heard"]:
                amounts["fresh praise"] = max(amounts["fresh praise"], self.recency(row, 180))
        against = amounts["community against"]
        amounts["share against"] = against / (against + amounts["community for"] + 2)
        amounts.update({f"community {side}": min(amounts[f"voiceless {side}"], 0.5) for side in ("for", "against")})
        vouches = {row: self.vouches[row] for row in praise if row in self.vouches and row[0] not in signs[a]}
        earned = self.weighed(vouches, 20, self.vouches, 1 / 3, foes)[0]
        amounts["earned for"] = sum(earned.values()) + amounts["friends for"]
        return amounts
