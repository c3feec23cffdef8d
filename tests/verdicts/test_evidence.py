"""Standing and evidence against a slow, plain oracle."""

import math
from collections import Counter

import numpy as np
import pytest

from tests import oracle as plain
from tests.verdicts.worlds import snapshot
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import Witnesses

SCALE, CAP = 9.0, 2.0


def passed_on(mass, trust, shunned):
    arrived = Counter()
    for (a, b), weight in trust.items():
        if b not in shunned:
            arrived[b] += mass[a] * weight / sum(w for (speaker, _), w in trust.items() if speaker == a)
    return arrived


def plain_amounts(rows, anchors, banned, a, b):
    rows = [row for row in rows if row[0] not in banned]
    (trust, distrust), standing, near, wide = plain.by_sign(rows), Counter(), Counter(), Counter()
    mass = Counter(dict.fromkeys(anchors, 1 / len(anchors)))
    for step in range(30):
        standing.update({user: SCALE * 0.15 * 0.85**step * part for user, part in mass.items()})
        mass = passed_on(mass, trust, banned)
    mass = Counter({a: 1})
    for step in range(5):
        mass = passed_on(mass, trust, {a, *banned, *(foe for speaker, foe in distrust if speaker == a)})
        near.update({user: 0.15**step * part for user, part in mass.items()})
        wide.update({user: SCALE * 0.15 * 0.85**step * part for user, part in mass.items()})
    rows = [row for row in rows if row[2] < 0 or row[1] not in banned]
    latest = {speaker: time for speaker, _, _, time in sorted(rows, key=lambda row: row[3])}

    def say_since(time):
        return sum(min(standing[speaker], 1) for speaker in latest if latest[speaker] >= time)

    newest = max(time for time in latest.values() if say_since(time) > min(5, say_since(0) / 2))
    signs = {user: {row[1]: np.sign(row[2]) for row in rows if row[0] == user} for user in {a, *(r[0] for r in rows)}}
    friends, amounts = list(signs[a].values()).count(1), Counter(standing=standing[b])
    for speaker, target, weight, time in rows:
        fresh, say = 0.5 ** (max(newest - time, 0) / 86400 / 30), min(standing[speaker], 1)
        if speaker == a:
            verb = "trusts" if weight > 0 else "distrusts"
            amounts.update({verb: 1, f"{verb} lately": fresh})
        if (speaker, target) == (b, a) and weight < 0:
            amounts["distrusts the viewer"] = say
        if target == b and (a, speaker) not in distrust:
            agreed = sum(sign * signs[a].get(user, 0) for user, sign in signs[speaker].items()) * (speaker != a)
            says = {
                "community": say,
                "community lately": say * fresh,
                "near": min(near[speaker] * friends, 1),
                "wide": min(wide[speaker], 1),
                "wide lately": min(wide[speaker], 1) * fresh,
                "alike": say * agreed / math.sqrt(len(signs[a]) * len(signs[speaker])) if agreed > 0 else 0,
            }
            for circle, part in says.items():
                amounts[f"{circle} {'for' if weight > 0 else 'against'}"] += part * min(abs(weight) / CAP, 1)
    return amounts


@pytest.mark.parametrize("seed", range(6))
def test_evidence_matches_the_oracle(seed):
    rng = np.random.default_rng(seed)
    pairs = {row[:2]: row for row in plain.random_statements(seed, list("abcdefgh")) if row[0] != row[1]}
    rows = [(*row, 1e9 + 86400.0 * rng.integers(90)) for row in pairs.values()]
    users = plain.users_of(rows)
    anchors, banned = [rows[0][0], rows[-1][0]], users[: seed % 2]
    anchors = sorted(set(anchors) - set(banned))
    view = snapshot(rows).edited(ban=banned)
    witnesses = Witnesses(Community(view._graph, view.users.positions(anchors), SCALE, CAP))
    sources, targets = np.nonzero(1 - np.eye(len(users)))
    found = witnesses.amounts(sources, targets)
    for at, (a, b) in enumerate(zip(sources, targets, strict=True)):
        expected = plain_amounts(rows, anchors, banned, users[a], users[b])
        assert {name: values[at] for name, values in found.items()} == pytest.approx({n: expected[n] for n in found})
