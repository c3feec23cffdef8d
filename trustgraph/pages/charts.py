"""Small Bokeh charts of chances. They hold none of the users' text."""

from typing import Any

import pandas as pd
from bokeh.plotting import figure

from trustgraph.pages.drawing import BLUE, GREY, ORANGE
from trustgraph.reports.calibration import VerdictQuality

_figure: Any = figure


def history_chart(history: pd.DataFrame, column: str, label: str) -> Any:
    """One column over time, from 0 up."""
    chart = _figure(
        max_width=720,
        sizing_mode="stretch_width",
        height=190,
        x_axis_type="datetime",
        y_axis_label=label,
        toolbar_location=None,
        tools="",
    )
    times = history["time"].dt.tz_localize(None).to_numpy("datetime64[ms]")
    chart.line(times, history[column].to_numpy(), color=BLUE, line_width=2)
    chart.scatter(times, history[column].to_numpy(), color=BLUE, size=6)
    chart.y_range.update(start=0, **({"end": 1.05} if column == "chance" else {}))
    return chart


def calibration_chart(quality: VerdictQuality) -> Any:
    labels = {"x_axis_label": "mean chance in a tenth of the statements", "y_axis_label": "share that were trust"}
    chart = _figure(
        frame_width=420,
        frame_height=420,
        x_range=(0, 1.02),
        y_range=(0, 1.02),
        toolbar_location=None,
        tools="",
        **labels,
    )
    chart.line([0, 1], [0, 1], color=GREY, line_dash="dashed", legend_label="perfect")
    for row, colour, marker in zip(quality.rows, (BLUE, ORANGE), ("circle", "square"), strict=True):
        said, seen = zip(*row.deciles, strict=True)
        chart.line(said, seen, color=colour, line_width=2, legend_label=row.name)
        chart.scatter(said, seen, color=colour, marker=marker, size=7, legend_label=row.name)
    chart.legend.location = "top_left"
    return chart
