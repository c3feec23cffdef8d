"""What `attach` and `detach` report."""

from dataclasses import dataclass, field

from trustgraph.core.words import aligned
from trustgraph.schema.mapping import Mapping

_DRY_RUN = "This was a dry run: nothing was written."


@dataclass(frozen=True)
class TypeCount:
    """How many relationships of one type between users count as trust, as distrust, and as neither."""

    type: str
    trust: int
    distrust: int
    left_out: int


@dataclass(frozen=True)
class AttachReport:
    """A mapping, and what it matches: in all, and by the `types` of statements. `left_out` says what doesn't count."""

    mapping: Mapping
    matched: dict[str, int]
    types: list[TypeCount]
    left_out: list[str]
    dry_run: bool = False

    def lines(self) -> list[str]:
        rows = [(one.type, f"{one.trust:,}", f"{one.distrust:,}", f"{one.left_out:,}") for one in self.types]
        return [
            *self.mapping.lines(),
            f"Matches {', '.join(f'{n:,} {name}' for name, n in self.matched.items())}.",
            *aligned([("type", "trust", "distrust", "left out"), *rows]),
            *(f"Left out: {reason}." for reason in self.left_out),
            *[_DRY_RUN] * self.dry_run,
        ]


@dataclass(frozen=True)
class DetachReport:
    """What a purge `removed`, or would: how many there are of each thing, such as "TRUST_INF relationships"."""

    purged: bool
    removed: dict[str, int] = field(default_factory=dict)
    dry_run: bool = False
    attached: bool = False

    def lines(self) -> list[str]:
        if not self.purged:
            return ["Detached. What trustgraph has written stays: `detach --purge` removes it."]
        if not self.removed:
            return ["The database holds nothing of trustgraph's."]
        rows = [("", f"{count:,}", what) for what, count in self.removed.items()]
        return ["Would remove:" if self.dry_run else "Removed:", *aligned(rows), *[_DRY_RUN] * self.dry_run]
