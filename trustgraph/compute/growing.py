"""Arrays and rows that take additions without a copy of what they hold. Every earlier version stays as it was."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_of_spans


@dataclass(eq=False)
class _Buffer:
    cells: np.ndarray
    filled: int


class Growing:
    """Versions share one buffer, and the longest may write behind its end. Only one thread may add."""

    def __init__(self, values: np.ndarray, buffer: _Buffer | None = None) -> None:
        self.values, self._buffer = values, buffer

    def plus(self, more: np.ndarray) -> "Growing":
        """The first addition makes room, even an empty one."""
        buffer, start, end = self._buffer, len(self.values), len(self.values) + len(more)
        if buffer is None or buffer.filled != start or end > len(buffer.cells):
            buffer = _Buffer(np.empty(end + end // 2, self.values.dtype), start)
            buffer.cells[:start] = self.values
            self.values, self._buffer = buffer.cells[:start], None  # The same values, so that the old copy can go.
        buffer.cells[start:end], buffer.filled = more, end
        return Growing(buffer.cells[:end], buffer)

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

    def beside(self, column: np.ndarray) -> "RowStore":
        return RowStore(self.spans, (*self.columns, Growing(column)))

    def cells(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the cells of these rows are, and for each its row. A row past the last has none."""
        rows = rows[rows < len(self.spans)]
        starts, ends = self.spans[rows].astype(np.int64).T
        cells, owner = cells_of_spans(starts, ends - starts)
        return cells, rows[owner]

    def replaced(self, size: int, rows: np.ndarray, counts: np.ndarray, *columns: np.ndarray) -> "RowStore":
        """With `size` rows, of which these have so many new cells each. Only the spans are copied."""
        spans, ends = longer(self.spans, size), len(self.columns[0].values) + np.cumsum(counts)
        spans[rows] = np.column_stack([ends - counts, ends])
        return RowStore(spans, tuple(old.plus(new) for old, new in zip(self.columns, columns, strict=True)))


def longer(values: np.ndarray, size: int) -> np.ndarray:
    """A copy, filled up with zeros."""
    return np.concatenate([values, np.zeros((size - len(values), *values.shape[1:]), values.dtype)])
