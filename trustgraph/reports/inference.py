"""What `infer`, `refresh`, `watch` and `verify` report."""

from dataclasses import dataclass, field

from trustgraph.core.words import counted
from trustgraph.schema.settings import InferenceSettings


@dataclass(frozen=True)
class Changes:
    """TRUST_INF edges written."""

    added: int = 0
    changed: int = 0
    removed: int = 0

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(self.added + other.added, self.changed + other.changed, self.removed + other.removed)


@dataclass(frozen=True)
class Alert:
    """A user whose community verdict has turned to `avoid`."""

    user: str
    verdict: str
    chance: float | None
    reason: str


@dataclass(frozen=True)
class InferenceReport:
    """A round of `infer` or `refresh`. `edges` is the number of TRUST_INF after it; `engine` is None if none ran.

    `handed_over` counts the sources that Cypher couldn't do, and `unreadable` names the edges that couldn't be read.
    `upgraded` is true of the one round that moves a graph from an older release's default method to today's.
    Only the watcher gives `alerts`, and may have `sources_left` for later rounds. `verdicts_stored` counts the users
    whose stored verdict or standing `infer` or `refresh` has changed.
    """

    engine: str | None
    settings: InferenceSettings
    users_changed: int
    sources_redone: int
    added: int
    changed: int
    removed: int
    edges: int
    seconds: float
    dry_run: bool = False
    handed_over: int = 0
    upgraded: bool = False
    unreadable: list[str] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    sources_left: int = 0
    verdicts_stored: int = 0

    def lines(self) -> list[str]:
        moved = f"The old default settings gave way to {self.settings.method}: `infer --method walk` goes back."
        handed = (
            f"The sparse engine did {counted(self.handed_over, 'source')} that Neo4j lacked the memory or time for."
        )
        return [
            self._summary(),
            *[f"Waiting: {counted(self.sources_left, 'source')} with smaller moves."] * bool(self.sources_left),
            *[moved] * self.upgraded,
            *[handed] * bool(self.handed_over),
            *(f"Unreadable: {edge}." for edge in self.unreadable),
            *self.settings.warnings(),
            *(f"Alert: avoid {alert.user}. {alert.reason}" for alert in self.alerts),
        ]

    def _summary(self) -> str:
        total = counted(self.edges, "TRUST_INF edge")
        if self.dry_run:
            return f"Would add {self.added:,}, change {self.changed:,} and remove {self.removed:,}, leaving {total}."
        if not (self.users_changed or self.sources_redone or self.removed):
            return f"Nothing to redo: {total}, all fresh."
        engine = f" by the {self.engine} engine" if self.engine else ""
        return (
            f"{counted(self.users_changed, 'user')} changed, {counted(self.sources_redone, 'source')} redone{engine}: "
            f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed, leaving {total}."
        )


@dataclass(frozen=True)
class VerifyReport:
    """Stored edges beside a fresh computation. `ok` is true if they agree, or if `repair` made them."""

    ok: bool
    sources_checked: int
    sources_differing: int
    missing: int
    wrong: int
    extra: int
    examples: list[str]
    repair: InferenceReport | None = None

    def lines(self) -> list[str]:
        checked = counted(self.sources_checked, "source")
        if not self.sources_differing:
            return [f"TRUST_INF equals a fresh computation for {checked}."]
        found = (
            f"TRUST_INF differs for {self.sources_differing:,} of {checked}: "
            f"{self.missing:,} missing, {self.wrong:,} wrong, {self.extra:,} extra."
        )
        ending = f"Repaired. {' '.join(self.repair.lines())}" if self.repair else "`verify --repair` mends that."
        return [found, *(f"  {example}" for example in self.examples), ending]
