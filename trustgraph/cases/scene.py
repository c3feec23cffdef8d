"""What the searches share: a judge, and its statements as columns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from trustgraph.cases.findings import Evidence, Kind, digests, evidence_of
from trustgraph.core.aliases import Aliases
from trustgraph.core.ids import IdIndex
from trustgraph.verdicts.gates import Gates
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.voices import VERIFIED

# An account is well regarded if the say for it is this much, and so many times the say against.
WELL_REGARDED, _PRAISE_PER_OBJECTION = 1, 3


def is_well_regarded(praise: np.ndarray, against: np.ndarray) -> np.ndarray:
    return praise >= np.maximum(WELL_REGARDED, _PRAISE_PER_OBJECTION * against)


class Scene:
    """A *cell* is a statement's place. Its `weight`, the say behind it, adds up to `praise` and `against`."""

    def __init__(self, judge: Judge, users: IdIndex, aliases: Mapping[str, Aliases]) -> None:
        self.judge, self.ids, self.community = judge, users.ids, judge.community
        self._users, self.aliases = users, aliases
        self.testimony, graph = judge.community.testimony, judge.community.graph
        self.speaker, self.time, self.present = self.testimony.speaker, self.testimony.time, self.testimony.present
        self.target = np.concatenate([graph.trust.indices, graph.distrust.indices])
        self.trusts = self.testimony.trusts(np.arange(len(self.target)))
        self.trusters = np.bincount(graph.trust.indices, minlength=graph.size)
        self.established, self.say = self.community.established, self.community.say
        self.weight = np.maximum(self.say[self.speaker], VERIFIED * self.testimony.verified)
        self.against, self.praise = np.bincount(
            self.trusts * graph.size + self.target, self.weight, 2 * graph.size
        ).reshape(2, -1)
        self.struck = np.zeros(len(self.target), bool)

    def before_decisions(self) -> "Scene":
        """As if nobody were banned and nothing struck. Else deciding a part of a finding could hide the rest."""
        graph = self.judge.graph
        if not (struck := graph.marked("struck", "distrust")).any() and not len(graph.banned):
            return self
        marks = {name: cells for name, cells in graph.marks.items() if name != "struck"}
        judge = Judge(
            replace(graph, banned=graph.banned[:0], marks=marks), self.community.anchors, self.judge.calibration
        )
        scene = Scene(judge, self._users, self.aliases)
        scene.struck[graph.trust.nnz :], scene.digests = struck, self.digests
        return scene

    @cached_property
    def digests(self) -> np.ndarray:
        return digests(self.aliases["user"].of_all(self._users))

    @cached_property
    def gates(self) -> Gates:
        return Gates(self.community)

    @cached_property
    def first_seen(self) -> np.ndarray:
        """-inf for those who have an undated statement, as that counts as the oldest."""
        first, time = np.full(len(self.ids), np.inf), np.fmax(self.time, -np.inf)
        for end in (self.speaker, self.target):
            np.minimum.at(first, end, time)
        return first

    def evidence(self, kind: Kind, cells: np.ndarray, parties: np.ndarray) -> Evidence:
        """`parties` is the column `speaker` or `target`."""
        authors, targets = self.speaker[cells], self.target[cells]
        return Evidence(evidence_of(kind, self.digests[authors], self.digests[targets]), parties[cells], authors)

    def ends(self, cells: np.ndarray) -> np.ndarray:
        return self.ids[np.union1d(self.speaker[cells], self.target[cells])]

    def by_say(self, users: np.ndarray) -> np.ndarray:
        return users[np.lexsort((-self.community.standing[users], -self.say[users]))]
