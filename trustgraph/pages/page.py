"""Pages of text, tables and plots."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from trustgraph.core.errors import InputError
from trustgraph.pages import words
from trustgraph.reports.explanations import Picture

# The browser itself refuses every request, whatever the page holds.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = """
body { margin: 16px 20px; background: white; color: #1a1a1a; font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 20px }
h2 { margin: 22px 0 4px; font-size: 16px }
h1, h2, p, table { max-width: 60rem; overflow-wrap: anywhere }
p { margin: 6px 0 }
.aside, summary { color: #595959; font-size: 13px }
table { border-collapse: collapse; font-size: 13px }
th, td { padding: 2px 16px 2px 0; border-bottom: 1px solid #eeeeee; text-align: left }
th, td + td { white-space: nowrap }
td:first-child { min-width: 6em }
.wide { overflow-x: auto }
a { color: #0072b2 }
"""
# What the title, the caption and the legend add to the plot's height.
_SURROUND_HEIGHT = 300


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    id: str = ""
    aside: bool = False


@dataclass(frozen=True, eq=False)
class Folded:
    """A table that opens on a click."""

    summary: str
    table: pd.DataFrame


HINT = Paragraph("Point at a user or an arrowhead for details. Drag to move; hold Ctrl and scroll to zoom.", aside=True)


def render(picture: Picture, notebook: bool = False) -> str:
    """The picture as one self-contained page, or with `notebook` as a fragment that holds it in an isolated frame."""
    from trustgraph.pages.drawing import draw

    plot = draw(picture)
    # Whole ids, for copying, searching and screen readers: the plot is a canvas.
    users = Folded("These users as a table", picture.users[["user", "status", "hops", "weight", "opposition"]])
    words_above = Paragraph(picture.caption, "caption"), Paragraph(picture.left_out, "left-out"), HINT
    page = document(picture.title, [*words_above, plot, users])
    return framed(picture.title, page, plot.frame_height + _SURROUND_HEIGHT) if notebook else page


def document(title: str, parts: Sequence[Any]) -> str:
    """One self-contained page of headings, paragraphs, tables and Bokeh plots."""
    from bokeh.embed import components
    from bokeh.resources import Resources

    plots = [part for part in parts if not isinstance(part, Heading | Paragraph | Folded | pd.DataFrame)]
    script, holders = components(plots) if plots else ("", ())
    library = Resources(mode="inline", components=["bokeh"], log_level="warn").render_js() if plots else ""
    placed = {id(plot): f"<div class=wide>{holder}</div>" for plot, holder in zip(plots, holders, strict=True)}
    body = "\n".join(placed.get(id(part)) or _html(part) for part in parts)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{_text(title)}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{_text(title)}</h1>
{body}
{library}
{script}
</body>
</html>
"""


def framed(title: str, page: str, height: int) -> str:
    return (
        f'<iframe sandbox="allow-scripts" title="{_text(title)}" srcdoc="{escape(page)}" '
        f'style="width:100%;height:{height}px;border:0"></iframe>'
    )


def write_page(html: str, path: str | os.PathLike[str]) -> None:
    """Save a page, in place of any file of that name."""
    try:
        Path(path).write_text(html, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {os.fspath(path)}: {error.strerror}.") from error


def _text(text: str) -> str:
    return escape(words.visible(text))


def _html(part: Any) -> str:
    if isinstance(part, Heading):
        return f"<h2>{_text(part.text)}</h2>"
    if isinstance(part, Paragraph):
        marks = f' id="{part.id}"' * bool(part.id) + ' class="aside"' * part.aside
        return f"<p{marks}>{_text(part.text)}</p>"
    if isinstance(part, Folded):
        return f"<details><summary>{_text(part.summary)}</summary>{_html(part.table)}</details>"
    rows = ["".join(f"<th>{_text(name)}</th>" for name in part)]
    rows += ["".join(f"<td>{_text(words.cell(value))}</td>" for value in row) for row in part.itertuples(index=False)]
    return f"<div class=wide><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table></div>"
