"""What `compare` reports."""

from dataclasses import dataclass, field

import pandas as pd

from trustgraph.core.words import aligned, counted

_LISTED = 20


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a second topic, or other settings, differ from the first. Each pair of figures is in that order.

    `verdicts` counts the users who have each word, and `in_rings` those in a ring. The inferred trust of `sources`
    users differs, by so many edges `added`, `changed` and `removed`. `users` has a row for each whose verdict differs,
    with user, verdict, other_verdict, standing and other_standing.

    For one `user`, the edges are theirs, and the verdicts and the ring are the community's on them. `users` is then
    everyone whom either list of theirs has, and who differs in kind, weight or the verdict as this user sees it.
    """

    user: str | None
    statements: tuple[int, int]
    verdicts: dict[str, tuple[int, int]]
    in_rings: tuple[int, int]
    sources: int
    added: int
    changed: int
    removed: int
    users: pd.DataFrame = field(repr=False)

    def lines(self) -> list[str]:
        edges = f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed"
        if self.user is None:
            counts = {"statements": self.statements, **self.verdicts, "in a ring": self.in_rings}
            lines = aligned([("", "first", "second"), *((name, f"{a:,}", f"{b:,}") for name, (a, b) in counts.items())])
            lines.append(f"Inferred trust differs for {counted(self.sources, 'user')}: {edges}.")
            lines.append(f"The community's verdict differs on {counted(len(self.users), 'user')}.")
        else:
            words = (next(word for word, counts in self.verdicts.items() if counts[side]) for side in (0, 1))
            lines = [
                f"The community's verdict on {self.user}: {' → '.join(words)}.",
                f"Their statements: {self.statements[0]:,} → {self.statements[1]:,}. Their inferred trust: {edges}.",
            ]
        names = [str(name) for name in self.users if name != "user" and not str(name).startswith("other_")]
        rows = [
            (row["user"], *(f"{_cell(row[name])} → {_cell(row[f'other_{name}'])}" for name in names))
            for row in self.users[:_LISTED].to_dict("records")
        ]
        more = [f"and {len(self.users) - len(rows):,} more, which --json lists"] if len(self.users) > len(rows) else []
        return [*lines, *(aligned([("user", *names), *rows]) if rows else ()), *more]


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return f"{value:.3g}" if isinstance(value, float) and value == value else "none"
