"""What `balance` reports."""

from dataclasses import dataclass

from trustgraph.core.words import aligned, counted

_KINDS = ("three friends", "two foes with a friend in common", "two friends with a foe in common", "three foes")


@dataclass(frozen=True)
class BalanceReport:
    """How far a graph falls into camps. A tie is a pair with any statement, and hostile if either distrusts the other.

    `triangles` counts those with 0, 1, 2 and 3 hostile ties, and `shuffled_triangles` has what shuffled signs would
    give on average. An even number is `balanced`. `unexplained` is the share of ties that are hostile inside a camp or
    friendly across, and `shuffled_unexplained` its mean for the camps that are found in shuffled signs. `factions`
    has the camps' sizes, and `real_camps` says whether they clearly beat those.

    With a `resolution`, the camps are communities, and it is their `modularity` that must beat that of shuffled ties.
    """

    ties: int
    hostile_ties: int
    balanced: int
    unbalanced: int
    shuffled_balanced: float
    shuffled_unbalanced: float
    triangles: tuple[int, ...]
    shuffled_triangles: tuple[float, ...]
    factions: tuple[int, ...]
    unexplained: float
    shuffled_unexplained: float
    real_camps: bool
    resolution: float
    modularity: float
    shuffled_modularity: float

    def summary(self) -> str:
        what = "communities" if self.resolution else "camps"
        if len(self.factions) < 2:
            why = (
                "all hang together at this resolution" if self.resolution else "no two groups stand against each other"
            )
            return f"There are no real {what}: {why}."
        figures = (
            f"Their modularity is {self.modularity:.2f}, against {self.shuffled_modularity:.2f} with shuffled ties."
            if self.resolution
            else f"They leave {self.unexplained:.1%} of ties unexplained, against {self.shuffled_unexplained:.1%} "
            "with shuffled signs."
        )
        if not self.real_camps:
            return f"There are no real {what}: chance could give those that were found. {figures}"
        largest = f"{self.factions[0]:,} and {self.factions[1]:,}"
        return f"There are {len(self.factions):,} {what}, and the largest two have {largest} users. {figures}"

    def lines(self) -> list[str]:
        counts = zip(_KINDS, ("yes", "no") * 2, self.triangles, self.shuffled_triangles, strict=True)
        rows = [(kind, balanced, f"{found:,}", f"{expected:,.0f}") for kind, balanced, found, expected in counts]
        total = max(self.balanced + self.unbalanced, 1)
        return [
            f"{counted(self.ties, 'tie')}, {self.hostile_ties:,} of them hostile. Balanced triangles: "
            f"{self.balanced / total:.1%}, against {self.shuffled_balanced / total:.1%} with shuffled signs.",
            *aligned([("triangle", "balanced", "found", "with shuffled signs"), *rows]),
            self.summary(),
        ]
