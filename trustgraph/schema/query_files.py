"""The files in cypher/, which are Jinja templates. Cypher is full of braces, so placeholders are `<<so>>`."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, pass_context
from jinja2.runtime import Context


@cache
def template_text(name: str) -> str:
    """A file as it stands, by a name such as `engine/nodes/all`."""
    return files("trustgraph.cypher").joinpath(f"{name}.cypher").read_text(encoding="utf-8")


def rendered(name: str, /, **names: Any) -> str:
    """A file with its placeholders filled. A name that it lacks is an error."""
    return _templates.get_template(name).render(names)


@pass_context
def _include(context: Context, name: str, **more: Any) -> str:
    """A function, so that its text can be indented and can stand inside an expression."""
    return rendered(name, **context.get_all() | more).rstrip()


_templates = Environment(
    "<%",
    "%>",
    "<<",
    ">>",
    "<#",
    "#>",
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    loader=FunctionLoader(template_text),
    undefined=StrictUndefined,
)
_templates.globals["include"] = _include
