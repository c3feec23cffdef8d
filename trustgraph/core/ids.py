"""Users' own ids, and their positions in a matrix."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from trustgraph.core.errors import InputError, LimitError, UnknownIdError, some_of

Id = str | int
Ids: TypeAlias = Id | Iterable[Any]

# At four bytes a character, this stays under the 8 KB key that Neo4j can index.
MAX_ID_LENGTH = 1000
# A composed character stands for at most four others.
_LONGEST_SPELLING = 4 * MAX_ID_LENGTH
NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def as_id(value: object) -> str:
    """An id as text: `7` means `"7"`."""
    if is_id(text := as_text(value)):
        return text
    if not text or NOT_TEXT.search(text):
        raise InputError(f"{text!r:.80} is not an id: it is empty, or holds a NUL or bytes that aren't UTF-8.")
    raise LimitError(f"An id is longer than the limit of {MAX_ID_LENGTH:,} characters, as it would be stored (NFC).")


def is_id(text: str) -> bool:
    """The one rule for ids, whether they are given or read. Composing can lengthen text, as well as shorten it."""
    if text.isascii():
        return 0 < len(text) <= MAX_ID_LENGTH and "\0" not in text
    return len(text) <= _LONGEST_SPELLING and len(composed(text)) <= MAX_ID_LENGTH and not NOT_TEXT.search(text)


def as_text(value: object) -> str:
    """`as_id` without the rule, for finding what may have been stored against it."""
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise InputError(f"{value!r} is not an id: give text or a whole number.")
    return str(value)


def as_ids(values: Id | Iterable[Any]) -> list[str]:
    """One id or many, as a list of text."""
    return [as_id(value) for value in _one_or_many(values)]


def _one_or_many(values: Id | Iterable[Any]) -> Iterable[Any]:
    return [values] if isinstance(values, str | bytes) or not isinstance(values, Iterable) else values


def composed(id: str) -> str:
    """The spelling under which a new id is stored. Zoë is one id, whether the ë came as one character or as two."""
    return unicodedata.normalize("NFC", id)


def unpadded(typed: str) -> str:
    """Without the spaces and invisible marks that come along with a pasted id."""
    return typed.strip().strip("\u200b\u200e\u200f\ufeff").strip() or typed


def containing(ids: Iterable[str], typed: str) -> list[str]:
    """The ids with this text in them, in any letter case and spelling of accents. The closest comes first."""

    def folded(text: str) -> str:
        return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text.casefold())

    wanted = folded(bare := unpadded(typed))
    return sorted((id for id in ids if wanted in folded(id)), key=lambda id: (id != typed, id != bare, len(id)))


def unknown_ids(kind: str, ids: Iterable[str]) -> UnknownIdError:
    return UnknownIdError(f"There is no {kind} {some_of(list(dict.fromkeys(ids)))}.")


class IdIndex:
    """Distinct ids in a fixed order. `index.ids[position]` is an id; `index.positions(ids)` goes back."""

    def __init__(self, ids: Iterable[str], kind: str = "user") -> None:
        self.kind = kind
        self.ids: np.ndarray = np.asarray(ids if isinstance(ids, np.ndarray) else list(ids), dtype=object)
        self._lookup = pd.Index(self.ids, dtype=object)

    @classmethod
    def sorted(cls, ids: Iterable[str], kind: str = "user") -> "IdIndex":
        """Make an index in code point order, which is how ties are broken everywhere.

        Args:
            ids: The ids.
            kind: "user" or "item", for messages.

        Returns:
            An index of the distinct ids.
        """
        return cls(sorted(set(ids)), kind)

    def find(self, ids: Any) -> np.ndarray:
        """Look up ids, spelled exactly.

        Args:
            ids: The ids.

        Returns:
            Their positions, with -1 for each unknown one.
        """
        if ids is self.ids:
            return np.arange(len(ids))
        return self._lookup.get_indexer(pd.Index(ids, dtype=object))

    def prepare_for_threads(self) -> None:
        """Build the lookup table now. pandas builds it on first use, which threads can't share.

        :meta private:
        """
        self.find(self.ids[:1])

    def match(self, ids: Any) -> np.ndarray:
        """Look up ids from outside, whose accents may be in other bytes.

        Args:
            ids: The ids.

        Returns:
            Their positions, with -1 for each unknown one.
        """
        found = self.find(ids)
        for at in np.flatnonzero(found < 0).tolist():
            if not ids[at].isascii():
                found[at] = self._by_composed.get(composed(ids[at]), -1)
        return found

    @cached_property
    def _by_composed(self) -> dict[str, int]:
        return {composed(id): at for at, id in enumerate(self.ids) if not id.isascii()}

    def positions(self, ids: Id | Iterable[Any]) -> np.ndarray:
        """Look up one id or many.

        Args:
            ids: The ids.

        Returns:
            Their positions.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        texts = [as_text(id) for id in _one_or_many(ids)]
        found = self.match(texts)
        if (found < 0).any():
            raise unknown_ids(self.kind, (as_id(text) for text, at in zip(texts, found, strict=True) if at < 0))
        return found

    def merged(self, other: "IdIndex") -> "IdIndex":
        """Join two indexes.

        Args:
            other: Another index.

        Returns:
            This index, or a sorted one that also has the other's ids.
        """
        unseen = other.ids[self.match(other.ids) < 0]
        return IdIndex(sorted([*self.ids, *unseen]), self.kind) if len(unseen) else self

    def position(self, id: Id) -> int:
        """Look up one id.

        Args:
            id: The id.

        Returns:
            Its position.

        Raises:
            UnknownIdError: If an id isn't there.
        """
        return int(self.positions([id])[0])

    def __contains__(self, id: object) -> bool:
        return bool(self.match([as_text(id)])[0] >= 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IdIndex) and np.array_equal(self.ids, other.ids)

    def __repr__(self) -> str:
        return f"IdIndex({len(self):,} {self.kind}s)"
