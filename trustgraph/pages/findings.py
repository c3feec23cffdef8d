"""The pages of a user's report, of rings and of a calibration."""

import re
from collections.abc import Sequence

import pandas as pd

from trustgraph.pages.page import filled
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.reports.community import UserReport
from trustgraph.reports.explanations import Picture


def report_page(report: UserReport, notebook: bool = False) -> str:
    return filled("report", f"Report on {report.user}", 900 if notebook else None, report=report)


def rings_page(rings: Sequence[tuple[Picture, pd.DataFrame]]) -> str:
    """Each ring's picture, and its members."""
    return filled("rings", "Rings", rings=rings)


def calibration_page(report: CalibrationReport) -> str:
    summary = [re.sub("`(avoid|trust)`", r"“\1”", line) for line in report.summary()]
    return filled("calibration", "Calibration", summary=summary, quality=report.quality)
