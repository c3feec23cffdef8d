"""Say and evidence against a slow, plain oracle."""

import numpy as np
import pytest

from tests.verdicts.oracle import CAP, DAY, SCALE, PlainCommunity
from tests.verdicts.worlds import snapshot
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import OF_COMMUNITY, OF_VIEWER, Witnesses

USERS = list("abcdefghijklmnop")
OF_WORDS = [
    f"{kind} {side}" for kind in ("words", "backing", "assured", "largest", "heard") for side in ("for", "against")
]


def quarrelsome(rng, undated):
    """b is past the budget of objections, and the last three users are much distrusted."""
    rows = []
    for a, b in ((a, b) for a in USERS for b in USERS if a != b and (a == "b" or rng.random() < 0.3)):
        sign = -1 if a == "b" or rng.random() < (0.6 if b > "m" else 0.15) else 1
        time = None if rng.random() < undated else 1e9 + DAY * rng.integers(130)
        rows.append((a, b, sign * int(rng.integers(1, 4)), time))
    return [*(row for row in rows if row[:2] != ("a", "b")), ("a", "b", 3, None)]


@pytest.mark.parametrize("seed", range(9))
def test_say_and_evidence_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    rows, anchors, banned, vetted = quarrelsome(rng, [0, 0.2, 1][seed % 3]), ["a", "c"], ["d"][: seed % 2], ["d", "e"]
    view, expected = snapshot(rows).edited(ban=banned, vet=vetted), PlainCommunity(rows, anchors, banned, vetted)
    community = Community(view.state.graph, view.users.positions(anchors), SCALE, CAP)
    assert set(view.users.ids[community.established]) == expected.established
    for name in ("standing", "credibility", "say"):
        assert getattr(community, name) == pytest.approx([getattr(expected, name)[user] for user in USERS])
    pairs = np.argwhere((rng.random((len(USERS),) * 2) < 0.12) & ~np.eye(len(USERS), dtype=bool))
    found, names = Witnesses(community).amounts(*pairs.T), [*OF_COMMUNITY, *OF_VIEWER, *OF_WORDS, "dispute"]
    for at, (a, b) in enumerate(pairs):
        amounts = expected.amounts(USERS[a], USERS[b])
        assert {name: found[name][at] for name in names} == pytest.approx({name: amounts[name] for name in names})
