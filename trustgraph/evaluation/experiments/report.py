"""An experiment's tables."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from trustgraph.evaluation.experiments.design import PROPOSED

TITLES = {
    "ratings": "Figure 1: by the share of ratings used for training, with all edges",
    "edges": "Figure 2: by the share of edges kept, with half of the ratings",
    "alpha": "Figure 3a: by alpha",
    "ridge": "Figure 3b: by ridge (lambda)",
    "learning_rate": "Figure 3c: by learning_rate (eta)",
    "similarity": "With and without S, with half of the ratings",
}
SIGNIFICANT = 0.01


@dataclass(frozen=True, eq=False)
class ExperimentReport:
    """The results of `experiment`.

    `results` has a row for each study, value and model: mae and rmse as means over the runs, rmse_sd, growth (trust
    edges after inference over before), and p_mae and p_rmse, from paired t-tests against mrwrf. A point at which a run
    failed has no figures. `runs` has each run's own row, with its settings and any failure.
    """

    results: pd.DataFrame = field(repr=False)
    runs: pd.DataFrame = field(repr=False)
    files: list[Path]

    def lines(self) -> list[str]:
        count = self.runs["run"].nunique()
        lines = [f"RMSE, as the mean of {count} {'run' if count == 1 else 'runs'}."]
        if self.results["p_rmse"].notna().any():
            lines += [f"Against {PROPOSED}, + is better and - is worse, by a paired t-test at p < {SIGNIFICANT}."]
        for study, rows in self.results.groupby("study", sort=False):
            lines += ["", TITLES[str(study)], *_table(rows, str(study))]
        failures = self.runs["failure"].dropna().unique()
        if len(failures):
            lines += ["", *failures]
        if self.files:
            lines += ["", f"Wrote {', '.join(path.name for path in self.files)} in {self.files[0].parent}."]
        return lines


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """The means over the runs, and each model's paired t-tests against mrwrf at the same point."""
    rows = []
    for (study, value), point in runs.groupby(["study", "value"], sort=False):
        proposed = point[point["model"] == PROPOSED]
        for model, own in point.groupby("model", sort=False):
            row = {"study": study, "value": value, "model": model}
            row |= {name: own[name].mean(skipna=False) for name in ("mae", "rmse")}
            row |= {"rmse_sd": own["rmse"].std(skipna=False), "growth": own["growth"].mean()}
            for name in ("mae", "rmse"):
                row[f"p_{name}"] = (
                    _p_value(own[name].to_numpy() - proposed[name].to_numpy()) if len(proposed) else np.nan
                )
            rows.append(row)
    return pd.DataFrame(rows)


def _p_value(differences: np.ndarray) -> float:
    """Two-sided. NaN for one run, or for differences that are only rounding."""
    from scipy.stats import ttest_1samp

    if len(differences) < 2 or not np.ptp(differences) > 1e-12:
        return np.nan
    return float(ttest_1samp(differences, 0).pvalue)


def _table(rows: pd.DataFrame, study: str) -> list[str]:
    proposed = rows["value"].map(rows[rows["model"] == PROPOSED].set_index("value")["rmse"])
    marks = np.where(rows["p_rmse"] < SIGNIFICANT, np.where(rows["rmse"] < proposed, "+", "-"), " ")
    form = "{:.0%} " if study in ("ratings", "edges", "similarity") else "{:g} "
    cells = rows.assign(
        heading=rows["value"].map(form.format),
        cell=[f"{rmse:.4f}{mark}" if rmse >= 0 else "failed " for rmse, mark in zip(rows["rmse"], marks, strict=True)],
    )
    table = cells.pivot(index="model", columns="heading", values="cell")
    table = table.loc[cells["model"].unique(), cells["heading"].unique()].rename_axis(index=None, columns=None)
    return [line.rstrip() for line in table.to_string().splitlines()]
