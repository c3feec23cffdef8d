"""Rows of text cells, before anything is known of their meaning."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

COMMENT_MARKS = "#%"


class Row(NamedTuple):
    line: int
    cells: list[str]
    marked: bool
    quoted: bool


@dataclass(frozen=True, eq=False)
class Records:
    """Row i is `widths[i]` of `cells` from `starts[i]`. It is `marked` if it begins with an unquoted # or %."""

    cells: pa.Array
    quoted: np.ndarray
    starts: np.ndarray
    widths: np.ndarray
    lines: np.ndarray
    marked: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, keep: np.ndarray | slice) -> "Records":
        return replace(self, **{name: getattr(self, name)[keep] for name in ("starts", "widths", "lines", "marked")})

    def column(self, at: int) -> pa.Array:
        """A short row has empty text there. So has a bare NA among quoted cells, which is how R writes none."""
        cells = self.cells.take(pa.array(self.starts + at, mask=self.widths <= at)).fill_null("")
        bare = ~self.quoted.take(self.starts + at, mode="clip")
        only_gaps = not bare.all() and pc.all(pc.is_in(cells.filter(bare), pa.array(["NA", ""]))).as_py()
        return pc.if_else(bare, "", cells) if only_gaps else cells

    def filled_from(self, at: int) -> np.ndarray:
        """Which rows have any text in this column or a later one."""
        filled = np.append(0, np.cumsum(pc.binary_length(self.cells).to_numpy() > 0, dtype=np.int32))
        return filled[self.starts + self.widths] > filled[self.starts + np.minimum(self.widths, at)]

    def rows(self) -> list[Row]:
        places = zip(self.lines.tolist(), self.starts, self.widths, self.marked.tolist(), strict=True)
        return [Row(line, self.cells[at : at + n].to_pylist(), mark, self.quoted[at]) for line, at, n, mark in places]


def starts_with_mark(cells: pa.Array) -> np.ndarray:
    return np.any([np.asarray(pc.starts_with(cells, mark)) for mark in COMMENT_MARKS], axis=0)
