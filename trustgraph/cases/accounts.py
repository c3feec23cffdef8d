"""Findings on accounts: the avoided, rings, pile-ons, and sudden changes."""

from collections.abc import Iterator

import numpy as np

from trustgraph.cases.bursts import LEAST_BURST, find_bursts
from trustgraph.cases.findings import Finding, Scene, evidence_of, freshness, harm, latest
from trustgraph.compute.sparse import row_cells
from trustgraph.core.dates import DAY
from trustgraph.core.sentences import Sentence, User, listed, within
from trustgraph.core.words import counted
from trustgraph.verdicts.rings import Ring

_PILE_ON_SPAN, _CHANGE_SPAN = 7 * DAY, 2 * DAY
# A burst is this many times the usual size. An account needs a past of this length to have a usual.
_UNUSUAL, _LEAST_PAST = 4, 14 * DAY
# An account was well regarded if the say for it was this much, and so many times the say against.
_WELL_REGARDED, _PRAISE_PER_OBJECTION = 1, 3
# Groups below this are mostly friends who trade with each other.
_LEAST_SUSPICION = 1.5
_MOST_GATEKEEPERS, _LEAST_GATEKEEPER_SAY = 3, 0.05


def avoided(scene: Scene) -> Iterator[Finding]:
    """Those whose verdict is `avoid`, the more urgent the more lately they were objected to."""
    judge, trust = scene.judge, scene.community.graph.trust
    is_avoided = (judge.everyone["verdict"] == "avoid").to_numpy() & ~scene.banned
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
            evidence=scene.evidence("avoid", objections),
            in_evidence=scene.ends(objections),
            time=latest(scene.time[objections]),
        )


def in_rings(scene: Scene, rings: list[Ring]) -> Iterator[Finding]:
    """Each ring, with the members whose trust gives it most of the say that it has."""
    say = scene.community.repute
    for ring in (ring for ring in rings if ring.suspicion >= _LEAST_SUSPICION):
        members, cells = scene.by_say(ring.members), scene.testimony.about(ring.members)[0]
        praise = cells[scene.trusts[cells]]
        inside = np.isin(scene.speaker[praise], members)
        entering = praise[~inside & (say[scene.speaker[praise]] >= _LEAST_GATEKEEPER_SAY)]
        outsiders, times = np.unique(scene.speaker[entering], return_counts=True)
        gatekeepers = outsiders[np.argsort(-say[outsiders] * times, kind="stable")]
        way_in: Sentence = ("no trusted member vouches for any of them",)
        if len(gatekeepers):
            way_in = (*listed(scene.ids[gatekeepers]), " let them in")
        fresh = max(
            np.quantile(freshness(scene.time[some], scene.present), 0.75) for some in (praise, entering) if len(some)
        )
        own = scene.digests[members]
        yield Finding(
            "ring",
            scene.ids[ring.members[0]],
            (*listed(scene.ids[members]), f" vouch for each other {ring.inside:,} times, and ", *way_in, "."),
            harm(fresh * ring.suspicion / (ring.suspicion + 2), len(members) + 10 * say[members].sum()),
            {"in the ring": members, "let the ring in": gatekeepers[:_MOST_GATEKEEPERS]},
            suspects=members,
            # One who lets a ring in may be anybody's friend, so only a sole way in joins other findings.
            links=np.append(members, gatekeepers if len(gatekeepers) == 1 else members[:0]),
            evidence=np.append(evidence_of("ring", own, own), scene.evidence("ring", entering)),
            in_evidence=scene.ids[np.union1d(members, scene.speaker[entering])],
            time=latest(scene.time[praise]),
        )


def piled_on(scene: Scene) -> Iterator[Finding]:
    """Many objections at once to someone who was well regarded. It may be a mob, or he may just have cheated."""
    objections, say = np.flatnonzero(~scene.trusts), scene.community.say
    for burst in find_bursts(scene.target[objections], scene.time[objections], _PILE_ON_SPAN, scene.present):
        user, cells = burst.owner, objections[burst.rows]
        earlier = (about := scene.testimony.about(np.array([user]))[0])[~(scene.time[about] >= burst.start)]
        against, praise = np.bincount(scene.trusts[earlier], say[scene.speaker[earlier]], 2)
        if scene.banned[user] or praise < max(_WELL_REGARDED, _PRAISE_PER_OBJECTION * against):
            continue
        crowd = scene.by_say(scene.speaker[cells])
        unproven, fans = crowd[~scene.established[crowd]], int(scene.trusts[earlier].sum())
        # Else a cheat could pass for a victim, by adding a fake or two to his objectors.
        if max(proven := len(crowd) - len(unproven), len(unproven)) < LEAST_BURST:
            continue
        who = {0: "None of them is", 1: "One of them is", len(crowd): "All of them are"}.get(
            proven, f"{proven:,} of them are"
        )
        yield Finding(
            "pile_on",
            scene.ids[user],
            (
                f"{len(crowd):,} accounts distrusted ",
                User(scene.ids[user]),
                f" {within(burst.end - burst.start)}, after {fans:,} had vouched for them. {who} established.",
            ),
            harm(freshness(np.array(burst.end), scene.present) * len(crowd) / (len(crowd) + 3), fans + len(crowd)),
            {"piled on": crowd, "the target": np.array([user])},
            suspects=unproven if 2 * len(unproven) > len(crowd) else crowd[:0],
            links=np.append(unproven, user),
            evidence=scene.evidence("pile_on", cells),
            in_evidence=scene.ends(cells),
            time=burst.end,
            since=burst.start,
        )


def changed(scene: Scene) -> Iterator[Finding]:
    """An established account that does far more at once than it ever did, as one that is taken over would."""
    first_seen = np.full(len(scene.ids), np.nan)
    for end in (scene.speaker, scene.target):
        np.fmin.at(first_seen, end, scene.time)
    own = scene.established[scene.speaker]
    behaviours = {
        "distrusted {:,} accounts": own & ~scene.trusts,
        "vouched for {:,} accounts that aren't established": own & scene.trusts & ~scene.established[scene.target],
        "vouched for {:,} accounts": own & scene.trusts,
    }
    found = set()
    for words, mask in behaviours.items():
        rows = np.flatnonzero(mask)
        for burst in find_bursts(scene.speaker[rows], scene.time[rows], _CHANGE_SPAN, scene.present):
            user, cells, size = burst.owner, rows[burst.rows], len(burst.rows)
            if user in found or size < _UNUSUAL * burst.usual or first_seen[user] > burst.start - _LEAST_PAST:
                continue
            found.add(user)
            before = f"about {burst.usual:.0f} was usual for them" if burst.usual else "they had not done so before"
            certainty = (size - burst.usual) / (size + LEAST_BURST)
            yield Finding(
                "changed",
                scene.ids[user],
                (
                    User(scene.ids[user]),
                    f", an established member, {words.format(size)} {within(burst.end - burst.start)}; {before}.",
                ),
                harm(freshness(np.array(burst.end), scene.present) * certainty, size + scene.trusters[user]),
                {"changed suddenly": np.array([user])},
                suspects=np.array([user]),
                links=np.append(scene.target[cells], user),
                evidence=scene.evidence("changed", cells),
                in_evidence=scene.ends(cells),
                time=burst.end,
                since=burst.start,
            )
