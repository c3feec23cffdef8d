"""The text of the files in cypher/."""

import re
from functools import cache
from importlib.resources import files
from textwrap import indent

_INCLUDE = re.compile(r"^( *)<<(\S+)>>$", re.MULTILINE)


@cache
def source(name: str, **parts: str) -> str:
    """A file of cypher/, such as `engine/nodes_all`. A line `<<name>>` stands for that file, or the one in `parts`."""
    text = files("trustgraph.cypher").joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda line: indent(source(parts.get(line[2], line[2]), **parts).rstrip(), line[1]), text)
