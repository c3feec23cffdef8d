"""The ladder as a picture."""

from pathlib import Path
from typing import BinaryIO

from trustgraph.evaluation.ladder.report import LOWER_IS_BETTER, Evaluation, is_headline

_COLOURS = {"better": "#0072b2", "worse": "#d55e00", "unclear": "#777777"}


def plot_ladder(evaluation: Evaluation, path: str | Path | BinaryIO) -> None:
    """Draw an evaluation's NDCG and RMSE, step by step.

    Args:
        evaluation: What `evaluate` gave.
        path: The file to write.

    Raises:
        ImportError: If matplotlib, which is the `plot` extra, is missing.
    """
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    table = evaluation.table[evaluation.table["measure"].map(is_headline)]
    groups, measures = list(table["group"].unique()), list(table["measure"].unique())
    figure = Figure(figsize=(2.5 + 3.2 * max(len(groups), 2), 1.2 + 2.3 * len(measures)), layout="constrained")
    grid = figure.subplots(len(measures), len(groups), sharey=True, squeeze=False)
    for axes in grid.flat:
        axes.set_visible(False)
    for (group, measure), rows in table.groupby(["group", "measure"], sort=False):
        axes = grid[measures.index(measure), groups.index(group)]
        axes.set_visible(True)
        axes.plot(rows["value"], range(len(rows)), color="#cccccc", zorder=1)
        for place, row in enumerate(rows.to_dict("records")):
            colour, below = _COLOURS.get(row["effect"], "black"), row["value"] - row["change"]
            axes.plot([below + row["low"], below + row["high"]], [place, place], color=colour, linewidth=2)
            axes.plot(row["value"], place, "o", color=colour)
        axes.set_yticks(range(len(rows)), rows["rung"])
        axes.set_title(f"{group} ({rows['users'].iloc[0]:,})", fontsize="medium")
        axes.set_xlabel(f"{measure}, {'lower' if measure in LOWER_IS_BETTER else 'higher'} is better")
        axes.locator_params(axis="x", nbins=4)
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"What each kind of edge adds: {evaluation.model}, {evaluation.split} split")
    marks = [Line2D([], [], color=colour, marker="o", label=effect) for effect, colour in _COLOURS.items()]
    title = "Against the rung below, with the 95% interval of that step"
    figure.legend(handles=marks, title=title, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=120)
