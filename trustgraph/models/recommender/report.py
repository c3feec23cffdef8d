"""What a fit of the Recommender says of itself."""

from dataclasses import dataclass

from trustgraph.core.dates import DAY
from trustgraph.core.words import counted
from trustgraph.models.base import FitReport
from trustgraph.models.recommender.blends import GROUPS
from trustgraph.models.recommender.raters import BUDGETS, LEAST_ESTABLISHED, NEW, STRICTEST
from trustgraph.models.recommender.validation import Finding

_EDGES = {"trust": "direct trust", "inferred": "inferred trust", "distrust": "distrust"}


@dataclass(frozen=True)
class Protection:
    """Who is heard: so many `established` raters, who made that `share` of the pairs. With no `budget`, all are.

    Only in data that is `dated` can a fit tell who is new.
    """

    budget: float | None
    established: int
    share: float
    banned: int
    dated: bool

    def lines(self) -> list[str]:
        lines = self._against_shills()
        if self.banned:
            lines.append(f"The ratings of {counted(self.banned, 'banned user')} count for nobody else.")
        return lines

    def _against_shills(self) -> list[str]:
        if self.budget is None:
            why = (
                f"it takes {LEAST_ESTABLISHED} established raters, and there are {self.established}"
                if self.established < LEAST_ESTABLISHED
                else "it is turned off"
            )
            return [f"There is no protection from shills: {why}."]
        strength = "strong" if self.budget <= BUDGETS[0] else "fair" if self.budget <= BUDGETS[1] else "weak"
        raters = f"{counted(self.established, 'established rater')} made {self.share:.0%} of the pairs."
        if strength == "strong":
            return [
                f"Protection from shills is strong. {raters} Those with no voice share a budget of {self.budget:g}."
            ]
        who = f"Raters of under {NEW // DAY:.0f} days" if self.dated else "Raters who come after this fit"
        lines = [
            f"Protection is strong against new shills, and {strength} against those who wait. {raters} {who} share a "
            f"budget of {STRICTEST} for each item, and others with no voice one of {self.budget:g}."
        ]
        if not self.dated:
            lines.append(
                f"With no dates, a fit can't tell who is new: give dates, or the strict budget={BUDGETS[0]:g}."
            )
        return lines


@dataclass(frozen=True)
class RecommenderReport(FitReport):
    """What `fit` chose. `Recommender(**report.settings)` fits the same model with no search.

    Each of `findings` has a part (lists or ratings), a group of users, a kind of edges, whether they were kept, and
    the validation NDCG@10 or RMSE before and after. The figures are None where there was too little to validate.
    """

    findings: list[Finding]
    protection: Protection

    def lines(self) -> list[str]:
        numbers = {name: value for name, value in self.settings.items() if not isinstance(value, dict | bool)}
        lines = FitReport(self.model, self.users, self.items, self.pairs, numbers).lines() + self.protection.lines()
        if self.findings and all(found["kept"] and found["before"] is None for found in self.findings):
            return [*lines, "The data is too small to validate on, so trust has its stock weights."]
        for part, measure in (("lists", "NDCG@10"), ("ratings", "RMSE")):
            for group, described in GROUPS.items():
                found = [found for found in self.findings if (found["part"], found["group"]) == (part, group)]
                if found:
                    lines.append(f"{part.capitalize()} for users with {described} {_verdict(found, measure)}.")
        return lines


def _verdict(findings: list[Finding], measure: str) -> str:
    kept = [found for found in findings if found["kept"]]
    if all(found["before"] is None for found in findings):
        return f"use {'the stock weights' if kept else 'no votes of the circle'}: there were too few to validate on"
    if not kept:
        return "use no votes of the circle: validation showed no clear gain"
    edges = " and ".join(_EDGES[found["edges"]] for found in kept)
    return f"use {edges}: validation {measure} went from {kept[0]['before']:.4g} to {kept[-1]['after']:.4g}"
