"""Relationships as columns. Their ends are node numbers in the store and the replica, and else positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import pair_keys

STATEMENT, BAN, STRIKE = range(3)
# The slot of a pair's statement with no ref, and that of any dealing whose ref needn't be told from others.
NO_REF, SOME_REF = 0, 1


@dataclass(frozen=True)
class Links:
    """Relationships of one kind: their ends, their values and their times, or NaN."""

    source: np.ndarray
    target: np.ndarray
    value: np.ndarray
    time: np.ndarray

    def __getitem__(self, which: np.ndarray | slice) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """They keep the columns that the first has."""
        return type(parts[0])(*(np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])))

    @property
    def pairs(self) -> np.ndarray:
        return pair_keys(self.source, self.target)


@dataclass(frozen=True)
class Terms(Links):
    """Single statements, of which a pair's add up. One replaces another in the same `slot`, which stands for a ref."""

    verified: np.ndarray
    slot: np.ndarray


@dataclass(frozen=True)
class WordedTerms(Terms):
    """With the texts, which no replica holds. An empty one is none."""

    ref: np.ndarray
    reason: np.ndarray


@dataclass(frozen=True)
class Spans(Terms):
    """`what` stood from `since` up to `until`. A statement's value is signed, and a ban leads back to its user."""

    what: np.ndarray
    since: np.ndarray
    until: np.ndarray

    @classmethod
    def of(cls, links: Links, what: int = STATEMENT, until: np.ndarray | float = np.inf) -> "Spans":
        """They stand from their own times on, or else from the beginning."""
        size = len(links.source)
        marks = (
            (links.verified, links.slot) if isinstance(links, Terms) else (np.zeros(size, bool), slots_of([""] * size))
        )
        span = np.full(size, what, np.int8), np.nan_to_num(links.time, nan=-np.inf), np.full(size, until)
        return cls(links.source, links.target, links.value, links.time, *marks, *span)


def bans_as_spans(users: np.ndarray, since: np.ndarray, until: np.ndarray | float = np.inf) -> Spans:
    return Spans.of(Links(users, users, np.ones(len(users)), since), BAN, until)


def slots_of(refs: Sequence[str] | np.ndarray) -> np.ndarray:
    refs = np.asarray(refs, object)
    return np.where(refs == "", NO_REF, pd.util.hash_array(refs, categorize=False).view(np.int64) | 2)


NO_LINKS = Links(*np.empty((2, 0), np.int64), *np.empty((2, 0)))
NO_SPANS = Spans.of(NO_LINKS)
