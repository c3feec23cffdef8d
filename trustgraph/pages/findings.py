"""The pages of a user's report, of rings and of a calibration."""

import re
from collections.abc import Sequence

import pandas as pd

from trustgraph.core.names import Names
from trustgraph.pages.page import filled
from trustgraph.pages.words import with_name
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.reports.community import UserReport
from trustgraph.reports.explanations import Picture


def report_page(report: UserReport, notebook: bool, names: Names) -> str:
    named = names([report.user, *report.objectors["user"], *report.vouchers["user"], *report.complaints["user"]])
    title = f"Report on {with_name(report.user, named)}"
    return filled("report", title, 900 if notebook else None, report=report, names=named)


def rings_page(rings: Sequence[tuple[Picture, pd.DataFrame]], names: Names) -> str:
    """Each ring's picture, and its members."""
    named = names(user for picture, members in rings for user in (*picture.users["user"], *members["user"]))
    return filled("rings", "Rings", rings=rings, names=named)


def calibration_page(report: CalibrationReport) -> str:
    summary = [re.sub("`(avoid|trust)`", r"“\1”", line) for line in report.summary()]
    return filled("calibration", "Calibration", summary=summary, quality=report.quality)
