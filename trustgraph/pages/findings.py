"""The pages of a user's report, of rings and of a calibration."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from trustgraph.pages.page import HINT, Folded, Heading, Paragraph, document, framed
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.reports.community import UserReport
from trustgraph.reports.explanations import Picture

_SHOWN = 10


def report_page(report: UserReport, notebook: bool = False) -> str:
    from trustgraph.pages.charts import history_chart

    parts: list[Any] = [Paragraph(line) for line in report.summary()]
    parts.append(
        Paragraph(
            "Standing is the trust that reaches an account from the community's anchors. Credibility falls as "
            "established members object. A say is standing, up to 1, times credibility; a statement counts for less "
            "if it is weak, one of very many objections, or by someone who is not established. "
            "The chance is that of a member's next statement "
            "about this account being trust. It is an estimate from opinions, and no proof of conduct.",
            aside=True,
        )
    )
    if len(history := report.history) > 1:
        parts.append(Heading("Over time"))
        parts += [history_chart(history, "chance", "chance of trust")] if history["chance"].notna().any() else []
        parts += [history_chart(history, "standing", "standing"), Folded("These figures as a table", history)]
        parts.append(
            Paragraph("The past is rebuilt from today's statements, so it lacks any that were replaced.", aside=True)
        )
    for title, table in (("Who objects", report.objectors), ("Who vouches", report.vouchers)):
        parts += [Heading(f"{title} ({len(table):,})"), table[:_SHOWN] if len(table) else Paragraph("Nobody.")]
        parts += [Folded("The others", table[_SHOWN:])] * (len(table) > _SHOWN)
    title = f"Report on {report.user}"
    return framed(title, document(title, parts), 900) if notebook else document(title, parts)


def rings_page(rings: Sequence[tuple[Picture, pd.DataFrame]]) -> str:
    """Each ring's picture, and its members."""
    from trustgraph.pages.drawing import draw

    parts: list[Any] = [
        Paragraph("Groups that trust each other, and get little trust from outside. Close friends can look the same."),
        HINT,
    ]
    for picture, members in rings:
        parts += [Heading(picture.title), Paragraph(f"{picture.caption} {picture.left_out}"), draw(picture)]
        parts.append(Folded("Its members, and who trusts each from outside", members))
    return document("Rings", parts if rings else [Paragraph("There are none.")])


def calibration_page(report: CalibrationReport) -> str:
    from trustgraph.pages.charts import calibration_chart

    def plain(line: str) -> Paragraph:
        return Paragraph(re.sub("`(avoid|trust)`", r"“\1”", line))

    parts: list[Any] = [plain(line) for line in report.summary()]
    if quality := report.quality:
        parts += [Heading("Held out"), Paragraph(quality.lines()[0])]
        parts += [pd.DataFrame(rows, columns=header) for header, *rows in (quality.table(), quality.word_table())]
        parts.append(calibration_chart(quality))
    return document("Calibration", parts)
