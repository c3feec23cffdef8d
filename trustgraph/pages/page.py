"""Pages from Jinja templates, with pictures in SVG."""

import os
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from trustgraph.core.errors import InputError
from trustgraph.core.names import Names, no_names
from trustgraph.pages import axes, layout, styles, words
from trustgraph.reports.explanations import Picture

# What the title, the caption and the legend add to the picture's height.
_SURROUND_HEIGHT = 300


def _printed(value: Any) -> Any:
    """Every value passes here, so no template can forget to spell out invisible characters. Floats are pixels."""
    if isinstance(value, float):
        return round(value, 1)
    return words.visible(value) if type(value) is str else value


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_printed,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"axes": axes, "layout": layout, "styles": styles, "words": words}


def drawing_tools() -> dict[str, Any]:
    """The globals with which the console's templates draw in the same way."""
    return {"axes": axes, "layout": layout, "svg": _templates.get_template("svg.html").module}


def render(picture: Picture, notebook: bool = False, names: Names = no_names) -> str:
    """The picture as one self-contained page, or with `notebook` as a fragment that holds it in an isolated frame."""
    placed = layout.lay_out_picture(picture)
    height = placed.height + _SURROUND_HEIGHT if notebook else None
    return filled("picture", picture.title, height, picture=picture, placed=placed, names=names(picture.users["user"]))


def filled(template: str, title: str, frame_height: int | None = None, **values: Any) -> str:
    """A page, or with `frame_height` an isolated frame that holds it."""
    page = _templates.get_template(f"{template}.html").render({"title": title, "names": {}} | values)
    if frame_height is None:
        return page
    style = f"width:100%;height:{frame_height}px;border:0"
    return f'<iframe sandbox title="{escape(words.visible(title))}" srcdoc="{escape(page)}" style="{style}"></iframe>'


def write_page(html: str, path: str | os.PathLike[str]) -> None:
    """Save a page, in place of any file of that name."""
    try:
        Path(path).write_text(html, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {os.fspath(path)}: {error.strerror}.") from error
