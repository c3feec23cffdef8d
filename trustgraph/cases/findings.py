"""One reason for a moderator to look, and the evidence that it rests on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from trustgraph.core.aliases import Aliases
from trustgraph.core.dates import DAY
from trustgraph.core.ids import IdIndex
from trustgraph.core.sentences import Sentence
from trustgraph.verdicts.judge import Judge

Kind = Literal["avoid", "ring", "pile_on", "changed", "pushed"]
KINDS: tuple[Kind, ...] = ("avoid", "ring", "pile_on", "changed", "pushed")
HALF_LIFE, LOOKING_BACK = 14 * DAY, 90 * DAY
# Among dated evidence, what has no date counts as if it were four weeks old.
_UNDATED = 0.25
# Odd, so that multiplying by it loses nothing of a hash.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Finding:
    """Users are positions. `roles` says what some of them did, and an action on the whole is against the `suspects`.

    Findings that share one of their `links` make one case. `evidence` has a digest for each thing that it rests on,
    made from the aliases of the users whose ids are `in_evidence`. `time` is that of the latest, and `since` that at
    which a burst began. `subject` is the id that it is mainly about.
    """

    kind: Kind
    subject: str
    why: Sentence
    harm: float
    roles: dict[str, np.ndarray]
    suspects: np.ndarray
    links: np.ndarray
    evidence: np.ndarray
    in_evidence: np.ndarray
    time: float = np.nan
    since: float = np.nan

    @property
    def subject_kind(self) -> str:
        return "item" if self.kind == "pushed" else "user"


def ids_in_evidence(findings: Iterable[Finding]) -> dict[str, list[str]]:
    """By kind, all whose aliases a decision on these findings rests on."""
    named: dict[str, set[str]] = {"user": set(), "item": set()}
    for finding in findings:
        named["user"].update(finding.in_evidence)
        named[finding.subject_kind].add(finding.subject)
    return {kind: sorted(ids) for kind, ids in named.items()}


def digests(ids: np.ndarray) -> np.ndarray:
    """They are stored with decisions, so they must never change."""
    return pd.util.hash_array(np.asarray(ids, object), categorize=False)


def evidence_of(kind: Kind, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For the digests of some pairs' ends. Time is no part of it, so saying the same again is no news."""
    return ((sources * _MIXER + targets) * _MIXER + np.uint64(KINDS.index(kind))).view(np.int64)


def freshness(times: np.ndarray, present: float) -> np.ndarray:
    if present == -np.inf:
        return np.ones(np.shape(times))
    return np.nan_to_num(np.exp2(np.maximum(present - times, 0) / -HALF_LIFE), nan=_UNDATED)


def harm(certainty: float, reach: float) -> float:
    """How sure and how recent a finding is, from 0 to 1, times the logarithm of how many accounts it touches."""
    return float(certainty * np.log2(2 + reach))


class Scene:
    """What the searches share: a judge, and its statements as columns."""

    def __init__(self, judge: Judge, users: IdIndex, aliases: Mapping[str, Aliases]) -> None:
        self.judge, self.ids, self.community = judge, users.ids, judge.community
        self._users, self.aliases = users, aliases
        self.testimony, graph = judge.community.testimony, judge.community.graph
        self.speaker, self.time, self.present = self.testimony.speaker, self.testimony.time, self.testimony.present
        self.target = np.concatenate([graph.trust.indices, graph.distrust.indices])
        self.trusts = self.testimony.trusts(np.arange(len(self.target)))
        self.trusters = np.bincount(graph.trust.indices, minlength=graph.size)
        self.established, self.banned = self.community.established, judge.is_banned[:-1]

    @cached_property
    def digests(self) -> np.ndarray:
        return digests(self.aliases["user"].of_all(self._users))

    def evidence(self, kind: Kind, cells: np.ndarray) -> np.ndarray:
        return evidence_of(kind, self.digests[self.speaker[cells]], self.digests[self.target[cells]])

    def ends(self, cells: np.ndarray) -> np.ndarray:
        return self.ids[np.union1d(self.speaker[cells], self.target[cells])]

    def by_say(self, users: np.ndarray) -> np.ndarray:
        return users[np.lexsort((-self.community.standing[users], -self.community.say[users]))]


def latest(times: np.ndarray) -> float:
    return float(np.fmax.reduce(times, initial=np.nan))
