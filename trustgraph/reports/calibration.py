"""What `calibrate` stores and reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from trustgraph.core.words import aligned, counted, some_names

PRECISION = 0.6
# Raise it with any change in the kinds of evidence, or in how they are worked out.
VERSION = 3
LEAST_QUORUM = 2
# Among fewer anchors than this, one anchor's trust does what otherwise takes several accounts.
FEW_ANCHORS = 10
GROUNDS = {
    "one": "one objector who outweighs the praise",
    "several": "several objectors who outweigh the praise",
    "crowd": "a crowd of objectors, against more praise",
}


@dataclass(frozen=True)
class Calibration:
    """The constants and coefficients behind chances. It names no user.

    `personal` and `community` are the coefficients of two logistic models, by kind of evidence, with the intercept
    under "base". They are empty if there was too little to fit on. `avoid_at` has, for each ground of `avoid`,
    the chance below which it holds, or 0 if the graph's past doesn't bear it out. `time` is in Unix seconds. It takes
    the trust of a `quorum` of introducers to make another. `named_anchors` is false if they were chosen from the graph.
    An `outdated` one had a fit on other evidence, which is set aside.
    """

    scale: float
    cap: float
    personal: dict[str, float]
    community: dict[str, float]
    avoid_at: dict[str, float]
    precision: float
    statements: int
    split: str
    time: float
    quorum: int | None = None
    named_anchors: bool = False
    outdated: bool = False
    version: int = VERSION

    @property
    def fitted(self) -> bool:
        """Whether there were enough statements to fit chances on."""
        return bool(self.personal)

    @property
    def had_fit(self) -> bool:
        """After a fit, anchors are never chosen again, as accounts that came later could take over."""
        return self.fitted or self.outdated

    @property
    def made_at(self) -> datetime:
        """When it was fitted."""
        return datetime.fromtimestamp(self.time, UTC)


@dataclass(frozen=True)
class SignQuality:
    """One way to foresee whether a statement will be trust. None stands for what the data can't measure.

    `auc` is the chance that a trust scores above a distrust, and `auc_within` the same among one viewer's statements.
    `caught` is the most distrust that a threshold finds at the precision. `error` is the mean gap between chance and
    outcome over `deciles`, which are (mean chance, share of trust).
    """

    name: str
    auc: float | None
    auc_within: float | None
    caught: float | None
    error: float
    deciles: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class WordQuality:
    """The `share` of statements whose target had this word, how many of those went `bad`, and what share of all the
    distrust they `hold`."""

    word: str
    share: float
    bad: float | None
    holds: float | None


@dataclass(frozen=True)
class VerdictQuality:
    """Verdicts beside counting, on held-out statements that reached no fit or threshold.

    `words` has the four verdicts, `avoid` first, and then a plain rule to set beside `trust`.
    """

    split: str
    trust: int
    distrust: int
    precision: float
    rows: tuple[SignQuality, ...]
    words: tuple[WordQuality, ...]

    def word_table(self) -> list[tuple[str, ...]]:
        rows = [(row.word, *(_shown(share, ".1%") for share in (row.share, row.bad, row.holds))) for row in self.words]
        return [("word", "share of statements", "of those, distrust", "share of all distrust"), *rows]

    def table(self) -> list[tuple[str, ...]]:
        header = ("by", "sign AUC", "within one viewer", f"caught at {self.precision:.0%}", "calibration error")
        rows = [
            (row.name, _shown(row.auc), _shown(row.auc_within), _shown(row.caught, ".0%"), _shown(row.error))
            for row in self.rows
        ]
        return [header, *rows]

    def lines(self) -> list[str]:
        held = "the last 30%, week by week" if self.split == "time" else "a hidden fifth"
        return [
            f"Verdicts on {held}: {self.trust:,} trust and {self.distrust:,} distrust.",
            *aligned(self.table()),
            *aligned(self.word_table()),
        ]


@dataclass(frozen=True)
class CalibrationReport:
    """`chosen` is true if this call chose the anchors, and `warned_anchors` are those with `caution` or `avoid`.

    `quality` is None with too little distrust to test on.
    """

    calibration: Calibration
    anchors: tuple[str, ...]
    chosen: bool
    quality: VerdictQuality | None
    introducers: tuple[str, ...] = field(repr=False)
    warned_anchors: tuple[str, ...]
    _draw: Callable[["CalibrationReport"], str] = field(repr=False, compare=False)

    def html(self) -> str:
        """These figures and a plot of calibration, as one page that needs no network."""
        return self._draw(self)

    def lines(self) -> list[str]:
        return self.summary() + (self.quality.lines() if self.quality else [])

    def summary(self) -> list[str]:
        fit = self.calibration
        lines = [f"Anchors: {', '.join(self.anchors) or 'none could be picked, so name some with --anchor'}."]
        if self.chosen and self.anchors:
            lines.append(
                "They are the best backed in the graph's core, and will stay. Check them, or name your own with "
                "--anchor."
            )
        lines += warning_of_anchors(self.warned_anchors) + (self._on_colluders() if self.anchors else [])
        if not fit.fitted:
            return [
                *lines,
                "There are too few statements of each sign to fit on, so verdicts go by a rule, with no chance.",
            ]
        lines.append(f"Fitted on {counted(fit.statements, 'statement')}. The grounds for `avoid`:")
        for ground, chance in fit.avoid_at.items():
            unearned = f"only `caution`, as this graph's past doesn't show that {fit.precision:.0%} would be right"
            lines.append(f"  {GROUNDS[ground]}: {f'at a chance below {chance:g}' if chance else unearned}.")
        if self.quality is None:
            lines.append("There is too little distrust to hold any out.")
        return lines

    def _on_colluders(self) -> list[str]:
        quorum, one_anchor = self.calibration.quorum, ", or one anchor," if len(self.anchors) < FEW_ANCHORS else ""
        lines = [
            f"{counted(len(self.introducers), 'introducer')}. "
            f"It would take {quorum} of them in collusion{one_anchor} to make introducers of fakes."
        ]
        if quorum == LEAST_QUORUM:
            lines.append("Warning: that is few. Calibrate again as the community grows, which raises it.")
        return lines


def warning_of_anchors(warned: Sequence[str]) -> list[str]:
    if not warned:
        return []
    return [
        f"Warning: the community warns of {counted(len(warned), 'anchor')}: {some_names(list(warned))}. "
        "An anchor keeps its voice whatever is said of it, so ban it, or name others with `calibrate --anchor`."
    ]


def _shown(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)
