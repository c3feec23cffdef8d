"""Arrays and rows that take additions without a copy of what they hold. Every earlier version stays as it was."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


class Growing:
    """Versions share one buffer, and the longest may write behind its end. Only one thread may add."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self._buffer, self._filled = values, values, [-1]

    def plus(self, more: np.ndarray) -> "Growing":
        """The first addition makes room, even an empty one."""
        other, start, end = copy(self), len(self.values), len(self.values) + len(more)
        if self._filled[0] != start or end > len(self._buffer):
            other._buffer, other._filled = np.empty(end + end // 2, self.values.dtype), [start]
            other._buffer[:start] = self.values
            self.values = self._buffer = other._buffer[:start]  # The same values, so that the old copy can go.
            self._filled = [-1]
        other._buffer[start:end], other._filled[0] = more, end
        other.values = other._buffer[:end]
        return other

    def padded(self, size: int) -> "Growing":
        return self.plus(np.zeros(size - len(self.values), self.values.dtype))


@dataclass(frozen=True, eq=False)
class RowStore:
    """Row `r` has the cells from `spans[r, 0]` up to `spans[r, 1]` of each column. Replaced cells lie unused."""

    spans: np.ndarray
    columns: tuple[Growing, ...]

    @classmethod
    def of(cls, starts: np.ndarray, *columns: np.ndarray) -> "RowStore":
        return cls(np.column_stack([starts[:-1], starts[1:]]).astype(np.uint32), tuple(map(Growing, columns)))

    @classmethod
    def pattern_of(cls, matrix: csr_array) -> "RowStore":
        return cls.of(matrix.indptr, matrix.indices.astype(np.int32, copy=False))

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """For a kernel: the spans, and then the columns."""
        return self.spans, *(column.values for column in self.columns)

    def cells(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the cells of these rows are, and for each its row. A row past the last has none."""
        rows = rows[rows < len(self.spans)]
        starts, ends = self.spans[rows].astype(np.int64).T
        counts = ends - starts
        return np.arange(counts.sum()) + np.repeat(ends - np.cumsum(counts), counts), np.repeat(rows, counts)

    def replaced(self, size: int, rows: np.ndarray, counts: np.ndarray, *columns: np.ndarray) -> "RowStore":
        """With `size` rows, of which these have so many new cells each. Only the spans are copied."""
        spans, ends = longer(self.spans, size), len(self.columns[0].values) + np.cumsum(counts)
        spans[rows] = np.column_stack([ends - counts, ends])
        return RowStore(spans, tuple(old.plus(new) for old, new in zip(self.columns, columns, strict=True)))


def longer(values: np.ndarray, size: int) -> np.ndarray:
    """A copy, filled up with zeros."""
    return np.concatenate([values, np.zeros((size - len(values), *values.shape[1:]), values.dtype)])
