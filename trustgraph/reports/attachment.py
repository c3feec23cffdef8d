"""What `attach` and `detach` report."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from trustgraph.core.words import aligned
from trustgraph.schema.mapping import Mapping

_DRY_RUN = "This was a dry run: nothing was written."


@dataclass(frozen=True)
class TypeCount:
    """How many relationships of one type count as trust, as distrust, and as nothing at all."""

    type: str
    trust: int
    distrust: int
    left_out: int


@dataclass(frozen=True)
class AttachReport:
    """A mapping, and what it matches: in all, and by the `types` of statements. `left_out` says what doesn't count.

    `removed` counts what was worked out under another mapping, and goes with it.
    """

    mapping: Mapping
    matched: dict[str, int]
    types: list[TypeCount]
    left_out: list[str]
    dry_run: bool = False
    removed: dict[str, int] = field(default_factory=dict)

    def lines(self) -> list[str]:
        rows = [(one.type, f"{one.trust:,}", f"{one.distrust:,}", f"{one.left_out:,}") for one in self.types]
        lines = [
            *self.mapping.lines(),
            f"Matches {', '.join(f'{n:,} {name}' for name, n in self.matched.items())}.",
            *aligned([("type", "trust", "distrust", "left out"), *rows]),
            *(f"Left out: {reason}." for reason in self.left_out),
            *_listed("These came from the old mapping, and go with it:", self.removed),
        ]
        if self.dry_run:
            lines.append(_DRY_RUN)
        return lines


@dataclass(frozen=True)
class Proposal:
    """The `names` to give `attach`, as far as the schema tells, and `notes` on what to check."""

    names: dict[str, Any]
    notes: list[str]

    @property
    def command(self) -> str:
        """The same for a shell."""
        words = ["trustgraph", "attach"]
        for name, value in self.names.items():
            option = f"--{name.replace('_', '-')}"
            if isinstance(value, tuple):
                words += [option, *value]
            else:
                each = value if isinstance(value, list) else [f"{value:g}" if isinstance(value, float) else value]
                words += [word for one in each for word in (option, one)]
        return shlex.join(words)

    def lines(self) -> list[str]:
        return ["Nothing was attached. By its schema, this may fit:", f"  {self.command}", *self.notes]


@dataclass(frozen=True)
class DetachReport:
    """What was `removed`, or would be: how many there are of each thing, such as "TRUST_INF relationships".

    `unseen` says what it couldn't look for.
    """

    purged: bool
    removed: dict[str, int] = field(default_factory=dict)
    dry_run: bool = False
    attached: bool = False
    unseen: str | None = None

    def lines(self) -> list[str]:
        if not self.purged:
            done = "Detached. Bans, vetting, history and the log stay: `detach --purge` removes them."
            return [*_listed("Removed:", self.removed), done]
        unseen = [self.unseen] if self.unseen else []
        if not self.removed:
            return ["The database holds nothing of trustgraph's.", *unseen]
        if self.dry_run:
            return [*_listed("Would remove:", self.removed), *unseen, _DRY_RUN]
        return [*_listed("Removed:", self.removed), *unseen]


def _listed(heading: str, counts: dict[str, int]) -> list[str]:
    return [heading, *aligned([("", f"{count:,}", what) for what, count in counts.items()])] if counts else []
