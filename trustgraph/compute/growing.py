"""Arrays and rows that take additions without a copy of what they hold. Every earlier version stays as it was."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_of_spans

NONE = np.empty(0, np.int64)


def capacity_for(cells: int) -> int:
    return cells + cells // 2


@dataclass(eq=False)
class _Room:
    """The columns that versions share, of which so many cells are `filled`."""

    columns: list[np.ndarray]
    filled: int
    lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def for_more(cls, columns: list[np.ndarray], more: int) -> "_Room":
        """With a copy of these."""
        filled = len(columns[0])
        room = cls([np.empty(capacity_for(filled) + 2 * more, column.dtype) for column in columns], filled)
        for shared, column in zip(room.columns, columns, strict=True):
            shared[:filled] = column
        return room

    def claim(self, count: int) -> int | None:
        """Where so many cells may go."""
        with self.lock:
            if self.filled + count > len(self.columns[0]):
                return None
            self.filled += count
            return self.filled - count


class Growing:
    """Versions share one room, and the longest may write behind its end. Only one thread may add."""

    def __init__(self, values: np.ndarray, room: _Room | None = None) -> None:
        self.values, self._room = values, room

    def plus(self, more: np.ndarray) -> "Growing":
        room, start, end = self._room, len(self.values), len(self.values) + len(more)
        if room is None or room.filled != start or room.claim(len(more)) is None:
            room = _Room.for_more([self.values], len(more))
            room.claim(len(more))
        room.columns[0][start:end] = more
        return Growing(room.columns[0][:end], room)


class RowStore:
    """Row `r` has the cells from `spans[r, 0]` up to `spans[r, 1]` of each column. Any thread may make a new version.

    A store that runs out of room moves its cells, so read `arrays` once for spans and columns that belong together.
    """

    def __init__(self, spans: np.ndarray, *columns: np.ndarray, room: _Room | None = None) -> None:
        self.held = (spans, *columns), room

    @classmethod
    def of(cls, starts: np.ndarray, *columns: np.ndarray) -> "RowStore":
        return cls(np.column_stack([starts[:-1], starts[1:]]).astype(np.uint32), *columns)

    @classmethod
    def in_room(cls, spans: np.ndarray, columns: list[np.ndarray], filled: int) -> "RowStore":
        """The columns' cells after the `filled` ones are free."""
        return cls(spans, *(column[:filled] for column in columns), room=_Room(columns, filled))

    @classmethod
    def pattern_of(cls, matrix: csr_array) -> "RowStore":
        return cls.of(matrix.indptr, matrix.indices.astype(np.int32, copy=False))

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """For a kernel: the spans, and then the columns."""
        return self.held[0]

    def __len__(self) -> int:
        return len(self.arrays[0])

    def counts(self, rows: np.ndarray) -> np.ndarray:
        spans = self.arrays[0].take(rows, axis=0)
        return (spans[:, 1] - spans[:, 0]).astype(np.int64)

    def take(self, rows: np.ndarray, columns: int | None = None) -> tuple[np.ndarray, ...]:
        """For each cell of these rows, its row, and then its values in all columns or the first so many."""
        spans, *values = self.arrays
        cells, owner = _cells(spans.take(rows, axis=0))
        return rows[owner], *(column[cells] for column in values[:columns])

    def unlike(self, earlier: "RowStore") -> np.ndarray:
        """The rows that may differ from those of an earlier version, which has as many."""
        ((spans, *_), room), ((old, *_), old_room) = self.held, earlier.held
        if spans is old or (room is not None and room is old_room):
            return NONE if spans is old else unlike(spans.view(np.uint64)[:, 0], old.view(np.uint64)[:, 0])
        return np.arange(len(spans))

    def padded(self, size: int) -> "RowStore":
        (spans, *columns), room = self.held if self.held[1] else self._make_room(0)
        return RowStore(longer(spans, size), *columns, room=room)

    def replaced(self, rows: np.ndarray, counts: np.ndarray, *columns: np.ndarray, size: int = 0) -> "RowStore":
        """These rows have so many new cells each, and there are at least `size`. Only the spans are copied."""
        (spans, *_), room = self.held
        while room is None or (start := room.claim(len(columns[0]))) is None:
            (spans, *_), room = self._make_room(len(columns[0]))
        end, ends = start + len(columns[0]), start + np.cumsum(counts)
        for shared, new in zip(room.columns, columns, strict=True):
            shared[start:end] = new
        spans = longer(spans, max(size, len(spans)))
        spans[rows] = np.column_stack([ends - counts, ends])
        return RowStore(spans, *(shared[:end] for shared in room.columns), room=room)

    def _make_room(self, more: int) -> tuple[tuple[np.ndarray, ...], _Room]:
        """The same rows, without the cells that have been replaced, so that the old copy can go."""
        (spans, *columns), room = self.held
        if room is not None:
            cells, ends = _cells(spans)[0], np.cumsum(spans[:, 1] - spans[:, 0])
            spans, columns = RowStore.of(np.append(0, ends)).arrays[0], [column[cells] for column in columns]
        room = _Room.for_more(columns, more)
        self.held = held = (spans, *(shared[: room.filled] for shared in room.columns)), room
        return held


def _cells(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, ends = spans.astype(np.int64).T
    return cells_of_spans(starts, ends - starts)


def cells_by_row(rows: np.ndarray, row_of_each: np.ndarray) -> np.ndarray:
    """How many cells each of these ascending rows has."""
    return np.bincount(np.searchsorted(rows, row_of_each), minlength=len(rows))


def longer(values: np.ndarray, size: int, fill: Any = 0) -> np.ndarray:
    """A copy, filled up."""
    return np.concatenate([values, np.full((size - len(values), *values.shape[1:]), fill, values.dtype)])


def with_entries(values: np.ndarray, places: np.ndarray, new: Any) -> np.ndarray:
    """The very same array, if it has these values already."""
    if (values[places] == new).all():
        return values
    values = values.copy()
    values[places] = new
    return values


def unlike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Where two versions of an array differ."""
    return NONE if one is other else np.flatnonzero(one != other)


def union(*places: np.ndarray) -> np.ndarray:
    """Ascending and distinct. Sorting is several times as fast as the hashing of `np.unique`."""
    joined = np.sort(np.concatenate([NONE, *places], dtype=np.int64))
    return joined[np.append(True, joined[1:] != joined[:-1])] if len(joined) else joined
