"""Voices and evidence against a slow, plain oracle."""

from dataclasses import replace

import numpy as np
import pytest

from tests.verdicts.oracle import CAP, DAY, QUORUM, SCALE, PlainCommunity
from tests.verdicts.worlds import snapshot
from trustgraph.compute.sparse import pair_keys
from trustgraph.reports.calibration import Calibration
from trustgraph.snapshot.terms import with_marks
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import OF_COMMUNITY, OF_VIEWER, Witnesses

USERS = [f"u{n:02}" for n in range(44)]
OF_WORDS = ["words for", "words against", "heard for", "heard against", "largest against", "earned for", "dispute"]
CONSTANTS = Calibration(SCALE, CAP, {}, {}, {}, 0.6, 0, "time", 0, QUORUM)


def quarrelsome(rng, undated):
    """Trust gathers on the first users, and the last are much distrusted. Some speak of everyone, past any budget."""
    rows, busy = [], {1: -1, 3: 1, 20: -1, 21: -1, 22: 1, 23: 1, 24: 1, 25: 1}
    for a, b in ((a, b) for a in range(len(USERS)) for b in range(len(USERS)) if a != b):
        if a in busy or rng.random() < (0.3 if b < 10 else 0.04 if a in (0, 2) else 0.12):
            sign = busy.get(a) or (-1 if rng.random() < (0.7 if b > 38 else 0.1) else 1)
            time = None if rng.random() < undated else 1e9 + DAY * rng.integers(160)
            rows.append((USERS[a], USERS[b], sign * int(rng.integers(1, 4)), time))
    return [
        *(row for row in rows if row[0] != "u00" or row[1] not in ("u01", "u03")),
        *(("u00", user, 3, None) for user in ("u01", "u03")),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_voices_and_evidence_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    rows, anchors, banned = quarrelsome(rng, [0, 0.2, 1][seed % 3]), ["u00", "u02"], ["u04"][: seed % 2]
    vetted, kept = ["u04", "u30"], ["u04", "u11", "u12", "u43"]
    marked = {mark: {row[:2] for row in rows if rng.random() < seed // 2 % 2 * 0.2} for mark in ("verified", "struck")}
    expected = PlainCommunity(rows, anchors, banned, vetted, kept, **marked)
    view = snapshot(rows).edited(ban=banned, vet=vetted)
    graph = replace(view.state.graph, introducers=view.users.positions(kept))
    for mark, pairs in marked.items():
        ends = view.users.positions([user for pair in pairs for user in pair]).reshape(-1, 2).T
        graph = with_marks(graph, mark, pair_keys(*ends), True)
    community = Community(graph, view.users.positions(anchors), CONSTANTS)
    assert set(view.users.ids[community.established]) == expected.established
    assert set(view.users.ids[community.is_introducer]) == expected.introducers
    assert sum(map(bool, expected.lenders.values())) > 10
    for name in ("standing", "credibility", "say"):
        assert getattr(community, name) == pytest.approx([getattr(expected, name)[user] for user in USERS], abs=1e-7)
    pairs = np.argwhere((rng.random((len(USERS),) * 2) < 0.02) & ~np.eye(len(USERS), dtype=bool))
    found, names = Witnesses.of(community).amounts(*pairs.T), [*OF_COMMUNITY, *OF_VIEWER, *OF_WORDS]
    for at, (a, b) in enumerate(pairs):
        amounts = expected.amounts(USERS[a], USERS[b])
        wanted = pytest.approx({name: amounts[name] for name in names}, abs=1e-7)
        assert {name: found[name][at] for name in names} == wanted
