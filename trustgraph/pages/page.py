"""The page around a picture."""

import os
from html import escape
from pathlib import Path

from trustgraph.core.errors import InputError
from trustgraph.core.explanations import Picture
from trustgraph.pages import words

# The browser itself refuses every request, whatever the page holds.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = """
body { margin: 16px 20px; background: white; color: #1a1a1a; font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 20px }
h1, p, table { max-width: 60rem; overflow-wrap: anywhere }
p { margin: 6px 0 }
.aside, summary { color: #595959; font-size: 13px }
table { border-collapse: collapse; font-size: 13px }
th, td { padding: 2px 16px 2px 0; border-bottom: 1px solid #eeeeee; text-align: left }
th, td + td { white-space: nowrap }
"""
_HINT = "Point at a user or an arrowhead for details. Drag to move; hold Ctrl and scroll to zoom."
# What the title, the caption and the legend add to the plot's height.
_SURROUND_HEIGHT = 300


def render(picture: Picture, notebook: bool = False) -> str:
    """The picture as one self-contained page, or with `notebook` as a fragment that holds it in an isolated frame."""
    from bokeh.embed import components
    from bokeh.resources import Resources

    from trustgraph.pages.drawing import draw

    plot = draw(picture)
    script, holder = components(plot)
    page = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{_text(picture.title)}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{_text(picture.title)}</h1>
<p id="caption">{_text(picture.caption)}</p>
<p id="left-out">{_text(picture.left_out)}</p>
<p class="aside">{_HINT}</p>
{holder}
<details><summary>These users as a table</summary>{_table(picture)}</details>
{Resources(mode="inline", components=["bokeh"], log_level="warn").render_js()}
{script}
</body>
</html>
"""
    if not notebook:
        return page
    return (
        f'<iframe sandbox="allow-scripts" title="{_text(picture.title)}" srcdoc="{escape(page)}" '
        f'style="width:100%;height:{plot.frame_height + _SURROUND_HEIGHT}px;border:0"></iframe>'
    )


def write_page(html: str, path: str | os.PathLike[str]) -> None:
    """Save a page, in place of any file of that name."""
    try:
        Path(path).write_text(html, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {os.fspath(path)}: {error.strerror}.") from error


def _text(text: str) -> str:
    return escape(words.visible(text))


def _table(picture: Picture) -> str:
    """Whole ids, for copying, searching and screen readers: the plot is a canvas."""
    rows = ["<tr><th>user<th>status<th>hops<th>weight<th>opposition"]
    for user in picture.users.itertuples():
        cells = [user.user, user.status, *map(words.number, (user.hops, user.weight, user.opposition))]
        rows.append("<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in cells))
    return f"<table>{''.join(rows)}</table>"
