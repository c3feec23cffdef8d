"""One reason for a moderator to look, and the evidence that it rests on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from trustgraph.core.dates import DAY
from trustgraph.core.sentences import Sentence

Kind = Literal["avoid", "ring", "pile_on", "changed", "pushed", "campaign"]
# Stored evidence holds these places, so a new kind comes last.
KINDS: tuple[Kind, ...] = ("avoid", "ring", "pile_on", "changed", "pushed", "campaign")
HALF_LIFE, LOOKING_BACK = 14 * DAY, 90 * DAY
# Among dated evidence, what has no date counts as if it were four weeks old.
_UNDATED = 0.25
# A ring or a sudden change is often innocent: in a replay of real weeks, they were borne out half as often.
CIRCUMSTANTIAL = 0.5
SOME_HARM, HIGH_HARM = 1, 2
# Odd, so that multiplying by it loses nothing of a hash.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# As a party, this stands for the finding's item.
ITEM = -1
NOBODY = np.empty(0, np.int64)


class Evidence(NamedTuple):
    """For each thing that a finding rests on: a digest, the party whom it speaks against, and who said or did it."""

    digests: np.ndarray
    parties: np.ndarray
    authors: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["Evidence"]) -> "Evidence":
        return cls(*map(np.concatenate, zip(cls(NOBODY, NOBODY, NOBODY), *parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Finding:
    """Users are positions. `roles` says what some did. It is open until each party of its `evidence` is decided.

    Its `suspects` are the parties against whom the evidence is one-sided. The `spared` may be victims, so no other
    finding of the case makes suspects of them. Findings that share one of their `links` make one case, and one that
    `is_side_effect` of another never gives that its name. The digests are made from the aliases of the users whose ids
    are `in_evidence`. `time` is that of the latest evidence, and `since` that at which it began. `subject` is the id
    that it is mainly about. `readings` has the facts that speak for each way to read it.
    """

    kind: Kind
    subject: str
    why: Sentence
    harm: float
    roles: dict[str, np.ndarray]
    suspects: np.ndarray
    links: np.ndarray
    evidence: Evidence
    in_evidence: np.ndarray
    time: float = np.nan
    since: float = np.nan
    spared: np.ndarray = field(default_factory=lambda: NOBODY)
    readings: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)
    is_side_effect: bool = False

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


def reminders(addresses: np.ndarray, parties: np.ndarray) -> np.ndarray:
    """For the digests of findings' addresses and of their parties. Stored, one says that a moderator saw that party."""
    return ((addresses * _MIXER + parties) * _MIXER - np.uint64(1)).view(np.int64)


def freshness(times: np.ndarray, present: float) -> np.ndarray:
    if present == -np.inf:
        return np.ones(np.shape(times))
    return np.nan_to_num(np.exp2(np.maximum(present - times, 0) / -HALF_LIFE), nan=_UNDATED)


def harm(certainty: float, reach: float) -> float:
    """How sure and how recent a finding is, from 0 to 1, times the logarithm of how many accounts it touches."""
    return float(certainty * np.log2(2 + reach))


def latest(times: np.ndarray) -> float:
    return float(np.fmax.reduce(times, initial=np.nan))


def earliest(times: np.ndarray) -> float:
    return float(np.fmin.reduce(times, initial=np.nan))
