"""Many objections at once to one account. It may be a mob, or he may just have cheated."""

from collections.abc import Iterator

import numpy as np

from trustgraph.cases.bursts import LEAST_BURST, find_bursts
from trustgraph.cases.findings import NOBODY, Finding, freshness, harm
from trustgraph.cases.scene import Scene, is_well_regarded
from trustgraph.core.dates import DAY
from trustgraph.core.sentences import Sentence, User, listed, within
from trustgraph.core.words import counted

_SPAN, _NEW = 7 * DAY, 30 * DAY
# Evidence is one-sided if it holds for this share of the crowd.
_MOST = 2 / 3


def piled_on(scene: Scene) -> Iterator[Finding]:
    objections, any_verified = np.flatnonzero(~scene.trusts), bool(scene.testimony.verified.any())
    for burst in find_bursts(scene.target[objections], scene.time[objections], _SPAN, scene.present):
        user, cells = np.array([burst.owner]), objections[burst.rows]
        # Else one throwaway account could make a pile-on of four old objections.
        if np.bincount(scene.established[scene.speaker[cells]]).max() < LEAST_BURST:
            continue
        earlier = (about := scene.testimony.about(user)[0])[~(scene.time[about] >= burst.start)]
        against, praise = np.bincount(scene.trusts[earlier], scene.weight[earlier], 2)
        crowd, name, fans = _Crowd(scene, burst.owner, cells), scene.ids[burst.owner], int(scene.trusts[earlier].sum())
        if crowd.is_a_mob():
            suspects = scene.by_say(crowd.users[crowd.let_in_together])
            evidence = scene.evidence("pile_on", cells[crowd.let_in_together], scene.speaker)
            reading = "It looks like a mob."
        else:
            suspects = user if crowd.are_witnesses(any_verified) else NOBODY
            evidence = scene.evidence("pile_on", cells[~scene.struck[cells]], scene.target)
            reading = "It looks like a fresh cheat." if len(suspects) else "It may be a mob, or a fresh cheat."
        after = f", after {fans:,} had vouched for them" if fans else ""
        yield Finding(
            "pile_on",
            name,
            (
                f"{len(cells):,} accounts distrusted ",
                User(name),
                f" {within(burst.end - burst.start)}{after}. {reading}",
            ),
            harm(freshness(np.array(burst.end), scene.present) * len(cells) / (len(cells) + 3), fans + len(cells)),
            {"the target": user, "piled on": scene.by_say(crowd.users)},
            suspects=suspects,
            links=np.union1d(suspects, user),
            evidence=evidence,
            in_evidence=scene.ends(cells),
            time=burst.end,
            since=burst.start,
            spared=user if burst.owner not in suspects and is_well_regarded(praise, against) else NOBODY,
            readings=crowd.readings(),
        )


class _Crowd:
    """What tells a mob from a cheat's victims, as masks of the objectors."""

    def __init__(self, scene: Scene, target: int, cells: np.ndarray) -> None:
        self._scene, self.users, gates = scene, scene.speaker[cells], scene.gates
        self.verified, self.has_voice = scene.testimony.verified[cells], scene.say[self.users] > 0
        self.is_new = scene.first_seen[self.users] > scene.time[cells] - _NEW
        # A seller lets his own buyers in.
        way_in = gates.of[self.users] * [target not in gates.sets[place] for place in gates.of[self.users]]
        way_in[way_in == gates.of[target]] = 0
        self._way_in = int(np.bincount(way_in, way_in > 0).argmax())
        self.let_in_together = (way_in == self._way_in) & (way_in > 0) & ((way_in == self._way_in).sum() > 1)

    def is_a_mob(self) -> bool:
        """A member who greets every newcomer has let in far more than this crowd."""
        together, all_behind = self.let_in_together.sum(), self._scene.gates.holders[self._way_in]
        return bool(together >= max(_MOST * len(self.users), all_behind / 4) and not self.verified.any())

    def are_witnesses(self, any_verified: bool) -> bool:
        """Where the application verifies dealings, they must be verified too."""
        sound = self.has_voice & ~self.is_new & (self.verified | (not any_verified))
        apart = (sound & ~self.let_in_together).sum() + (sound & self.let_in_together).any()
        return bool(apart >= max(LEAST_BURST, _MOST * len(self.users)))

    def readings(self) -> dict[str, list[Sentence]]:
        scene, users = self._scene, self.users
        lenders = len(np.unique(scene.community.voices.lenders[users].indices))
        borrows = self.has_voice & ~scene.community.voices.has_own_voice[users]
        gates = listed(scene.ids[sorted(scene.gates.sets[self._way_in])].tolist())
        facts: dict[str, list[tuple[np.ndarray, Sentence]]] = {
            "mob": [
                (~self.verified, ("had no verified dealing with them",)),
                (self.is_new, ("had been here for under a month",)),
                (~scene.gates.reached[users], ("had no trust from anyone whom the community knows",)),
                (self.let_in_together, ("came in only through ", *gates)),
            ],
            "cheat": [
                (~self.let_in_together, ("weren't let in together, and could be real buyers",)),
                (self.verified, ("complained of a verified dealing",)),
                (~self.is_new, ("had been here for over a month",)),
                (self.has_voice & ~borrows, ("had a voice of their own",)),
                (borrows & ~self.let_in_together, (f"borrowed a voice, from {counted(lenders, 'lender')} in all",)),
            ],
        }
        return {
            reading: [(f"{mask.sum():,} of the {len(users):,} ", *words, ".") for mask, words in own if mask.any()]
            for reading, own in facts.items()
        }
