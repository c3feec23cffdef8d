"""The first paper's three figures, drawn from an experiment's results. Importing this needs matplotlib."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from trustgraph.evaluation.experiments.design import PROPOSED

_MARKERS = "sv^D<>PX*hp"
_SHARES = {"ratings": "Ratings used for training", "edges": "Trust and distrust edges kept"}
_PARAMETERS = {"alpha": "α (alpha)", "ridge": "λ (ridge)", "learning_rate": "η (learning_rate)"}


def draw_figures(results: pd.DataFrame, folder: Path) -> list[Path]:
    """Write figure-1.png and figure-2.png, and figure-3.png if mrwrf was among the models."""
    figures = [_by_share(results[results["study"] == study], label) for study, label in _SHARES.items()]
    if (results["study"] == "alpha").any():
        figures.append(_by_parameter(results))
    paths = [folder / f"figure-{number}.png" for number in range(1, len(figures) + 1)]
    for figure, path in zip(figures, paths, strict=True):
        figure.savefig(path, dpi=100)
    return paths


def _by_share(rows: pd.DataFrame, label: str) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("mae", "rmse"), strict=True):
        for place, (model, own) in enumerate(rows.groupby("model", sort=False)):
            style = {"marker": _MARKERS[place % len(_MARKERS)], "linewidth": 1, "markersize": 5}
            if model == PROPOSED:
                style = {"marker": "o", "color": "black", "linewidth": 1.8, "markerfacecolor": "none", "markersize": 8}
            axes.plot(own["value"], own[measure], label=model, **style)
        axes.set(xlabel=label, ylabel=measure.upper(), xticks=rows["value"].unique())
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        _finish(axes)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _by_parameter(results: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (study, label) in zip(panels, _PARAMETERS.items(), strict=True):
        rows = results[results["study"] == study]
        axes.errorbar(rows["value"], rows["rmse"], rows["rmse_sd"], marker="o", color="black", capsize=3)
        for value in rows["value"][rows["rmse"].isna()]:
            axes.axvline(value, color="tab:red", linestyle=":")
            axes.text(
                value, 0.5, "diverges", transform=axes.get_xaxis_transform(), rotation=90, ha="right", va="center"
            )
        axes.set(xlabel=label, xscale="linear" if study == "alpha" else "log")
        _finish(axes)
    panels[0].set_ylabel("RMSE of mrwrf, ± 1 s.d. of the runs")
    return figure


def _finish(axes: Axes) -> None:
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
