"""Findings on the avoided, and on rings."""

from collections.abc import Iterator

import numpy as np

from trustgraph.cases.findings import CIRCUMSTANTIAL, Evidence, Finding, evidence_of, freshness, harm, latest
from trustgraph.cases.scene import Scene
from trustgraph.compute.sparse import row_cells
from trustgraph.core.sentences import Sentence, User, listed
from trustgraph.core.words import counted
from trustgraph.verdicts.rings import find_rings

# Groups below this are mostly friends who trade with each other.
_LEAST_SUSPICION = 1.5
_MOST_GATEKEEPERS, _LEAST_GATEKEEPER_SAY = 3, 0.05


def avoided(scene: Scene, among: np.ndarray) -> Iterator[Finding]:
    """Those in the mask whose verdict is `avoid`, the more urgent the more lately they were objected to."""
    judge, trust = scene.judge, scene.community.graph.trust
    is_avoided = (judge.everyone["verdict"] == "avoid").to_numpy() & among
    if not is_avoided.any():
        return
    users, mutual = np.flatnonzero(is_avoided), trust.multiply(trust.T).tocsr()
    (cells, owner), counts = scene.testimony.about(users), judge.witnesses.of_community(users).counts
    heard = np.flatnonzero(~scene.trusts[cells] & (counts > 0))
    heard = heard[np.lexsort((-scene.community.standing[scene.speaker[cells[heard]]], -counts[heard], owner[heard]))]
    lately = np.bincount(owner[heard], counts[heard] * freshness(scene.time[cells[heard]], scene.present), len(users))
    parts = np.split(cells[heard], np.searchsorted(owner[heard], np.arange(1, len(users))))
    for user, recent, objections in zip(users.tolist(), lately, parts, strict=False):
        # Anybody can make accounts that object, so those are neither named nor news.
        if (established := scene.established[scene.speaker[objections]]).any():
            objections = objections[established]
        name, fans, partners = scene.ids[user], int(scene.trusters[user]), row_cells(mutual, user)[0]
        vouch = "vouches" if fans == 1 else "vouch"
        exposed = f"{counted(fans, 'account')} still {vouch}" if fans else "nobody vouches"
        objectors = listed(scene.ids[scene.speaker[objections[:3]]], len(objections))
        yield Finding(
            "avoid",
            name,
            ("Members are told to avoid ", User(name), ", who is distrusted by ", *objectors, f"; {exposed} for them."),
            harm(recent / (recent + 0.5), fans),
            {"to be avoided": np.array([user])},
            suspects=np.array([user]),
            links=np.append(partners[is_avoided[partners]], user),
            evidence=scene.evidence("avoid", objections, scene.target),
            in_evidence=scene.ends(objections),
            time=latest(scene.time[objections]),
        )


def in_rings(scene: Scene) -> Iterator[Finding]:
    """Each ring, with the members whose trust gives it most of the say that it has."""
    say, rings = (
        scene.community.repute,
        find_rings(scene.community, scene.judge.everyone["verdict"].to_numpy(), scene.gates),
    )
    for ring in (ring for ring in rings if ring.suspicion >= _LEAST_SUSPICION):
        members, cells = scene.by_say(ring.members), scene.testimony.about(ring.members)[0]
        from_inside, praise = np.isin(scene.speaker[cells], members), cells[scene.trusts[cells]]
        entering = cells[scene.trusts[cells] & ~from_inside & (say[scene.speaker[cells]] >= _LEAST_GATEKEEPER_SAY)]
        outsiders, times = np.unique(scene.speaker[entering], return_counts=True)
        gatekeepers = outsiders[np.argsort(-say[outsiders] * times, kind="stable")]
        deed: Sentence = (f" vouch for each other {ring.inside:,} times, and ",)
        if len(ring.gates):
            gatekeepers = scene.by_say(ring.gates)
            deed = " are known to the community only through ", *listed(scene.ids[gatekeepers])
        elif len(gatekeepers):
            deed += (*listed(scene.ids[gatekeepers]), " let them in")
        else:
            deed += ("no trusted member vouches for any of them",)
        fresh = max(
            np.quantile(freshness(scene.time[some], scene.present), 0.75) for some in (praise, entering) if len(some)
        )
        own = scene.digests[members]
        yield Finding(
            "ring",
            scene.ids[ring.members[0]],
            (*listed(scene.ids[members]), *deed, "."),
            harm(
                CIRCUMSTANTIAL * fresh * ring.suspicion / (ring.suspicion + 2), len(members) + 10 * say[members].sum()
            ),
            {"in the ring": members, "let the ring in": gatekeepers[:_MOST_GATEKEEPERS]},
            # A cheat's buyers are known only through him too, and they complain of him.
            suspects=members[~np.isin(members, scene.speaker[cells[from_inside & ~scene.trusts[cells]]])],
            # One who lets a ring in may be anybody's friend, so only a sole way in joins other findings.
            links=np.append(members, gatekeepers if len(gatekeepers) == 1 else members[:0]),
            evidence=Evidence.joined(
                [
                    Evidence(evidence_of("ring", own, own), members, members),
                    scene.evidence("ring", entering, scene.target),
                ]
            ),
            in_evidence=scene.ids[np.union1d(members, scene.speaker[entering])],
            time=latest(scene.time[praise]),
        )
