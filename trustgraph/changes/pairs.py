"""Statements, ratings or events that are to be written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trustgraph.changes.early import EarlyNote

LINK_KINDS = {"statements": ("trust", "distrust"), "ratings": ("ratings",), "events": ("events",)}
# By the ids of a pair's ends.
EarlyNotes = Mapping[tuple[str, str], EarlyNote]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of one kind. A statement's value is signed, and NaN means no relationship.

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

    def values_as(self, link_kind: str) -> np.ndarray:
        """Each pair's value on a relationship of this type, and NaN where it should have none."""
        values = -self.values if link_kind == "distrust" else self.values
        return np.where(values > 0, values, np.nan) if self.kind == "statements" else values

    def notes_among(self, notes: EarlyNotes) -> dict[int, EarlyNote]:
        """Those of these pairs, by their places."""
        ends = zip(self.sources, self.targets, strict=True) if notes else ()
        return {place: notes[pair] for place, pair in enumerate(ends) if pair in notes}
