"""What `evaluate-trust` reports."""

from dataclasses import dataclass

from trustgraph.core.words import aligned
from trustgraph.evaluation.inference_quality.rankers import LIST_LENGTH
from trustgraph.reports.calibration import VerdictQuality
from trustgraph.schema.settings import InferenceSettings


@dataclass(frozen=True)
class RankerQuality:
    """One way to rank. A margin is half a 95% interval, and None stands for what the data can't measure.

    `recall` is the mean over sources of the share of their hidden trust that is in their list. `auc` is the chance
    that a hidden trust scores above a hidden distrust. `coverage` is the share of hidden pairs whose score is not 0.
    """

    name: str
    recall: float | None
    recall_margin: float | None
    auc: float | None
    auc_margin: float | None
    coverage: float


@dataclass(frozen=True)
class AttackResult:
    """What `fakes` accounts in one `wiring` take of a list, behind a `friend` who is "taken over" or "fooled".

    `places` is the mean over the attacked sources, and `weight` the mean share of the list's weight.
    """

    ranker: str
    friend: str
    fakes: int
    wiring: str
    places: float
    places_95: float
    weight: float


@dataclass(frozen=True)
class EvictionResult:
    """How many honest users one friend can push off a list, `by` "trusting" or "distrusting" them."""

    ranker: str
    by: str
    evicted: float
    evicted_95: float


@dataclass(frozen=True)
class PushResult:
    """How many of 20 honest users, ranked about `rank`, get into a flow's list when one friend's fakes vouch for them.

    The fakes give them this `share` of their trust.
    """

    fakes: int
    share: float
    rank: int
    pushed: float
    pushed_95: float


@dataclass(frozen=True)
class VerdictAttack:
    """What is `measured` after one `case` of attack on verdicts: the mean and the worst over rounds."""

    case: str
    measured: str
    mean: float
    worst: float


@dataclass(frozen=True)
class InferenceQuality:
    """`sources` were measured, out of the `eligible` who have a held-out statement and trust somebody without it.

    Under a `split` by time, a user counts once for each cut. `attacked` sources stand behind `attacks`,
    `evictions` and `pushes`. `verdicts` is None with too few statements of either sign.
    """

    rankers: tuple[RankerQuality, ...]
    sources: int
    eligible: int
    hidden_trust: int
    hidden_distrust: int
    hidden_share: float
    seed: int
    settings: InferenceSettings
    split: str
    attacked: int
    attacks: tuple[AttackResult, ...]
    evictions: tuple[EvictionResult, ...]
    pushes: tuple[PushResult, ...]
    verdicts: VerdictQuality | None
    verdict_attacks: tuple[VerdictAttack, ...]

    def lines(self) -> list[str]:
        who = "all" if self.sources == self.eligible else f"a sample of {self.sources:,} of the"
        rows = [("ranked by", f"recall@{LIST_LENGTH}", "sign AUC", "coverage")]
        for row in self.rankers:
            measures = figure(row.recall, row.recall_margin), figure(row.auc, row.auc_margin)
            rows.append((row.name, *measures, f"{row.coverage:.0%}"))
        how, whom = f"Hid {self.hidden_share * 100:g}% of the statements", "lost one and still trust somebody"
        if self.split == "time":
            how, whom = (
                "Cut the history at five times, and hid what came next",
                "spoke next and trusted somebody before",
            )
        return [
            f"{how}, with seed {self.seed}.",
            f"Measured on {who} {self.eligible:,} users who {whom}: "
            f"{self.hidden_trust:,} hidden trust, {self.hidden_distrust:,} hidden distrust.",
            *aligned(rows),
            *(["", *self.verdicts.lines()] if self.verdicts else []),
            *(self._verdict_attack_lines() if self.verdict_attacks else []),
            *(self._attack_lines() if self.attacked else []),
        ]

    def _verdict_attack_lines(self) -> list[str]:
        rows = [(row.case, row.measured, f"{row.mean:.1f}", f"{row.worst:.3g}") for row in self.verdict_attacks]
        return ["", *aligned([("attack on verdicts", "measured", "mean", "worst"), *rows])]

    def _attack_lines(self) -> list[str]:
        worst: dict[tuple[str, int, str], AttackResult] = {}
        for row in self.attacks:
            key = row.friend, row.fakes, row.ranker
            worst[key] = max(worst.get(key, row), row, key=lambda one: (one.places_95, one.places))
        attacks = [
            (
                row.friend,
                str(row.fakes),
                row.ranker,
                row.wiring,
                f"{row.places:.1f}",
                f"{row.places_95:.0f}",
                f"{row.weight:.0%}",
            )
            for row in worst.values()
        ]
        evictions = [(row.by, row.ranker, f"{row.evicted:.1f}", f"{row.evicted_95:.0f}") for row in self.evictions]
        push = max(self.pushes, key=lambda row: row.pushed)
        return [
            "",
            f"Fakes behind one friend, in lists of {LIST_LENGTH} of {self.attacked:,} users with five friends or more:",
            *aligned(
                [("friend", "fakes", "ranked by", "worst wiring", "places", "95th percentile", "weight"), *attacks]
            ),
            "",
            "Honest users whom that friend can evict:",
            *aligned([("by", "ranked by", "evicted", "95th percentile"), *evictions]),
            "",
            f"Under flow, that friend's fakes can push {push.pushed:.1f} faint honest users into a list "
            f"(95th percentile {push.pushed_95:.0f}).",
        ]


def figure(value: float | None, margin: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if margin is None else f"{value:.3f} ± {margin:.3f}"
