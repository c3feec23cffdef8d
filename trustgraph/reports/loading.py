"""What loads, edits and exports report."""

from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np

from trustgraph.core.words import counted
from trustgraph.tables.rows import RowCounts


@dataclass(frozen=True)
class PairChanges:
    """What became of the pairs of one input.

    The last three kinds were skipped: what is stored for `older` ones is newer, a revert has undone `reverted` ones
    before, and `forgotten` ones are from before a user of theirs was forgotten.
    """

    added: int = 0
    replaced: int = 0
    removed: int = 0
    unchanged: int = 0
    older: int = 0
    reverted: int = 0
    forgotten: int = 0

    @classmethod
    def of(cls, outcomes: np.ndarray) -> "PairChanges":
        """From each pair's place among `OUTCOMES`.

        :meta private:
        """
        return cls(*np.bincount(outcomes).tolist())

    def __add__(self, other: "PairChanges") -> "PairChanges":
        return PairChanges(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        words = f"{self.added:,} added, {self.replaced:,} replaced, {self.removed:,} removed"
        words += f", {self.unchanged:,} unchanged"
        if self.older:
            words += f", {self.older:,} skipped as older than what is stored"
        if self.reverted:
            words += f", {self.reverted:,} skipped as reverted before"
        if self.forgotten:
            words += f", {self.forgotten:,} skipped as naming a user who has been forgotten"
        return words


OUTCOMES = tuple(vars(PairChanges()))
SKIPPED = ("older", "reverted", "forgotten")


@dataclass(frozen=True)
class LoadReport:
    """A load or an edit. An input that wasn't given is None, and `rows` accounts for the rows that were skipped.

    A dry run has the `first_rows` of each input as they were read, and the `refusal` that the load would meet, if any.
    """

    statements: PairChanges | None
    ratings: PairChanges | None
    events: PairChanges | None
    new_users: int
    new_items: int
    rows: RowCounts
    dry_run: bool = False
    first_rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    refusal: str = ""

    def lines(self) -> list[str]:
        inputs = {"Statements": self.statements, "Ratings": self.ratings, "Events": self.events}
        lines = [f"{name}: {changes}." for name, changes in inputs.items() if changes]
        if self.new_users or self.new_items:
            lines.append(f"New: {counted(self.new_users, 'user')} and {counted(self.new_items, 'item')}.")
        lines += self.rows.lines()
        for kind, rows in self.first_rows.items():
            cells = (
                ", ".join(f"{role} {value if role == 'time' else repr(value)}" for role, value in row.items())
                for row in rows
            )
            lines += [f"The first {kind}, as read:", *(f"  {row}" for row in cells)]
        if self.refusal:
            lines.append(self.refusal)
        if self.dry_run:
            lines.append("This was a dry run: nothing was written.")
        return lines


@dataclass(frozen=True)
class ExportReport:
    """The number of rows, or of edges, in each file written. `stale` says that its inferred edges lack a change."""

    files: dict[str, int]
    stale: bool = False

    def lines(self) -> list[str]:
        return [f"Wrote {counted(rows, 'edge')} to {path}." for path, rows in self.files.items()]
