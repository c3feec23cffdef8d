"""Rows of text cells, before anything is known of their meaning."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

COMMENT_MARKS = "#%"


class Row(NamedTuple):
    line: int
    cells: list[str]
    marked: bool


@dataclass(frozen=True, eq=False)
class Records:
    """Row i is `widths[i]` of `cells` from `starts[i]`. It is `marked` if it begins with an unquoted # or %."""

    cells: pa.Array
    starts: np.ndarray
    widths: np.ndarray
    lines: np.ndarray
    marked: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, keep: np.ndarray | slice) -> "Records":
        return Records(self.cells, self.starts[keep], self.widths[keep], self.lines[keep], self.marked[keep])

    def column(self, at: int) -> pa.Array:
        """A short row has empty text there."""
        return self.cells.take(pa.array(self.starts + at, mask=self.widths <= at)).fill_null("")

    def filled_from(self, at: int) -> np.ndarray:
        """Which rows have any text in this column or a later one."""
        filled = np.append(0, np.cumsum(pc.binary_length(self.cells).to_numpy() > 0, dtype=np.int32))
        return filled[self.starts + self.widths] > filled[self.starts + np.minimum(self.widths, at)]

    def rows(self) -> list[Row]:
        places = zip(self.lines.tolist(), self.starts, self.widths, self.marked.tolist(), strict=True)
        return [Row(line, self.cells[at : at + width].to_pylist(), marked) for line, at, width, marked in places]


def starts_with_mark(cells: pa.Array) -> np.ndarray:
    return np.any([np.asarray(pc.starts_with(cells, mark)) for mark in COMMENT_MARKS], axis=0)
