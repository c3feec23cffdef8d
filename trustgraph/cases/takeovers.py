"""Established accounts that act as one would that has been taken over, or bought."""

from collections.abc import Iterator

import numpy as np

from trustgraph.cases.bursts import LEAST_BURST, find_bursts
from trustgraph.cases.findings import CIRCUMSTANTIAL, LOOKING_BACK, Finding, earliest, freshness, harm, latest
from trustgraph.cases.scene import Scene
from trustgraph.core.dates import DAY
from trustgraph.core.sentences import User, within
from trustgraph.core.words import counted

_SPAN, _SILENCE, _MONTH = 2 * DAY, 365 * DAY, 365 * DAY / 12
# A burst is this many times the usual size. An account needs a past of this length to have a usual.
_UNUSUAL, _LEAST_PAST = 4, 14 * DAY
# A member who comes back to praise a trade or two is no news. An objection counts as this many vouches.
_LEAST_AFTER_WAKING = 3


def changed(scene: Scene) -> Iterator[Finding]:
    """At most one finding on each account."""
    found, gates = set(), scene.gates
    for search in (_woken, _bursting):
        for user, cells, words, certainty in search(scene):
            if user in found:
                continue
            found.add(user)
            time = latest(scene.time[cells])
            vouched, way_in = scene.target[cells[scene.trusts[cells]]], gates.sets[gates.of[user]] | {user}
            let_in = [one for one in vouched if way_in & gates.sets[gates.of[one]]]
            yield Finding(
                "changed",
                scene.ids[user],
                (User(scene.ids[user]), f", an established member, {words}."),
                harm(
                    CIRCUMSTANTIAL * freshness(np.array(time), scene.present) * certainty,
                    len(cells) + scene.trusters[user],
                ),
                {"changed suddenly": np.array([user])},
                suspects=np.array([user]),
                links=np.array([*let_in, user]),
                evidence=scene.evidence("changed", cells, scene.speaker),
                in_evidence=scene.ends(cells),
                time=time,
                since=earliest(scene.time[cells]),
            )


def _woken(scene: Scene) -> Iterator[tuple[int, np.ndarray, str, float]]:
    """Silence is counted from their last statement, or else from when they were first spoken of."""
    own = np.flatnonzero(scene.established[scene.speaker] & ~np.isnan(scene.time))
    own = own[np.lexsort((scene.time[own], scene.speaker[own]))]
    speakers, times = scene.speaker[own], scene.time[own]
    before = np.where(np.diff(speakers, prepend=-1) == 0, np.roll(times, 1), scene.first_seen[speakers])
    woke = (times - before >= _SILENCE) & np.isfinite(before) & (times >= scene.present - LOOKING_BACK)
    for start in np.flatnonzero(woke):
        cells = own[start : np.searchsorted(speakers, speakers[start], side="right")]
        objections, vouches = np.bincount(scene.trusts[cells], minlength=2).tolist()
        if (size := vouches + _LEAST_AFTER_WAKING * objections) >= _LEAST_AFTER_WAKING:
            deeds = {"distrusted": objections, "vouched for": vouches}
            done = " and ".join(f"{verb} {counted(count, 'account')}" for verb, count in deeds.items() if count)
            silence = f"spoke again after {(times[start] - before[start]) // _MONTH:.0f} months of silence"
            yield int(speakers[start]), cells, f"{silence}, and {done}", size / (size + 2 * LEAST_BURST)


def _bursting(scene: Scene) -> Iterator[tuple[int, np.ndarray, str, float]]:
    """Far more at once than they ever did."""
    own = scene.established[scene.speaker]
    behaviours = {
        "distrusted {:,} accounts": own & ~scene.trusts,
        "vouched for {:,} accounts that aren't established": own & scene.trusts & ~scene.established[scene.target],
        "vouched for {:,} accounts": own & scene.trusts,
    }
    for words, mask in behaviours.items():
        rows = np.flatnonzero(mask)
        for burst in find_bursts(scene.speaker[rows], scene.time[rows], _SPAN, scene.present):
            user, size = burst.owner, len(burst.rows)
            if size >= _UNUSUAL * burst.usual and scene.first_seen[user] <= burst.start - _LEAST_PAST:
                before = f"about {burst.usual:.0f} was usual for them" if burst.usual else "they had not done so before"
                deed = f"{words.format(size)} {within(burst.end - burst.start)}; {before}"
                yield user, rows[burst.rows], deed, (size - burst.usual) / (size + LEAST_BURST)
