"""What operations on a graph report. `lines()` gives a report in words."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from trustgraph.core.mapping import Mapping
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.tables.rows import RowCounts


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_names(names: list[str], count: int | None = None) -> str:
    """The first three in words, and how many others there are out of `count`, or else of all."""
    others = (len(names) if count is None else count) - 3
    names = names[:3] + [counted(others, "other")] * (others > 0)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _age(time: datetime) -> str:
    return counted(max((datetime.now(UTC) - time).days, 0), "day")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@dataclass(frozen=True)
class Changes:
    """TRUST_INF edges written."""

    added: int = 0
    changed: int = 0
    removed: int = 0

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(self.added + other.added, self.changed + other.changed, self.removed + other.removed)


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
        """From each pair's place among `OUTCOMES`."""
        return cls(*np.bincount(outcomes).tolist())

    def __add__(self, other: "PairChanges") -> "PairChanges":
        return PairChanges(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return (
            f"{self.added:,} added, {self.replaced:,} replaced, {self.removed:,} removed, {self.unchanged:,} unchanged"
            + f", {self.older:,} skipped as older than what is stored" * bool(self.older)
            + f", {self.reverted:,} skipped as reverted before" * bool(self.reverted)
            + f", {self.forgotten:,} skipped as naming a user who has been forgotten" * bool(self.forgotten)
        )


OUTCOMES = tuple(vars(PairChanges()))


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
        return lines + [self.refusal] * bool(self.refusal) + ["This was a dry run: nothing was written."] * self.dry_run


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


@dataclass(frozen=True)
class Status:
    """What the graph holds, and whether TRUST_INF is fresh. `refreshed_at` is the end of the last round that wrote.

    `fresh` is false while any edge can't be read, though rounds go on. `lag` is at least the age in seconds of the
    oldest change that TRUST_INF lacks: 0 if it lacks none, and None if no round gives a bound. `trigger` says
    whether hand-written changes are logged.
    """

    fresh: bool
    lag: float | None
    database: str
    refreshed_at: datetime | None
    users_changed: int
    stale_sources: int
    users: int
    items: int
    trust: int
    distrust: int
    ratings: int
    events: int
    inferred: int
    self_loops: int
    parallel_edges: int
    pairs_with_both_signs: int
    unreadable_weights: int
    unreadable_ids: int
    unreadable_examples: list[str]
    settings: InferenceSettings | None
    mapping: Mapping | None
    lease_holder: str | None
    calibrated_at: datetime | None
    calibration_outdated: bool
    anchors: int
    banned: int
    model_saved_at: datetime | None
    trigger: bool

    def lines(self) -> list[str]:
        lines = [
            f"{counted(self.users, 'user')}, {counted(self.items, 'item')}, {self.trust:,} trust, "
            f"{self.distrust:,} distrust, {counted(self.ratings, 'rating')}, {counted(self.events, 'event')}, "
            f"{self.inferred:,} inferred.",
            self._freshness(),
            self._verdicts(),
            *([f"The model was saved {_age(self.model_saved_at)} ago."] if self.model_saved_at else []),
            f"Database: {self.database}",
        ]
        if not self.trigger:
            lines.append(
                "There is no trigger, so hand-written changes take a scan to notice: see `trustgraph trigger`."
            )
        if self.settings:
            lines.append("Settings: " + ", ".join(f"{name}={value}" for name, value in vars(self.settings).items()))
            lines += self.settings.warnings()
        if self.self_loops or self.parallel_edges or self.pairs_with_both_signs:
            lines.append(
                f"Written by hand: {counted(self.self_loops, 'self-loop')} (ignored), "
                f"{counted(self.parallel_edges, 'parallel edge')} (added up), "
                f"{counted(self.pairs_with_both_signs, 'pair')} with both signs (counted on both sides)."
            )
        lines += [f"Unreadable: {example}." for example in self.unreadable_examples]
        if self.lease_holder:
            lines.append(f"The lease is held by {self.lease_holder}.")
        return lines + (["Attached:", *(f"  {line}" for line in self.mapping.lines())] if self.mapping else [])

    def keeps_up(self, max_lag: float) -> bool:
        return self.fresh or (self.lag is not None and 0 < self.lag <= max_lag and not self.unreadable_examples)

    def _verdicts(self) -> str:
        bans = f"{counted(self.banned, 'user')} banned"
        if not self.calibrated_at:
            return f"Verdicts are not calibrated: run `calibrate`. {bans}."
        if self.calibration_outdated:
            return f"Verdicts have no chance, as their calibration is from an earlier release: run `calibrate`. {bans}."
        anchors = counted(self.anchors, "anchor") if self.anchors else "no anchor: name some with `calibrate --anchor`"
        return f"Verdicts were calibrated {_age(self.calibrated_at)} ago, with {anchors}. {bans}."

    def _freshness(self) -> str:
        since = f"{self.refreshed_at:%Y-%m-%d %H:%M:%S} UTC" if self.refreshed_at else "none yet"
        if self.settings is None:
            return "Nothing has been inferred yet: run `infer`."
        if self.unreadable_examples and not (self.users_changed or self.stale_sources):
            unreadable = counted(self.unreadable_weights + self.unreadable_ids, "edge")
            return f"TRUST_INF follows the statements, but {unreadable} can't be read: mend or delete each in Cypher."
        if self.fresh:
            return f"TRUST_INF is fresh, since {since}." if self.refreshed_at else "TRUST_INF is fresh."
        return (
            f"TRUST_INF is stale: {counted(self.users_changed, 'user')} changed and "
            f"{counted(self.stale_sources, 'source')} to redo (last refresh: {since})."
        )


@dataclass(frozen=True)
class ForgetReport:
    """The edges removed, by relationship type. The node stays if it holds another application's data.

    `model` is the model file that they were removed from, and `remains` names each place that may still hold them.
    """

    user: str
    node_deleted: bool
    removed: dict[str, int] = field(default_factory=dict)
    model: Path | None = None
    remains: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        edges = ", ".join(f"{count:,} {name}" for name, count in self.removed.items()) or "no edges"
        node = "and the node" if self.node_deleted else "and kept the node, which holds another application's data"
        model = [f"Removed them from the model in {self.model}."] if self.model else []
        return [f"Forgot {self.user}: removed {edges}, {node}.", *model, *(f"Left: {place}." for place in self.remains)]


@dataclass(frozen=True)
class ExportReport:
    """The number of rows, or of edges, in each file written. `stale` says that its inferred edges lack a change."""

    files: dict[str, int]
    stale: bool = False

    def lines(self) -> list[str]:
        return [f"Wrote {counted(rows, 'edge')} to {path}." for path, rows in self.files.items()]
