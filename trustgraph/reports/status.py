"""What `status` reports."""

from dataclasses import dataclass
from datetime import UTC, datetime

from trustgraph.core.words import counted
from trustgraph.reports.calibration import warning_of_anchors
from trustgraph.schema.mapping import Mapping
from trustgraph.schema.settings import InferenceSettings


def _age(time: datetime) -> str:
    return counted(max((datetime.now(UTC) - time).days, 0), "day")


@dataclass(frozen=True)
class Status:
    """What the graph holds, and whether TRUST_INF and the stored verdicts are `fresh`.

    `fresh` is also false while any edge can't be read, though rounds go on. `lag` is at least the age in seconds of the
    oldest change that either lacks: 0 if they lack none, and None if no round gives a bound. `refreshed_at` is the end
    of the last round that wrote. `stale_verdicts` counts users, and is None if no verdicts are stored. `trigger` says
    whether all hand-written changes are logged, and `trigger_problem` why not.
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
    warned_anchors: list[str]
    banned: int
    model_saved_at: datetime | None
    stale_verdicts: int | None
    trigger: bool
    trigger_problem: str | None

    def lines(self) -> list[str]:
        lines = [
            f"{counted(self.users, 'user')}, {counted(self.items, 'item')}, {self.trust:,} trust, "
            f"{self.distrust:,} distrust, {counted(self.ratings, 'rating')}, {counted(self.events, 'event')}, "
            f"{self.inferred:,} inferred.",
            self._freshness(),
            self._verdicts(),
            *warning_of_anchors(self.warned_anchors),
            *self._stored_verdicts(),
            *([f"The model was saved {_age(self.model_saved_at)} ago."] if self.model_saved_at else []),
            f"Database: {self.database}",
        ]
        if self.trigger_problem:
            lines.append(self.trigger_problem)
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
        """Check that inferred trust and the stored verdicts aren't too far behind.

        Args:
            max_lag: The seconds that they may be behind.

        Returns:
            Whether they are fresh, or within the lag and with every edge readable.
        """
        return self.fresh or (self.lag is not None and 0 < self.lag <= max_lag and not self.unreadable_examples)

    def _stored_verdicts(self) -> list[str]:
        if self.stale_verdicts:
            return [f"The stored verdicts are stale for {counted(self.stale_verdicts, 'user')}: run `refresh`."]
        if self.stale_verdicts is None and self.settings:
            return ["No verdicts are stored on the users: `refresh` stores them."]
        return []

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
        if self.users_changed or self.stale_sources:
            return (
                f"TRUST_INF is stale: {counted(self.users_changed, 'user')} changed and "
                f"{self.stale_sources:,} to recompute (last refresh: {since})."
            )
        if self.unreadable_examples:
            unreadable = counted(self.unreadable_weights + self.unreadable_ids, "edge")
            return f"TRUST_INF follows the statements, but {unreadable} can't be read: mend or delete each in Cypher."
        return f"TRUST_INF is fresh, since {since}." if self.refreshed_at else "TRUST_INF is fresh."
