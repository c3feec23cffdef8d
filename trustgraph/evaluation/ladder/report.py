"""The ladder's outcomes as a table with paired intervals, and a plain verdict."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from trustgraph.core.words import aligned
from trustgraph.evaluation.ladder.results import REPORTED_GROUPS, SplitResults, in_group
from trustgraph.evaluation.metrics import Difference, coverage, paired_difference

BASELINE, LATELY, NO_TRUST = "popularity or biases", "most rated lately", "no trust"
OWN_SPLIT = "given"
LOWER_IS_BETTER = ("MAE", "RMSE")
COLUMNS = ["group", "measure", "rung", "users", "value", "change", "low", "high", "effect"]
ATTACK_COLUMNS = ["attack", "rung", "way", "lists_before", "lists", "rating_before", "rating"]
_CONFIDENCE = 0.95


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found.

    `table` has a row for each group, measure and rung: its value, its change from the rung below, that change's 95%
    interval from `low` to `high`, and its effect, which is "better", "worse" or "unclear". `overall` compares the top
    rung with no trust, in NDCG and RMSE, with intervals widened to hold all at once. `verdict` puts that in words.

    `attacks` has a row for each attack, rung and `way` of taking it in, which is "fit" or "add": the share of lists
    that hold the item and its mean predicted rating, before and after. It is empty unless attacks were asked for.
    """

    model: str
    split: str
    verdict: str
    helped: bool
    table: pd.DataFrame
    overall: pd.DataFrame
    rungs_without_edges: list[str]
    attacks: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ATTACK_COLUMNS))

    def lines(self) -> list[str]:
        lines = [
            f"The model {self.model}, on a {self.split} split. In brackets: each step's change, as a 95% interval."
        ]
        for group, rows in self.table.groupby("group", sort=False):
            measures = [cells for _, cells in rows.groupby("measure", sort=False)]
            columns = [[f"{group} ({rows['users'].max():,})", *measures[0]["rung"]]]
            columns += [[cells["measure"].iloc[0], *map(_cell, cells.to_dict("records"))] for cells in measures]
            padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
            lines += ["", *("  ".join(row).rstrip() for row in zip(*padded, strict=True))]
        lines += ["", *self._attack_lines(), ""] if len(self.attacks) else [""]
        if self.rungs_without_edges:
            lines.append(f"The data has no edges to add at: {', '.join(self.rungs_without_edges)}.")
        return [*lines, self.verdict]

    def _attack_lines(self) -> list[str]:
        everyone = self.table[(self.table["group"] == "all users") & self.table["measure"].map(is_headline)]
        accuracy = everyone.pivot(index="rung", columns="measure", values="value")
        rows = [
            (
                *(row[name] for name in ATTACK_COLUMNS[:3]),
                f"{row['lists_before']:.1%} → {row['lists']:.1%}",
                " → ".join("-" if np.isnan(row[name]) else f"{row[name]:.2f}" for name in ATTACK_COLUMNS[-2:]),
                *(f"{value:.4f}" for value in accuracy.loc[row["rung"]]),
            )
            for row in self.attacks.to_dict("records")
        ]
        return aligned([("attack", "rung", "way", "lists with the item", "its predicted rating", *accuracy), *rows])

    def __str__(self) -> str:
        return "\n".join(self.lines())


def is_headline(measure: str) -> bool:
    return measure == "RMSE" or measure.startswith("NDCG")


def summarise(
    model: str, split: str, n: int, items: int, outcomes: dict[str, list[SplitResults]], rungs_without_edges: list[str]
) -> Evaluation:
    """`outcomes` has each rung, from the bottom up, with its outcome on each split."""
    rows, headlines = [], []
    for group in REPORTED_GROUPS:
        samples = {rung: _samples(parts, group, n) for rung, parts in outcomes.items()}
        for measure, (users, _) in samples[BASELINE].items():
            ladder = {rung: by_measure[measure][1] for rung, by_measure in samples.items()}
            rows.append(_row(group, measure, BASELINE, users, None, ladder[BASELINE]))
            for below, rung in pairwise(ladder):
                rows.append(_row(group, measure, rung, users, ladder[below], ladder[rung]))
            if is_headline(measure):
                headlines.append((group, measure, "all edges", users, ladder[NO_TRUST], ladder[rung]))
        if f"NDCG@{n}" in samples[BASELINE]:
            rows += _coverage_rows(outcomes, group, len(set(samples[BASELINE][f"NDCG@{n}"][0])), items)
    # Several comparisons share one verdict, so they share its 5% chance of being a fluke.
    confidence = 1 - (1 - _CONFIDENCE) / max(len(headlines), 1)
    overall = pd.DataFrame([_row(*headline, confidence) for headline in headlines], columns=COLUMNS)
    verdict = _verdict(overall, len(rungs_without_edges) == len(outcomes.keys() - {BASELINE, LATELY, NO_TRUST}))
    helped = bool((overall["effect"] == "better").any())
    return Evaluation(model, split, verdict, helped, pd.DataFrame(rows, columns=COLUMNS), overall, rungs_without_edges)


def _samples(parts: list[SplitResults], group: str, n: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each measure that the group has, the values that it averages and whose they are."""
    ratings, lists = (pd.concat([getattr(part, name) for part in parts]) for name in ("ratings", "lists"))
    ratings, lists = ratings[in_group(ratings, group)], lists[in_group(lists, group)]
    samples = {
        "RMSE": (ratings, ratings["error"] ** 2),
        "MAE": (ratings, ratings["error"].abs()),
        f"NDCG@{n}": (lists, lists["ndcg"]),
        f"recall@{n}": (lists, lists["recall"]),
    }
    return {name: (rows["user"].to_numpy(), values.to_numpy()) for name, (rows, values) in samples.items() if len(rows)}


def _row(
    group: str,
    measure: str,
    rung: str,
    users: np.ndarray,
    before: np.ndarray | None,
    after: np.ndarray,
    confidence: float = _CONFIDENCE,
) -> tuple:
    root = measure == "RMSE"
    step, effect = Difference(np.nan, np.nan, np.nan), ""
    if before is not None:
        step = paired_difference(before, after, users, root=root, confidence=confidence)
        rose, fell = ("worse", "better") if measure in LOWER_IS_BETTER else ("better", "worse")
        effect = rose if step.low > 0 else fell if step.high < 0 else "unclear"
    value = float(after.mean() ** (0.5 if root else 1))
    return group, measure, rung, len(np.unique(users)), value, step.change, step.low, step.high, effect


def _coverage_rows(outcomes: dict[str, list[SplitResults]], group: str, users: int, items: int) -> list[tuple]:
    """Coverage belongs to all lists together, so it has no interval over users."""
    values = [
        float(np.mean([coverage(part.listed[in_group(part.lists, group)], items) for part in parts]))
        for parts in outcomes.values()
    ]
    steps = zip(outcomes, values, np.diff(values, prepend=np.nan), strict=True)
    return [(group, "coverage", rung, users, value, change, np.nan, np.nan, "") for rung, value, change in steps]


def _cell(row: dict) -> str:
    if not is_headline(row["measure"]) or np.isnan(row["low"]):
        return f"{row['value']:.4f}"
    interval = "same" if row["low"] == row["high"] == 0 else f"{row['low']:+.4f}, {row['high']:+.4f}"
    return f"{row['value']:.4f} [{interval}]"


def _verdict(overall: pd.DataFrame, no_edges: bool) -> str:
    if no_edges:
        return "The data has no trust or distrust, so there is nothing to say about them."

    def cases(effect: str) -> str:
        return "; ".join(
            f"{row['measure']} went from {row['value'] - row['change']:.4f} to {row['value']:.4f} for "
            + (row["group"] if row["group"] == "all users" else f"users with {row['group']}")
            for row in overall[overall["effect"] == effect].to_dict("records")
        )

    sentences = [
        f"Trust {verb}: {found}." for verb, found in (("helped", cases("better")), ("hurt", cases("worse"))) if found
    ]
    return " ".join(sentences) or "Trust did not help: no group of users gained by more than chance explains."
