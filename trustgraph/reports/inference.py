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
    """What one `infer` or `refresh` did.

    `users_changed` had new statements, and `sources_redone` counts the users whose inferred trust was recomputed.
    `added`, `changed` and `removed` count TRUST_INF edges, and `edges` is how many there are now. `verdicts_stored`
    counts the users whose stored verdict or standing moved. `engine` is None if there was nothing to compute, and
    `handed_over` counts the users whom Cypher had to leave to the sparse engine. `unreadable` names edges that can't
    be read. `upgraded` is true the one time that a graph moves from an older release's default method to today's.
    Only the watcher gives `alerts`, and it may leave `sources_left` users for later.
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
        lines = [self._summary()]
        if self.sources_left:
            lines.append(f"Waiting: {counted(self.sources_left, 'user')} with smaller moves.")
        if self.upgraded:
            method = self.settings.method
            lines.append(f"The old default settings gave way to {method}: `infer --method walk` goes back.")
        if self.handed_over:
            users = counted(self.handed_over, "user")
            lines.append(f"The sparse engine did {users} that Neo4j lacked the memory or time for.")
        return [
            *lines,
            *(f"Unreadable: {edge}." for edge in self.unreadable),
            *self.settings.warnings(),
            *(f"Alert: avoid {alert.user}. {alert.reason}" for alert in self.alerts),
        ]

    def _summary(self) -> str:
        total = counted(self.edges, "TRUST_INF edge")
        if self.dry_run:
            return f"Would add {self.added:,}, change {self.changed:,} and remove {self.removed:,}, leaving {total}."
        if not (self.users_changed or self.sources_redone or self.removed):
            return f"Nothing to recompute: {total}, all fresh."
        engine = f" by the {self.engine} engine" if self.engine else ""
        return (
            f"{counted(self.users_changed, 'user')} changed, {self.sources_redone:,} recomputed{engine}: "
            f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed, leaving {total}."
        )


@dataclass(frozen=True)
class VerifyReport:
    """Stored edges and verdicts beside a fresh computation. `ok` is true if they agree, or were made to.

    `repair` is the round that redid edges, and `stale_verdicts` counts the users whose stored verdicts differed.
    """

    ok: bool
    sources_checked: int
    sources_differing: int
    missing: int
    wrong: int
    extra: int
    examples: list[str]
    repair: InferenceReport | None = None
    stale_verdicts: int = 0

    def lines(self) -> list[str]:
        if not self.stale_verdicts:
            return self._edges()
        ending = "Repaired." if self.ok else "`verify --repair` mends that."
        return [*self._edges(), f"The stored verdicts differ for {counted(self.stale_verdicts, 'user')}. {ending}"]

    def _edges(self) -> list[str]:
        checked = counted(self.sources_checked, "user")
        if not self.sources_differing:
            return [f"TRUST_INF equals a fresh computation for {checked}."]
        found = (
            f"TRUST_INF differs for {self.sources_differing:,} of {checked}: "
            f"{self.missing:,} missing, {self.wrong:,} wrong, {self.extra:,} extra."
        )
        ending = f"Repaired. {' '.join(self.repair.lines())}" if self.repair else "`verify --repair` mends that."
        return [found, *(f"  {example}" for example in self.examples), ending]
