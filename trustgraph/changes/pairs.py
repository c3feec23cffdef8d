"""Statements, ratings or events that are to be written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.changes.early import EarlyNote
from trustgraph.compute.sparse import dealing_keys, pair_keys
from trustgraph.core.dates import to_seconds
from trustgraph.tables.kinds import EVIDENCE

LINK_KINDS = {"statements": ("trust", "distrust"), "ratings": ("ratings",), "events": ("events",)}
# By the ids of a pair's ends, and the ref.
EarlyNotes = Mapping[tuple[str, str, str], EarlyNote]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of one kind. A statement's value is signed, and NaN means no relationship.

    Each of the `refs` names a dealing, which counts as a pair of its own here. Empty text is no ref, or no reason.
    Without `reasons` or `verified`, a row says nothing against those of a statement that is otherwise the same.

    A pair that is older than the stored one, as `early.weigh` has it, is skipped, unless it `overrules`. `only` limits
    the write to some of the kind's relationship types. With `keeps`, a pair that is stored already stays as it is.
    One that is `fresh` follows an edit of its pair which was news, in one batch, so it is never taken for a replay.
    A revert `restores` pairs: they are written just as they are given, and it sees to their history itself.
    """

    kind: str
    sources: np.ndarray
    targets: np.ndarray
    values: np.ndarray
    times: np.ndarray
    overrules: np.ndarray | bool = False
    fresh: np.ndarray | bool = False
    only: tuple[str, ...] = ()
    keeps: bool = False
    restores: bool = False
    by: str | None = None
    refs: np.ndarray | None = None
    reasons: np.ndarray | None = None
    verified: np.ndarray | None = None

    @classmethod
    def of(cls, kind: str, frame: pd.DataFrame, ids: Mapping[str, np.ndarray]) -> "Pairs":
        """A frame of `Rows`, grouped by source. `ids` has those of its users and of its items."""
        sources, targets = (frame.iloc[:, end].cat.codes.to_numpy() for end in (0, 1))
        order = np.argsort(sources, kind="stable")
        ends = ids["user"][sources[order]], ids["user" if kind == "statements" else "item"][targets[order]]
        values = frame.iloc[:, 2].to_numpy(np.float64)[order]
        if kind == "statements":
            values[values == 0] = np.nan
        times = to_seconds(frame["time"])[order] if "time" in frame else np.full(len(order), np.nan)
        refs, reasons, verified = (frame[role].to_numpy()[order] if role in frame else None for role in EVIDENCE)
        return cls(kind, *ends, values, times, refs=refs, reasons=reasons, verified=verified)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Pairs":
        columns = {name: value[which] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **columns)  # type: ignore[arg-type]

    @property
    def target_kind(self) -> str:
        return "user" if self.kind == "statements" else "item"

    @property
    def user_ends(self) -> tuple[np.ndarray, ...]:
        return (self.sources, self.targets) if self.kind == "statements" else (self.sources,)

    @property
    def users(self) -> Iterator[str]:
        return (id for end in self.user_ends for id in pd.unique(end))

    @property
    def link_kinds(self) -> tuple[str, ...]:
        return self.only or LINK_KINDS[self.kind]

    @property
    def all_refs(self) -> np.ndarray:
        return np.full(len(self), "", object) if self.refs is None else self.refs

    @property
    def has_evidence(self) -> bool:
        return any(column is not None and any(column) for column in (self.refs, self.reasons, self.verified))

    def places_of(self, keys: np.ndarray, other_keys: np.ndarray, other_refs: np.ndarray) -> np.ndarray:
        """Which row each of some others is, or -1. `keys` are the `keys_of` these pairs' ends."""
        if not len(other_keys):
            return np.empty(0, np.int64)
        known = np.flatnonzero(keys >= 0)
        own, others = np.split(
            dealing_keys(np.append(keys[known], other_keys), np.append(self.all_refs[known], other_refs)), [len(known)]
        )
        return np.append(known, -1)[pd.Index(own).get_indexer(others)]

    def has_evidence_of(self, rows: np.ndarray | int, reasons: Any, verified: Any) -> Any:
        """Whether these rows say nothing against the given reasons, and against being so verified."""
        same_reason = self.reasons is None or self.reasons[rows] == reasons
        return same_reason & (self.verified is None or self.verified[rows] == verified)

    def values_as(self, link_kind: str) -> np.ndarray:
        """Each pair's value on a relationship of this type, and NaN where it should have none."""
        values = -self.values if link_kind == "distrust" else self.values
        return np.where(values > 0, values, np.nan) if self.kind == "statements" else values

    def notes_among(self, notes: EarlyNotes) -> dict[int, EarlyNote]:
        """Those of these pairs, by their places."""
        ends = zip(self.sources, self.targets, self.all_refs, strict=True) if notes else ()
        return {place: notes[pair] for place, pair in enumerate(ends) if pair in notes}


def keys_of(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The key of each pair of ends, and -1 where an end is -1."""
    return np.where((sources >= 0) & (targets >= 0), pair_keys(sources, targets), -1)
